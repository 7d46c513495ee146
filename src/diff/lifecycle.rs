//! `new`, `reopened`, `merged` and `closed`, which are logged when GitHub's state differs
//! from the log's.

use super::{
    Account, Context, Finding, Kind, Logged, Observation, Origin, Stored, Tracked, coverage,
    landing,
};
use crate::pull::{Actor, EventKind, NodeId, PullRequest, State, Summary, Timeline, Timestamp};

/// Returns whether the rules apply to this sighting of the pull request.
pub(super) fn is_watched(pull: &PullRequest, stored: &Stored, cx: &Context) -> bool {
    match stored.snapshot.get(&pull.id) {
        Some(before) => !is_lagging(pull, before),
        None => admits(&pull.id, pull.state, pull.finished_at, stored, cx),
    }
}

/// Returns whether a check takes up a pull request that is not in the snapshot.
pub(super) fn admits(
    id: &NodeId,
    state: State,
    finished_at: Option<Timestamp>,
    stored: &Stored,
    cx: &Context,
) -> bool {
    let logged = stored.logged_state(id);
    let Some(finished_at) = finished_at else {
        return logged != Some(State::Merged);
    };
    if finished_at < coverage::earliest_outcome(cx.account, cx.now) {
        return false;
    }
    if cx.is_first_check() {
        // What finishes while the first check runs is the second check's news.
        return finished_at <= cx.now;
    }
    if logged != Some(state) {
        return logged != Some(State::Merged);
    }
    // The outcome is logged, so the pull request was pruned. It stays so unless it has finished
    // anew, or unless `backfill` logged what every check so far may have missed.
    match cx.looked_at(id) {
        Some(looked_at) => finished_at > looked_at,
        None => cx.now - finished_at <= cx.settings.prune_after,
    }
}

/// Returns whether `seen` is older than what is already known, as from a lagging replica.
fn is_lagging(seen: &PullRequest, known: &Tracked) -> bool {
    match (known.pull.state, seen.state) {
        (State::Merged, state) => state != State::Merged,
        (State::Closed, State::Open) => Some(seen.updated_at) < known.pull.finished_at,
        (State::Open, State::Closed) => seen.finished_at < known.state.reopened_by,
        _ => false,
    }
}

/// Returns whether the change of state has an actor that only the timeline names.
pub(super) fn needs_actor(state: State, logged: Option<State>, cx: &Context) -> bool {
    match state {
        State::Closed => logged != Some(State::Closed),
        State::Open => logged == Some(State::Closed) && !cx.is_first_check(),
        State::Merged => false,
    }
}

/// Returns the change of state, if any, and then the landing, if any.
pub(super) fn detect(
    tracked: &mut Tracked,
    seen: Observation,
    timeline: &Timeline,
    stored: &Stored,
    cx: &Context,
) -> Vec<Finding> {
    let pull = &seen.summary.pull;
    let transition = transition(seen.summary, timeline, stored, cx).map(|finding| {
        let at = if finding.kind == Kind::New { pull.opened_at } else { finding.occurred_at };
        Finding {
            origin: if cx.is_before_damage(at) { Origin::Backfill } else { finding.origin },
            ..finding
        }
    });
    match transition.as_ref().map(|finding| finding.kind) {
        Some(Kind::New) => tracked.state.activity.announced_at = Some(cx.now),
        Some(Kind::Reopened) => tracked.state.reopened_by = Some(pull.updated_at),
        _ => {}
    }
    let has_landed =
        transition.is_none() && stored.log.get(&pull.id).is_some_and(Logged::has_landed);
    let details = seen.details.filter(|_| !has_landed);
    let sign = details
        .and_then(|details| landing::sign(pull, &details.labels, timeline, &cx.settings.bots));
    let landing = sign.map(|sign| {
        let origin = match &transition {
            Some(close) => close.origin,
            None if sign.is_news(cx.account) => Origin::Check,
            None => Origin::Backfill,
        };
        Finding { origin, ..sign.finding }
    });
    transition.into_iter().chain(landing).collect()
}

fn transition(
    summary: &Summary,
    timeline: &Timeline,
    stored: &Stored,
    cx: &Context,
) -> Option<Finding> {
    let pull = &summary.pull;
    let logged = stored.logged_state(&pull.id);
    if logged == Some(pull.state) {
        return None;
    }
    if let Some(outcome) = outcome(pull, summary.merged_by.as_ref(), timeline) {
        let is_tracked = stored.snapshot.contains_key(&pull.id);
        let is_news = is_tracked || cx.is_after_baseline(outcome.occurred_at, pull);
        return Some(Finding {
            origin: if is_news { Origin::Check } else { Origin::Backfill },
            ..outcome
        });
    }
    if logged.is_none() || cx.is_first_check() {
        return Some(Finding::new(Kind::New, cx.now));
    }
    let reopening = timeline.events.iter().rfind(|event| event.kind == EventKind::Reopened);
    let actor = reopening.map(|event| event.by.name());
    Some(Finding {
        actor,
        ..Finding::new(Kind::Reopened, reopening.map_or(cx.now, |event| event.at))
    })
}

/// Returns whether `backfill` logs this outcome. What finished after the first check is news, and
/// what the log has as open is watched. Both are for `check` to report.
pub fn is_for_backfill(
    state: State,
    finished_at: Option<Timestamp>,
    logged: Option<State>,
    account: &Account,
) -> bool {
    let is_past = |at| account.first_checked_at.is_none_or(|first| at < first);
    let is_unlogged = logged.is_none() || (logged, state) == (Some(State::Closed), State::Merged);
    finished_at.is_some_and(is_past) && is_unlogged
}

/// Returns the merge or close of a finished pull request, as the past.
pub fn outcome(
    pull: &PullRequest,
    merged_by: Option<&Actor>,
    timeline: &Timeline,
) -> Option<Finding> {
    let finished_at = pull.finished_at?;
    let past = |kind| Finding { origin: Origin::Backfill, ..Finding::new(kind, finished_at) };
    if pull.state == State::Merged {
        return Some(Finding { actor: merged_by.map(Actor::name), ..past(Kind::Merged) });
    }
    let close = landing::last_close(timeline);
    let commit = close.and_then(|(_, commit)| commit);
    Some(Finding {
        actor: close.map(|(event, _)| event.by.name()),
        cause: commit.map(Into::into),
        detail: commit.map(|hash| format!("by commit {hash:.7}")),
        ..past(Kind::Closed)
    })
}
