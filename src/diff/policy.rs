//! The gate's two tables: what it knows about each kind, and which topics each role watches.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::diff::Kind;
use crate::pull::{Role, State, Timestamp};

/// What makes two candidates of a kind the same news.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sameness {
    /// The log already has this state.
    State(State),
    /// The log has a landing since the last change of state.
    Landing,
    /// The log has the same cause.
    Cause,
    /// The log has the kind at all.
    Once,
    /// The condition was last known to hold.
    Condition,
    /// The condition was last known to hold, or the log has the same cause.
    ConditionOrCause,
    /// A failure that is known on the same commit shares a check with this one.
    Failure,
    /// A quiet spell that began no earlier is known.
    Spell,
    /// The condition was not last known to hold.
    End,
}

pub(super) struct Policy {
    pub topic: Topic,
    pub sameness: Sameness,
    /// A delta of one of these kinds in the same check makes the candidate needless.
    pub told_by: &'static [Kind],
}

pub(super) fn policy(kind: Kind) -> Policy {
    let (topic, sameness) = match kind {
        Kind::New | Kind::Reopened => (Topic::State, Sameness::State(State::Open)),
        Kind::Merged => (Topic::State, Sameness::State(State::Merged)),
        Kind::Closed => (Topic::State, Sameness::State(State::Closed)),
        Kind::Landed => (Topic::Landing, Sameness::Landing),
        Kind::Reverted | Kind::Released => (Topic::Aftermath, Sameness::Once),
        Kind::Approved | Kind::ChangesRequested | Kind::Commented => {
            (Topic::Remarks, Sameness::Cause)
        }
        Kind::BotReview | Kind::Dismissed | Kind::MarkedStale | Kind::NeedsYourReview => {
            (Topic::Events, Sameness::Cause)
        }
        Kind::ReviewRequested | Kind::ReviewAnswered | Kind::ReviewDismissed => {
            (Topic::Reviews, Sameness::Cause)
        }
        Kind::Dequeued => (Topic::Queue, Sameness::Cause),
        Kind::CiFailed => (Topic::Checks, Sameness::Failure),
        Kind::CiRecovered => (Topic::Checks, Sameness::End),
        Kind::Conflict => (Topic::Conflict, Sameness::Condition),
        Kind::ConflictResolved => (Topic::Conflict, Sameness::End),
        Kind::Ready => (Topic::Ready, Sameness::ConditionOrCause),
        Kind::Stale => (Topic::Stale, Sameness::Spell),
        Kind::Archived => (Topic::Archived, Sameness::Condition),
        Kind::Unresolved => (Topic::Unresolved, Sameness::Condition),
    };
    let told_by: &[_] = match kind {
        Kind::Ready => {
            &[Kind::New, Kind::Reopened, Kind::Approved, Kind::CiRecovered, Kind::ConflictResolved]
        }
        _ => &[],
    };
    Policy { topic, sameness, told_by }
}

impl Kind {
    /// Returns whether a delta of this kind says how a pull request ended, or that it has not.
    pub fn is_outcome(self) -> bool {
        matches!(policy(self).sameness, Sameness::State(_) | Sameness::Landing)
    }
    /// Returns the logged state that a delta of this kind sets, if any.
    pub fn state(self) -> Option<State> {
        match policy(self).sameness {
            Sameness::State(state) => Some(state),
            _ => None,
        }
    }
}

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
