//! When the watch on a pull request begins, begins anew, and ends.

use super::{Context, FailureCause, Kind, LoggedDelta, Memory, Snapshot, Topic, coverage};
use crate::pull::{
    Absence, EventKind, Facts, NodeId, PullRequest, Role, State, Timeline, Timestamp, UnreadPush,
};
use crate::turn::{Settings, Turn, Verdict};

/// Returns whether a check takes in this view of the pull request.
pub(super) fn takes_in(pull: &PullRequest, cx: &Context) -> bool {
    match cx.snapshot(&pull.id) {
        Some(before) => !is_lagging(pull, before),
        None => !roles(pull, cx).is_empty(),
    }
}

/// Returns the roles in which you watch the pull request during this check.
pub(super) fn roles(pull: &PullRequest, cx: &Context) -> Vec<Role> {
    let PullRequest { id, state, finished_at, .. } = pull;
    let role = cx.role(id);
    let mut roles = Vec::new();
    // Only a check that reads the lists can be an account's first.
    let may_begin = !(cx.is_first_check() && cx.is_named(id));
    if role == Role::Author
        && (cx.is_watched(id) || may_begin && admits(id, *state, *finished_at, cx))
    {
        roles.push(Role::Author);
    }
    let is_found = cx.fetched.discovery.role_of(id).is_some();
    if role == Role::Reviewer && cx.settings.watches_reviews && (cx.is_watched(id) || is_found) {
        roles.push(Role::Reviewer);
    }
    if cx.is_followed(id) {
        roles.push(Role::Follower);
    }
    roles
}

/// Returns whether the role goes on watching after this check. `may_have_news` says that the last
/// comments may be unread.
pub(super) fn lasts(role: Role, snapshot: &Snapshot, may_have_news: bool, cx: &Context) -> bool {
    match role {
        Role::Author => may_have_news || !is_past_pruning(&snapshot.pull, cx.settings, cx.now),
        Role::Reviewer => review_lasts(snapshot, cx),
        Role::Follower => follow_lasts(snapshot, cx),
    }
}

fn review_lasts(snapshot: &Snapshot, cx: &Context) -> bool {
    let (id, discovery) = (&snapshot.pull.id, &cx.fetched.discovery);
    match cx.fetched.absence(id) {
        _ if !snapshot.pull.is_open() => false,
        _ if discovery.role_of(id).is_some() => true,
        Some(Absence::NotFound) => false,
        // A hidden review is looked up at every check, which keeps the warning.
        Some(Absence::Forbidden) => !cx.settings.accept_hidden && was_seen_lately(snapshot, cx),
        None => !discovery.is_complete_for(Role::Reviewer) || outlasts_search(snapshot, cx),
    }
}

fn follow_lasts(snapshot: &Snapshot, cx: &Context) -> bool {
    let pull = &snapshot.pull;
    let since = cx.stored.follows.get(&pull.id).map(|follow| follow.since);
    match pull.state {
        State::Open => !snapshot.is_unresolved || was_seen_lately(snapshot, cx),
        State::Closed => {
            since.max(pull.finished_at).is_some_and(|at| cx.now - at <= cx.settings.prune_after)
        }
        State::Merged => false,
    }
}

/// Returns whether the pull request went out of sight within the time for pruning.
fn was_seen_lately(snapshot: &Snapshot, cx: &Context) -> bool {
    snapshot.facts.hidden_since.is_none_or(|since| cx.now - since <= cx.settings.prune_after)
}

/// Returns whether a check takes up a pull request of your own that is not watched.
pub(super) fn admits(
    id: &NodeId,
    state: State,
    finished_at: Option<Timestamp>,
    cx: &Context,
) -> bool {
    let logged = cx.logged(id).state;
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
        Some(looked_at) if finished_at <= looked_at => false,
        Some(_) if cx.account.skim.is_none() => true,
        _ => cx.now - finished_at <= cx.settings.prune_after,
    }
}

/// Returns whether `seen` is older than what is already known, as from a lagging replica.
fn is_lagging(seen: &PullRequest, known: &Snapshot) -> bool {
    match (known.pull.state, seen.state) {
        (State::Merged, state) => state != State::Merged,
        (State::Closed, State::Open) => {
            known.pull.finished_at.is_some_and(|at| seen.updated_at < at)
        }
        (State::Open, State::Closed) => {
            seen.finished_at.zip(known.facts.reopened_by).is_some_and(|(end, start)| end < start)
        }
        _ => false,
    }
}

/// Returns the state that the pull request is compared with. A first check calls every open pull
/// request new, even one that `backfill` logged as closed.
pub(super) fn compared_state(pull: &PullRequest, cx: &Context) -> Option<State> {
    let is_new = cx.is_first_check() && pull.is_open() && cx.role(&pull.id) == Role::Author;
    if is_new { None } else { cx.logged(&pull.id).state }
}

/// Returns whether the change of state has an actor that only the timeline names.
pub(super) fn needs_actor(pull: &PullRequest, cx: &Context) -> bool {
    let was_closed = compared_state(pull, cx) == Some(State::Closed);
    match pull.state {
        State::Closed => !was_closed,
        State::Open => was_closed,
        State::Merged => false,
    }
}

pub fn is_past_pruning(pull: &PullRequest, settings: &Settings, now: Timestamp) -> bool {
    pull.finished_at.is_some_and(|at| now - at > settings.prune_after)
}

