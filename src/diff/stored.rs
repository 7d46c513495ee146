//! What the database holds on an account's pull requests.

use std::collections::{BTreeMap, BTreeSet};

use super::{Logged, Memory};
use crate::pull::{
    Facts, Fetched, LastFetch, Listing, NodeId, PullRequest, State, Timeline, Timelines, Timestamp,
};
use crate::turn::Verdict;
use crate::turn::stack;

/// A pull request that checks follow. It is watched until it is pruned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub pull: PullRequest,
    pub last_activity_at: Timestamp,
    /// The pull request was open, and GitHub now says that it does not exist or may not be read.
    pub is_unresolved: bool,
    pub verdict: Verdict,
    pub facts: Facts,
    pub memory: Memory,
}

/// What was known before this check, as far as the check needs it.
#[derive(Debug, Default)]
pub struct Stored {
    pub watched: BTreeMap<NodeId, Snapshot>,
    /// The log of each pull request that is open, is looked up or is not watched.
    pub log: BTreeMap<NodeId, Logged>,
    /// The timeline of each pull request that is open or is looked up.
    pub timelines: Timelines,
    /// The finished pull requests, pruned or not, whose branch an open one has as its base.
    pub finished_parents: Vec<PullRequest>,
}

impl Stored {
    pub(super) fn logged_state(&self, id: &NodeId) -> Option<State> {
        match self.watched.get(id) {
            Some(watched) => Some(watched.pull.state),
            None => self.log_of(id).state(),
        }
    }

    pub(super) fn log_of(&self, id: &NodeId) -> &Logged {
        static EMPTY: Logged = Logged(Vec::new());
        self.log.get(id).unwrap_or(&EMPTY)
    }

    pub fn timeline_of(&self, id: &NodeId) -> &Timeline {
        static EMPTY: Timeline = Timeline { events: Vec::new(), totals: None };
        self.timelines.get(id).unwrap_or(&EMPTY)
    }

    pub(super) fn last_fetch(&self, id: &NodeId) -> Option<&LastFetch> {
        self.watched.get(id)?.facts.last_fetch.as_ref()
    }

    /// Returns the open pull request of yours whose branch is this base.
    pub fn parent(&self, child: &PullRequest, base: &str) -> Option<&Snapshot> {
        self.watched
            .values()
            .find(|it| it.pull.is_open() && !it.is_unresolved && it.pull.is_parent_of(child, base))
    }

    /// Returns the bases that may be the branch of a finished pull request.
    pub fn passing_bases<'a>(&'a self, fetched: &'a Fetched) -> BTreeSet<&'a str> {
        let known = self.watched.values().filter_map(|watched| watched.facts.base());
        let open = fetched.summaries().filter(|summary| summary.pull.is_open());
        let bases = known.chain(open.map(|summary| &*summary.merge_status.base));
        bases.filter(|base| !stack::is_lasting(base)).collect()
    }

    /// Returns what to call a pull request in a message, if anything but its id is known.
    pub fn name_of(&self, id: &NodeId, listing: &Listing) -> Option<String> {
        let listed = listing.summaries.get(id).map(|summary| &summary.pull);
        match listed.or(self.watched.get(id).map(|watched| &watched.pull)) {
            Some(pull) => Some(pull.key.to_string()),
            None => Some(listing.reviews.as_ref()?.get(id)?.name.clone()),
        }
    }

    pub fn open_ids(&self) -> impl Iterator<Item = &NodeId> {
        let pulls = self.watched.values().map(|watched| &watched.pull);
        pulls.filter(|pull| pull.is_open()).map(|pull| &pull.id)
    }
}
