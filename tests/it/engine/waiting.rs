//! What ends a wait, round by round.

use proptest::prelude::*;
use proptest::sample::select;
use prwatch::args::Goal;
use prwatch::engine::Ending;

use super::case::Case;
use crate::fake::{Fault, Pull, World};
use crate::rig::seeded;

#[test]
fn an_early_optional_failure_ends_no_wait() {
    let mut case = Case::watched();
    case.protect(|rules| rules.checks = vec!["unit"]);
    case.run("coverage", "FAILURE").run("unit", "IN_PROGRESS");
    assert_eq!(case.rig.wait(Goal::Checks, 3, |_| {}), None);
    case.job("unit", "SUCCESS");
    assert_eq!(case.rig.wait(Goal::Checks, 1, |_| {}), Some(Ending::ChecksFail));
}

#[test]
fn a_conflict_ends_a_wait_only_if_it_keeps_the_workflows_from_starting() {
    let mut case = Case::watched();
    case.mergeable("CONFLICTING");
    case.start("Labeler", Some("pull_request_target")).job("label", "SUCCESS").suite_is(None);
    assert_eq!(case.rig.wait(Goal::Checks, 1, |_| {}), Some(Ending::Conflict));
    case.run("unit", "SUCCESS");
    assert_eq!(case.rig.wait(Goal::Checks, 1, |_| {}), Some(Ending::ChecksPass));
    case.push().mergeable = "UNKNOWN";
    assert_eq!(case.rig.wait(Goal::Checks, 2, |_| {}), None);
}

#[test]
fn the_round_that_would_end_a_wait_reads_everything_afresh() {
    let mut case = Case::watched();
    case.review("carol", "APPROVED").open_thread("dave", "Why?").resolve_threads();
    case.run("unit", "IN_PROGRESS");
    let ending = case.rig.wait(Goal::Ready, 2, |world| {
        world[0].job("unit", "SUCCESS").threads[0].is_resolved = false;
    });
    assert_eq!(ending, Some(Ending::YourMove));
}

#[test]
fn a_wait_sees_its_parent_finish() {
    let mut case = Case::watched();
    case.rig.world.open("octo/app", "The first part").branch = "release-prep".into();
    case.review("carol", "APPROVED").base = "release-prep".into();
    case.check();
    assert_eq!(case.rig.wait(Goal::Ready, 3, |_| {}), None);
    let ending = case.rig.wait(Goal::Ready, 2, |world| _ = world[1].merge("carol"));
    assert_eq!(ending, Some(Ending::Ready));
}

#[test]
fn a_wait_asks_nothing_while_the_rate_limit_is_used_up() {
    let mut case = Case::watched();
    case.rig.world.faults.push_back(Some(Fault::RateLimited));
    let before = case.rig.world.requests;
    assert_eq!(case.rig.wait(Goal::Merged, 5, |_| {}), None);
    assert_eq!(case.rig.world.requests - before, 1);
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Push,
    Start(&'static str, &'static str),
    Job(&'static str, &'static str),
    /// The latest run ends, in this way if it has no job.
    End(&'static str),
    Rerun,
    Minutes(i64),
}

fn step() -> impl Strategy<Value = Step> {
    let event = select(&["pull_request", "pull_request", "push", "dynamic"][..]);
    let state = select(&["SUCCESS", "SUCCESS", "SUCCESS", "IN_PROGRESS", "FAILURE"][..]);
    let ending = select(&["STARTUP_FAILURE", "CANCELLED", "SKIPPED", "ACTION_REQUIRED"][..]);
    prop_oneof![
        1 => Just(Step::Push),
        3 => (select(&["ci", "docs"][..]), event).prop_map(|(name, event)| Step::Start(name, event)),
        4 => (select(&["build", "test"][..]), state).prop_map(|(name, state)| Step::Job(name, state)),
        4 => ending.prop_map(Step::End),
        1 => Just(Step::Rerun),
        1 => (1..90i64).prop_map(Step::Minutes),
    ]
}

fn apply(step: Step, world: &mut World) {
    let pull = world[0].wait(1);
    let latest = pull.suites.len().checked_sub(1);
    let has_jobs = pull.runs.iter().any(|run| Some(run.suite) == latest);
    match step {
        Step::Push => pull.push(),
        Step::Start(workflow, event) => pull.start(workflow, Some(event)),
        Step::Minutes(minutes) => pull.wait(minutes * 60),
        _ if latest.is_none() => pull,
        Step::Job(name, state) => pull.job(name, state).suite_is(Some("QUEUED")),
        Step::End(state) => pull.suite_is(Some(state).filter(|_| !has_jobs)),
        Step::Rerun => pull.suite_is(Some("QUEUED")),
    };
}

/// Judges by the fake's state alone: every run that nothing replaced has ended well.
fn is_green(pull: &Pull) -> bool {
    let is_void = |place: usize| matches!(pull.suites[place].state, Some("CANCELLED" | "SKIPPED"));
    pull.suites.iter().enumerate().all(|(place, suite)| {
        let is_replaced = (place + 1..pull.suites.len()).any(|later| {
            let other = &pull.suites[later];
            let is_same = (&other.workflow, other.event) == (&suite.workflow, suite.event);
            is_same && other.event != Some("dynamic") && !is_void(later)
        });
        let jobs_pass = ["build", "test"].iter().all(|name| {
            let last = pull.runs.iter().rfind(|run| run.suite == place && run.name == *name);
            last.is_none_or(|run| run.state == "SUCCESS")
        });
        // A run for the event `dynamic` counts only through its jobs.
        let has_ended = suite.state.is_none() || suite.event == Some("dynamic");
        is_replaced || is_void(place) || (has_ended && jobs_pass)
    })
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_wait_for_checks_never_ends_well_while_anything_is_unfinished_or_failed(
        rounds in prop::collection::vec(prop::collection::vec(step(), 0..4), 4..20),
        is_from_fork: bool,
    ) {
        let mut case = Case::watched();
        case.is_from_fork = is_from_fork;
        let mut rounds = rounds.into_iter();
        while let Some(steps) = rounds.next() {
            steps.into_iter().for_each(|step| apply(step, &mut case.rig.world));
            let ending = case.rig.wait(Goal::Checks, rounds.len() + 1, |world| {
                rounds.next().into_iter().flatten().for_each(|step| apply(step, world));
            });
            prop_assert!(ending != Some(Ending::ChecksPass) || is_green(&case));
        }
    }
}
