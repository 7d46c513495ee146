//! `show`, `snooze`, the flags of `status`, and naming a pull request.

use insta::assert_snapshot;

use super::sandbox::{Sandbox, timeless};
use crate::fake::{DAY, Fault, HOUR};

/// Returns a sandbox with a pull request that needs work, and one of the same number elsewhere.
fn reviewed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.github().open("octo/app", "Retry uploads").ask("carol").ask("octo/core");
    sandbox.github().open("octo/lib", "Add spans").ask("dave");
    sandbox.ok("check");
    let mut github = sandbox.github();
    github[0].wait(HOUR).open_thread("carol", "This retries for ever.\x1b[2J\nPlease add a limit.");
    github[0]
        .review("carol", "CHANGES_REQUESTED")
        .run("lint", "FAILURE")
        .run("test", "IN_PROGRESS");
    drop(github);
    sandbox
}

#[test]
fn show_has_all_it_takes_to_act_and_uses_up_no_news() {
    let sandbox = reviewed();
    assert_snapshot!(timeless(&sandbox.ok("show app#1")));
    assert_snapshot!(serde_json::to_string_pretty(&sandbox.json("show app#1")).unwrap());
    assert_eq!(sandbox.news("").len(), 3);
}

#[test]
fn without_github_show_has_the_facts_and_no_texts() {
    let sandbox = reviewed();
    sandbox.ok("check");
    let offline = sandbox.ok("show app#1 --offline");
    assert!(offline.contains("carol") && !offline.contains("for ever"), "{offline}");
    sandbox.github().outage = Some(Fault::RateLimited);
    let run = sandbox.run("show app#1");
    assert!(run.code == Some(3) && run.stdout.contains("Retry uploads"), "{run}");
}

#[cfg(unix)]
#[test]
fn a_name_that_fits_none_or_several_is_refused() {
    let sandbox = reviewed();
    sandbox.install("git", "echo 'fatal: not a git repository' >&2; exit 128");
    let runs = ["show 1", "show 99", "show", "snooze lib#1 --until 2020-03-01", "show a#b"];
    assert_snapshot!(runs.map(|args| sandbox.run(args).to_string()).join("\n"));
}

#[test]
fn a_pull_request_that_is_not_yet_known_is_found_by_a_check() {
    let sandbox = reviewed();
    sandbox.github().open("octo/app", "Brand new");
    assert_eq!(sandbox.json("show https://github.com/Octo/App/pull/2/files")["title"], "Brand new");
}

#[cfg(unix)]
#[test]
fn show_opens_the_browser_that_gh_would() {
    let sandbox = reviewed();
    sandbox.install("browser", r#"echo "$@" > opened"#);
    sandbox.finish(sandbox.prwatch("show lib#1 --web").env("GH_BROWSER", "browser --new-tab"));
    let opened = std::fs::read_to_string(sandbox.path("opened")).unwrap();
    assert_eq!(opened, "--new-tab https://github.com/octo/lib/pull/1\n");
}

#[test]
fn status_can_be_narrowed_or_fit_a_prompt() {
    let sandbox = reviewed();
    sandbox.ok("check --reader cron");
    assert_eq!(sandbox.ok("status --short"), "👉1 ⏳1 🔔3 ❗\n");
    assert_eq!(sandbox.json("status --turn them,merge")["open"][0]["key"], "octo/lib#1");
    assert_eq!(sandbox.json("status --repo */app")["open"].as_array().unwrap().len(), 1);
    assert!(sandbox.run("status --repo app").stderr.contains("try `octo/app`"));
    assert_eq!(Sandbox::new().run("status --short").to_string(), "exit 0\n");
}

#[test]
fn a_snoozed_pull_request_wakes_at_its_next_news_other_than_stale() {
    let sandbox = reviewed();
    let is_shown = || sandbox.ok("status").contains("Add spans");
    sandbox.ok("snooze lib#1 --until 3d");
    sandbox.github().wait(20 * DAY);
    assert!(sandbox.news("").contains(&"stale octo/lib#1".into()) && !is_shown());
    assert!(sandbox.ok("status").contains("Not shown: 1 snoozed."));
    assert!(sandbox.ok("status --all").contains("Add spans"));
    sandbox.ok("snooze lib#1 --off");
    assert!(is_shown());

    sandbox.ok("snooze lib#1");
    sandbox.github()[1].comment("dave");
    sandbox.ok("check");
    assert!(is_shown());
}

#[test]
fn a_resolved_thread_is_only_in_the_timeline() {
    let sandbox = reviewed();
    sandbox.github()[0].resolve_threads().reviews[0].text = "Two remarks.".into();
    let shown = sandbox.ok("show app#1");
    assert!(!shown.contains("Open threads"), "{shown}");
    assert!(shown.contains("Two remarks.") && shown.contains("Please add a limit."), "{shown}");
}
