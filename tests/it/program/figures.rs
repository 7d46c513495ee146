//! `backfill`, `report` and `stats`.

use insta::assert_snapshot;

use super::check::eventful;
use super::sandbox::Sandbox;
use crate::fake::{DAY, Fault, HOUR, Sight};

#[test]
fn a_backfill_uses_up_no_news() {
    let sandbox = Sandbox::with_pending_merge();
    assert_eq!(sandbox.ok("backfill"), "No older merges or closes were added to the log.\n");
    sandbox.assert_merge_is_still_news();
}

#[test]
fn history_names_each_end_of_its_period_that_was_not_fetched() {
    let sandbox = Sandbox::new();
    sandbox.github().career(120);
    sandbox.ok("check");
    let caveat = |flags: &str| sandbox.run(&format!("history {flags}")).stderr;
    assert_snapshot!(caveat("--since 2020-03-10"), @"
    For mona, merges and closes before 1 April 2020 have not been fetched. Run `prwatch backfill` for the rest.
    The last check was on 30 June 2020. Run `prwatch check` for what came since.
    ");

    sandbox.github()[15].sight = Sight::SingleSignOn;
    assert_eq!(sandbox.run("backfill").code, Some(3));
    sandbox.github()[15].sight = Sight::Shown;
    sandbox.ok("backfill --since 2020-03-11");
    assert!(caveat("--since 2020-03-10").contains("prwatch backfill"));
    sandbox.ok("backfill --since 2020-03-10");
    assert_eq!(caveat("--since 2020-03-10 --until 2020-06"), "");
}

#[test]
fn a_report_fetches_its_period_and_uses_up_no_news() {
    let sandbox = Sandbox::new();
    sandbox.github().career(200);
    sandbox.github().open("octo/app", "A change");
    sandbox.ok("check");
    sandbox.github()[200].merge("carol");
    let report = sandbox.json("report --since 2020-01");
    assert_eq!((&report["merged"], &report["complete"]), (&181.into(), &true.into()));
    assert_eq!(sandbox.json("stats --since 2020-01")["withoutDetails"], 0);
    assert_eq!(sandbox.news(""), ["merged octo/app#201"]);
}

#[test]
fn a_short_result_says_so_itself_and_draws_no_unknown_month_as_zero() {
    let sandbox = Sandbox::new();
    sandbox.github().career(200);
    sandbox.ok("check");
    sandbox.github().outage = Some(Fault::RateLimited);
    let period = "--since 2020-03 --until 2020-08";
    for command in ["report", "stats"] {
        for format in ["text", "markdown"] {
            let run = sandbox.run(&format!("{command} {period} --format {format}"));
            assert!(run.code == Some(3) && run.stdout.contains("This is incomplete"), "{run}");
            assert!(run.stderr.contains("prwatch backfill"), "{run}");
        }
        assert_eq!(sandbox.json(&format!("{command} {period} --offline"))["complete"], false);
    }

    let text = sandbox.ok(&format!("report {period} --offline"));
    assert!(text.contains("Apr 2020   ? not fetched"), "{text}");
    let page = sandbox.ok(&format!("report {period} --offline --format html"));
    for part in ["This is incomplete", "April 2020: not fetched", "June 2020: at least"] {
        assert!(page.contains(part), "{part}");
    }
    assert!(!page.contains(": 0 merges"));
}

#[test]
fn a_report_has_each_pull_request_that_you_reviewed_once_and_no_mere_reply() {
    let sandbox = Sandbox::new();
    let mut github = sandbox.github();
    github.open_many(3, |pull| pull.owner = "dave".into());
    github[0].review("mona", "APPROVED").open_thread("mona", "A nit").merge("dave").wait(DAY);
    github[1].open_thread("carol", "Why?").reply("mona").merge("dave");
    github[2].open_thread("mona", "Why?").merge("dave");
    drop(github);
    sandbox.ok("check");

    let report = "report --since 2020-03-01 --until 2020-03-03";
    assert_snapshot!(sandbox.ok(report), @"
    Pull requests from 1 March 2020 to 3 March 2020
    Nothing was merged or closed. 2 reviewed.

    Reviewed (2):
      octo/app#3 — A change (commented 3 Mar; by dave)
      octo/app#1 — A change (approved 2 Mar; by dave)
    ");
    let page = sandbox.ok(&format!("{report} --format html"));
    assert!(page.contains("A calendar of 2 reviews") && page.contains("3 Mar 2020: 1 review"));
    assert_eq!(sandbox.sql("SELECT count(*), count(DISTINCT pr) FROM reviews_given"), ["3|2"]);

    sandbox.configure("reviews = false");
    assert_eq!(sandbox.json(report)["reviewed"].to_string(), "[]");
}

#[test]
fn public_goes_by_what_github_says_now_or_prints_nothing() {
    let sandbox = Sandbox::new();
    for repository in ["octo/app", "corp/secret"] {
        sandbox.github().open(repository, "A change").merge("carol");
    }
    sandbox.ok("check");
    sandbox.github().repository("corp/secret").is_private = true;
    for command in ["history", "report --offline", "stats --offline"] {
        let args = format!("{command} --public --since 2020-01");
        let text = sandbox.ok(&args);
        assert!(text.contains("octo/app") && !text.contains("secret"), "{text}");

        sandbox.github().faults = [Some(Fault::RateLimited)].into();
        let run = sandbox.run(&args);
        assert_eq!((run.code, run.stdout.as_str()), (Some(1), ""));
    }
}

#[test]
fn what_came_after_the_merge_or_a_withdrawal_is_no_sample() {
    let sandbox = Sandbox::new();
    let mut github = sandbox.github();
    github.open("octo/app", "Late").ask("carol").merge("dave").review("carol", "APPROVED");
    github.open("octo/lib", "Withdrawn").ask("carol").unask("carol").review("carol", "APPROVED");
    drop(github);
    sandbox.ok("check");
    let first_row =
        |by| sandbox.json(&format!("stats --since 2020-01 --by {by}"))["rows"][0].take();
    assert_eq!(first_row("repo")["hoursToFirstResponse"]["count"], 0);
    assert_eq!(first_row("reviewer")["hoursToReview"]["count"], 0);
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
    let run = sandbox.run("stats --offline --since 2020-03 --json");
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
