//! A commit's check runs and statuses: as GitHub lists them, and as they are kept.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Timestamp;
use crate::pull::NodeId;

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
    /// A workflow has a suite before it has any job.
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
    pub workflows: Vec<WorkflowRun>,
    pub suites: SuiteStates,
}

/// How many of a commit's suites are in each state. These can change while the
/// [`CheckCounts`] stay the same.
pub type SuiteStates = BTreeMap<RunState, u32>;

/// What GitHub says of a workflow's run as a whole, if a push can start it.
#[derive(Clone, Debug)]
pub struct WorkflowRun {
    pub run: Run,
    pub name: String,
    pub state: RunState,
    /// The event `pull_request` started the run, which a conflict would have prevented.
    pub is_for_pull_request: bool,
    pub updated_at: Timestamp,
    pub url: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunState {
    Unfinished,
    /// The run awaits somebody's approval.
    Held,
    Failed,
    /// The run was cancelled or skipped.
    Void,
    Passed,
}

/// Identifies one run of a workflow. An App's suite, and a run for the event `dynamic`, stand
/// alone.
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
    /// GitHub's id of the workflow, which is the same on every commit and for every event.
    pub workflow: Option<String>,
    /// A commit status's own words, which are never stored.
    pub description: Option<String>,
}

/// A job, a commit status, or a workflow's run where its jobs do not speak for it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    /// GitHub's id of a job or status that did not pass.
    pub id: Option<NodeId>,
    pub name: String,
    pub result: CheckResult,
    /// When the check came to its result. Once kept, a cancelled job has the time when it fails.
    pub ended_at: Option<Timestamp>,
    pub pending_since: Option<Timestamp>,
    pub url: Option<String>,
    /// GitHub requires the check, or for a workflow's run one of its jobs.
    #[serde(default)]
    pub is_required: bool,
    #[serde(default)]
    pub is_workflow: bool,
    /// When a run that has no job stops counting.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lapses_at: Option<Timestamp>,
}

impl Check {
    /// Returns a check that came to its result at that time, or has been running since.
    pub fn new(name: String, result: CheckResult, at: Option<Timestamp>) -> Self {
        let (ended_at, pending_since) =
            if result == CheckResult::Running { (None, at) } else { (at, None) };
        Self {
            id: None,
            name,
            result,
            ended_at,
            pending_since,
            url: None,
            is_required: false,
            is_workflow: false,
            lapses_at: None,
        }
    }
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
    #[serde(default)]
    pub suites: SuiteStates,
    /// A workflow is unfinished and has no job under way, so the counts need not move with it.
    #[serde(default)]
    pub has_unfinished_workflow: bool,
    #[serde(default)]
    pub has_pull_request_run: bool,
}

/// What ran on the previous head, and so may be expected on this one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct EarlierChecks {
    /// The previous head had a check, if only a run without jobs.
    pub had_any: bool,
    pub names: BTreeSet<String>,
    /// The jobs and statuses whose last result was a failure.
    pub failed: BTreeSet<String>,
}

/// The latest result of each job and status of a commit, by name.
pub type Results = BTreeMap<String, CheckResult>;

/// The commits that can stand in for a previous head which prwatch did not see.
#[derive(Clone, Debug, Default)]
pub struct StandIns {
    pub commit_before: Results,
    pub base_tip: Results,
}
