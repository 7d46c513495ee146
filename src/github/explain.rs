//! Finding out why check runs failed.

use std::collections::BTreeMap;

use super::wire::WireFailure;
use super::{Client, Query};
use crate::pull::{Explanation, NodeId, Repository};

impl Client<'_> {
    /// What cannot be had is left out.
    pub fn explain(
        &mut self,
        repository: &Repository,
        runs: &[&NodeId],
    ) -> BTreeMap<NodeId, Explanation> {
        let found = self.try_nodes::<WireFailure>(Query::Failures, runs);
        let jobs = found.iter().filter_map(|(_, run)| run.actions_job());
        let paths: Vec<_> =
            jobs.map(|job| format!("repos/{}/actions/jobs/{job}/logs", repository.name)).collect();
        let mut logs =
            if paths.is_empty() { Vec::new() } else { self.excerpts(&paths) }.into_iter();
        let mut explanations = BTreeMap::new();
        for (id, run) in found {
            let log = run.actions_job().and_then(|_| logs.next()?);
            explanations.insert(id, Explanation { log, ..run.into() });
        }
        explanations
    }
}
