//! What `show` and `pr_show` tell, so that nobody has to open the browser.

use std::fs;

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::sandbox::{Sandbox, timeless};

const LOG: &str = "2020-03-02T09:00:00.0Z test retry ... \x1b[31mFAILED\x1b[0m\n\
                   2020-03-02T09:00:00.0Z ##[error]Process completed with exit code 1.\n\
                   2020-03-02T09:00:00.0Z Post job cleanup.\n";

fn opened() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.github().open("octo/app", "A change");
    sandbox
}

fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[test]
fn a_failure_has_its_step_annotations_and_log_and_none_of_it_is_stored() {
    let sandbox = opened();
    let mut github = sandbox.github();
    github[0].run("unit", "FAILURE").log(LOG).run("expired", "FAILURE");
    github[0].start("DCO", None).job("dco", "ACTION_REQUIRED").suite_is(None);
    drop(github);
    assert_snapshot!(timeless(&sandbox.ok("show 1")));
    let stored = fs::read(sandbox.database()).unwrap();
    let stored = String::from_utf8_lossy(&stored);
    assert!(["test retry", "Assertion", "says no"].iter().all(|text| !stored.contains(text)));
}

#[test]
fn only_the_first_five_failures_are_explained() {
    let sandbox = opened();
    for job in 0..7 {
        sandbox.github()[0].run(&format!("job-{job}"), "FAILURE").log("It broke");
    }
    let logs = column(&sandbox.json("show 1")["checks"], "log");
    assert_eq!(
        logs,
        json!(["It broke", "It broke", "It broke", "It broke", "It broke", null, null])
    );
}

#[cfg(unix)]
#[test]
fn a_newer_gh_is_told_to_pass_escapes_on_and_a_log_over_the_limit_is_left_out() {
    let sandbox = opened();
    sandbox.github()[0].run("a", "FAILURE").run("b", "FAILURE");
    fs::rename(sandbox.path("bin/gh"), sandbox.path("bin/relay")).unwrap();
    sandbox.install(
        "gh",
        r#"case "$*" in
            *--help) echo --allow-escape-sequences ;;
            */0/logs*) exec yes ;;
            */logs\ --allow-escape-sequences*) printf '\033[1mbold\377' ;;
            *) exec relay "$@" ;;
        esac"#,
    );
    assert_eq!(column(&sandbox.json("show 1")["checks"], "log"), json!([null, "bold\u{fffd}"]));
}

#[test]
fn what_failed_in_the_merge_queue_is_named_until_the_next_push() {
    let sandbox = opened();
    let mut github = sandbox.github();
    github
        .open("octo/app", "The queue's commit")
        .run("browsers", "FAILURE")
        .run("e2e", "CANCELLED")
        .owner = "nobody".into();
    github[0].run("unit", "SUCCESS").enqueue("carol").dequeue("failed_checks").queue = Some(1);
    drop(github);
    let shown = sandbox.json("show 1");
    assert_eq!(
        [&shown["ci"], &column(&shown["checks"], "name")],
        [&json!("passing"), &json!(["browsers"])]
    );
    assert!(sandbox.ok("show 1").contains("browsers failed in the merge queue"));
    sandbox.github()[0].push().run("unit", "SUCCESS");
    assert_eq!(sandbox.json("show 1")["checks"], json!([]));
}

#[test]
fn threads_have_their_code_and_bots_bury_nobody() {
    let sandbox = opened();
    let mut github = sandbox.github();
    github[0].open_thread("carol", "This leaks<!-- for bots -->.").push();
    github[0].review("dave", "CHANGES_REQUESTED").reviews[1].text = "Split this in two".into();
    github[0].open_thread("mona", "A note to myself").reviews[2].what = "PENDING";
    for _ in 0..30 {
        github[0].say("preview[bot]", "Deployed again");
    }
    drop(github);
    assert_snapshot!(timeless(&sandbox.ok("show 1")));
    assert_eq!(sandbox.json("show 1")["timeline"][34]["text"], "Deployed again");
}
