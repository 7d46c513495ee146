//! `check` and `status`: what they print, and who has seen what.

use std::process::Stdio;

use insta::assert_snapshot;
use prwatch::diff::Kind;
use serde_json::{Value, json};
use strum::VariantArray;

use super::sandbox::{Sandbox, lines, timeless};
use crate::fake::{DAY, Fault, HOUR, Sight};

/// A fortnight since the first check, in which every kind of change happens.
pub fn eventful() -> Sandbox {
    let sandbox = Sandbox::new();
    {
        let mut github = sandbox.github();
        github.open("octo/app", "Land before the first check").merge("dave");
        for title in ["Fix a lost wakeup", "Add --dry-run", "Cache templates", "Retry uploads"] {
            github.open("octo/app", title);
        }
        github.open("octo/lib", "Bump the minimum Rust version").run("test", "FAILURE").mergeable =
            "CONFLICTING";
        github.open("octo/lib", "Try again").close("dave");
        github.open("octo/old", "Into an archive");
        github.open("octo/gone", "Into the void");
        github.open("corp/secret", "Wait for a review");
        github.repository("corp/secret").is_private = true;
        github.open("octo/queue", "Join the queue").review("carol", "APPROVED").enqueue("carol");
        github
            .open("octo/queue", "Wait for the tests")
            .review("dave", "APPROVED")
            .run("test", "IN_PROGRESS");
        github.open("octo/queue", "Lose an approval").review("dave", "APPROVED");
    }
    sandbox.ok("check");
    {
        let mut github = sandbox.github();
        github[1].wait(12 * DAY).review("carol", "APPROVED").comment("dave").merge("carol");
        github[2].wait(HOUR).close("lander[bot]").is_closed_by_commit = true;
        github[3].review("dave", "CHANGES_REQUESTED").run("lint", "FAILURE").run("test", "FAILURE");
        github[4].wait(DAY).comment("erin").comment("ghost").comment("erin").mergeable =
            "CONFLICTING";
        github[5].push().run("test", "SUCCESS").review("carol", "APPROVED").mergeable = "MERGEABLE";
        github[6].reopen("dave");
        github.repository("octo/old").is_archived = true;
        github[8].sight = Sight::Deleted;
        github[9].label("stale[bot]", "Stale");
        github[10].dequeue("failed_checks").comment("mona");
        github[11].push().run("test", "SUCCESS");
        github[12].push().dismiss_approvals("mona").open_thread("rabbit[bot]", "A nit");
        github.open("octo/app", "Opened by an agent").is_by_agent = true;
        github[13].ask("mona").wait(DAY);
        github.open("octo/app", "Go another way").close("dave");
    }
    sandbox
}

/// Adds the kinds about the reviews that you owe, and those that come after a merge.
fn with_every_kind() -> Sandbox {
    let sandbox = eventful();
    let mut github = sandbox.github();
    github.open("octo/theirs", "Rotate the keys").ask_by("dave", "mona").owner = "dave".into();
    github.open("octo/theirs", "Load fonts lazily").review("mona", "COMMENTED").push().owner =
        "erin".into();
    github
        .open("octo/theirs", "Tidy the footer")
        .review("mona", "APPROVED")
        .dismiss_approvals("carol")
        .owner = "erin".into();
    github.tag("octo/app", "v1.4.0");
    github.revert(1);
    drop(github);
    sandbox
}

