//! `conflict` and `conflict_resolved`: one episode, which lasts while GitHub recomputes.

use std::mem;

use super::{Context, Finding, Kind, Tracked};
use crate::pull::{Mergeability, Timeline};

pub(super) fn detect(tracked: &mut Tracked, timeline: &Timeline, cx: &Context) -> Option<Finding> {
    let has_conflict = tracked.facts.health.mergeability? == Mergeability::Conflicting;
    let state = &mut tracked.state.conflict;
    let had_conflict = state.has_conflict.replace(has_conflict).unwrap_or(false);
    let was_blind = mem::take(&mut state.is_blind) && !has_recent_push(timeline, cx);
    state.since = has_conflict.then(|| state.since.unwrap_or(cx.now));

    let kind = if has_conflict { Kind::Conflict } else { Kind::ConflictResolved };
    (had_conflict != has_conflict && !was_blind).then(|| Finding::new(kind, cx.now))
}

/// Returns whether the head has moved since the first check, and since any damage.
fn has_recent_push(timeline: &Timeline, cx: &Context) -> bool {
    let mut pushes = timeline.shown().filter(|event| event.is_push());
    pushes.any(|push| push.at > cx.baseline() && !cx.is_before_damage(push.at))
}
