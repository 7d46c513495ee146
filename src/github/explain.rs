//! Asking for what is only shown: texts, files, and why checks fail. What cannot be had is left
//! out, and is no error.

use std::collections::BTreeMap;

use super::wire::{WireFailure, WireSurroundings, WireText};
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

impl Client<'_> {
    /// Returns the text of each remark, followed by that of a review's first line comment.
    pub fn remarks(&mut self, ids: &[&NodeId]) -> BTreeMap<NodeId, Vec<String>> {
        let found = self.try_nodes::<WireText>(Query::Remarks, ids);
        found.into_iter().map(|(id, remark)| (id, remark.into_texts())).collect()
    }
}
