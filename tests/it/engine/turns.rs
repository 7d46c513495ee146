//! Whose move it is.

use serde_json::json;

use super::case::Case;
use crate::fake::{DAY, HOUR, World};
use crate::rig::Rig;

impl Case {
    pub fn approve(&mut self) {
        self.review("carol", "APPROVED");
    }

    fn only_read(&mut self) {
        self.rig.world.repositories[0].permission = "READ";
    }

    pub fn require_review(&mut self) {
        self.protect(|rules| rules.approvals = 1);
    }

    fn in_own_repository(&mut self) {
        self.rig.world.repositories[0].name = "Mona/app".into();
    }

    fn approve_with_thread(&mut self) {
        self.open_thread("carol", "This breaks the build").reviews[0].what = "APPROVED";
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
        with(|case| case.commit_lag = -2 * HOUR).push().review("carol", "CHANGES_REQUESTED")
            .comment("ci[bot]") => "you changes_requested",
        comment("carol").comment("ci[bot]") => "you unanswered",
        ask("carol").open_thread("rabbit[bot]", "A nit") => "you threads",
        protect(|it| it.resolved_threads = true).open_thread("dave", "Why?").approve()
            => "you threads",
        protect(|it| it.up_to_date = true).approve().move_base() => "you behind",
        ask("carol").label("stale[bot]", "Stale") => "you marked_stale",
        require_review() => "you no_reviewer",
        label("mona", "do-not-merge/Work-In-Progress") => "you draft",
        label("mona", "🚧 WIP") => "you draft",
        approve().run("test", "ACTION_REQUIRED") => "you workflow_approval",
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
        label("mona", "swipe") => "them review",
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
        only_read().approve().run("test", "ACTION_REQUIRED") => "them workflow_approval",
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
    assert_eq!(rig.open()[0]["reasons"], json!(["retarget"]));
    // The parent is pruned, and the base is still a dead end.
    rig.world.wait(100 * DAY);
    rig.news();
    assert_eq!(rig.open()[0]["reasons"], json!(["retarget"]));
    rig.world[1].base = "main".into();
    assert_eq!(rig.open()[0]["turn"], "merge");
}

#[test]
fn a_finished_parent_leaves_a_dead_end_only_on_a_passing_branch() {
    type Change = fn(&mut World);
    let cases: [(&str, Change, &str); _] = [
        ("part-1", |_| {}, "you"),
        ("Release/2.0", |_| {}, "merge"),
        ("part-1", |world| world[0].is_from_fork = true, "merge"),
        ("part-1", |world| world.repositories[0].protection.approvals = 1, "merge"),
        ("part-1", |world| world[1].created_at += DAY, "merge"),
    ];
    for (branch, change, turn) in cases {
        let mut rig = Rig::new();
        rig.world.open("octo/app", "Parent").branch = branch.into();
        rig.world.open("octo/app", "Child").review("carol", "APPROVED").base = branch.into();
        rig.world[0].merge("carol").wait(2 * DAY);
        change(&mut rig.world);
        assert_eq!(rig.open()[0]["turn"], turn, "{branch}");
    }
}

#[test]
fn agreement_and_words_for_others_need_no_answer_outside_the_threads() {
    turns! {
        say("carol", "LGTM") => "them review",
        say("carol", "cc @erin") => "them review",
        say("carol", "@erin agreed. @mona, please rebase") => "you unanswered",
        comment("carol").say("dave", "LGTM") => "you unanswered",
        open_thread("carol", "LGTM") => "you unanswered",
        approve_with_thread() => "you unanswered threads",
        approve_with_thread().resolve_threads() => "merge",
        approve_with_thread().review("dave", "APPROVED") => "you threads",
        comment("dave").approve().dismiss_approvals("dave") => "you unanswered",
    }
}

#[test]
fn you_are_told_to_ask_only_where_github_wants_a_review() {
    turns! {
        push() => "them review",
        require_review().only_read() => "them review",
        require_review().toggle_draft() => "you draft",
        require_review().review("carol", "CHANGES_REQUESTED").days(2) => "you changes_requested",
        require_review().review("carol", "CHANGES_REQUESTED").days(2).push() => "them review",
        require_review().review("carol", "CHANGES_REQUESTED").push().days(1) => "you no_reviewer",
        require_review().say("carol", "LGTM") => "them review",
        require_review().say("carol", "LGTM").days(1) => "you no_reviewer",
        require_review().say("carol", "LGTM").ask("carol").days(1) => "them review",
    }
}

#[test]
fn your_own_repository_needs_no_approval_unless_a_person_was_asked() {
    turns! {
        in_own_repository() => "merge",
        in_own_repository().ask("rabbit[bot]").minutes(60) => "merge",
        in_own_repository().ask("carol").unask("carol") => "them review",
        in_own_repository().require_review() => "you no_reviewer",
        in_own_repository().review("carol", "CHANGES_REQUESTED").push() => "them review",
    }
}

#[test]
fn copilot_answers_for_you_under_either_login() {
    let mut case = Case::unchecked();
    case.author = Some("copilot-swe-agent[bot]");
    case.by_agent();
    case.review("carol", "CHANGES_REQUESTED").comment("Copilot[bot]");
    assert_eq!(case.verdict(), "them review");
}

#[test]
fn the_wait_in_the_queue_begins_there() {
    let mut case = Case::watched();
    case.review("carol", "APPROVED").wait(DAY).enqueue("carol");
    assert_eq!(case.rig.open()[0]["since"], "2020-03-03T09:03:00Z");
}

#[test]
fn comments_that_an_older_release_classed_are_classed_again_in_silence() {
    let mut case = Case::unchecked();
    for _ in 0..120 {
        case.say("carol", "LGTM");
    }
    case.check();
    case.rig.sql("UPDATE events SET act = replace(act, 'agreement', 'prose')");
    case.rig.sql(
        "UPDATE pull_requests SET totals = json_set(totals, '$.fetcher.version', 1),
                      facts = json_set(facts, '$.last_fetch.fetcher.version', 1)",
    );
    assert_eq!((case.check().as_str(), case.verdict().as_str()), ("", "them review"));
}

#[test]
fn changes_that_leave_the_update_time_alone_are_noticed() {
    let mut case = Case::unchecked();
    case.protect(|rules| rules.up_to_date = true);
    case.review("carol", "APPROVED").open_thread("dave", "Why?");
    assert_eq!(case.verdict(), "you unanswered threads");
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
        [
            |case| {
                case.require_review();
                case.ask("erin");
            },
            |case| _ = case.unask("erin"),
            nothing,
        ],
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
