//! Which of the runs on a commit count, and which have been superseded.

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;

use crate::pull::{Check, CheckResult, HeadChecks, Job, Run, Runs, Timestamp};

/// A newer run has this long to take the place of a cancelled job.
const CANCELLATION_GRACE: TimeDelta = TimeDelta::minutes(10);

pub fn reduce(runs: &Runs, now: Timestamp) -> HeadChecks {
    let jobs = runs.jobs.as_deref().unwrap_or_default();
    let mut by_run =
        BTreeMap::<&Run, Vec<&Job>>::from_iter(runs.held.iter().map(|run| (run, Vec::new())));
    let mut latest = Vec::new();
    for job in jobs {
        match &job.run {
            Some(run) => by_run.entry(run).or_default().push(job),
            None => latest.push(job.check.clone()),
        }
    }

    let by_run = Vec::from_iter(by_run);
    let mut awaits_approval = false;
    for workflow in by_run.chunk_by(|(a, _), (b, _)| a.workflow == b.workflow) {
        let mut newest_first = workflow.iter().rev().map(|(_, jobs)| standing(jobs, now));
        let newest = newest_first.next().unwrap_or_default();
        let earlier: Vec<_> = newest_first.collect();
        awaits_approval |= newest.is_empty();
        latest.extend(
            newest.into_iter().map(|check| failure_skipped_by(&check, &earlier).unwrap_or(check)),
        );
    }

    let counted: BTreeSet<_> = latest.iter().map(|check| &check.name).collect();
    let names = jobs.iter().map(|job| &job.check.name);
    let superseded = names.filter(|name| !counted.contains(name)).cloned().collect();
    for passed in latest.iter_mut().filter(|check| check.result.is_pass()) {
        // Only the checks that do not pass are ever shown with their link.
        passed.url = None;
    }
    HeadChecks {
        commit: runs.commit.clone(),
        counts: runs.counts.clone(),
        read_at: now,
        latest: runs.jobs.is_some().then_some(latest),
        superseded,
        awaits_approval,
    }
}

/// Returns the jobs of one run, less those that a namesake has replaced.
fn standing(jobs: &[&Job], now: Timestamp) -> Vec<Check> {
    let mut last_start = BTreeMap::<&str, Timestamp>::new();
    for job in jobs.iter().filter(|job| job.check.result != CheckResult::Skipped) {
        let is_queued = job.check.result == CheckResult::Running;
        let start = job.started_at.or(job.check.ended_at);
        let start = start.unwrap_or(if is_queued { Timestamp::MAX } else { Timestamp::MIN });
        last_start
            .entry(&job.check.name)
            .and_modify(|latest| *latest = start.max(*latest))
            .or_insert(start);
    }
    let is_replaced = |job: &Job| {
        let end = job
            .check
            .ended_at
            .max(job.started_at)
            .filter(|_| job.check.result != CheckResult::Running);
        end.is_some_and(|end| {
            last_start.get(job.check.name.as_str()).is_some_and(|start| *start > end)
        })
    };
    let mut checks: Vec<_> =
        jobs.iter().filter(|job| !is_replaced(job)).map(|job| job.check.clone()).collect();

    let goes_on = checks.iter().any(|check| check.result == CheckResult::Running);
    let last_end = checks.iter().filter_map(|check| check.ended_at).max();
    for cancelled in checks.iter_mut().filter(|check| check.result == CheckResult::Cancelled) {
        if goes_on {
            cancelled.result = CheckResult::Running;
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
