//! What can be watched, and what each role watches.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::pull::{Role, Timestamp};

/// Something that is watched since a time of its own. A condition is a topic too.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    State,
    Landing,
    /// The comments and reviews of people.
    Remarks,
    /// The other events of the timeline.
    Events,
    Queue,
    Checks,
    Conflict,
    Ready,
    Stale,
    Archived,
    Unresolved,
    Reviews,
    /// A release and a revert.
    Aftermath,
}

/// The first time of a topic's watch. Nothing from before it is news.
pub type WatchTimes = BTreeMap<Topic, Timestamp>;

/// Returns the topics that are news to someone in this role.
pub(super) fn watched_by(role: Role) -> &'static [Topic] {
    use Topic::*;
    match role {
        Role::Author => &[
            State, Landing, Remarks, Events, Queue, Checks, Conflict, Ready, Stale, Archived,
            Unresolved, Aftermath,
        ],
        Role::Reviewer => &[Reviews],
        Role::Follower => &[State, Landing, Unresolved, Aftermath],
    }
}
