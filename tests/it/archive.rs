//! `backfill` and `report`.

use insta::assert_snapshot;

use crate::check::eventful;
use crate::fake::{DAY, Fault, Sight, World};
use crate::in_process::Rig;
use crate::sandbox::Sandbox;

const OUTCOMES: &str =
    "SELECT count(*), count(DISTINCT pr), count(actor) FROM history WHERE kind <> 'new'";

/// One outcome a day: every tenth closed, every fiftieth a coding agent's.
fn career(world: &mut World, count: usize) {
    world.open_many(count, |pull| {
        pull.is_by_agent = pull.number % 50 == 1;
        if pull.number % 10 == 0 { pull.close("dave") } else { pull.merge("carol") }.wait(DAY);
    });
}

#[test]
fn a_backfill_keeps_to_its_budget_and_can_be_repeated() {
    let mut rig = Rig::new();
    career(&mut rig.world, 1200);
    for _ in 0..250 {
        rig.world[9].comment("carol");
    }
    rig.world.open_many(300, |_| {});
    rig.news();
    rig.backfill().unwrap();
    assert!(rig.requests <= 2 + 12 + 144usize.div_ceil(25), "{} requests", rig.requests);
    let again = rig.backfill().unwrap();
    assert_eq!((again.merged, again.closed), (0, 0));
    assert_eq!(rig.sql(OUTCOMES), ["1200|1200|1200"]);
    assert_eq!(rig.sql("SELECT count(*) FROM deltas"), ["1500"]);
    assert!(rig.news().is_empty());
}

#[test]
fn a_backfill_goes_on_from_wherever_it_was_cut() {
    let mut rig = Rig::new();
    career(&mut rig.world, 650);
    rig.world.outage = Some(Fault::RateLimited);
    // No run gets far enough to finish on its own.
    let finished = (0..8).any(|_| {
        rig.world.faults = [None; 3].into();
        rig.backfill().unwrap().warnings.is_empty()
    });
    assert!(finished);
    assert_eq!(rig.sql(OUTCOMES), ["650|650|650"]);
}

#[test]
fn one_that_is_touched_during_a_backfill_is_not_skipped() {
    let mut rig = Rig::new();
    career(&mut rig.world, 250);
    rig.world.after_reply = Some(Box::new(|world| _ = world[1].event("LabeledEvent", "carol")));
    rig.backfill().unwrap();
    assert_eq!(rig.sql(OUTCOMES), ["250|250|250"]);
}

#[test]
fn a_backfill_uses_up_no_news() {
    let sandbox = Sandbox::with_pending_merge();
    assert_eq!(sandbox.ok("backfill"), "No older merges or closes were added to the log.\n");
    sandbox.assert_merge_is_still_news();
}

#[test]
fn one_that_the_first_check_missed_is_still_watched_after_a_backfill() {
    let mut rig = Rig::new();
    rig.world.open("corp/api", "Hidden").merge("carol").wait(DAY).sight = Sight::SingleSignOn;
    rig.news();
    rig.world[0].sight = Sight::Shown;
    assert_eq!(rig.backfill().unwrap().merged, 1);
    rig.world[0].comment("carol");
    assert_eq!(rig.news(), ["commented 1"]);
}

#[test]
fn a_backfill_leads_the_next_check_to_a_merge_that_was_silently_left_out() {
    let mut rig = Rig::new();
    rig.news();
    rig.world.open("corp/api", "Unlisted").merge("carol").wait(DAY).sight = Sight::Unlisted;
    career(&mut rig.world, 120);
    assert_eq!(rig.news().len(), 120);
    rig.world[0].sight = Sight::Shown;
    assert_eq!(rig.backfill().unwrap().merged, 0);
    assert_eq!(rig.news(), ["merged 1"]);
}

#[test]
fn a_period_is_called_short_until_all_of_it_was_fetched() {
    let sandbox = Sandbox::new();
    career(&mut sandbox.github(), 120);
    sandbox.ok("check");
    let caveat = |command: &str| sandbox.run(&format!("{command} --since 2020-03-10")).stderr;
    assert_snapshot!(caveat("history"), @"For mona, merges and closes have been fetched only back to 1 April 2020. Run `prwatch backfill` for the rest.");

    sandbox.github()[15].sight = Sight::SingleSignOn;
    assert_snapshot!(sandbox.run("backfill"), @"
    exit 3
    --- stdout
    Added to the log: 27 merged, 3 closed without merge.
    --- stderr
    Warning: github.com: single sign-on hides some pull requests. Run `gh auth refresh` and authorize the organization.
    What was fetched is kept. Run `prwatch backfill` again for the rest.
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
