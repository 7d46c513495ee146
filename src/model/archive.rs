//! What the archive holds about a pull request, whether or not it was news.

use std::collections::BTreeSet;

use std::rc::Rc;

use chrono::TimeDelta;

use super::{Event, Kind, PullRequest, Repository, Role, State, Timestamp, Totals};

/// A pull request's branch and size.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Profile {
    pub branch: String,
    /// The `owner/repo` that holds the branch, unless that was deleted.
    pub branch_repository: Option<String>,
    pub base: String,
    pub commit: String,
    pub additions: u32,
    pub deletions: u32,
}

/// The times that the figures are made of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Milestones {
    pub ready_at: Option<Timestamp>,
    pub first_response_at: Option<Timestamp>,
    pub first_approval_at: Option<Timestamp>,
}

/// What is to be written to the archive about one pull request.
#[derive(Clone, Debug)]
pub struct Record {
    pub pull: PullRequest,
    /// The pull request is closed, and has been searched for a sign that it landed.
    pub is_examined: bool,
    pub filed: Option<Filed>,
    pub checks: Option<CheckResults>,
}

impl Record {
    pub fn of(pull: &PullRequest) -> Self {
        Self { pull: pull.clone(), is_examined: false, filed: None, checks: None }
    }
}

/// A fetch of the details, as the archive takes it.
#[derive(Clone, Debug)]
pub struct Filed {
    pub profile: Profile,
    pub totals: Totals,
    pub milestones: Milestones,
    /// The events that are new or differ.
    pub events: Vec<(Event, Role)>,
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

/// A pull request as the archive has it.
#[derive(Clone, Debug)]
pub struct Archived {
    pub pull: PullRequest,
    pub has_landed: bool,
    /// This is `None` until the details have been fetched.
    pub profile: Option<Profile>,
}

impl Archived {
    /// Returns how the pull request ended, if it has.
    pub fn outcome(&self) -> Option<Kind> {
        match self.pull.state {
            State::Open => None,
            State::Merged => Some(Kind::Merged),
            State::Closed => Some(if self.has_landed { Kind::Landed } else { Kind::Closed }),
        }
    }
}

/// What `stats` needs to know of a pull request.
#[derive(Clone, Debug)]
pub struct Life {
    pub repository: Rc<Repository>,
    pub state: State,
    pub has_landed: bool,
    pub opened_at: Timestamp,
    pub ready_at: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,
    pub first_response: Option<TimeDelta>,
    pub additions: u32,
    pub deletions: u32,
    pub has_details: bool,
}

/// A request for somebody's review, or a review by them.
#[derive(Clone, Debug)]
pub struct ReviewStep {
    pub at: Timestamp,
    pub reviewer: String,
    pub is_review: bool,
}

/// On how many commits a check failed, and on how many of those it then passed.
#[derive(Clone, Debug)]
pub struct CheckTally {
    pub name: String,
    pub repository: Rc<Repository>,
    pub failures: u32,
    pub flaky: u32,
}
