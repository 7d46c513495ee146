//! "Ready" needs evidence: what holds a pull request that GitHub itself would merge.

use super::case::Case;
use crate::fake::Protection;

impl Case {
    fn base_has_checks(&mut self) {
        self.rig.world.repositories[0].base_results = vec![("test".into(), "SUCCESS")];
    }

    /// Puts the pull request on the branch of an open one of dave's.
    fn stack_on(&mut self, branch: &str) {
        let parent = self.rig.world.open("octo/app", "The first part");
        (parent.owner, parent.branch) = ("dave".into(), branch.into());
        self.base = branch.into();
    }

    fn require_tests(&mut self, rules: Protection) {
        self.protect(|it| *it = Protection { checks: vec!["test"], ..rules });
    }

    fn reply_many_times(&mut self, by: &str) {
        for _ in 0..40 {
            self.reply(by);
        }
    }
}

#[test]
fn a_hold_or_a_label_that_waits_for_you_stands_in_the_way() {
    turns! {
        approve().label("carol", "do-not-merge") => "them hold",
        approve().label("carol", "S-blocked").unlabel("carol", "S-blocked") => "merge",
        with(|case| case.title = "[DNM] Try it".into()).approve() => "them hold",
        require_review().label("carol", "on hold") => "them hold",
        approve().label("carol", "S-waiting-on-author").comment("mona") => "you waiting_on_author",
    }
}

#[test]
fn a_bot_is_awaited_for_an_hour() {
    turns! {
        approve().ask("copilot[bot]") => "them review",
        approve().ask("copilot[bot]").review("copilot[bot]", "COMMENTED") => "merge",
        approve().ask("copilot[bot]").minutes(60) => "merge",
    }
}

#[test]
fn a_loose_thread_outlasts_the_approval_of_another() {
    turns! {
        open_thread("dave", "Why?").approve() => "you threads",
        open_thread("dave", "Why?").reply("mona").approve() => "merge",
        open_thread("carol", "Why?").approve() => "merge",
        open_thread("dave", "Why?").push().approve() => "merge",
        open_thread("dave", "Why?").reply_many_times("mona").reply("dave").approve() => "you threads",
        open_thread("rabbit[bot]", "A nit").reply_many_times("erin") => "you unanswered threads",
    }
}

#[test]
fn a_thread_that_is_reopened_after_the_approval_is_seen_by_the_next_check() {
    let mut case = Case::unchecked();
    case.open_thread("dave", "Why?").resolve_threads().review("carol", "APPROVED");
    assert_eq!(case.verdict(), "merge");
    case.threads[0].is_resolved = false;
    assert_eq!(case.verdict(), "you threads");
}

#[test]
fn a_parent_is_anyones_unless_its_branch_lasts() {
    turns! {
        approve().stack_on("daves-part") => "them parent",
        approve().stack_on("develop") => "merge",
        approve().stack_on("release/2.0") => "merge",
    }
}

#[test]
fn silence_after_a_push_is_no_pass() {
    turns! {
        run("test", "SUCCESS").approve().push() => "them checks",
        run("test", "SUCCESS").approve().push().run("licence", "SUCCESS") => "them checks",
        run("test", "SUCCESS").approve().push().run("licence", "SUCCESS").minutes(2) => "merge",
        run("test", "SUCCESS").approve().push().minutes(9) => "them checks",
        run("test", "SUCCESS").approve().push().minutes(10) => "merge",
        run("test", "FAILURE").approve().push().run("licence", "SUCCESS").minutes(59) => "them checks",
        base_has_checks().approve().push() => "them checks",
        run("tide", "IN_PROGRESS").approve().push() => "merge",
    }
}

#[test]
fn the_rules_count_where_they_exempt_you_and_on_every_layer_of_a_stack() {
    let exempting = || Protection { exempts_viewer: true, ..Protection::default() };
    let of_main = || Protection { only_for: Some("main"), ..Protection::default() };
    let make_layer =
        |case: &mut Case| (case.base, case.stack_base) = ("layer".into(), Some("main"));
    turns! {
        require_tests(exempting()).run("lint", "SUCCESS").approve() => "them checks",
        require_tests(of_main()).with(make_layer).run("lint", "SUCCESS").approve() => "them checks",
    }
}
