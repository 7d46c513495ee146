//! Taking in what GitHub said. Nothing here decides what is news.

mod facts;
mod pushes;
mod timeline;

use std::collections::BTreeSet;

use crate::diff::{CheckFailure, CheckResults, Context, Record};
use crate::pull::{
    CheckResult, Details, Fetched, Job, MergeAnswer, NodeId, Runs, Summary, Timeline,
};
use crate::turn::ChecksState;

pub(super) use facts::{note_head, note_results, note_teams, update_facts};
pub(super) use pushes::date_by_your_reviews;
pub use timeline::reassign;
pub(super) use timeline::{archive_update, merge};

/// One pull request as it was just seen. A part is absent if it was not needed, or failed.
#[derive(Clone, Copy)]
pub(super) struct Observation<'a> {
    pub summary: &'a Summary,
    pub details: Option<&'a Details>,
    pub runs: Option<&'a Runs>,
    pub merge_answer: Option<&'a MergeAnswer>,
    pub resolved_threads: &'a BTreeSet<NodeId>,
}

impl<'a> Observation<'a> {
    pub fn of(summary: &'a Summary, fetched: &'a Fetched) -> Self {
        let id = &summary.pull.id;
        let head = &summary.revision.head;
        Self {
            summary,
            details: fetched.details(id),
            resolved_threads: &fetched.resolved_threads,
            runs: fetched.runs.get(id).filter(|runs| runs.commit == *head),
            merge_answer: fetched.merge_answers.get(id).filter(|answer| answer.head == *head),
        }
    }

    /// Returns the details unless a long list was cut short. Cut details still give the outcome.
    pub fn complete_details(self) -> Option<&'a Details> {
        self.details.filter(|details| details.is_complete)
    }
}

/// Returns the record of details whose events stay unjudged, so that their news stays news.
pub fn record(known: &Timeline, summary: &Summary, details: &Details, cx: &Context) -> Record {
    let mut record = Record::of(&summary.pull);
    if details.is_complete {
        let merged = merge(known, &summary.pull, details, None);
        record.update = archive_update(known, &merged, details, cx);
    }
    record
}

/// Returns what the archive must be told about failing checks.
pub(super) fn check_results(seen: Observation, checks: &ChecksState, cx: &Context) -> CheckResults {
    let mut failures = Vec::new();
    // An attempt that a rerun replaced between two checks was still seen to fail.
    for Job { check, .. } in seen.runs.iter().flat_map(|runs| runs.jobs.iter().flatten()) {
        if check.result == CheckResult::Failed && !cx.settings.ignores_check(&check.name) {
            let failed_at = check.ended_at.unwrap_or(cx.now);
            failures.push(CheckFailure {
                name: check.name.clone(),
                url: check.url.clone(),
                failed_at,
            });
        }
    }
    for line in checks.failing() {
        let failed_at = line.at.unwrap_or(cx.now);
        failures.push(CheckFailure { name: line.name.clone(), url: line.url.clone(), failed_at });
    }
    CheckResults {
        commit: seen.summary.revision.head.clone(),
        failures,
        passing: checks.passing.clone(),
    }
}
