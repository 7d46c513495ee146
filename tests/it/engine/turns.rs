//! Whose move it is.

use serde_json::json;

use super::case::Case;
use crate::fake::{DAY, HOUR};
use crate::rig::Rig;

/// Each row starts from a new pull request, which is judged by a first check and by a later one.
macro_rules! turns {
    ($($($method:ident($($argument:expr),*)).+ => $expected:literal,)+) => {$(
        for mut case in [Case::unchecked(), Case::watched()] {
            $(case.$method($($argument),*);)+
            let steps = stringify!($($method($($argument),*)).+);
            assert_eq!(case.verdict(), $expected, "after {steps}");
        }
    )+};
}

impl Case {
    fn approve(&mut self) {
        self.review("carol", "APPROVED");
    }

    fn move_base(&mut self) {
        self.rig.world.move_base("octo/app");
    }
}

#[test]
fn each_reason() {
    turns! {
        ask("carol").run("lint", "FAILURE").mergeable("CONFLICTING") => "you conflict ci_failed",
        approve().enqueue("carol").dequeue("failed_checks") => "you dequeued",
        review("carol", "CHANGES_REQUESTED") => "you changes_requested",
        comment("carol").comment("ci[bot]") => "you unanswered",
        ask("carol").open_thread("rabbit[bot]", "A nit") => "you threads",
        protect(|it| it.resolved_threads = true).open_thread("dave", "Why?").approve()
            => "you threads",
        protect(|it| it.up_to_date = true).approve().move_base() => "you behind",
        ask("carol").label("stale[bot]", "Stale") => "you marked_stale",
        push() => "you no_reviewer",
        toggle_draft() => "you draft",
    }
}

#[test]
fn what_answers_a_reason() {
    turns! {
        review("carol", "CHANGES_REQUESTED").push() => "them review",
        review("carol", "CHANGES_REQUESTED").ask("carol") => "them review",
        review("carol", "CHANGES_REQUESTED").push().review("dave", "APPROVED") => "them review",
        comment("carol").comment("mona") => "them review",
        say("carol", "/retest") => "them review",
        open_thread("carol", "/lgtm") => "them review",
        open_thread("carol", "Why?").resolve_threads() => "them review",
        comment("erin").approve() => "merge",
        approve().comment("carol") => "merge",
        ask("carol").label("stale[bot]", "Stale").comment("mona") => "them review",
        approve().enqueue("carol").dequeue("failed_checks").push() => "merge",
        with(|case| case.rig.world.repositories[0].permission = "READ").push() => "them review",
    }
}

#[test]
fn ready_means_that_nothing_is_missing() {
    turns! {
        approve() => "merge",
        review("passerby", "APPROVED") => "them review",
        ask("carol").review("review[bot]", "APPROVED") => "them review",
        protect(|it| it.approvals = 2).approve() => "them review",
        protect(|it| it.approvals = 2).approve().review("dave", "APPROVED") => "merge",
        approve().ask("carol") => "them review",
        approve().dismiss_approvals("dave") => "them review",
        approve().run("test", "IN_PROGRESS") => "them checks",
        protect(|it| it.checks = vec!["test"]).approve() => "them checks",
        protect(|it| it.checks = vec!["test"]).approve()
            .run("test", "SUCCESS").run("lint", "FAILURE") => "merge",
        approve().run("test", "ACTION_REQUIRED") => "them workflow_approval",
        approve().with(|case| case.has_auto_merge = true) => "them auto_merge",
        approve().enqueue("carol") => "them queue",
        archive(true).mergeable("CONFLICTING") => "nobody",
    }
}

#[test]
fn an_agents_draft_is_yours_once_it_asks_for_you() {
    let mut case = Case::unchecked();
    case.is_by_agent = true;
    case.is_draft = true;
    assert_eq!(case.verdict(), "them agent");
    case.ask("mona");
    assert_eq!(case.verdict(), "you needs_your_review draft");
}

#[test]
fn a_pull_request_that_has_only_ever_been_unknown_is_not_ready() {
    let mut case = Case::unchecked();
    case.review("carol", "APPROVED").mergeable = "UNKNOWN";
    assert_eq!(case.verdict(), "them rule");
}

