//! The `Surroundings` query.

use serde::Deserialize;

use super::{Nodes, Ref, items};
use crate::pull::{ChangedFile, Surroundings};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WireSurroundings {
    files: Option<Files>,
    base_ref: Option<Ref<Commit>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Files {
    total_count: usize,
    nodes: Vec<Option<ChangedFile>>,
}

#[derive(Deserialize)]
struct Commit {
    oid: String,
    parents: Option<Nodes<Commit>>,
}

impl From<WireSurroundings> for Surroundings {
    fn from(wire: WireSurroundings) -> Self {
        let mut base_commits = Vec::new();
        let mut next = wire.base_ref.and_then(|base| base.target);
        while let Some(Commit { oid, parents }) = next {
            base_commits.push(oid);
            next = items(parents).next();
        }
        base_commits.dedup();
        let Files { total_count, nodes } = wire.files.unwrap_or_default();
        Self { files: nodes.into_iter().flatten().collect(), file_count: total_count, base_commits }
    }
}
