use CheckResult::{Cancelled, Failed, Passed, Running, Skipped};

use super::*;
use crate::testing::time;

fn minute(minute: i64) -> Timestamp {
    time("2026-01-01T00:00:00Z") + TimeDelta::minutes(minute)
}

/// Returns a job named `test` that took five minutes.
fn job((workflow, number): (&str, u64), start: i64, result: CheckResult) -> Job {
    let ended_at = (result != Running).then(|| minute(start + 5));
    Job {
        description: None,
        workflow: None,
        check: Check::new("test".into(), result, ended_at),
        started_at: Some(minute(start)),
        run: Some(Run { workflow: workflow.into(), number }),
    }
}

fn reduced(jobs: &[Job], workflows: &[WorkflowRun]) -> HeadChecks {
    reduce(
        &Runs { jobs: Some(jobs.into()), workflows: workflows.into(), ..Runs::default() },
        minute(60),
    )
}

#[test]
fn which_jobs_count() {
    const FIRST: (&str, u64) = ("ci", 1);
    const SECOND: (&str, u64) = ("ci", 2);
    for (jobs, expected) in [
        ([job(FIRST, 0, Failed), job(SECOND, 1, Passed)], &[Passed][..]),
        ([job(FIRST, 0, Failed), job(SECOND, 9, Skipped)], &[Failed]),
        ([job(FIRST, 0, Failed), job(("docs", 2), 9, Passed)], &[Failed, Passed]),
        ([job(FIRST, 0, Failed), job(FIRST, 9, Passed)], &[Passed]),
        ([job(FIRST, 0, Failed), job(FIRST, 1, Passed)], &[Failed, Passed]),
        ([job(FIRST, 0, Failed), job(FIRST, 9, Skipped)], &[Failed, Skipped]),
        ([job(FIRST, 0, Cancelled), job(FIRST, 1, Running)], &[Running, Running]),
    ] {
        let latest = reduced(&jobs, &[]).latest.unwrap();
        assert_eq!(Vec::from_iter(latest.iter().map(|check| check.result)), expected, "{jobs:?}");
    }
}

#[test]
fn a_workflow_awaits_approval_until_a_later_run_has_jobs() {
    let held = [WorkflowRun {
        run: Run { workflow: "ci".into(), number: 2 },
        name: "CI".into(),
        state: RunState::Held,
        is_for_pull_request: true,
        updated_at: minute(0),
        url: None,
    }];
    assert!(reduced(&[job(("ci", 1), 0, Passed)], &held).awaits_approval);
    assert!(!reduced(&[job(("ci", 3), 0, Passed)], &held).awaits_approval);
}
