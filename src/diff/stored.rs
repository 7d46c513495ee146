//! What the database holds on an account's pull requests.

use std::collections::BTreeMap;

use super::{DeltaId, Logged, LoggedState, Memory};
use crate::pull::{Facts, NodeId, PullRequest, Role, Timeline, Timelines, Timestamp};
use crate::turn::Verdict;

/// What is kept of a pull request from one check to the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub pull: PullRequest,
    /// The role in which the verdict was made.
    pub role: Role,
    /// Checks keep the snapshot up to date. Otherwise it is what `show` or `wait` last saw.
    pub is_watched: bool,
    pub last_activity_at: Timestamp,
    /// The pull request was open, and GitHub now says that it does not exist or may not be read.
    pub is_unresolved: bool,
    pub verdict: Verdict,
    pub facts: Facts,
    pub memory: Memory,
}

/// How things stood when you began to follow a pull request.
#[derive(Clone, Copy, Debug)]
pub struct Follow {
    pub since: Timestamp,
    /// The deltas up to this id are from an earlier time of following.
    pub after_delta: DeltaId,
    pub start: LoggedState,
}

/// What was known before this check, as far as the check needs it.
#[derive(Debug, Default)]
pub struct Stored {
    pub snapshots: BTreeMap<NodeId, Snapshot>,
    pub follows: BTreeMap<NodeId, Follow>,
    /// The log of each pull request that is open, is looked up or is not watched.
    pub log: BTreeMap<NodeId, Logged>,
    /// The timeline of each pull request that is open or is looked up.
    pub timelines: Timelines,
}

impl Stored {
    pub(super) fn log_of(&self, id: &NodeId) -> &Logged {
        static EMPTY: Logged = Logged(Vec::new());
        self.log.get(id).unwrap_or(&EMPTY)
    }

    pub fn timeline_of(&self, id: &NodeId) -> &Timeline {
        static EMPTY: Timeline = Timeline { events: Vec::new(), totals: None };
        self.timelines.get(id).unwrap_or(&EMPTY)
    }

    /// Returns the pull requests that are judged at every check, changed or not.
    pub fn active_ids(&self) -> impl Iterator<Item = &NodeId> {
        let active =
            self.snapshots.iter().filter(|(_, it)| it.pull.is_open() || it.role != Role::Author);
        active.map(|(id, _)| id)
    }
}
