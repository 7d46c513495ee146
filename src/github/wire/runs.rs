//! The `Checks` query: check runs and commit statuses, and what their results mean.

use serde::Deserialize;

use super::{Nodes, PageInfo, items};
use crate::github::Failure;
use crate::github::reply::Loaded;
use crate::pull::{Check, CheckResult, Job, Run, Runs, Timestamp, WantedRuns};

#[derive(Debug, Deserialize)]
pub struct WireRuns {
    repository: Repository,
}

#[derive(Debug, Deserialize)]
struct Repository {
    object: Commit,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Commit {
    check_suites: Option<Nodes<Suite>>,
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
#[serde(tag = "__typename", rename_all_fields = "camelCase")]
enum Context {
    CheckRun {
        name: String,
        conclusion: Option<Conclusion>,
        started_at: Option<Timestamp>,
        completed_at: Option<Timestamp>,
        permalink: String,
        check_suite: Suite,
    },
    StatusContext {
        context: String,
        state: StatusState,
        created_at: Timestamp,
        target_url: Option<String>,
    },
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Suite {
    id: String,
    conclusion: Option<Conclusion>,
    workflow_run: Option<WorkflowRun>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct WorkflowRun {
    database_id: Option<u64>,
    event: String,
    workflow: Workflow,
}

#[derive(Debug, Deserialize)]
struct Workflow {
    id: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum Conclusion {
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
    /// The cursor of the next page, if there is one.
    pub next: Option<String>,
}

impl RunPages {
    pub fn new(wanted: &WantedRuns) -> Self {
        let WantedRuns { commit, counts, .. } = wanted.clone();
        Self { runs: Runs { commit, counts, jobs: Some(Vec::new()), held: Vec::new() }, next: None }
    }

    pub fn add(&mut self, page: Loaded<WireRuns>) -> Result<(), Failure> {
        let commit = page.value.repository.object;
        let is_held = |suite: &Suite| {
            suite.conclusion == Some(Conclusion::ActionRequired) && suite.workflow_run.is_some()
        };
        self.runs.held.extend(items(commit.check_suites).filter(is_held).map(Run::from));

        let Some(Rollup { contexts }) = commit.status_check_rollup else {
            self.runs.jobs.take_if(|_| page.hides_checks);
            return Ok(());
        };
        match contexts.nodes.into_iter().collect::<Option<Vec<_>>>() {
            Some(more) => {
                self.runs.jobs.get_or_insert_default().extend(more.into_iter().map(Job::from));
                self.next =
                    contexts.page_info.end_cursor.filter(|_| contexts.page_info.has_next_page);
            }
            None if page.hides_checks => self.runs.jobs = None,
            None => return Err(Failure::Unloaded("a check is missing from the reply".into())),
        }
        Ok(())
    }
}

impl From<Suite> for Run {
    fn from(suite: Suite) -> Self {
        match suite.workflow_run {
            Some(run) => Self {
                workflow: format!("{} on {}", run.workflow.id, run.event),
                number: run.database_id.unwrap_or(0),
            },
            None => Self { workflow: suite.id, number: 0 },
        }
    }
}

impl From<Context> for Job {
    fn from(context: Context) -> Self {
        match context {
            Context::CheckRun {
                name,
                conclusion,
                started_at,
                completed_at,
                permalink,
                check_suite,
            } => {
                let result =
                    conclusion.map_or(CheckResult::Running, |conclusion| match conclusion {
                        Conclusion::Success => CheckResult::Passed,
                        Conclusion::Skipped => CheckResult::Skipped,
                        Conclusion::Cancelled => CheckResult::Cancelled,
                        Conclusion::ActionRequired | Conclusion::Failure => CheckResult::Failed,
                    });
                let check =
                    Check { name, result, ended_at: completed_at, url: web_link(permalink) };
                Self { check, started_at, run: Some(check_suite.into()) }
            }
            Context::StatusContext { context, state, created_at, target_url } => {
                let result = match state {
                    StatusState::Success => CheckResult::Passed,
                    StatusState::Failure => CheckResult::Failed,
                    StatusState::Pending => CheckResult::Running,
                };
                let ended_at = (result != CheckResult::Running).then_some(created_at);
                let check =
                    Check { name: context, result, ended_at, url: target_url.and_then(web_link) };
                Self { check, started_at: None, run: None }
            }
        }
    }
}

/// A third party sets a status's link, so it may be `javascript:` or worse.
fn web_link(url: String) -> Option<String> {
    crate::pull::is_web_address(&url).then_some(url)
}
