//! Whether a check that fails on a pull request also fails on a commit of its base.

use super::CheckLine;
use crate::pull::{Check, CheckResult, RunState, Runs};

/// Returns the last attempt at the check on that commit, unless it neither passed nor failed.
/// `workflow` is that of the job on the pull request.
pub fn outcome_on(commit: &Runs, line: &CheckLine, workflow: Option<&str>) -> Option<Check> {
    let last = if line.is_workflow {
        last_run(commit, &line.name)?
    } else {
        let mut jobs = Vec::from_iter(commit.jobs.iter().flatten());
        jobs.retain(|job| job.check.name == line.name && job.workflow.as_deref() == workflow);
        let last = jobs.into_iter().max_by_key(|job| {
            (job.started_at.or(job.check.pending_since), job.run.as_ref().map(|run| run.number))
        });
        last?.check.clone()
    };
    match last.result {
        CheckResult::Passed | CheckResult::Failed => Some(last),
        CheckResult::Skipped | CheckResult::Cancelled | CheckResult::Running => None,
    }
}

fn last_run(commit: &Runs, name: &str) -> Option<Check> {
    let last =
        commit.workflows.iter().filter(|it| it.name == name).max_by_key(|it| it.run.number)?;
    let result = match last.state {
        RunState::Passed => CheckResult::Passed,
        RunState::Failed => CheckResult::Failed,
        RunState::Unfinished | RunState::Held | RunState::Void => return None,
    };
    Some(Check { url: last.url.clone(), ..Check::new(name.into(), result, None) })
}
