//! What is written to the archive about a pull request, whether or not it was news.

use std::collections::BTreeSet;

use crate::pull::{ActorRole, Event, Profile, PullRequest, Timestamp, Totals};
use crate::turn::Milestones;

/// What is to be written to the archive about one pull request.
#[derive(Clone, Debug)]
pub struct Record {
    pub pull: PullRequest,
    /// The pull request is closed, and has been searched for a sign that it landed.
    pub is_examined: bool,
    pub update: Option<ArchiveUpdate>,
    pub checks: Option<CheckResults>,
}

impl Record {
    pub fn of(pull: &PullRequest) -> Self {
        Self { pull: pull.clone(), is_examined: false, update: None, checks: None }
    }

    /// Returns whether the record has nothing besides the pull request.
    pub(super) fn is_bare(&self) -> bool {
        !self.is_examined && self.update.is_none() && self.checks.is_none()
    }
}

/// A fetch of the details, as the archive takes it.
#[derive(Clone, Debug)]
pub struct ArchiveUpdate {
    pub profile: Profile,
    pub totals: Totals,
    pub milestones: Milestones,
    /// The events that are new or differ.
    pub events: Vec<(Event, ActorRole)>,
}

/// Which checks were seen to fail on a commit, and which pass on it now.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CheckResults {
    pub commit: String,
    pub failures: Vec<CheckFailure>,
    pub passing: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckFailure {
    pub name: String,
    pub url: Option<String>,
    pub failed_at: Timestamp,
}
