//! `stale`: once per quiet spell, whatever the threshold.

use super::Context;
use crate::model::{Finding, Kind, Tracked};

pub(super) fn detect(tracked: &mut Tracked, cx: &Context) -> Option<Finding> {
    let (memory, active_at) = (&mut tracked.memory, tracked.last_activity_at);
    // Details that are still unread may hold the activity that ends the spell.
    if memory.is_behind {
        return None;
    }
    let is_stale_at = |at| at - active_at >= cx.rules.stale_after;
    let was_stale_when_new = memory.announced_at.take().is_some_and(is_stale_at);
    if !is_stale_at(cx.now) || memory.is_archived || memory.stale_spell >= Some(active_at) {
        return None;
    }
    memory.stale_spell = Some(active_at);
    let finding = Finding { idle_since: Some(active_at), ..Finding::new(Kind::Stale, cx.now) };
    (!was_stale_when_new).then_some(finding)
}
