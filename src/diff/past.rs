//! What `backfill` logs. It goes through the gate too, and leaves all news to `check`.

use super::gate::Gate;
use super::rules::{landing, lifecycle};
use super::{
    Account, Change, Context, Diff, Finding, Logged, Memory, Origin, Record, Stored, ingest,
};
use crate::pull::{Details, State, Summary, Timeline, Timestamp};

/// Returns whether the log lacks an outcome that is for `backfill` to log. What finished after the
/// first check is news, and what the log has as open is watched.
pub fn lacks_outcome(
    state: State,
    finished_at: Option<Timestamp>,
    logged: Option<State>,
    account: &Account,
) -> bool {
    let Some(finished_at) = finished_at else { return false };
    let is_unlogged = logged.is_none() || (logged, state) == (Some(State::Closed), State::Merged);
    is_unlogged && account.first_checked_at.is_none_or(|first| finished_at < first)
}

/// Format 2 logged closes, and never their landings.
pub fn may_lack_landing(state: State, logged: &Logged) -> bool {
    state == State::Closed && logged.state() == Some(State::Closed) && !logged.has_landed()
}

/// Adds a finished pull request to the diff, unless it is logged or has news for a check.
pub fn add(
    diff: &mut Diff,
    summary: &Summary,
    details: Option<&Details>,
    stored: &Stored,
    cx: &Context,
) {
    let pull = &summary.pull;
    let log = stored.log_of(&pull.id);
    if !lacks_outcome(pull.state, pull.finished_at, log.state(), cx.account)
        && !may_lack_landing(pull.state, log)
    {
        return;
    }
    let known = stored.timeline_of(&pull.id);
    let mut record = Record::of(pull);
    let mut timeline = Timeline::default();
    let mut landing = None;
    if let Some(details) = details {
        record = ingest::record(known, summary, details, cx);
        record.is_examined = pull.state == State::Closed;
        timeline = ingest::merge(known, pull, details, None);
        landing = landing::candidate(pull, &details.labels, &timeline, &cx.settings.bots);
    }

    let mut gate = Gate::new(pull, stored, Memory::default(), cx);
    let outcome = lifecycle::candidate(summary, &timeline, log.state(), cx.now);
    for candidate in outcome.into_iter().chain(landing) {
        gate.judge(candidate);
    }
    let has_news = gate.passed.iter().any(|finding| finding.origin == Origin::Check);
    if has_news && stored.watched.contains_key(&pull.id) {
        return;
    }
    diff.records.push(record);
    for finding in gate.passed {
        let finding = Finding { origin: Origin::Backfill, ..finding };
        diff.changes.push(Change { pull: pull.clone(), finding });
    }
}
