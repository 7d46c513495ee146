//! Tracking a pull request anew, with what the log remembers, so that nothing is repeated.

use super::{
    Context, Facts, Finding, Kind, Logged, Origin, RuleState, Tracked, UnreadPush, lifecycle,
};
use crate::pull::{EventKind, NodeId, PullRequest, State, Timeline, Timestamp};
use crate::turn::{Turn, Verdict, WaitingFor};

/// Starts to track a pull request that is new, or that was pruned.
pub(super) fn start_tracking(pull: &PullRequest, logged: Option<&Logged>, cx: &Context) -> Tracked {
    let nothing = Logged::default();
    let logged = logged.unwrap_or(&nothing);
    let mut tracked = from_log(pull, logged);
    let state = &mut tracked.state;
    let leftover = cx.account.leftovers.details.get(&pull.id);
    let is_of_first_check =
        cx.is_first_check() || leftover.is_some_and(|leftover| leftover.since == cx.baseline());
    if !cx.is_after_baseline(pull.opened_at, pull) {
        state.ci.blind_until = Some(cx.baseline());
    }
    if cx.is_before_damage(pull.opened_at) {
        state.ci.blind_until = cx.account.lost_until;
    }
    if is_of_first_check || cx.is_before_damage(pull.opened_at) {
        state.conflict.is_blind = true;
    } else {
        state.conflict.is_blind = logged.0.is_empty() && cx.may_have_escaped_first_check(pull);
        state.ready.was_ready = Some(false);
        let not_before = pull.opened_at.min(cx.account.checked_at.unwrap_or(cx.now));
        state.unread_push = Some(UnreadPush { previous_head: None, not_before });
    }
    tracked
}

/// Rebuilds a row of the snapshot that damage destroyed. Nothing up to `checked_at` will be news.
pub fn rebuild(pull: &PullRequest, logged: &Logged, checked_at: Option<Timestamp>) -> Tracked {
    let mut tracked = from_log(pull, logged);
    tracked.is_unresolved =
        pull.is_open() && logged.0.last().is_some_and(|delta| delta.kind == Kind::Unresolved);
    if pull.is_open() {
        tracked.verdict.turn = Turn::Them;
        tracked.verdict.waiting_for = Some(WaitingFor::Rule);
        tracked.verdict.details.is_unconfirmed = true;
    }
    let state = &mut tracked.state;
    state.activity.announced_at = checked_at;
    state.ci.blind_until = checked_at;
    state.conflict.is_blind = state.conflict.has_conflict.is_none();
    tracked
}

/// Returns the change of state and the landing that damage has cost the log, as the past.
pub fn lost_findings(
    pull: &PullRequest,
    has_landed: bool,
    logged: &Logged,
    timeline: &Timeline,
) -> Vec<Finding> {
    let past = |kind, at| Finding { origin: Origin::Backfill, ..Finding::new(kind, at) };
    let merged_by =
        timeline.events.iter().find(|event| event.kind == EventKind::Merged).map(|event| &event.by);
    let transition = match logged.state() {
        Some(state) if state == pull.state || state == State::Merged => None,
        _ if !pull.is_open() => lifecycle::outcome(pull, merged_by, timeline),
        Some(_) => Some(past(Kind::Reopened, pull.updated_at)),
        None => Some(past(Kind::New, pull.opened_at)),
    };
    let lacks_landing =
        has_landed && pull.state == State::Closed && (transition.is_some() || !logged.has_landed());
    let landing = pull.finished_at.filter(|_| lacks_landing).map(|at| past(Kind::Landed, at));
    transition.into_iter().chain(landing).collect()
}

fn from_log(pull: &PullRequest, logged: &Logged) -> Tracked {
    let mut state = RuleState::default();
    for delta in &logged.0 {
        let cause = delta.cause.clone();
        match delta.kind {
            Kind::Approved
            | Kind::ChangesRequested
            | Kind::Commented
            | Kind::BotReview
            | Kind::Dequeued
            | Kind::Dismissed
            | Kind::MarkedStale
            | Kind::NeedsYourReview => state.judged.extend(cause.map(NodeId)),
            Kind::CiFailed => {
                state.ci.logged.extend(cause.map(|commit| (commit, delta.detail.clone())));
            }
            Kind::CiRecovered => state.ci.logged.clear(),
            Kind::Conflict => state.conflict.has_conflict = Some(true),
            Kind::ConflictResolved => state.conflict.has_conflict = Some(false),
            Kind::Ready => state.ready.reported.extend(cause),
            Kind::Stale => state.activity.stale_spell = delta.idle_since,
            // The rules for these kinds read the log itself, or need no memory.
            Kind::New | Kind::Reopened | Kind::Merged | Kind::Landed | Kind::Closed => {}
            Kind::Archived | Kind::Unresolved => {}
        }
    }
    Tracked {
        pull: pull.clone(),
        last_activity_at: pull.updated_at,
        is_unresolved: false,
        verdict: Verdict::nobody(pull.opened_at),
        facts: Facts::default(),
        state,
    }
}
