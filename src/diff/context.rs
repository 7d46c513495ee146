//! All that the rules know: what is stored, what GitHub just said, the settings and the time.

use std::collections::BTreeMap;

use super::{Account, DeltaId, Logged, LoggedState, Memory};
use crate::pull::{
    ActorRoles, Facts, Fetched, NodeId, PullRequest, QueryVersion, Role, Timeline, Timelines,
    Timestamp,
};
use crate::turn::{Settings, Verdict};

pub struct Context<'a> {
    /// When this check began, by GitHub's clock.
    pub now: Timestamp,
    /// The account as it was before this check.
    pub account: &'a Account,
    pub settings: &'a Settings,
    /// The queries that this check sends.
    pub version: QueryVersion,
    pub stored: &'a Stored,
    pub fetched: &'a Fetched,
}

impl Context<'_> {
    /// Returns the role in which the pull request is assessed.
    pub fn role(&self, id: &NodeId) -> Role {
        let stored = self.stored.snapshots.get(id).map(|snapshot| snapshot.role);
        let leftover = self.account.leftovers.details.get(id).map(|leftover| leftover.role);
        let roles = [self.fetched.discovery.role_of(id), stored, leftover];
        roles.into_iter().flatten().min().unwrap_or_default()
    }

    /// Returns the stored snapshot, unless you have since gained a weightier role.
    pub(super) fn snapshot(&self, id: &NodeId) -> Option<&Snapshot> {
        self.stored.snapshots.get(id).filter(|snapshot| snapshot.role <= self.role(id))
    }

    pub(super) fn is_watched(&self, id: &NodeId) -> bool {
        self.snapshot(id).is_some_and(|snapshot| snapshot.is_watched)
    }

    pub(super) fn is_followed(&self, id: &NodeId) -> bool {
        self.stored.follows.contains_key(id) && self.role(id) != Role::Author
    }

    pub(super) fn is_named(&self, id: &NodeId) -> bool {
        self.fetched.discovery.named.as_ref() == Some(id)
    }

    /// Returns the state that GitHub's is compared with.
    pub(super) fn logged(&self, id: &NodeId) -> LoggedState {
        let log = self.stored.log_of(id);
        match (self.role(id), self.stored.follows.get(id), self.snapshot(id)) {
            // The log of a finished pull request is not read unless that has changed.
            (Role::Author, _, Some(snapshot)) if snapshot.is_watched => {
                LoggedState { state: Some(snapshot.pull.state), ..log.of_author() }
            }
            (Role::Author, ..) => log.of_author(),
            (_, Some(follow), _) => log.replay(follow.start, Role::Follower, follow.after_delta),
            (_, None, _) => LoggedState::default(),
        }
    }

    /// Returns what to call a pull request in a message, if anything but its id is known.
    pub fn name_of(&self, id: &NodeId) -> Option<String> {
        let seen = self.fetched.summary(id).map(|summary| &summary.pull);
        match seen.or(self.stored.snapshots.get(id).map(|snapshot| &snapshot.pull)) {
            Some(pull) => Some(pull.key.to_string()),
            None => Some(self.fetched.discovery.sightings.get(id)?.name.clone()),
        }
    }

    pub(super) fn is_first_check(&self) -> bool {
        self.account.first_checked_at.is_none()
    }

    /// Returns when the first check began.
    pub(super) fn baseline(&self) -> Timestamp {
        self.account.first_checked_at.unwrap_or(self.now)
    }

    /// Returns whether the last check wanted the pull request's details and did not get them.
    pub(super) fn is_leftover(&self, id: &NodeId) -> bool {
        self.account.leftovers.details.contains_key(id)
    }

    /// Returns the last time by which a check would have read any change in the pull request.
    pub(super) fn looked_at(&self, id: &NodeId) -> Option<Timestamp> {
        let leftover = self.account.leftovers.details.get(id);
        leftover.map_or(self.account.listed_at, |leftover| leftover.listed_at)
    }

    /// Returns when a check or a round last saw the pull request of which these are the facts.
    pub(super) fn last_saw(&self, facts: &Facts) -> Option<Timestamp> {
        self.account.checked_at.max(facts.last_fetch.as_ref().map(|fetch| fetch.at))
    }

    pub(super) fn actors(&self, role: Role, timeline: &Timeline) -> ActorRoles<'_> {
        ActorRoles::new(&self.account.id, role, timeline.author(), &self.settings.bots)
    }
}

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
