//! What a commit's checks come to.

use super::case::Case;
use crate::fake::{DAY, Protection, Pull};

fn ci(case: &mut Case) -> String {
    case.rig.open()[0]["ci"].as_str().unwrap_or("null").into()
}

#[test]
fn failing_checks_are_once_per_commit_or_again_after_a_recovery() {
    table! { Case::watched();
        run("lint", "FAILURE").run("lint", "SUCCESS") => "",
        run("lint", "FAILURE") => "ci_failed",
        run("test", "FAILURE") => "",
        run("lint", "IN_PROGRESS").run("test", "SUCCESS") => "",
        run("lint", "SUCCESS") => "ci_recovered",
        run("lint", "FAILURE") => "ci_failed",
        run("lint", "SUCCESS").run("test", "FAILURE") => "ci_failed",
        push() => "",
        run("test", "FAILURE") => "ci_failed",
        run("test", "SUCCESS").close("carol") => "closed",
    };
}

#[test]
fn there_is_no_recovery_until_the_check_that_failed_has_had_time_to_report() {
    table! { Case::watched();
        run("build", "FAILURE") => "ci_failed",
        push().run("lint", "SUCCESS") => "",
        minutes(59) => "",
        minutes(2) => "ci_recovered",
    };
}

#[test]
fn a_cancelled_job_fails_after_ten_minutes_and_that_takes_no_request() {
    let mut case = table! { Case::watched(); run("test", "CANCELLED") => "", minutes(9) => "", };
    case.minutes(2);
    assert_eq!((case.check().as_str(), case.rig.requests), ("ci_failed", 1));
}

#[test]
fn a_required_check_that_has_not_reported_is_pending_under_either_sort_of_rule() {
    for is_ruleset in [false, true] {
        let mut case = Case::unchecked();
        case.protect(|rules| rules.is_ruleset = is_ruleset);
        case.protect(|rules| rules.checks = vec!["test"]);
        case.run("lint", "SUCCESS");
        assert_eq!(ci(&mut case), "pending");
        case.run("test", "SUCCESS");
        assert_eq!(ci(&mut case), "passing");
    }
}

#[test]
fn checks_are_expected_for_ten_minutes_after_a_push() {
    let mut case = Case::watched();
    case.run("test", "SUCCESS");
    assert_eq!(ci(&mut case), "passing");
    case.push();
    assert_eq!(ci(&mut case), "pending");
    case.minutes(11);
    assert_eq!(ci(&mut case), "null");
}

#[test]
fn ignored_checks_and_a_pending_merge_gate_do_not_count() {
    let mut case = Case::watched();
    case.run("test", "SUCCESS").run("tide", "IN_PROGRESS").run("Codecov/patch", "FAILURE");
    assert_eq!(ci(&mut case), "failing");
    case.rig.setup.config.settings.ignored_checks = vec!["codecov/*".parse().unwrap()];
    assert_eq!((ci(&mut case).as_str(), case.rig.requests), ("passing", 1));
}

#[test]
fn a_change_of_the_ignored_checks_is_neither_a_failure_nor_a_recovery() {
    let ignore = |patterns: &'static [&str]| {
        let patterns = patterns.iter().map(|pattern| pattern.parse().unwrap());
        move |case: &mut Case| case.rig.setup.config.settings.ignored_checks = patterns.collect()
    };
    table! { Case::watched();
        run("test", "SUCCESS").run("codecov", "FAILURE") => "ci_failed",
        with(ignore(&["codecov"])) => "",
        with(ignore(&[])) => "",
        with(ignore(&["codecov"])).run("test", "FAILURE") => "ci_failed",
    };
}

#[test]
fn a_failure_that_the_token_may_newly_read_is_not_news() {
    let hide = |hides| move |case: &mut Case| case.rig.world.repositories[0].hides_checks = hides;
    table! { Case::unchecked();
        with(hide(true)) => "new",
        minutes(1).run("lint", "FAILURE").minutes(1) => "",
        minutes(1).with(hide(false)) => "",
        push().run("lint", "FAILURE") => "ci_failed",
    };
}

#[test]
fn a_failure_that_swaps_with_an_ignored_one_is_seen_within_a_day() {
    let mut case = Case::watched();
    case.rig.setup.config.settings.ignored_checks = vec!["codecov".parse().unwrap()];
    table! { case;
        run("test", "SUCCESS").run("codecov", "FAILURE") => "",
        swap_results().days(1) => "ci_failed",
    };
}

