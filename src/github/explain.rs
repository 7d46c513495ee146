//! Asking for what only `show` needs. What cannot be had is left out, and is no error.

use std::collections::BTreeMap;

use super::wire::{WireFailure, WireSurroundings};
use super::{Client, Query};
use crate::pull::{Explanation, NodeId, Repository, Surroundings, WantedLog};

impl Client<'_> {
    pub fn surroundings(&mut self, pull: &NodeId) -> Option<Surroundings> {
        let (_, found) = self.try_nodes::<WireSurroundings>(Query::Surroundings, &[pull]).pop()?;
        Some(found.into())
    }

    /// Finds out why the check runs failed.
    pub fn explain(
        &mut self,
        repository: &Repository,
        runs: &[&NodeId],
    ) -> BTreeMap<NodeId, Explanation> {
        let mut explanations = BTreeMap::new();
        let mut found = self.try_nodes::<WireFailure>(Query::Failures, runs);
        let mut logs = Vec::new();
        for (_, run) in &found {
            let Some(job) = run.actions_job() else { continue };
            logs.push(WantedLog {
                path: format!("repos/{}/actions/jobs/{}/logs", repository.name, job.number),
                failed_step_at: run.failed_step().and_then(|step| step.started_at),
            });
        }
        let mut excerpts = if logs.is_empty() { Vec::new() } else { self.excerpts(&logs) };
        while let Some((id, run)) = found.pop() {
            let log = if run.actions_job().is_some() { excerpts.pop().flatten() } else { None };
            explanations.insert(id, Explanation { log, ..run.into() });
        }
        explanations
    }
}
