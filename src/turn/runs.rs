//! Which of the runs on a commit count, and which have been superseded.

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;

use crate::pull::{
    Check, CheckResult, HeadChecks, Job, Run, RunState, Runs, Timestamp, WorkflowRun,
};

/// A newer run has this long to take the place of a cancelled job.
const CANCELLATION_GRACE: TimeDelta = TimeDelta::minutes(10);

/// A run that has had no job for this long will never get one.
const WAIT_FOR_A_JOB: TimeDelta = TimeDelta::days(1);

pub fn reduce(runs: &Runs, now: Timestamp) -> HeadChecks {
    let jobs = runs.jobs.as_deref().unwrap_or_default();
    let workflows: BTreeMap<_, _> =
        runs.workflows.iter().map(|workflow| (&workflow.run, workflow)).collect();
    let mut by_run = BTreeMap::<&Run, Vec<&Job>>::new();
    let mut kept = HeadChecks {
        commit: runs.commit.clone(),
        counts: runs.counts.clone(),
        read_at: now,
        latest: None,
        superseded: BTreeSet::new(),
        awaits_approval: false,
        suites: runs.suites.clone(),
        has_unfinished_workflow: false,
        has_pull_request_run: runs.workflows.iter().any(|workflow| workflow.is_for_pull_request),
    };
    let mut latest = Vec::new();
    for job in jobs {
        match &job.run {
            Some(run) => by_run.entry(run).or_default().push(job),
            None => latest.push(job.check.clone()),
        }
    }
    // A run that was cancelled or skipped without a job replaces none.
    for workflow in runs.workflows.iter().filter(|workflow| workflow.state != RunState::Void) {
        by_run.entry(&workflow.run).or_default();
    }

    for same_workflow in Vec::from_iter(by_run).chunk_by(|(a, _), (b, _)| a.workflow == b.workflow)
    {
        let [earlier @ .., (run, newest)] = same_workflow else { continue };
        let earlier: Vec<_> = earlier.iter().rev().map(|(_, jobs)| standing(jobs, now)).collect();
        let newest = standing(newest, now);
        if let Some(workflow) = workflows.get(run) {
            let is_held = workflow.state == RunState::Held && newest.is_empty();
            let is_required =
                earlier.iter().flatten().chain(&newest).any(|check| check.is_required);
            let own = own_check(workflow, &newest).map(|check| Check { is_required, ..check });
            kept.awaits_approval |= is_held;
            kept.has_unfinished_workflow |=
                is_held || own.as_ref().is_some_and(|check| check.result == CheckResult::Running);
            latest.extend(own);
        }
        latest.extend(
            newest.into_iter().map(|check| failure_skipped_by(&check, &earlier).unwrap_or(check)),
        );
    }

    let counted: BTreeSet<_> = latest.iter().map(|check| &check.name).collect();
    let names = jobs.iter().map(|job| &job.check.name);
    kept.superseded = names.filter(|name| !counted.contains(name)).cloned().collect();
    for passed in latest.iter_mut().filter(|check| check.result.is_pass()) {
        // Only the checks that do not pass are ever shown.
        passed.id = None;
        passed.url = None;
    }
    kept.latest = if runs.jobs.is_some() { Some(latest) } else { None };
    kept
}

/// Returns the run as a check of its own, if its jobs do not speak for it.
fn own_check(workflow: &WorkflowRun, jobs: &[Check]) -> Option<Check> {
    let has_running_job = jobs.iter().any(|job| job.result == CheckResult::Running);
    let has_failed_job = jobs.iter().any(|job| job.result == CheckResult::Failed);
    let result = match workflow.state {
        RunState::Unfinished if !has_running_job => CheckResult::Running,
        // The run waits between two jobs, as for an environment's reviewer.
        RunState::Held if !jobs.is_empty() && !has_running_job && !has_failed_job => {
            CheckResult::Running
        }
        RunState::Failed if jobs.is_empty() => CheckResult::Failed,
        _ => return None,
    };
    let mut check = Check::new(workflow.name.clone(), result, Some(workflow.updated_at));
    if result == CheckResult::Running && jobs.is_empty() {
        check.lapses_at = Some(workflow.updated_at + WAIT_FOR_A_JOB);
    }
    Some(Check { url: workflow.url.clone(), is_workflow: true, ..check })
}

/// Returns the jobs of one run, less those that a namesake has replaced.
fn standing(jobs: &[&Job], now: Timestamp) -> Vec<Check> {
    let mut last_start = BTreeMap::<&str, Timestamp>::new();
    for job in jobs.iter().filter(|job| job.check.result != CheckResult::Skipped) {
        let is_queued = job.check.result == CheckResult::Running;
        let start = job.started_at.or(job.check.ended_at);
        let start = start.unwrap_or(if is_queued { Timestamp::MAX } else { Timestamp::MIN });
        let latest = last_start.entry(&job.check.name).or_insert(start);
        *latest = start.max(*latest);
    }
    let mut checks = Vec::new();
    for Job { check, started_at, .. } in jobs {
        let is_replaced = match (check.ended_at.max(*started_at), last_start.get(&*check.name)) {
            (Some(end), Some(start)) => check.result != CheckResult::Running && *start > end,
            _ => false,
        };
        if !is_replaced {
            checks.push(check.clone());
        }
    }
    let goes_on = checks.iter().any(|check| check.result == CheckResult::Running);
    let last_end = checks.iter().filter_map(|check| check.ended_at).max();
    for cancelled in checks.iter_mut().filter(|check| check.result == CheckResult::Cancelled) {
        if goes_on {
            cancelled.result = CheckResult::Running;
            cancelled.pending_since = cancelled.ended_at;
        } else {
            let end_of_grace = cancelled.ended_at.unwrap_or(now) + CANCELLATION_GRACE;
            cancelled.ended_at = last_end.max(Some(end_of_grace));
        }
    }
    checks
}

/// Returns the failure that a skipped job leaves standing. The earlier runs are newest first.
fn failure_skipped_by(check: &Check, earlier: &[Vec<Check>]) -> Option<Check> {
    if check.result != CheckResult::Skipped {
        return None;
    }
    let ran = |other: &&Check| other.name == check.name && other.result != CheckResult::Skipped;
    let last_run = earlier.iter().find(|run| run.iter().any(|other| ran(&other)))?;
    last_run.iter().filter(ran).find(|other| other.result == CheckResult::Failed).cloned()
}

#[cfg(test)]
mod tests;
