//! `stale`: once per quiet spell, whatever the threshold.

use super::{Context, Finding, Kind, Tracked};

pub(super) fn detect(tracked: &mut Tracked, is_outdated: bool, cx: &Context) -> Option<Finding> {
    // Details that are still unread may hold the activity that ends the spell.
    if is_outdated {
        return None;
    }
    let active_at = tracked.last_activity_at;
    let state = &mut tracked.state.activity;
    let is_stale_at = |at| at - active_at >= cx.settings.stale_after;
    let was_stale_when_announced = state.announced_at.take().is_some_and(is_stale_at);
    if !is_stale_at(cx.now) || tracked.facts.is_archived || state.stale_spell >= Some(active_at) {
        return None;
    }
    state.stale_spell = Some(active_at);
    let finding = Finding { idle_since: Some(active_at), ..Finding::new(Kind::Stale, cx.now) };
    (!was_stale_when_announced).then_some(finding)
}
