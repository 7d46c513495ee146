//! Whose failure it is, what the bots found, what to run, and which review comes first.

use std::fs;

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::sandbox::{Sandbox, timeless};
use crate::fake::{DAY, Fault};

fn opened() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.github().open("octo/app", "A change");
    sandbox
}

/// Returns the names of the checks for which the field has this value.
fn checks_with(shown: &Value, field: &str, value: Value) -> Vec<String> {
    let checks = shown["checks"].as_array().unwrap().iter().filter(|it| it[field] == value);
    checks.map(|check| check["name"].as_str().unwrap().into()).collect()
}

#[test]
fn a_check_also_fails_on_the_base_if_its_latest_result_there_is_a_failure() {
    let sandbox = opened();
    let mut github = sandbox.github();
    for name in ["ancient", "broken", "elsewhere", "mended", "nightly", "rerun", "unseen"] {
        github[0].run(name, "FAILURE");
    }
    github.commit_to_base().run("ancient", "FAILURE");
    github.commit_to_base().run("broken", "FAILURE").run("mended", "FAILURE");
    github.commit_to_base().run("mended", "SUCCESS").run("broken", "CANCELLED");
    github.commit_to_base().run("rerun", "FAILURE").wait(60).run("rerun", "SUCCESS");
    github.commit_to_base().start("Other", Some("push")).job("elsewhere", "FAILURE");
    let tip = github.commit_to_base().run("broken", "IN_PROGRESS");
    tip.start("nightly", Some("schedule")).job("nightly", "FAILURE");
    drop(github);
    let shown = sandbox.json("show 1");
    assert_eq!(checks_with(&shown, "failsOnBase", json!(true)), ["broken", "nightly"]);
    assert_eq!(shown["turn"], "you");
    let text = sandbox.ok("show 1");
    assert!(text.contains("It also fails on main:\n    https://ci.example.com/2000\n"), "{text}");
}

#[test]
fn a_commit_of_the_base_that_cannot_be_read_leaves_no_evidence() {
    let sandbox = opened();
    sandbox.github()[0].run("unit", "FAILURE");
    sandbox.github().commit_to_base().run("unit", "FAILURE");
    sandbox.github().commit_to_base().run("unit", "SUCCESS");
    sandbox.ok("show 1");
    let before = sandbox.github().requests;
    sandbox.ok("show 1");
    let all_but_the_last = vec![None; sandbox.github().requests - before - 1];
    sandbox.github().faults = [all_but_the_last, vec![Some(Fault::RateLimited)]].concat().into();
    assert_eq!(sandbox.json("show 1")["checks"][0]["failsOnBase"], false);
}

#[test]
fn a_check_that_has_passed_on_a_rerun_here_is_called_flaky() {
    let sandbox = opened();
    sandbox.github().open("octo/lib", "Elsewhere");
    for state in ["FAILURE", "SUCCESS"] {
        sandbox.github()[0].wait(60).run("e2e", state);
        sandbox.github()[1].run("unit", state);
        sandbox.ok("check");
    }
    sandbox.github().open("octo/app", "Another").run("e2e", "FAILURE").run("unit", "FAILURE");
    assert_eq!(checks_with(&sandbox.json("show app#2"), "flaky", json!(1)), ["e2e"]);
    assert_eq!(sandbox.ok("show app#2 --offline").matches("Flaky here").count(), 1);
}

#[test]
fn a_failure_is_explained_before_the_jobs_that_it_cancelled() {
    let sandbox = opened();
    for job in 0..7 {
        let state = if job == 6 { "FAILURE" } else { "CANCELLED" };
        sandbox.github()[0].run(&format!("job-{job}"), state).log(state);
    }
    sandbox.github().wait(DAY);
    assert_eq!(sandbox.json("show 1")["checks"][0]["log"], "FAILURE");
}

