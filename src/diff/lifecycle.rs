//! `new`, `reopened`, `merged` and `closed`: logged when GitHub's state differs from the log's.

use super::{Context, Sighting, coverage};
use crate::model::{
    Account, Actor, Details, EventKind, Finding, Kind, Origin, PullRequest, State, Summary,
    Timestamp, Tracked,
};

/// Whether a check takes up a pull request that is not in the snapshot.
pub(super) fn admits(
    state: State,
    finished_at: Option<Timestamp>,
    logged: Option<State>,
    cx: &Context,
) -> bool {
    let Some(finished_at) = finished_at else {
        return logged != Some(State::Merged);
    };
    let is_in_reach = finished_at >= coverage::earliest_outcome(cx.account, cx.now);
    if cx.is_first_check() {
        // What finishes while the first check runs is the second one's news.
        return is_in_reach && finished_at <= cx.now;
    }
    // One whose outcome is logged was pruned, and stays so; unless every check so far may have
    // missed it, and it was `backfill` that logged it.
    let may_be_missed =
        cx.account.completely_checked_at.is_none() && !cx.is_past_pruning(finished_at);
    let is_logged = logged == Some(state);
    is_in_reach && if is_logged { may_be_missed } else { logged != Some(State::Merged) }
}

/// Whether `seen` comes from before what is already known, as from a lagging replica.
pub(super) fn is_outdated(seen: &PullRequest, known: &Tracked) -> bool {
    match (known.pull.state, seen.state) {
        (State::Merged, state) => state != State::Merged,
        (State::Closed, State::Open) => Some(seen.updated_at) < known.pull.finished_at,
        (State::Open, State::Closed) => seen.finished_at < known.memory.reopened_by,
        _ => false,
    }
}

pub(super) fn transition(
    seen: Sighting,
    logged: Option<State>,
    is_tracked: bool,
    cx: &Context,
) -> Option<Finding> {
    let pull = &seen.summary.pull;
    if logged == Some(pull.state) {
        return None;
    }
    if let Some(outcome) = outcome(seen.summary, seen.details) {
        let is_news = is_tracked || cx.is_after_baseline(outcome.occurred_at, pull);
        let origin = if is_news { Origin::Check } else { Origin::Backfill };
        return Some(Finding { origin, ..outcome });
    }
    if logged.is_none() || cx.is_first_check() {
        return Some(Finding::new(Kind::New, cx.now));
    }
    let events = seen.details.iter().flat_map(|details| &details.events);
    let reopening = events.rev().find(|event| event.kind == EventKind::Reopened);
    let actor = reopening.map(|event| event.by.name());
    Some(Finding { actor, ..Finding::new(Kind::Reopened, cx.now) })
}

/// Whether `backfill` logs this outcome. What finished after the first check is news, and what
/// the log has as open is watched; both are for `check` to report.
pub fn is_for_backfill(
    state: State,
    finished_at: Option<Timestamp>,
    logged: Option<State>,
    account: &Account,
    since: Timestamp,
) -> bool {
    let is_past = |at| at >= since && account.first_checked_at.is_none_or(|first| at < first);
    let is_unlogged = logged.is_none() || (logged, state) == (Some(State::Closed), State::Merged);
    finished_at.is_some_and(is_past) && is_unlogged
}

/// The merge or close of a finished pull request, as the past. Only details tell who closed it.
pub fn outcome(summary: &Summary, details: Option<&Details>) -> Option<Finding> {
    let finished_at = summary.pull.finished_at?;
    let past = |kind| Finding { origin: Origin::Backfill, ..Finding::new(kind, finished_at) };
    if summary.pull.state == State::Merged {
        let actor = summary.merged_by.as_ref().map(Actor::name);
        return Some(Finding { actor, ..past(Kind::Merged) });
    }
    let mut closed = past(Kind::Closed);
    for event in details.iter().flat_map(|details| &details.events) {
        if let EventKind::Closed { by_commit } = &event.kind {
            (closed.actor, closed.cause) = (Some(event.by.name()), by_commit.clone());
            closed.detail = by_commit.as_ref().map(|oid| format!("by commit {oid:.7}"));
        }
    }
    Some(closed)
}
