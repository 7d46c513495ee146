//! The reviews that you owe, wherever a user would look.

use insta::assert_snapshot;

use super::sandbox::{Sandbox, timeless};
use crate::fake::DAY;

/// Another reader has seen four requests. Only the first is still your move, and not dormant.
fn asked() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.github().open_many(4, |pull| pull.owner = "dave".into());
    sandbox.ok("check");
    let mut github = sandbox.github();
    github[3].ask("mona").wait(31 * DAY);
    github[0].ask_by("erin", "mona");
    github[1].ask("mona");
    github[2].ask("octo/core");
    drop(github);
    sandbox.ok("check --reader cron");
    sandbox.github()[1].open_thread("mona", "Is this safe?");
    sandbox
}

#[test]
fn status_lists_what_you_owe_and_counts_the_rest() {
    let sandbox = asked();
    let commands = [
        "check",
        "status",
        "status --all",
        "status --turn anyone",
        "status --short",
        "history",
        "report --open --since 2020-03-01 --until 2020-06-01",
    ];
    assert_snapshot!(timeless(&commands.map(|args| sandbox.ok(args)).join("---\n")));
    assert_snapshot!(serde_json::to_string_pretty(&sandbox.json("status")["reviews"][0]).unwrap());
    sandbox.ok("snooze 1");
    assert!(!sandbox.ok("status --short").contains('👀'));
    sandbox.configure("ignore = ['octo']");
    assert_eq!(sandbox.json("status")["reviews"].to_string(), "[]");
}

#[test]
fn a_quiet_check_says_nothing_of_a_review_that_is_no_longer_your_move() {
    let sandbox = asked();
    sandbox.github()[0].merge("carol");
    sandbox.github()[3].unask("mona");
    assert_eq!(sandbox.json("check --peek")["deltas"].as_array().unwrap().len(), 3);
    assert_eq!(sandbox.ok("check --quiet"), "");
    assert!(sandbox.ok("wait --after 0").contains("Asked to review (3)"));
}

#[test]
fn show_says_what_came_since_your_review() {
    let sandbox = asked();
    let reviewed = sandbox.github()[1].head();
    sandbox.github()[1].push().push().run("lint", "FAILURE").reply("dave").reply("mona");
    let shown = sandbox.json("show 2");
    assert_eq!(
        [&shown["role"], &shown["reviewedCommit"], &shown["ci"]],
        ["reviewer", &reviewed, "failing"]
    );
    let text = sandbox.ok("show 2");
    assert!(text.contains("2 commits since your review") && text.contains("/compare/"), "{text}");
    sandbox.github()[1].force_push();
    assert!(sandbox.ok("show 2").contains("git range-diff 000000000000 c0ff001"));
    assert_eq!(sandbox.run("wait 2 --for ready").code, Some(2));
    sandbox.configure("reviews = false");
    assert_eq!(sandbox.json("show octo/app#2")["key"], "octo/app#2");
}

#[test]
fn your_own_pull_request_wins_a_short_name() {
    let sandbox = asked();
    sandbox.github().open("octo/lib", "Mine").merge("carol");
    assert_eq!(sandbox.json("show octo/lib#1")["role"], "author");
    assert_eq!(sandbox.json("show 1 --offline")["title"], "Mine");
}
