//! `follow`, and the followed pull requests wherever a user would look.

use insta::assert_snapshot;

use super::sandbox::{Sandbox, timeless};

fn following() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut github = sandbox.github();
    github.open("octo/app", "Close idle connections").review("carol", "APPROVED").owner =
        "dave".into();
    github.open("octo/app", "Mine");
    drop(github);
    sandbox.ok("check");
    sandbox
}

#[test]
fn a_followed_pull_request_has_its_author_and_your_note_whatever_is_ignored() {
    let sandbox = following();
    sandbox.configure("ignore = ['octo']");
    let mut follow = sandbox.prwatch("follow https://github.com/octo/app/pull/1 --note");
    let mut outputs = vec![sandbox.finish(follow.arg("then \x1b[31mdrop\nthe fork")).stdout];
    outputs.extend(["follow octo/app#1", "follow 2", "status"].map(|args| sandbox.ok(args)));
    assert_eq!(sandbox.json("status")["following"][0]["approvedBy"][0], "carol");
    sandbox.github()[0].merge("carol");
    let commands = ["check", "history --role follower", "follow 1 --off"];
    outputs.extend(commands.map(|args| sandbox.ok(args)));
    assert_snapshot!(timeless(&outputs.join("---\n")));
}

#[test]
fn what_cannot_be_followed_or_awaited_is_refused_with_the_next_step() {
    let sandbox = following();
    let commands = [
        "follow octo/app#9",
        "follow nobody/nothing#1",
        "follow octo/app#",
        "follow https://elsewhere.example/octo/app/pull/1",
        "follow 2 --off",
        "wait octo/app#1",
        "wait octo/app#1 --for ready",
    ];
    assert_snapshot!(commands.map(|args| format!("$ {args}\n{}", sandbox.run(args))).concat());
}

#[test]
fn the_count_of_unseen_news_follows_the_log_the_place_and_what_is_ignored() {
    let sandbox = following();
    sandbox.ok("follow octo/app#1");
    sandbox.github()[0].close("carol");
    sandbox.github()[1].comment("erin").review("carol", "APPROVED");
    sandbox.ok("check --reader cron");
    for (config, unseen) in [
        ("", 3),
        ("ignore = ['octo']", 1),
        ("ignore = ['octo/app#1', 'octo/app#2']", 1),
        ("ignore_kinds = ['approved']", 2),
    ] {
        sandbox.configure(config);
        assert_eq!(sandbox.json("status")["unseen"], unseen, "{config}");
    }
    sandbox.ok("check");
    assert_eq!(sandbox.json("status")["unseen"], 0);
}
