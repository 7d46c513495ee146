//! `wait`.

use super::sandbox::{Sandbox, lines};
use crate::fake::{Fault, Pull, Sight};

/// Returns a sandbox with one pull request that waits for a review and for its tests.
fn waiting() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.github().open("octo/app", "A change").ask("carol").run("test", "IN_PROGRESS");
    sandbox.ok("check");
    sandbox
}

#[test]
fn each_goal_is_met_or_goes_the_other_way() {
    type Edit = fn(&mut Pull);
    let cases: [(_, Edit, _); _] = [
        ("checks", |pull| _ = pull.run("test", "SUCCESS"), 0),
        ("checks", |pull| _ = pull.run("test", "FAILURE"), 5),
        ("checks", |pull| _ = pull.merge("carol"), 0),
        ("checks", |_| {}, 6),
        ("ready", |pull| _ = pull.run("test", "SUCCESS").review("carol", "APPROVED"), 0),
        ("ready", |pull| _ = pull.comment("carol"), 5),
        ("merged", |pull| pull.close("bors").is_closed_by_commit = true, 0),
        ("merged", |pull| _ = pull.close("carol"), 5),
        ("merged", |pull| pull.sight = Sight::Deleted, 5),
    ];
    for (goal, change, code) in cases {
        let sandbox = waiting();
        change(&mut sandbox.github()[0]);
        let within = if code == 6 { "1s" } else { "60s" };
        let run = sandbox.run(&format!("wait 1 --for {goal} --every 1s --within {within}"));
        assert_eq!(run.code, Some(code), "{goal}\n{run}");
    }
}

#[test]
fn the_cursor_misses_and_repeats_nothing_whatever_ran_between() {
    let sandbox = waiting();
    sandbox.github()[0].comment("carol");
    let first = sandbox.json("wait");
    assert_eq!(lines(&first["deltas"]), ["commented octo/app#1"]);
    sandbox.github()[0].merge("carol");
    assert_eq!(sandbox.news("").len(), 2);
    let second = sandbox.json(&format!("wait --after {}", first["cursor"]));
    assert_eq!(lines(&second["deltas"]), ["merged octo/app#1"]);
}

#[test]
fn a_failed_round_is_waited_out_and_a_rejected_token_is_not() {
    let sandbox = waiting();
    sandbox.github()[0].merge("carol");
    sandbox.github().faults = [Some(Fault::SignInPage)].into();
    assert_eq!(sandbox.json("wait 1 --for merged --every 1s")["result"], "met");
    sandbox.github().outage = Some(Fault::BadCredentials);
    assert_eq!(sandbox.run("wait").code, Some(4));
}

#[cfg(unix)]
#[test]
#[ignore = "needs git"]
fn after_a_push_the_previous_commits_green_is_not_taken() {
    let sandbox = waiting();
    sandbox.github()[0].run("test", "SUCCESS");
    let script = "git init -q -b topic-1 work && cd work
        git -c user.name=Mona -c user.email=mona@example.com commit -q --allow-empty -m Pushed
        git remote add origin https://github.com/octo/app.git
        git update-ref refs/remotes/origin/topic-1 HEAD && git branch -q -u origin/topic-1
        prwatch wait . --for checks --every 1s --within 2s --json";
    let run = sandbox.finish(&mut sandbox.shell(script));
    let waited: serde_json::Value =
        serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run}"));
    assert_eq!(waited["result"], "timeout");

    let head = sandbox.github()[0].head();
    let script = format!("cd work && prwatch wait . --for checks --commit {head:.8}");
    assert_eq!(sandbox.finish(&mut sandbox.shell(&script)).code, Some(0));
    let detached =
        sandbox.finish(&mut sandbox.shell("cd work; git checkout -q --detach; prwatch show"));
    assert!(detached.code == Some(2) && detached.stderr.contains("the commit"), "{detached}");

    // The finished pull request has the branch's name, and not its last pushed commit.
    sandbox.github()[0].merge("carol");
    sandbox.ok("check");
    let script = "cd work && git checkout -q topic-1 && prwatch wait . --for checks";
    assert_eq!(sandbox.finish(&mut sandbox.shell(script)).code, Some(2));
}

#[test]
fn a_wait_names_the_commit_that_it_judged() {
    let sandbox = waiting();
    let head = sandbox.github()[0].run("test", "SUCCESS").head();
    assert_eq!(sandbox.json("wait 1 --for checks")["open"][0]["commit"], head);
    assert!(sandbox.ok("wait 1 --for checks").contains(&head[..7]));
}

#[cfg(unix)]
#[test]
#[ignore = "needs git"]
fn a_branch_that_was_cut_from_another_does_not_take_its_pull_request() {
    let sandbox = waiting();
    let script = "git init -q -b next-part work && cd work
        commit() { git -c user.name=Mona -c user.email=mona@example.com commit -q --allow-empty -m $1; }
        commit Theirs && git remote add origin https://github.com/octo/app.git
        git update-ref refs/remotes/origin/topic-1 HEAD && git branch -q -u origin/topic-1
        commit Mine && prwatch wait . --for checks --within 5s";
    assert_eq!(sandbox.finish(&mut sandbox.shell(script)).code, Some(2));
}

#[test]
fn a_merge_without_the_awaited_commit_goes_the_other_way() {
    let sandbox = waiting();
    let head = sandbox.github()[0].merge("carol").head();
    for goal in ["merged", "news"] {
        assert_eq!(sandbox.run(&format!("wait 1 --for {goal} --commit 0123abc")).code, Some(5));
    }
    assert_eq!(sandbox.run(&format!("wait 1 --for merged --commit {head}")).code, Some(0));
}

#[test]
fn a_branchs_name_means_its_newest_use() {
    let sandbox = waiting();
    sandbox.github()[0].merge("carol");
    sandbox.ok("check");
    sandbox.github().open("octo/app", "Again").run("test", "FAILURE").branch = "topic-1".into();
    assert_eq!(sandbox.run("wait topic-1 --for checks").code, Some(5));
}

#[test]
fn a_wait_does_not_trust_checks_that_may_have_swapped_their_results() {
    let sandbox = Sandbox::new();
    sandbox.configure("ignore_checks = ['codecov']");
    sandbox.github().open("octo/app", "A change").run("test", "SUCCESS").run("codecov", "FAILURE");
    sandbox.ok("check");
    sandbox.github()[0].runs.clear();
    sandbox.github()[0].run("test", "FAILURE").run("codecov", "SUCCESS");
    assert_eq!(sandbox.run("wait 1 --for checks").code, Some(5));
}

#[test]
fn a_new_pull_request_that_fails_to_load_at_first_is_waited_for() {
    let sandbox = waiting();
    sandbox.github().open("octo/app", "Brand new").run("test", "SUCCESS").sight = Sight::Broken;
    sandbox.github().after_reply = Some(Box::new(|world| world[1].sight = Sight::Shown));
    assert_eq!(sandbox.json("wait 2 --for checks --every 1s")["result"], "met");
    assert_eq!(sandbox.run("wait 3 --for checks").code, Some(2));
}