#[test]
fn every_kind_has_its_heading_in_order() {
    let sandbox = with_every_kind();
    let logged = sandbox.json("check --peek")["deltas"].to_string();
    for kind in Kind::VARIANTS {
        assert!(logged.contains(&format!(r#""kind":"{kind}""#)), "the world has no `{kind}`");
    }
    assert_snapshot!(sandbox.run("check --all"));
}

#[test]
fn json_leaves_out_nothing() {
    assert_snapshot!(serde_json::to_string_pretty(&eventful().json("check")).unwrap());
}

#[test]
fn status_groups_by_whose_move_it_is_without_the_network() {
    let sandbox = eventful();
    sandbox.ok("check --reader cron");
    let requests = sandbox.github().requests;
    assert_snapshot!(timeless(&sandbox.ok("status")));
    assert_eq!(sandbox.github().requests, requests);
    assert_eq!(
        sandbox.json("status")["unseen"],
        sandbox.json("check --peek")["deltas"].as_array().unwrap().len()
    );
}

#[test]
fn no_news_is_one_line_or_nothing() {
    let sandbox = Sandbox::new();
    assert_snapshot!(sandbox.ok("check --all"), @"
    No changes since the last check. 0 open pull requests tracked.

    Open pull requests (0):
      (none)
    ");
    assert_eq!(sandbox.run("check --quiet").to_string(), "exit 0\n");
}

#[test]
fn each_reader_gets_each_piece_of_news_once() {
    let sandbox = Sandbox::with_pending_merge();
    for flags in ["--peek", "--reader cron", "--reader cron2 --peek"] {
        let expected = if flags.contains("cron2") { vec![] } else { vec!["merged octo/app#1"] };
        assert_eq!(sandbox.news(flags), expected, "{flags}");
    }
    sandbox.github()[1].close("dave");
    assert_eq!(sandbox.news(""), ["merged octo/app#1", "closed octo/app#2"]);
    assert_eq!(sandbox.news("--reader cron2"), ["closed octo/app#2"]);
    assert!(sandbox.news("").is_empty());
}

#[test]
fn a_backlog_leaves_out_what_was_overtaken() {
    let sandbox = Sandbox::new();
    sandbox.ok("check");
    sandbox.github().open_many(2, |pull| pull.run("lint", "FAILURE").mergeable = "CONFLICTING");
    sandbox.ok("check --reader cron");
    sandbox.github()[0].wait(DAY).comment("carol").review("carol", "APPROVED").merge("carol");
    sandbox.github()[1].run("lint", "SUCCESS");
    assert_snapshot!(sandbox.ok("check"), @"
    ✅ Merged (1):
      octo/app#1 — A change (by carol, just now)

    💥 Has conflicts (1):
      octo/app#2 — A change (1 day ago)

    💬 New comments (1):
      octo/app#1 — A change (by carol, 2 minutes ago; already merged)
        │ What about Windows?

    💚 Checks pass again (1):
      octo/app#2 — A change

    🆕 Newly noticed (1):
      octo/app#2 — A change (1 day ago)
    ");
}

#[test]
fn news_that_could_not_be_printed_is_shown_next_time() {
    let sandbox = Sandbox::with_pending_merge();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(sandbox.finish(sandbox.prwatch("check").stdout(writer)).to_string(), "exit 0\n");
    sandbox.assert_merge_is_still_news();
}

#[test]
fn quiet_gives_a_lasting_warning_once() {
    let sandbox = Sandbox::with_pending_merge();
    sandbox.github()[1].sight = Sight::SingleSignOn;
    assert_snapshot!(sandbox.run("check --quiet"), @"
    exit 3
    --- stdout
    Warning: github.com: single sign-on hides some pull requests. Run `gh auth refresh` and authorize the organization, or set `accept_hidden = true` in the config to do without them.

    ✅ Merged (1):
      octo/app#1 — A change (by carol, just now)

    ❓ Could not resolve (1):
      octo/app#2 — A change (may not be read)

    1 pull request could not be resolved. Each check tries again.
    ");
    assert_eq!(sandbox.run("check --quiet").to_string(), "exit 3\n");
    sandbox.github()[0].sight = Sight::Broken;
    assert!(sandbox.run("check --quiet").stdout.contains("could not load"));
}

#[test]
fn each_failure_gives_its_cause_and_the_next_step() {
    let sandbox = Sandbox::with_pending_merge();
    let mut runs = Vec::new();
    for fault in [Fault::BadCredentials, Fault::RateLimited, Fault::SignInPage, Fault::Silence] {
        sandbox.github().outage = Some(fault);
        runs.push(sandbox.run(if fault == Fault::Silence { "check --timeout 1" } else { "check" }));
    }
    runs.push(sandbox.finish(sandbox.prwatch("check").env_remove("FAKE_GITHUB_ADDRESS")));
    runs.push(sandbox.finish(sandbox.prwatch("check").env("PATH", sandbox.path("empty"))));
    runs.extend(["check --stale-days 0", "check --host a/b"].map(|args| sandbox.run(args)));
    assert_snapshot!(runs.iter().map(|run| format!("{run}\n")).collect::<String>());
    sandbox.assert_merge_is_still_news();
}

#[test]
fn a_rename_is_no_news_and_the_whole_log_follows_it() {
    let sandbox = Sandbox::with_pending_merge();
    sandbox.ok("check");
    sandbox.github().repository("octo/app").name = "acme/core".into();
    assert!(sandbox.news("").is_empty());
    let history = lines(&sandbox.json("history"));
    assert_eq!(history, ["merged acme/core#1", "new acme/core#2", "new acme/core#1"]);
}

#[test]
fn switching_accounts_mixes_nothing() {
    let sandbox = Sandbox::with_pending_merge();
    sandbox.github().viewer = "lisa".into();
    sandbox.github().open("octo/lib", "Hers");
    let check = sandbox.json("check");
    assert_eq!(
        (lines(&check["deltas"]), &check["openCount"]),
        (vec!["new octo/lib#1".into()], &json!(1))
    );
    sandbox.github().viewer = "mona".into();
    sandbox.assert_merge_is_still_news();
}

#[test]
fn simultaneous_first_checks_report_each_change_once() {
    let sandbox = Sandbox::new();
    sandbox.github().open_many(2, |_| {});
    let start = |_| sandbox.prwatch("check --json").stdout(Stdio::piped()).spawn().unwrap();
    let children: Vec<_> = (0..8).map(start).collect();
    let news = children.into_iter().flat_map(|child| {
        let stdout = child.wait_with_output().unwrap().stdout;
        lines(&serde_json::from_slice::<Value>(&stdout).unwrap()["deltas"])
    });
    assert_eq!(news.collect::<Vec<_>>(), ["new octo/app#1", "new octo/app#2"]);
}

#[test]
fn verbose_says_what_was_asked_and_why_something_is_no_news() {
    let sandbox = Sandbox::with_pending_merge();
    sandbox.github()[1].say("coverage[bot]", "Private words");
    let run = sandbox.run("check --verbose");
    for part in ["request List", "app#2: fetching the details: it changed", "it is a bot's"] {
        assert!(run.stderr.contains(part), "{part}\n{run}");
    }
    assert!(!run.stderr.contains("Private words") && run.stdout.contains("Merged"), "{run}");
}
