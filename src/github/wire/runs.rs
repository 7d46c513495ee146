//! Check runs and commit statuses, and which of their results pass, fail or are pending.

use serde::Deserialize;

use super::{CommitNode, Connection, PageInfo};
use crate::model::{CheckRun, Ci};

/// A commit and the runs on it so far, unless there are none or they may not be read.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "Connection<CommitNode<CommitRuns>>")]
pub(super) struct Runs(Option<(String, Connection<Context>)>);

impl Runs {
    pub fn page_info(&self) -> Option<&PageInfo> {
        self.0.as_ref().map(|(_, contexts)| &contexts.page_info)
    }

    /// A push between two pages leaves the runs unknown, since those of two commits do not add up.
    pub fn append(&mut self, next: Self) {
        match (&mut self.0, next.0) {
            (Some((commit, contexts)), Some((same, more))) if *commit == same => {
                contexts.append(more);
            }
            _ => self.0 = None,
        }
    }

    /// A verdict needs every run: the one that is missing may be the one that fails.
    pub fn into_complete_list(self) -> Option<Vec<CheckRun>> {
        let (_, contexts) = self.0.filter(|(_, contexts)| !contexts.page_info.has_next_page)?;
        contexts.nodes.into_iter().map(|context| context.map(CheckRun::from)).collect()
    }
}

impl From<Connection<CommitNode<CommitRuns>>> for Runs {
    fn from(commits: Connection<CommitNode<CommitRuns>>) -> Self {
        let head = commits.into_items().next_back().map(|node| node.commit);
        Self(head.and_then(|head| Some((head.oid, head.status_check_rollup?.contexts))))
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct CommitRuns {
    oid: String,
    status_check_rollup: Option<Contexts>,
}

#[derive(Debug, Deserialize)]
struct Contexts {
    contexts: Connection<Context>,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "__typename", rename_all_fields = "camelCase")]
enum Context {
    CheckRun {
        database_id: Option<u64>,
        name: String,
        conclusion: Option<Conclusion>,
        check_suite: Option<Suite>,
    },
    StatusContext {
        context: String,
        state: StatusState,
    },
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Suite {
    app: Option<App>,
    workflow_run: Option<WorkflowRun>,
}

#[derive(Debug, Deserialize)]
struct App {
    slug: String,
}

#[derive(Debug, Deserialize)]
struct WorkflowRun {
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
enum Conclusion {
    Success,
    Neutral,
    Skipped,
    Failure,
    TimedOut,
    StartupFailure,
    /// Cancelled, stale or awaiting approval.
    #[serde(other)]
    Undecided,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(super) enum StatusState {
    Success,
    Failure,
    Error,
    #[serde(other)]
    Pending,
}

impl From<Conclusion> for Ci {
    fn from(conclusion: Conclusion) -> Self {
        use Conclusion::*;
        match conclusion {
            Success | Neutral | Skipped => Self::Passing,
            Failure | TimedOut | StartupFailure => Self::Failing,
            Undecided => Self::Pending,
        }
    }
}

impl From<StatusState> for Ci {
    fn from(state: StatusState) -> Self {
        match state {
            StatusState::Success => Self::Passing,
            StatusState::Failure | StatusState::Error => Self::Failing,
            StatusState::Pending => Self::Pending,
        }
    }
}

impl From<Context> for CheckRun {
    fn from(context: Context) -> Self {
        match context {
            Context::CheckRun { database_id, name, conclusion, check_suite } => {
                let Suite { app, workflow_run } = check_suite.unwrap_or_default();
                let app = app.map(|app| app.slug).unwrap_or_default();
                let workflow = workflow_run
                    .map(|run| [run.workflow.id, run.workflow.name, run.event].join("/"));
                Self {
                    name,
                    suite: format!("{app}/{}", workflow.unwrap_or_default()),
                    sequence: database_id.unwrap_or(0),
                    result: conclusion.map_or(Ci::Pending, Ci::from),
                }
            }
            // GitHub lists only the latest status of each name.
            Context::StatusContext { context, state } => {
                Self { name: context, suite: String::new(), sequence: 0, result: state.into() }
            }
        }
    }
}
