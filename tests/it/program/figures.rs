//! `backfill`, `report` and `stats`.

use insta::assert_snapshot;

use super::check::eventful;
use super::sandbox::Sandbox;
use crate::fake::{DAY, HOUR, Sight};

#[test]
fn a_backfill_uses_up_no_news() {
    let sandbox = Sandbox::with_pending_merge();
    assert_eq!(sandbox.ok("backfill"), "No older merges or closes were added to the log.\n");
    sandbox.assert_merge_is_still_news();
}

#[test]
fn a_period_is_called_short_until_all_of_it_was_fetched() {
    let sandbox = Sandbox::new();
    sandbox.github().career(120);
    sandbox.ok("check");
    let caveat = |command: &str| sandbox.run(&format!("{command} --since 2020-03-10")).stderr;
    assert_snapshot!(caveat("history"), @"For mona, merges and closes have been fetched only back to 1 April 2020. Run `prwatch backfill` for the rest.");

    sandbox.github()[15].sight = Sight::SingleSignOn;
    assert_snapshot!(sandbox.run("backfill"), @"
    exit 3
    --- stdout
    Added to the log: 27 merged, 3 closed without merge.
    --- stderr
    Warning: github.com: single sign-on hides some pull requests. Run `gh auth refresh` and authorize the organization, or set `accept_hidden = true` in the config to do without them.
    What was fetched is kept. Run the same command again for the rest.
    ");
    assert!(caveat("report").contains("prwatch backfill"));
    sandbox.github()[15].sight = Sight::Shown;
    sandbox.ok("backfill --since 2020-03-11");
    assert!(caveat("report").contains("prwatch backfill"));
    sandbox.ok("backfill --since 2020-03-10");
    assert_eq!(caveat("report") + &caveat("history"), "");
}

#[test]
fn a_report_counts_final_outcomes_in_each_format() {
    let sandbox = eventful();
    sandbox.github().open("corp/secret", "Private *work*").merge("carol");
    sandbox.ok("check");
    for (format, flags) in [("text", ""), ("markdown", "--public"), ("json", "--repo corp")] {
        let report = sandbox
            .ok(&format!("report --since 2020-03-01 --until 2020-03-16 --format {format} {flags}"));
        assert_snapshot!(format!("report_as_{format}"), report);
    }
    let week = sandbox.json("report --until 2020-03-16");
    assert_eq!(
        (week["since"].as_str(), week["merged"].as_u64()),
        (Some("2020-03-10T00:00:00Z"), Some(2))
    );
}

#[test]
fn stats_agree_with_a_case_worked_out_by_hand() {
    let sandbox = Sandbox::new();
    // Each deed takes a minute, so the reviews come 1, 2 and 9 hours after the requests.
    for hours in [1, 2, 9] {
        let mut github = sandbox.github();
        let pull = github.open("octo/app", "Reviewed").wait(-60).ask("carol");
        pull.wait(hours * HOUR - 60).review("carol", "APPROVED").wait(DAY - 60).merge("carol");
    }
    sandbox.github().open("octo/lib", "Flaky").ask("dave").run("test", "FAILURE");
    sandbox.ok("check");
    sandbox.github()[3].run("test", "SUCCESS");
    sandbox.ok("check");
    let stats = |flags: &str| format!("stats --since 2020-03-01 --until 2020-03-31 {flags}");
    sandbox.ok("backfill --details");

    let rows = sandbox.json(&stats(""))["rows"].take();
    let times = |field: &str| ["median", "p90", "count"].map(|it| rows[0][field][it].as_f64());
    assert_eq!(times("hoursToFirstResponse"), [2.0, 9.0, 3.0].map(Some));
    assert_eq!(times("hoursToMerge"), [26.0, 33.0, 3.0].map(Some));
    let views = [
        "--by repo",
        "--by month",
        "--by reviewer",
        "--by check",
        "--format markdown",
        "--format csv",
    ];
    assert_snapshot!(views.map(|flags| sandbox.ok(&stats(flags))).join("\n"));
}

#[test]
fn stats_say_how_many_lack_details() {
    let sandbox = Sandbox::new();
    sandbox.github().open("octo/app", "Long ago").merge("carol").wait(100 * DAY);
    sandbox.ok("backfill");
    let run = sandbox.run("stats --since 2020-03 --json");
    assert!(run.stdout.contains(r#""withoutDetails":1"#), "{run}");
    assert!(run.stderr.contains("prwatch backfill --details"), "{run}");
}

#[test]
fn the_page_escapes_titles_and_loads_nothing() {
    let sandbox = Sandbox::new();
    sandbox.github().open("octo/app", "<script>alert(1)</script>").merge("carol");
    sandbox.ok("check");
    let page = sandbox.ok("report --format html --since 2020-03-01 --until 2020-03-31");
    assert!(page.contains("alert(1)"));
    for loader in ["<script", "src=", "url(", "@import"] {
        assert!(!page.contains(loader), "{loader}");
    }
}

#[test]
fn later_time_as_a_draft_is_no_wait() {
    let sandbox = Sandbox::new();
    let mut github = sandbox.github();
    github.open("octo/app", "A change").toggle_draft().wait(10 * DAY).toggle_draft();
    github[0]
        .wait(2 * HOUR)
        .comment("carol")
        .toggle_draft()
        .wait(DAY)
        .toggle_draft()
        .wait(HOUR)
        .merge("carol");
    drop(github);
    sandbox.ok("backfill --details");
    let row = sandbox.json("stats --since 2020-01-01")["rows"][0].take();
    let hours = |name: &str| row[name]["median"].as_f64().unwrap().round();
    assert_eq!([hours("hoursToFirstResponse"), hours("hoursToMerge")], [2.0, 3.0]);
}
