//! Taking in what GitHub said. Nothing here decides what is news.

mod facts;
mod pushes;
mod timeline;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use crate::diff::{CheckFailure, CheckResults, Context, Record, Snapshot, watching};
use crate::pull::{
    Check, CheckResult, Details, Fetched, Job, MergeAnswer, NodeId, Role, Runs, Summary, Timeline,
};
use crate::turn::{CheckLine, ChecksState};

pub(super) use facts::note_teams;
pub use timeline::reassign;
pub(super) use timeline::{archive_update, merge};

/// One pull request as it was just seen. A part is absent if it was not needed, or failed.
#[derive(Clone, Copy)]
pub(super) struct Observation<'a> {
    pub summary: &'a Summary,
    pub details: Option<&'a Details>,
    pub runs: Option<&'a Runs>,
    pub merge_answer: Option<&'a MergeAnswer>,
    pub resolutions: &'a BTreeMap<NodeId, bool>,
}

impl<'a> Observation<'a> {
    pub fn of(id: &NodeId, fetched: &'a Fetched) -> Option<Self> {
        let summary = fetched.summary(id)?;
        let head = &summary.revision.head;
        Some(Self {
            summary,
            details: fetched.details(id),
            resolutions: &fetched.resolutions,
            runs: fetched.runs.get(id).filter(|runs| runs.commit == *head),
            merge_answer: fetched.merge_answers.get(id).filter(|answer| answer.head == *head),
        })
    }

    /// Returns the details unless a long list was cut short. Cut details still give the outcome.
    pub fn complete_details(self) -> Option<&'a Details> {
        self.details.filter(|details| details.is_complete)
    }
}

/// Updates the snapshot's facts, and returns its timeline with the details added.
pub(super) fn observe<'a>(
    snapshot: &mut Snapshot,
    seen: Observation,
    is_outdated: bool,
    cx: &Context<'a>,
) -> Cow<'a, Timeline> {
    let pull = &seen.summary.pull;
    snapshot.pull = pull.clone();
    snapshot.is_unresolved = false;
    snapshot.facts.hidden_since = None;
    facts::note_head(snapshot, seen.summary, cx);

    let known = cx.stored.timeline_of(&pull.id);
    let mut timeline = Cow::Borrowed(known);
    if let Some(details) = seen.details {
        let mut merged = merge(known, pull, details, snapshot.facts.unread_push.as_ref());
        if snapshot.role != Role::Author {
            pushes::date_by_your_reviews(&mut merged, known, details, &cx.account.id);
        }
        timeline = Cow::Owned(merged);
    }
    if snapshot.facts.last_fetch.is_none() {
        watching::skip_unwatched_spell(&mut snapshot.memory, pull, &timeline, cx);
    }
    facts::update_facts(&mut snapshot.facts, seen, is_outdated, cx);
    if let Some(before) = cx.snapshot(&pull.id) {
        watching::note_change_of_sight(&mut snapshot.memory, &before.facts, &snapshot.facts, cx);
    }
    timeline
}

/// Returns the record of details whose events stay unjudged, so that their news stays news.
pub fn record(summary: &Summary, details: &Details, cx: &Context) -> Record {
    let pull = &summary.pull;
    let mut record = Record::of(pull, cx.role(&pull.id));
    if details.is_complete {
        let merged = merge(cx.stored.timeline_of(&pull.id), pull, details, None);
        record.update = archive_update(pull, &merged, &BTreeSet::new(), details, cx);
    }
    record
}

/// Returns what the archive must be told about the failing checks of your own pull request.
pub(super) fn check_results(
    seen: Observation,
    checks: &ChecksState,
    cx: &Context,
) -> Option<CheckResults> {
    let id = &seen.summary.pull.id;
    let before = cx.snapshot(id).map_or(&[][..], |before| &before.verdict.details.checks);
    let is_same = seen.runs.is_none() && checks.lines == before;
    if is_same || checks.is_outdated || cx.role(id) != Role::Author {
        return None;
    }
    let mut failures = Vec::new();
    // An attempt that a rerun replaced between two checks was still seen to fail.
    for Job { check, .. } in seen.runs.iter().flat_map(|runs| runs.jobs.iter().flatten()) {
        let Check { name, url, result, ended_at, .. } = check.clone();
        if result == CheckResult::Failed && !cx.settings.ignores_check(&name) {
            failures.push(CheckFailure { name, url, failed_at: ended_at.unwrap_or(cx.now) });
        }
    }
    for CheckLine { name, url, at, .. } in checks.failing().cloned() {
        failures.push(CheckFailure { name, url, failed_at: at.unwrap_or(cx.now) });
    }
    let commit = seen.summary.revision.head.clone();
    Some(CheckResults { commit, failures, passing: checks.passing.clone() })
}