#[test]
fn seeing_more_or_less_than_before_does_not_make_a_pull_request_ready() {
    let mut case = table! { Case::watched();
        run("lint", "FAILURE").review("carol", "APPROVED") => "approved ci_failed",
        with(|case| case.rig.world.repositories[0].hides_checks = true) => "",
    };
    assert_eq!(case.verdict(), "them checks");

    let mut case = Case::unchecked();
    case.rig.world.is_old = true;
    case.protect(|rules| rules.is_ruleset = true);
    case.protect(|rules| rules.checks = vec!["test"]);
    let mut case = table! { case;
        run("test", "SUCCESS").run("lint", "FAILURE").review("carol", "APPROVED") => "new",
        with(|case| case.rig.world.is_old = false).days(8) => "",
    };
    assert_eq!(case.verdict(), "merge");
}

const PULL_REQUEST: Option<&str> = Some("pull_request");

#[test]
fn what_workflows_and_their_jobs_come_to() {
    type Life = fn(&mut Pull) -> &mut Pull;
    let lives: [(Life, &str); _] = [
        (|it| it.start("Bench", Some("workflow_dispatch")).job("bench", "FAILURE"), "passing"),
        (
            |it| it.start("Label", Some("pull_request_review")).suite_is(Some("ACTION_REQUIRED")),
            "passing",
        ),
        (|it| it.start("Tests", PULL_REQUEST).wait(DAY), "passing"),
        (|it| it.start("Tests", PULL_REQUEST), "pending"),
        (|it| it.start("Tests", PULL_REQUEST).job("build", "SUCCESS"), "pending"),
        (|it| it.start("Tests", PULL_REQUEST).job("build", "SUCCESS").suite_is(None), "passing"),
        (|it| it.start("Tests", PULL_REQUEST).suite_is(Some("STARTUP_FAILURE")), "failing"),
        (|it| it.start("Tests", PULL_REQUEST).suite_is(Some("FAILURE")), "failing"),
        (|it| it.start("Tests", PULL_REQUEST).suite_is(Some("SKIPPED")), "passing"),
        (|it| it.run("Tests", "ACTION_REQUIRED"), "pending"),
        (|it| it.start("An App", None), "passing"),
        (|it| it.start("An App", None).job("DCO", "ACTION_REQUIRED"), "failing"),
        (|it| it.run("Tests", "FAILURE").start("Tests", PULL_REQUEST), "pending"),
        (|it| it.run("Tests", "FAILURE").start("Tests", Some("push")), "failing"),
        (
            |it| {
                it.run("Tests", "FAILURE").start("Tests", PULL_REQUEST).suite_is(Some("CANCELLED"))
            },
            "failing",
        ),
        (
            |it| {
                it.start("CodeQL", Some("dynamic")).job("actions", "FAILURE").suite_is(None);
                it.start("CodeQL", Some("dynamic")).job("python", "SUCCESS").suite_is(None)
            },
            "failing",
        ),
    ];
    for (row, (life, expected)) in lives.into_iter().enumerate() {
        let mut case = Case::unchecked();
        case.is_from_fork = row % 2 == 0;
        life(case.run("licence", "SUCCESS"));
        assert_eq!(ci(&mut case), expected, "row {row}");
    }
}

#[test]
fn a_workflow_that_ends_without_a_job_is_seen_though_no_count_moves() {
    table! { Case::watched();
        run("licence", "SUCCESS").start("tests.yml", PULL_REQUEST) => "",
        suite_is(Some("STARTUP_FAILURE")) => "ci_failed",
        push().run("licence", "SUCCESS").run("Tests", "SUCCESS") => "ci_recovered",
    };
}

#[test]
fn a_workflow_without_jobs_is_found_behind_a_hundred_others() {
    let mut case = Case::unchecked();
    case.start("Slow", PULL_REQUEST);
    for number in 0..120 {
        case.run(&format!("job {number}"), "SUCCESS");
    }
    assert_eq!(ci(&mut case), "pending");
}

#[test]
fn only_what_the_base_does_not_require_is_optional_or_gets_stuck() {
    let approved = |workflows: Vec<&'static str>| {
        let mut case = Case::unchecked();
        case.protect(|rules| {
            *rules = Protection {
                checks: vec!["unit"],
                workflows,
                is_ruleset: true,
                ..Protection::default()
            }
        });
        case.review("carol", "APPROVED").run("unit", "SUCCESS");
        case
    };
    for (workflows, failed, stuck) in
        [(vec![], "merge", "merge"), (vec!["audit"], "you ci_failed", "them checks")]
    {
        let mut case = approved(workflows.clone());
        case.run("audit", "FAILURE");
        assert_eq!(case.verdict(), failed);

        let mut case = approved(workflows);
        case.run("audit", "IN_PROGRESS");
        assert_eq!(case.verdict(), "them checks");
        case.minutes(6 * 60);
        assert_eq!(case.verdict(), stuck);
    }
}
