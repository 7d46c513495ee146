//! `stale`: once per quiet spell, whatever the threshold.

use super::Context;
use crate::model::{Finding, Kind, Tracked};

pub(super) fn review(tracked: &mut Tracked, is_new: bool, cx: &Context) -> Option<Finding> {
    let (memory, idle_since) = (&mut tracked.memory, Some(tracked.last_activity_at));
    // Details that are still unread may hold the activity that ends the spell.
    let is_uncertain = memory.is_behind && !is_new;
    let is_stale = cx.now - tracked.last_activity_at >= cx.rules.stale_after;
    if !is_stale || is_uncertain || memory.is_archived || memory.stale_after >= idle_since {
        return None;
    }
    memory.stale_after = idle_since;
    (!is_new).then(|| Finding { idle_since, ..Finding::new(Kind::Stale, cx.now) })
}
