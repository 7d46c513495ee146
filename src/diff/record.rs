//! What is written about a pull request: its news, its snapshot, and its facts for the archive.

use std::collections::BTreeSet;

use super::{Finding, Snapshot};
use crate::pull::{ActorRole, Aftermath, Event, Profile, PullRequest, Role, Timestamp, Totals};
use crate::turn::Milestones;

#[derive(Clone, Debug)]
pub struct Record {
    pub pull: PullRequest,
    pub role: Role,
    pub watch: Watch,
    /// What is to be logged, in order.
    pub findings: Vec<Finding>,
    /// The pull request is closed, and has been searched for a sign that it landed.
    pub is_examined: bool,
    /// Whether the details show that the pull request landed. The log overrules this.
    pub has_landed: Option<bool>,
    pub update: Option<ArchiveUpdate>,
    pub checks: Option<CheckResults>,
    pub aftermath: Option<Aftermath>,
}

/// What becomes of the pull request's snapshot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Watch {
    Same,
    Set(Box<Snapshot>),
    End,
}

impl Record {
    pub fn of(pull: &PullRequest, role: Role) -> Self {
        Self {
            pull: pull.clone(),
            role,
            watch: Watch::Same,
            findings: Vec::new(),
            is_examined: false,
            has_landed: None,
            update: None,
            checks: None,
            aftermath: None,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        let has_facts = self.is_examined
            || self.update.is_some()
            || self.checks.is_some()
            || self.aftermath.is_some();
        self.watch == Watch::Same && self.findings.is_empty() && !has_facts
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
