//! What GitHub says about pull requests.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Discovery, Event, List, MergeAnswer, MergeRequirements, MergeState, NodeId, QueryVersion, Runs,
    StandIns, Summary, Texts, Window,
};

/// All that a check has learned from GitHub about one account.
#[derive(Clone, Debug, Default)]
pub struct Fetched {
    pub discovery: Discovery,
    /// The pull requests that only a probe has shown.
    pub probed: BTreeMap<NodeId, Summary>,
    pub lookups: Lookups,
    pub runs: BTreeMap<NodeId, Runs>,
    pub merge_answers: BTreeMap<NodeId, MergeAnswer>,
    /// Whether each thread that was probed is resolved. A deleted thread counts as resolved.
    pub resolutions: BTreeMap<NodeId, bool>,
}

impl Fetched {
    /// Adds what the probe knows better than the pull request's summary.
    pub fn add_probe(&mut self, Probe { summary: probed, merge_state, resolutions }: Probe) {
        let id = probed.pull.id.clone();
        let answer = MergeAnswer {
            head: probed.revision.head.clone(),
            mergeability: probed.merge_status.mergeability,
            state: merge_state,
        };
        let listed = self.discovery.summaries.get_mut(&id);
        let summary = match (self.lookups.get_mut(&id), listed) {
            (Some(Lookup::Found(summary, _)), _) => summary,
            (_, Some(summary)) => summary,
            (_, None) => self.probed.entry(id.clone()).or_insert_with(|| probed.clone()),
        };
        if summary.revision.head == answer.head {
            summary.checks = probed.checks;
            summary.suites = probed.suites;
        }
        self.merge_answers.insert(id, answer);
        self.resolutions.extend(resolutions);
    }

    /// Returns the latest sighting of the pull request. A lookup is later than the list.
    pub fn summary(&self, id: &NodeId) -> Option<&Summary> {
        match self.lookups.get(id) {
            Some(Lookup::Found(summary, _)) => Some(summary),
            Some(Lookup::Absent(_)) => None,
            None => self.discovery.summaries.get(id).or_else(|| self.probed.get(id)),
        }
    }

    pub fn details(&self, id: &NodeId) -> Option<&Details> {
        let Lookup::Found(_, details) = self.lookups.get(id)? else { return None };
        Some(details)
    }

    pub fn absence(&self, id: &NodeId) -> Option<Absence> {
        let Lookup::Absent(absence) = self.lookups.get(id)? else { return None };
        Some(*absence)
    }

    /// Returns the latest sighting of every pull request.
    pub fn summaries(&self) -> impl Iterator<Item = &Summary> {
        let ids = self.discovery.summaries.keys().chain(self.probed.keys());
        BTreeSet::from_iter(ids.chain(self.lookups.keys()))
            .into_iter()
            .filter_map(|id| self.summary(id))
    }
}

/// A light look at what the lists cannot show.
#[derive(Clone, Debug)]
pub struct Probe {
    pub summary: Summary,
    pub merge_state: Option<MergeState>,
    pub resolutions: BTreeMap<NodeId, bool>,
}

/// A wanted pull request that is absent from this map could not be fetched.
pub type Lookups = BTreeMap<NodeId, Lookup>;

#[derive(Clone, Debug)]
pub enum Lookup {
    Found(Box<Summary>, Box<Details>),
    Absent(Absence),
}

/// GitHub's definite answer that there is nothing to see, as opposed to a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absence {
    NotFound,
    Forbidden,
}

#[derive(Clone, Debug, Default)]
pub struct Details {
    pub profile: Profile,
    pub labels: Vec<String>,
    /// The windows, in the order of [`List::ALL`].
    pub windows: [Window; 4],
    /// The opening, the merge and the edits, which are in no list.
    pub unlisted: Vec<Event>,
    /// Whether the windows hold everything that the archive lacks.
    pub is_complete: bool,
    pub requirements: Option<MergeRequirements>,
    /// This is `None` while GitHub says `UNKNOWN`, and where the host cannot tell.
    pub merge_state: Option<MergeState>,
    /// The review that opened each thread, resolved or not.
    pub thread_openers: Vec<NodeId>,
    pub stand_ins: StandIns,
    pub texts: Texts,
    pub version: QueryVersion,
}

impl Details {
    pub fn window(&self, list: List) -> &Window {
        &self.windows[list as usize]
    }

    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.unlisted.iter().chain(self.windows.iter().flat_map(|window| &window.events))
    }
}

/// A pull request's author, branch and size.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Profile {
    pub author: String,
    pub branch: String,
    /// The `owner/repo` that holds the branch, unless that was deleted.
    pub branch_repository: Option<String>,
    pub base: String,
    pub commit: String,
    pub additions: u32,
    pub deletions: u32,
}
