//! The rules, as pure functions of the stored facts, what GitHub just said, the config
//! and the time.
//!
//! [`lookups`] says what a check must fetch, and [`diff`] says what changed. Each rule has a file
//! of its own, and `advance` calls them in order.

mod account;
mod activity;
pub mod archive;
mod archived;
mod assessment;
mod ci;
mod conflict;
mod context;
mod conversation;
pub mod coverage;
mod delta;
mod events;
mod facts;
mod kind;
pub mod landing;
pub mod lifecycle;
pub mod lookups;
mod need;
mod ready;
mod record;
pub mod restore;
mod runs;
mod stale;
mod tracked;
mod turn;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use self::need::{Need, need};
use crate::pull::{
    Absence, Details, Fetched, Lookup, MergeAnswer, NodeId, Runs, State, Summary, Timeline,
    Timelines,
};
use crate::turn::Verdict;

pub use account::{Account, Leftover, LeftoverMap, Leftovers, Viewer};
pub use context::Context;
pub use delta::{Change, Delta, DeltaId, Finding, Logged, LoggedDelta, Origin};
pub use kind::Kind;
pub use record::{ArchiveUpdate, CheckFailure, CheckResults, Record};
pub use tracked::{
    ActivityState, CiState, ConflictState, Facts, HeadState, LastFetch, ReadyState, RuleState,
    Tracked, UnreadPush,
};

/// What was known of an account before this check.
#[derive(Debug, Default)]
pub struct Stored {
    pub snapshot: BTreeMap<NodeId, Tracked>,
    /// What the log has on the pull requests that are looked up or are not in the snapshot.
    pub log: BTreeMap<NodeId, Logged>,
    /// The timelines of the pull requests that are open or are looked up.
    pub timelines: Timelines,
}

impl Stored {
    fn logged_state(&self, id: &NodeId) -> Option<State> {
        match self.snapshot.get(id) {
            Some(tracked) => Some(tracked.pull.state),
            None => self.log.get(id)?.state(),
        }
    }

    fn last_fetch(&self, id: &NodeId) -> Option<&LastFetch> {
        self.snapshot.get(id)?.facts.last_fetch.as_ref()
    }
}

/// What a check found for one account.
#[derive(Debug, Default)]
pub struct Diff {
    /// The changes, in the order in which they go into the log.
    pub changes: Vec<Change>,
    /// The rows of the snapshot that are new or differ.
    pub updated: Vec<Tracked>,
    pub pruned: Vec<NodeId>,
    pub records: Vec<Record>,
}

/// One pull request as this check saw it. A part is absent if it was not needed, or failed.
#[derive(Clone, Copy)]
struct Observation<'a> {
    summary: &'a Summary,
    details: Option<&'a Details>,
    runs: Option<&'a Runs>,
    merge_answer: Option<&'a MergeAnswer>,
}

impl<'a> Observation<'a> {
    fn of(summary: &'a Summary, fetched: &'a Fetched) -> Self {
        let id = &summary.pull.id;
        let head = &summary.revision.head;
        Self {
            summary,
            details: fetched.details(id),
            runs: fetched.runs.get(id).filter(|runs| runs.commit == *head),
            merge_answer: fetched.merge_answers.get(id).filter(|answer| answer.head == *head),
        }
    }

    /// Returns the details unless a long list was cut short. Cut details still give the outcome.
    fn complete_details(self) -> Option<&'a Details> {
        self.details.filter(|details| details.is_complete)
    }
}

/// What the rules make of one pull request.
struct Step {
    tracked: Tracked,
    findings: Vec<Finding>,
    record: Option<Record>,
    /// Whether details are still to be fetched.
    is_outdated: bool,
}

pub fn diff(stored: &Stored, fetched: &Fetched, cx: &Context) -> Diff {
    let seen = fetched.summaries().map(|summary| &summary.pull.id);
    let ids: BTreeSet<_> = stored.snapshot.keys().chain(seen).collect();
    let branches = turn::Branches::of(&ids, stored, fetched);

    let mut diff = Diff::default();
    for id in ids {
        let before = stored.snapshot.get(id);
        let step = match (fetched.summary(id), fetched.lookups.get(id)) {
            (Some(summary), _) => advance(stored, Observation::of(summary, fetched), &branches, cx),
            (None, Some(Lookup::Absent(absence))) => {
                before.map(|before| lose(before, *absence, cx))
            }
            (None, _) => None,
        };
        let Some(Step { tracked, findings, record, is_outdated }) = step else {
            // What a hole in the lists or a failed request hides may be the last comments.
            let may_have_news = fetched.listing.has_holes || cx.is_leftover(id);
            let is_due =
                before.is_some_and(|before| cx.is_past_pruning(&before.pull)) && !may_have_news;
            diff.pruned.extend(is_due.then(|| id.clone()));
            continue;
        };
        let change = |finding| Change { pull: tracked.pull.clone(), finding };
        diff.changes.extend(findings.into_iter().map(change));
        diff.records.extend(record);
        // A pull request whose last comments are unread stays until they are read.
        if cx.is_past_pruning(&tracked.pull) && !is_outdated {
            diff.pruned.extend(before.map(|_| id.clone()));
        } else if before != Some(&tracked) {
            diff.updated.push(tracked);
        }
    }
    // The sort is stable, so each pull request's changes stay in their order.
    diff.changes.sort_by(|a, b| a.pull.key.cmp(&b.pull.key));
    diff
}

