//! Whose pull requests are watched, and how much of their past is known.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Asking, Topic, WatchTimes};
use crate::pull::{Host, MissingFeatures, NodeId, Role, Stretch, Timestamp};

/// Who `gh` is logged in as, from the first reply of a host.
#[derive(Clone, Debug)]
pub struct Viewer {
    pub host: Host,
    pub id: NodeId,
    pub login: String,
    /// The time by GitHub's clock, since the user's may be wrong by hours.
    pub now: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Account {
    pub host: Host,
    pub id: NodeId,
    pub login: String,
    /// What happened before this time is the past, and what happened after it is news.
    pub first_checked_at: Option<Timestamp>,
    pub checked_at: Option<Timestamp>,
    /// When the last check began that read the lists with nothing hidden.
    pub listed_at: Option<Timestamp>,
    /// When the last check began that read the searches with nothing hidden.
    pub searched_at: Option<Timestamp>,
    /// A topic without a time was not watched by the last check.
    pub watched_since: WatchTimes,
    /// When the last whole backfill ended.
    pub backfilled_at: Option<Timestamp>,
    /// The log has every merge and close from this time on.
    pub covered_since: Option<Timestamp>,
    /// Every review that you gave in this stretch has been fetched.
    pub reviews_covered: Option<Stretch>,
    pub skim: Option<Skim>,
    /// The latest asking about releases and reverts.
    pub asking: Option<Asking>,
    pub leftovers: Leftovers,
    pub missing: MissingFeatures,
}

/// While something is hidden, `listed_at` stands still. So that checks do not grow dearer, they
/// then only skim what is new, and sweep all the way back once a day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skim {
    pub read_at: Timestamp,
    pub swept_at: Timestamp,
}

/// A leftover is a pull request that a check needed to fetch and could not.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Leftovers {
    pub details: LeftoverMap,
    pub runs: LeftoverMap,
}

pub type LeftoverMap = BTreeMap<NodeId, Leftover>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leftover {
    #[serde(default)]
    pub role: Role,
    /// The first check that could not fetch the pull request.
    pub since: Timestamp,
    /// The account's `listed_at` before that check.
    pub listed_at: Option<Timestamp>,
    /// How many requests that held the pull request have failed. Each halves its next batch.
    pub failures: u32,
}

impl Account {
    /// The id of the demo's account, which no account on GitHub has.
    pub const DEMO_ID: &str = "mona";

    pub fn is_demo(&self) -> bool {
        self.id.0 == Self::DEMO_ID
    }
    /// Returns the viewer's account among `known`, under its current login, or else a blank one.
    pub fn of(viewer: &Viewer, known: &[Self]) -> Self {
        let login = viewer.login.clone();
        match known.iter().find(|account| account.is(viewer)) {
            Some(account) => Self { login, ..account.clone() },
            None => Self {
                host: viewer.host.clone(),
                id: viewer.id.clone(),
                login,
                first_checked_at: None,
                checked_at: None,
                listed_at: None,
                searched_at: None,
                watched_since: WatchTimes::new(),
                backfilled_at: None,
                covered_since: None,
                reviews_covered: None,
                skim: None,
                asking: None,
                leftovers: Leftovers::default(),
                missing: MissingFeatures::default(),
            },
        }
    }

    /// Returns since when the topic is watched, or `None` before the first check.
    pub fn watch_time(&self, topic: Topic) -> Option<Timestamp> {
        self.watched_since.get(&topic).copied().or(self.checked_at)
    }

    /// Returns whether no other account on the same host was checked later.
    pub fn is_latest_of(&self, all: &[Self]) -> bool {
        all.iter().all(|other| other.host != self.host || other.checked_at <= self.checked_at)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.host == other.host && self.id == other.id
    }

    pub fn is(&self, viewer: &Viewer) -> bool {
        self.host == viewer.host && self.id == viewer.id
    }
}