#[test]
fn the_commands_follow_from_where_it_stands_and_from_your_rights() {
    let sandbox = opened();
    let commands = || sandbox.json("show 1")["commands"].take();
    let view = |job| format!("gh run view --job {job} --log -R octo/app");
    let mut github = sandbox.github();
    github[0].start("CI", Some("pull_request")).job("$(a)", "FAILURE").job("b", "FAILURE");
    drop(github);
    assert_eq!(commands(), json!([view(0), view(1)]));
    sandbox.github()[0].suite_is(None);
    assert_eq!(commands(), json!([view(0), view(1), "gh run rerun 0 --failed -R octo/app"]));
    sandbox.github().repositories[0].permission = "READ";
    assert_eq!(commands(), json!([view(0), view(1)]));

    sandbox.github()[0].start("CI", Some("pull_request")).suite_is(None).job("b", "SUCCESS");
    sandbox.github()[0].review("carol", "APPROVED");
    assert_eq!(commands(), json!([]));
    sandbox.github().repositories[0].permission = "WRITE";
    let head = sandbox.github()[0].head();
    let url = "https://github.com/octo/app/pull/1";
    assert_eq!(
        commands(),
        json!([format!("gh pr merge {url} --rebase --match-head-commit {head}")])
    );
}

#[test]
fn a_review_can_be_begun_from_the_text_of_which_nothing_is_stored() {
    let sandbox = opened();
    let mut github = sandbox.github();
    github[0].owner = "dave".into();
    github[0].body = "<!-- Describe it -->Undoes the fee, which \x1b[2Jcharged twice.".into();
    github[0].files = vec!["src/fees.rs".into(), "tests/fees.rs".into()];
    github[0].label("dave", "P0").ask("mona");
    github[0].say("gate[bot]", "Gate passed").say("gate[bot]", "Gate failed");
    github[0].review_saying("rabbit[bot]", "1 blocking bug");
    github[0].review_saying("rabbit[bot]", "<!-- state -->");
    drop(github);
    assert_snapshot!(timeless(&sandbox.ok("show octo/app#1")));
    let stored = fs::read(sandbox.database()).unwrap();
    let stored = String::from_utf8_lossy(&stored);
    assert!(["charged", "blocking bug", "Gate failed"].iter().all(|text| !stored.contains(text)));
    let offline = sandbox.json("show 1 --offline");
    assert_eq!([&offline["labels"], &offline["description"]], [&json!(["P0"]), &Value::Null]);
}

#[test]
fn the_comments_that_a_long_thread_lacks_are_counted() {
    let sandbox = opened();
    sandbox.github()[0].open_thread("carol", "Why?");
    (0..220).for_each(|_| _ = sandbox.github()[0].reply("carol"));
    assert_eq!(sandbox.json("show 1")["threads"][0]["leftOut"], 21);
}

#[test]
fn to_review_begins_with_a_mention_and_ends_with_what_can_wait() {
    let sandbox = Sandbox::new();
    let mut github = sandbox.github();
    for title in ["Red", "Approved", "Conflicting", "Liked by a stranger", "Plain", "Urgent"] {
        github.open("octo/app", title).owner = "dave".into();
    }
    github.pulls.iter_mut().for_each(|pull| _ = pull.ask("mona"));
    github[0].run("unit", "FAILURE");
    github[1].review("carol", "APPROVED");
    github[2].mergeable = "CONFLICTING";
    github[3].review("stranger", "APPROVED");
    github[5].say("erin", "@mona this blocks the release").run("unit", "FAILURE");
    drop(github);
    sandbox.ok("check");
    assert_snapshot!(timeless(&sandbox.ok("status")));
}

#[test]
fn a_waiting_line_says_when_you_last_nudged() {
    let sandbox = opened();
    sandbox.github()[0].comment("carol").comment("mona");
    sandbox.ok("check");
    assert!(!sandbox.ok("status").contains("you last commented"));
    sandbox.github()[0].wait(DAY).comment("mona");
    sandbox.ok("check");
    assert!(sandbox.ok("status").contains("you last commented"));
}
