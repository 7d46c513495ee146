//! Last activity, which moves only for what a person visibly did.

use chrono::TimeDelta;

use super::{Context, Tracked};
use crate::pull::{Event, Role, Timeline};

/// How long `updatedAt` may trail the event that moved it.
pub(super) const UPDATE_LAG: TimeDelta = TimeDelta::seconds(60);

pub(super) fn update(tracked: &mut Tracked, timeline: &Timeline, was_fetched: bool, cx: &Context) {
    let state = &mut tracked.state.activity;
    if was_fetched {
        state.first_update.get_or_insert(tracked.pull.updated_at);
    }
    let Some(first_update) = state.first_update else { return };

    let roles = cx.roles(timeline);
    let is_a_bots = |event: &&Event| roles.role(&event.by) == Role::Bot;
    let mut by_bots = timeline.events.iter().filter(is_a_bots);
    let is_explained = by_bots
        .any(|event| event.at <= first_update.next() && first_update - event.at <= UPDATE_LAG);
    let floor =
        state.inherited.unwrap_or(if is_explained { tracked.pull.opened_at } else { first_update });
    let by_people = timeline.events.iter().rfind(|event| !is_a_bots(event));
    tracked.last_activity_at = by_people.map_or(floor, |event| event.at.max(floor));
}
