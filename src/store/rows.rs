//! What the queries return.

use std::path::PathBuf;
use std::rc::Rc;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use crate::diff::Kind;
use crate::pull::{Key, Profile, PullRequest, Repository, Role, State, Timestamp};
use crate::turn::Verdict;

/// Where a pull request stands, as of its account's last check.
#[derive(Clone, Debug)]
pub struct Standing {
    pub pull: PullRequest,
    pub last_activity_at: Timestamp,
    pub checked_at: Option<Timestamp>,
    pub verdict: Verdict,
    pub is_unresolved: bool,
    pub additions: Option<u32>,
    pub deletions: Option<u32>,
    pub is_overdue: bool,
    pub is_snoozed: bool,
}

/// A pull request as the archive has it.
#[derive(Clone, Debug)]
pub struct Archived {
    pub pull: PullRequest,
    pub your_role: Role,
    pub is_watched: bool,
    pub has_landed: bool,
    /// This is `None` until the details have been fetched.
    pub profile: Option<Profile>,
}

impl Archived {
    pub fn has_gone_in(&self) -> bool {
        matches!(self.outcome(), Some(Kind::Merged | Kind::Landed))
    }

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
pub struct StatsRow {
    pub repository: Rc<Repository>,
    pub state: State,
    pub has_landed: bool,
    pub opened_at: Timestamp,
    pub ready_at: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,
    pub first_response: Option<TimeDelta>,
    pub later_time_as_draft: TimeDelta,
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
#[derive(Clone, Debug, Serialize)]
pub struct CheckTally {
    pub name: String,
    #[serde(rename = "repo")]
    pub repository: Rc<Repository>,
    pub failures: u32,
    pub flaky: u32,
}

/// A pull request whose logged state is merged or closed.
#[derive(Clone, Debug)]
pub struct Finished {
    pub key: Key,
    pub title: String,
    pub outcome: State,
    pub has_landed: bool,
    pub opened_at: Timestamp,
    pub finished_at: Timestamp,
    /// How long another person took to respond, if that is known.
    pub first_response: Option<TimeDelta>,
    pub has_details: bool,
}

/// What became of a damaged database. It is stored as JSON until `cli` has been told.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recovery {
    pub damaged_file: PathBuf,
    /// How many deltas the new database began with.
    #[serde(alias = "recovered")]
    pub kept: u32,
    /// The last check that the backup held, if there was a sound backup.
    pub backup_at: Option<Timestamp>,
}