/// Applies every rule to one pull request. Returns `None` to leave it as it was.
fn advance(
    stored: &Stored,
    seen: Observation,
    branches: &turn::Branches,
    cx: &Context,
) -> Option<Step> {
    let pull = &seen.summary.pull;
    let before = stored.snapshot.get(&pull.id);
    let logged = stored.log.get(&pull.id);
    let logged_state = stored.logged_state(&pull.id);
    if !lifecycle::is_watched(pull, stored, cx) {
        return None;
    }
    let details = seen.complete_details();
    let is_outdated = details.is_none() && need(seen.summary, stored, cx) == Need::Changed;
    // The log cannot be amended, so a close or reopening waits for the details that name its actor.
    if seen.details.is_none() && lifecycle::needs_actor(pull.state, logged_state, cx) {
        return None;
    }

    let mut tracked = match before {
        Some(before) => Tracked { pull: pull.clone(), is_unresolved: false, ..before.clone() },
        None => restore::start_tracking(pull, logged, cx),
    };
    facts::note_push(&mut tracked, seen.summary, cx);
    let blank = Timeline::default();
    let known = stored.timelines.get(&pull.id).unwrap_or(&blank);
    let mut timeline = match seen.details {
        Some(details) => {
            Cow::Owned(archive::merge(known, pull, details, tracked.state.unread_push.as_ref()))
        }
        None => Cow::Borrowed(known),
    };
    let changes_of_state = lifecycle::detect(&mut tracked, seen, &timeline, stored, cx);
    if tracked.facts.last_fetch.is_none() {
        let was_pruned = before.is_none() && logged_state == Some(State::Closed);
        events::note_unwatched_spell(&mut tracked, &timeline, was_pruned, cx);
    }

    let mut findings = Vec::new();
    let mut record = Record::of(pull);
    record.is_examined = pull.state == State::Closed && seen.details.is_some();
    match details {
        Some(details) => {
            findings = events::detect(&mut tracked, known, timeline.to_mut(), details, cx);
            record.update = archive::file(known, &timeline, details, &cx.roles(&timeline));
        }
        None => timeline = Cow::Borrowed(known),
    }
    facts::update(&mut tracked, seen, &timeline, is_outdated, cx);

    if pull.is_open() {
        activity::update(&mut tracked, &timeline, details.is_some(), cx);
        findings.extend(conflict::detect(&mut tracked, &timeline, cx));
        let checks = assessment::assess(&tracked, seen.summary, &timeline, cx);
        record.checks = ci::results(&tracked, &checks, seen.runs, cx);
        findings.extend(ci::detect(&mut tracked, &checks, cx));
        findings.extend(archived::detect(&tracked, before, cx));
        findings.extend(stale::detect(&mut tracked, is_outdated, cx));
        tracked.verdict = turn::decide(&tracked, &timeline, checks, branches, is_outdated, cx);
        let ready =
            ready::detect(&mut tracked, before, changes_of_state.iter().chain(&findings), cx);
        findings.extend(ready);
    } else {
        tracked.verdict = Verdict::nobody(pull.opened_at);
    }

    if cx.is_first_check() {
        findings.clear();
    }
    let is_worth_recording = before.is_none_or(|before| before.pull != *pull)
        || seen.details.is_some()
        || record.checks.is_some();
    let findings = in_log_order(findings, changes_of_state);
    Some(Step { tracked, findings, record: is_worth_recording.then_some(record), is_outdated })
}

/// Puts an opening first, and an outcome among the other findings by its time.
fn in_log_order(mut findings: Vec<Finding>, changes_of_state: Vec<Finding>) -> Vec<Finding> {
    let earlier = match changes_of_state.first() {
        Some(first) if first.kind.state() != Some(State::Open) => {
            findings.partition_point(|finding| finding.occurred_at <= first.occurred_at)
        }
        _ => 0,
    };
    findings.splice(earlier..earlier, changes_of_state);
    findings
}

/// Marks an open pull request that GitHub no longer shows as unresolved, once per episode.
fn lose(before: &Tracked, absence: Absence, cx: &Context) -> Step {
    let tracked = Tracked { is_unresolved: before.pull.is_open(), ..before.clone() };
    let detail = match absence {
        Absence::NotFound => "does not exist",
        Absence::Forbidden => "may not be read",
    };
    let finding = Finding { detail: Some(detail.into()), ..Finding::new(Kind::Unresolved, cx.now) };
    let findings =
        Vec::from_iter((tracked.is_unresolved && !before.is_unresolved).then_some(finding));
    Step { tracked, findings, record: None, is_outdated: false }
}
