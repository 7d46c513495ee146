//! A commit's check runs and statuses: as GitHub lists them, and as they are kept.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Timestamp;

/// What a row of the list tells about the checks of the head commit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum CheckSight {
    /// The row shows another commit than the head.
    #[default]
    Unknown,
    Forbidden,
    Counted(CheckCounts),
}

/// The counts are cheap to list, and differ whenever the checks are worth reading again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckCounts {
    pub runs: BTreeSet<(String, u32)>,
    pub statuses: BTreeSet<(String, u32)>,
    /// A workflow that awaits approval has a suite and no runs.
    pub suites: u32,
}

impl CheckCounts {
    pub fn is_empty(&self) -> bool {
        self.checks() == 0 && self.suites == 0
    }

    pub fn checks(&self) -> u32 {
        self.runs.iter().chain(&self.statuses).map(|(_, count)| count).sum()
    }
}

/// Everything that ran on a commit, the superseded included.
#[derive(Clone, Debug, Default)]
pub struct Runs {
    pub commit: String,
    /// The counts that prompted the reading.
    pub counts: Option<CheckCounts>,
    /// This is `None` where the token may not read them all.
    pub jobs: Option<Vec<Job>>,
    /// The runs that await a maintainer's approval.
    pub held: Vec<Run>,
}

/// One run of a workflow. Another App's suite is a workflow that runs once.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Run {
    /// Identifies the workflow together with the event that started it.
    pub workflow: String,
    /// A later run has a higher number.
    pub number: u64,
}

/// One attempt at a check run, or a commit status.
#[derive(Clone, Debug)]
pub struct Job {
    pub check: Check,
    pub started_at: Option<Timestamp>,
    /// A commit status belongs to no run, and GitHub lists only the latest of each name.
    pub run: Option<Run>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    pub name: String,
    pub result: CheckResult,
    /// When the check came to its result. Once kept, a cancelled job has the time when it fails.
    pub ended_at: Option<Timestamp>,
    pub url: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckResult {
    Passed,
    Skipped,
    Failed,
    Cancelled,
    Running,
}

impl CheckResult {
    pub fn is_pass(self) -> bool {
        matches!(self, Self::Passed | Self::Skipped)
    }
}

/// What is kept of the head commit's checks, so that they can be judged again without a request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HeadChecks {
    pub commit: String,
    pub counts: Option<CheckCounts>,
    pub read_at: Timestamp,
    /// The checks that nothing has superseded, or `None` where the token may not read them.
    pub latest: Option<Vec<Check>>,
    /// The names that have reported on the commit, and are not in `latest`.
    pub superseded: BTreeSet<String>,
    pub awaits_approval: bool,
}