#[test]
fn a_stacked_pull_request_waits_for_its_parent() {
    let mut rig = Rig::new();
    rig.world.open("octo/app", "Parent").ask("carol");
    rig.world.open("octo/app", "Child").review("carol", "APPROVED").base = "topic-1".into();
    assert_eq!(rig.open()[1]["waitingFor"], "parent");
    rig.world[0].merge("carol");
    assert_eq!(rig.open()[0]["turn"], "merge");
}

#[test]
fn changes_that_leave_the_update_time_alone_are_noticed() {
    let mut case = Case::unchecked();
    case.protect(|rules| rules.up_to_date = true);
    case.review("carol", "APPROVED").open_thread("dave", "Why?");
    assert_eq!(case.verdict(), "you unanswered");
    case.resolve_threads();
    assert_eq!(case.verdict(), "merge");
    case.move_base();
    assert_eq!(case.verdict(), "you behind");
    case.push();
    assert_eq!(case.verdict(), "merge");
    case.protect(|rules| rules.checks = vec!["audit"]);
    case.days(1);
    assert_eq!(case.verdict(), "them checks");
}

#[test]
fn your_own_pings_do_not_reset_the_wait() {
    let mut case = Case::watched();
    case.comment("carol").comment("mona").wait(DAY).comment("mona").ask("octo/core");
    let open = case.rig.open()[0].take();
    assert_eq!(open["since"], "2020-03-02T09:03:00Z");
    assert_eq!(open["reviewers"], json!(["octo/core"]));
}

#[test]
fn your_move_dates_from_when_its_oldest_reason_arose() {
    /// The reason arises with the second step, a day after the first and a day before the third.
    fn assert_arises(steps: [fn(&mut Case); 3], reason: &str) {
        let mut case = Case::watched();
        case.protect(|rules| rules.resolved_threads = true);
        for step in steps {
            step(&mut case);
            case.check();
            case.days(1);
        }
        assert_eq!(case.verdict(), format!("you {reason}"));
        let since = case.rig.open()[0]["since"].take();
        assert!(since.as_str().unwrap().starts_with("2020-03-03"), "{reason} since {since}");
    }
    let nothing = |_: &mut Case| {};
    let request_changes = |case: &mut Case| _ = case.review("carol", "CHANGES_REQUESTED");
    let open_thread = |case: &mut Case| _ = case.open_thread("dave", "Why?").comment("mona");
    let approve_too = |case: &mut Case| _ = case.review("dave", "APPROVED");
    let fall_behind = |case: &mut Case| {
        case.protect(|rules| rules.up_to_date = true);
        case.move_base();
    };
    assert_arises([nothing, request_changes, request_changes], "changes_requested");
    assert_arises([Case::approve, open_thread, nothing], "threads");
    assert_arises([open_thread, Case::approve, approve_too], "threads");
    assert_arises([fall_behind, Case::approve, nothing], "behind");
    assert_arises(
        [|case| _ = case.ask("erin"), |case| _ = case.unask("erin"), nothing],
        "no_reviewer",
    );
}

#[test]
fn an_old_server_and_a_narrow_token_get_a_verdict_and_are_probed_once() {
    let mut case = Case::unchecked();
    case.rig.world.is_old = true;
    case.rig.world.hides_teams = true;
    case.ask("octo/core");
    assert_eq!(case.rig.open()[0]["reviewers"], json!(["a team"]));
    case.approve();
    assert_eq!((case.verdict().as_str(), case.rig.requests), ("merge", 2));
}

#[test]
fn a_wait_is_overdue_past_the_ninetieth_percentile_of_five() {
    for (answered, expected) in [(4, false), (5, true)] {
        let mut rig = Rig::new();
        rig.world.open_many(answered, |pull| _ = pull.wait(HOUR).comment("carol").merge("carol"));
        rig.world.open("octo/app", "Waiting").ask("carol");
        rig.backfill(true).unwrap();
        assert_eq!(rig.open()[0]["overdue"], false);
        rig.world.wait(2 * HOUR);
        assert_eq!(rig.open()[0]["overdue"], expected);
    }
}
