//! The `Checks` query: check runs and commit statuses, and what their results mean.

use std::mem;

use serde::Deserialize;

use super::{BackPage, Nodes, Object, PageInfo, items};
use crate::github::Failure;
use crate::github::reply::Loaded;
use crate::pull::{
    Check, CheckResult, Job, NodeId, Run, RunState, Runs, SuiteStates, Timestamp, WantedRuns,
    WorkflowRun, is_web_address,
};

/// A run for any other event counts only through the jobs that GitHub lists for the commit.
const EVENTS_OF_CHECKS: [&str; 4] = ["push", "pull_request", "pull_request_target", "merge_group"];

#[derive(Debug, Deserialize)]
pub struct WireRuns {
    repository: Object<Commit>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Commit {
    check_suites: Option<BackPage<Suite>>,
    status_check_rollup: Option<Rollup>,
}

#[derive(Debug, Deserialize)]
struct Rollup {
    contexts: Contexts,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Contexts {
    page_info: PageInfo,
    nodes: Vec<Option<Context>>,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "__typename")]
enum Context {
    CheckRun(Box<CheckRun>),
    StatusContext(Status),
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct CheckRun {
    id: NodeId,
    #[serde(default)]
    is_required: bool,
    name: String,
    conclusion: Option<Conclusion>,
    started_at: Option<Timestamp>,
    completed_at: Option<Timestamp>,
    permalink: String,
    check_suite: Suite,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    id: NodeId,
    is_required: bool,
    context: String,
    state: StatusState,
    created_at: Timestamp,
    target_url: Option<String>,
    description: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Suite {
    id: String,
    #[serde(flatten)]
    state: SuiteState,
    updated_at: Timestamp,
    app: Option<App>,
    workflow_run: Option<WireRun>,
    check_runs: Option<Nodes<Context>>,
}

#[derive(Debug, Deserialize)]
pub(super) struct SuiteState {
    status: String,
    conclusion: Option<Conclusion>,
}

#[derive(Debug, Deserialize)]
pub(super) struct App {
    slug: String,
}

impl App {
    pub fn is_actions(&self) -> bool {
        self.slug == "github-actions"
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireRun {
    database_id: Option<u64>,
    url: String,
    event: String,
    workflow: Workflow,
}

#[derive(Debug, Deserialize)]
struct Workflow {
    id: String,
    name: String,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(super) enum Conclusion {
    #[serde(alias = "NEUTRAL")]
    Success,
    Skipped,
    /// GitHub marks a run stale when it never finished.
    #[serde(alias = "STALE")]
    Cancelled,
    ActionRequired,
    #[serde(other)]
    Failure,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum StatusState {
    Success,
    #[serde(alias = "ERROR")]
    Failure,
    #[serde(other)]
    Pending,
}

/// The pages of one commit's checks that have been read so far.
pub struct RunPages {
    pub runs: Runs,
    pub next: RunCursors,
}

/// Where each list goes on, if it does.
#[derive(Clone, Default, PartialEq)]
pub struct RunCursors {
    pub jobs: Option<String>,
    pub suites: Option<String>,
}

impl RunPages {
    pub fn new(wanted: &WantedRuns) -> Self {
        let WantedRuns { commit, counts, .. } = wanted.clone();
        let runs = Runs { commit, counts, jobs: Some(Vec::new()), ..Runs::default() };
        Self { runs, next: RunCursors::default() }
    }

    pub fn add(&mut self, page: Loaded<WireRuns>) -> Result<(), Failure> {
        let is_first = mem::take(&mut self.next) == RunCursors::default();
        let commit = page.value.repository.object;
        let lacks_a_list = commit.as_ref().is_some_and(|commit| {
            commit.check_suites.is_none() || commit.status_check_rollup.is_none()
        });
        let is_refused = page.hides_checks && is_first && lacks_a_list;
        if !is_refused && commit.and_then(|commit| self.add_lists(commit, is_first)).is_some() {
            return Ok(());
        }
        self.runs.jobs = None;
        self.next = RunCursors::default();
        if page.hides_checks {
            Ok(())
        } else {
            Err(Failure::Unloaded("a check is missing from the reply".into()))
        }
    }

    /// Returns `None` if an item is missing.
    fn add_lists(&mut self, commit: Commit, is_first: bool) -> Option<()> {
        if let Some(BackPage { nodes, page_info, .. }) = commit.check_suites {
            let mut suites: Vec<_> = nodes.into_iter().collect::<Option<_>>()?;
            let of_suites = suites.iter_mut().flat_map(|suite| items(suite.check_runs.take()));
            self.runs.jobs.as_mut()?.extend(of_suites.map(Job::from));
            if is_first {
                self.runs.suites = SuiteState::tally(suites.iter().map(|suite| &suite.state));
            }
            self.runs.workflows.extend(suites.into_iter().filter_map(Suite::into_workflow));
            if page_info.has_previous_page {
                self.next.suites = page_info.start_cursor;
            }
        }
        if let Some(Rollup { contexts: Contexts { nodes, page_info } }) = commit.status_check_rollup
        {
            for context in nodes {
                self.runs.jobs.as_mut()?.push(context?.into());
            }
            self.next.jobs = page_info.next();
        }
        Some(())
    }
}

impl SuiteState {
    pub fn tally<'a>(states: impl Iterator<Item = &'a Self>) -> SuiteStates {
        let mut tally = SuiteStates::new();
        for state in states {
            *tally.entry(state.meaning()).or_default() += 1;
        }
        tally
    }

    fn meaning(&self) -> RunState {
        match (self.status.as_str(), self.conclusion) {
            ("WAITING", _) | (_, Some(Conclusion::ActionRequired)) => RunState::Held,
            ("COMPLETED", Some(Conclusion::Success)) => RunState::Passed,
            ("COMPLETED", Some(Conclusion::Failure)) => RunState::Failed,
            ("COMPLETED", _) => RunState::Void,
            _ => RunState::Unfinished,
        }
    }
}

impl Suite {
    fn run(&self) -> Run {
        // Code scanning makes several runs under one workflow, and none replaces another.
        match self.workflow_run.as_ref().filter(|run| run.event != "dynamic") {
            Some(run) => Run {
                workflow: format!("{} on {}", run.workflow.id, run.event),
                number: run.database_id.unwrap_or(0),
            },
            None => Run { workflow: self.id.clone(), number: 0 },
        }
    }

    /// Returns `None` for a suite that is no check of its own. An App's may stay queued for ever.
    fn into_workflow(self) -> Option<WorkflowRun> {
        let run = self.run();
        let (name, is_for_pull_request, url) = match self.workflow_run {
            Some(run) if !EVENTS_OF_CHECKS.contains(&run.event.as_str()) => return None,
            Some(run) => (run.workflow.name, run.event == "pull_request", web_link(run.url)),
            // The token may read the suite, and not its workflow.
            None if self.app?.is_actions() => ("GitHub Actions".into(), true, None),
            None => return None,
        };
        let (state, updated_at) = (self.state.meaning(), self.updated_at);
        Some(WorkflowRun { run, name, state, is_for_pull_request, updated_at, url })
    }
}

impl From<Context> for Job {
    fn from(context: Context) -> Self {
        match context {
            Context::CheckRun(run) => run.into_job(),
            Context::StatusContext(status) => status.into_job(),
        }
    }
}

impl CheckRun {
    fn into_job(self) -> Job {
        let Self { is_required, started_at, check_suite: suite, .. } = self;
        let result = match self.conclusion {
            None => CheckResult::Running,
            Some(Conclusion::Success) => CheckResult::Passed,
            Some(Conclusion::Skipped) => CheckResult::Skipped,
            Some(Conclusion::Cancelled) => CheckResult::Cancelled,
            Some(Conclusion::ActionRequired | Conclusion::Failure) => CheckResult::Failed,
        };
        let at = match result {
            CheckResult::Running => started_at.or(Some(suite.updated_at)),
            _ => self.completed_at,
        };
        let (id, url) = (Some(self.id), web_link(self.permalink));
        let check = Check { id, url, is_required, ..Check::new(self.name, result, at) };
        let run = Some(suite.run());
        let workflow = suite.workflow_run.map(|run| run.workflow.id);
        Job { check, started_at, description: None, run, workflow }
    }
}

impl Status {
    fn into_job(self) -> Job {
        let Self { is_required, description, created_at, .. } = self;
        let result = match self.state {
            StatusState::Success => CheckResult::Passed,
            StatusState::Failure => CheckResult::Failed,
            StatusState::Pending => CheckResult::Running,
        };
        let (id, url) = (Some(self.id), self.target_url.and_then(web_link));
        let check =
            Check { id, url, is_required, ..Check::new(self.context, result, Some(created_at)) };
        Job { check, started_at: None, run: None, workflow: None, description }
    }
}

/// A third party sets a status's link, so it may be `javascript:` or worse.
fn web_link(url: String) -> Option<String> {
    if is_web_address(&url) { Some(url) } else { None }
}
