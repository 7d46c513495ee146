//! Asking which repositories are public now.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::json;

use super::client::Scale;
use super::errors::Hole;
use super::{Client, Failure, Query};
use crate::pull::{MAX_IDS, NodeId};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Visibility {
    is_private: bool,
}

impl Client<'_> {
    /// A repository that is gone or hidden is not public.
    pub fn public_among(&mut self, ids: &[&NodeId]) -> Result<BTreeSet<NodeId>, Failure> {
        let mut public = BTreeSet::new();
        for ids in ids.chunks(MAX_IDS) {
            let request = |_, _| (Query::Visibility, json!({ "ids": ids }));
            let (reply, _) = self.retrying(&mut Scale::default(), request)?;
            for (id, slot) in ids.iter().zip(reply.slots_for::<Visibility>(ids)?) {
                match slot {
                    Ok(found) if !found.value.is_private => _ = public.insert((*id).clone()),
                    Err(hole @ Hole::Unloaded(_)) => return Err(hole.into()),
                    _ => {}
                }
            }
        }
        Ok(public)
    }
}
