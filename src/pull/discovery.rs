//! What the lists and searches of a check say about pull requests.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{
    Actor, CheckSight, MergeStatus, NodeId, PullRequest, Role, State, SuiteStates, Timestamp,
};

/// Where a pull request was seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Via {
    OwnList,
    /// Only this search finds the pull requests that a coding agent opened for you.
    AuthorSearch,
    Asked,
    Reviewed,
    /// The pull request asks a team of yours for a review, and not you by name.
    Team,
}

impl Via {
    pub fn role(self) -> Role {
        match self {
            Self::OwnList | Self::AuthorSearch => Role::Author,
            Self::Asked | Self::Reviewed | Self::Team => Role::Reviewer,
        }
    }
}

/// Why a list or a search may have left something out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Omission {
    /// Single sign-on or an allow list hides something.
    Hidden,
    /// The older part, where something was hidden, is left to the daily sweep.
    Skipped,
    Failed,
}

/// What one account's lists and searches found. Absence from them proves nothing.
#[derive(Clone, Debug, Default)]
pub struct Discovery {
    /// The rows of your own list: the open pull requests, and the lately finished.
    pub summaries: BTreeMap<NodeId, Summary>,
    pub sightings: BTreeMap<NodeId, Sighting>,
    pub omissions: BTreeSet<(Via, Omission)>,
    /// The pull request that a command names. Such a command reads no list.
    pub named: Option<NodeId>,
}

impl Discovery {
    /// Keeps the sighting, unless an earlier one gave you a weightier role.
    pub fn add(&mut self, sighting: Sighting) {
        let earlier = self.sightings.get(&sighting.id);
        if earlier.is_none_or(|earlier| sighting.via.role() <= earlier.via.role()) {
            self.sightings.insert(sighting.id.clone(), sighting);
        }
    }

    /// Returns the role in which the pull request was found, if it was.
    pub fn role_of(&self, id: &NodeId) -> Option<Role> {
        if self.summaries.contains_key(id) {
            return Some(Role::Author);
        }
        Some(self.sightings.get(id)?.via.role())
    }

    /// Returns whether every pull request in which you have this role should have been found.
    pub fn is_complete_for(&self, role: Role) -> bool {
        self.named.is_none() && self.omissions.iter().all(|(via, _)| via.role() != role)
    }

    pub fn is_whole(&self, list: Via) -> bool {
        self.omissions.iter().all(|(via, _)| *via != list)
    }
}

/// A hit of a search: enough of a pull request to tell whether it is worth looking up.
#[derive(Clone, Debug)]
pub struct Sighting {
    pub id: NodeId,
    pub via: Via,
    /// The key without its host, for messages.
    pub name: String,
    pub state: State,
    pub updated_at: Timestamp,
    pub finished_at: Option<Timestamp>,
    pub comments: Option<u32>,
    pub reviews: u32,
    pub head: String,
    /// You opened the pull request yourself, so your own list has it too.
    pub is_in_own_list: bool,
}

impl Sighting {
    pub fn matches(&self, known: &Revision) -> bool {
        (self.state, self.updated_at, self.reviews, &self.head)
            == (known.state, known.updated_at, known.reviews, &known.head)
            && self.comments.is_none_or(|comments| comments == known.comments)
    }
}

/// The fields that are cheap enough to list.
#[derive(Clone, Debug)]
pub struct Summary {
    pub pull: PullRequest,
    pub revision: Revision,
    /// How many of the revision's comments are in review threads.
    pub line_comments: u32,
    pub merged_by: Option<Actor>,
    pub is_archived: bool,
    pub merge_status: MergeStatus,
    pub checks: CheckSight,
    /// Only a probe tells these.
    pub suites: Option<SuiteStates>,
}

/// A revision differs whenever the timeline may. `updatedAt` alone has whole seconds and can trail.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revision {
    pub updated_at: Timestamp,
    pub state: State,
    pub comments: u32,
    pub reviews: u32,
    #[serde(default)]
    pub dismissals: u32,
    pub head: String,
}