/// Returns whether a review stays on the list, and is looked up, while search misses it.
pub(super) fn outlasts_search(Snapshot { verdict, .. }: &Snapshot, cx: &Context) -> bool {
    cx.settings.watches_reviews
        && verdict
            .listed_review()
            .is_some_and(|review| review.has_reviewed || verdict.turn == Turn::You)
}

/// Begins to watch a pull request that a check has just met, or that was pruned.
pub(super) fn take_up(pull: &PullRequest, cx: &Context) -> Snapshot {
    let (role, log) = (cx.role(&pull.id), cx.stored.log_of(&pull.id));
    let mut watched = resume(pull, role, &log.0, cx.now);
    if role != Role::Author {
        // Every check since the kept timeline was read would have found a push to the review.
        if cx.stored.timeline_of(&pull.id).totals.is_some() {
            let push = |not_before| UnreadPush { previous_head: None, not_before };
            watched.facts.unread_push = cx.account.checked_at.map(push);
        }
        return watched;
    }
    // Once a check has seen everything, what comes later brings its conflict and pushes as news.
    let has_seen_all = cx.looked_at(&pull.id).is_some() && cx.account.searched_at.is_some();
    if has_seen_all && log.0.is_empty() {
        watched.memory.lapse(Topic::Conflict);
    }
    if let Some(checked_at) = cx.account.checked_at {
        let not_before = pull.opened_at.min(checked_at);
        watched.facts.unread_push = Some(UnreadPush { previous_head: None, not_before });
    }
    watched
}

/// Returns the watch on a pull request of which only the log is known.
pub fn resume(pull: &PullRequest, role: Role, log: &[LoggedDelta], since: Timestamp) -> Snapshot {
    let mut watched = Snapshot {
        pull: pull.clone(),
        role,
        is_watched: true,
        last_activity_at: pull.updated_at,
        is_unresolved: false,
        verdict: Verdict::nobody(pull.opened_at),
        facts: Facts::default(),
        memory: Memory::default(),
    };
    watched.memory.restart(Topic::Stale, since);
    replay(&mut watched, log);
    watched
}

/// Brings a watch up to date with deltas that were logged after it was stored.
pub fn replay(watched: &mut Snapshot, deltas: &[LoggedDelta]) {
    let facts = &mut watched.facts;
    // These facts are older than the deltas, and would contradict them.
    facts.last_fetch = None;
    facts.checks = None;
    facts.merge_status.mergeability = None;
    for delta in deltas {
        watched.memory.replay(delta);
        let failed = &mut facts.earlier_checks.failed;
        match delta.finding.kind {
            Kind::CiFailed => failed.extend(FailureCause::of(&delta.finding).names),
            Kind::CiRecovered => failed.clear(),
            _ => {}
        }
    }
    if watched.role == Role::Author {
        watched.verdict = Verdict::unknown(watched.pull.opened_at);
    }
}

/// Restarts the watch on the timeline at the reopening of a pull request that nobody watched,
/// because it was pruned or was closed too long before the first check.
pub(super) fn skip_unwatched_spell(
    memory: &mut Memory,
    pull: &PullRequest,
    timeline: &Timeline,
    cx: &Context,
) {
    let was_closed = cx.stored.log_of(&pull.id).has(Kind::Closed);
    let was_pruned = was_closed && !cx.is_watched(&pull.id);
    let since = cx.account.watch_time(Topic::Events).unwrap_or(cx.now);
    let events = &timeline.events;
    let reopening = events.iter().position(|event| {
        event.kind == EventKind::Reopened && !event.is_judged && event.at >= since
    });
    let until = match reopening {
        Some(position) => {
            let reopened_at = events[position].at;
            let close =
                events[..position].iter().rfind(|it| matches!(it.kind, EventKind::Closed { .. }));
            let was_too_old = close.is_some_and(|close| {
                close.at < coverage::earliest_outcome(cx.account, cx.now)
                    || (was_closed && reopened_at - close.at > cx.settings.prune_after)
            });
            if was_pruned || was_too_old { Some(reopened_at.previous()) } else { None }
        }
        // GitHub does not tell when the pull request was reopened.
        None if was_pruned && pull.is_open() => cx.looked_at(&pull.id),
        None => None,
    };
    if let Some(until) = until {
        for topic in [Topic::Remarks, Topic::Events, Topic::Queue] {
            memory.restart(topic, until);
        }
    }
}

/// Restarts the watch on what the host or the token now shows differently, since that can change
/// although nothing has happened.
pub(super) fn note_change_of_sight(
    memory: &mut Memory,
    before: &Facts,
    after: &Facts,
    cx: &Context,
) {
    let last_look = cx.account.checked_at.unwrap_or(cx.now);
    if let (Some(old), Some(new)) = (&before.checks, &after.checks)
        && old.latest.is_some() != new.latest.is_some()
    {
        memory.restart(Topic::Checks, last_look.max(old.read_at));
        memory.restart(Topic::Ready, last_look.max(old.read_at));
    }
    if let (Some(old), Some(new)) = (&before.last_fetch, &after.last_fetch)
        && old.version.lacks != new.version.lacks
    {
        memory.restart(Topic::Ready, last_look.max(old.at));
    }
}
