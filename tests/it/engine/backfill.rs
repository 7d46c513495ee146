//! `backfill`, with and without details.

use crate::fake::{DAY, Fault, Sight};
use crate::rig::Rig;

const OUTCOMES: &str =
    "SELECT count(*), count(DISTINCT pr), count(actor) FROM history WHERE kind <> 'new'";

#[test]
fn a_backfill_keeps_to_its_budget_and_can_be_repeated() {
    let mut rig = Rig::new();
    rig.world.career(1200);
    for _ in 0..250 {
        rig.world[9].comment("carol");
    }
    rig.world.open_many(300, |_| {});
    rig.news();
    rig.backfill(false).unwrap();
    assert!(rig.requests <= 2 + 15 + 144usize.div_ceil(25), "{} requests", rig.requests);
    let again = rig.backfill(false).unwrap();
    assert_eq!((again.merged, again.closed), (0, 0));
    assert_eq!(rig.sql(OUTCOMES), ["1200|1200|1200"]);
    assert_eq!(rig.sql("SELECT count(*) FROM deltas"), ["1500"]);
    assert!(rig.news().is_empty());
}

#[test]
fn a_backfill_that_is_cut_keeps_what_it_has_and_can_be_run_again() {
    let mut rig = Rig::new();
    rig.world.career(650);
    rig.world.outage = Some(Fault::RateLimited);
    rig.world.faults = [None; 3].into();
    let cut = rig.backfill(false).unwrap();
    assert!(cut.merged > 100 && !cut.warnings.is_empty(), "{cut:?}");
    assert_eq!(rig.sql("SELECT covered_since FROM accounts"), [""]);
    rig.world.outage = None;
    assert_eq!(rig.backfill(false).unwrap().merged, 585 - cut.merged);
    assert_eq!(rig.sql(OUTCOMES), ["650|650|650"]);
}

#[test]
fn a_pull_request_that_is_touched_during_a_backfill_is_not_skipped() {
    let mut rig = Rig::new();
    rig.world.career(250);
    rig.world.after_reply = Some(Box::new(|world| _ = world[1].label("carol", "bug")));
    rig.backfill(false).unwrap();
    assert_eq!(rig.sql(OUTCOMES), ["250|250|250"]);
}

#[test]
fn a_pull_request_that_the_first_check_missed_is_still_watched_after_a_backfill() {
    let mut rig = Rig::new();
    rig.world.open("corp/api", "Hidden").merge("carol").wait(DAY).sight = Sight::SingleSignOn;
    rig.news();
    rig.world[0].sight = Sight::Shown;
    assert_eq!(rig.backfill(false).unwrap().merged, 1);
    rig.world[0].comment("carol");
    assert_eq!(rig.news(), ["commented 1"]);
}

#[test]
fn a_backfill_leads_the_next_check_to_a_merge_that_was_silently_left_out() {
    let mut rig = Rig::new();
    rig.news();
    rig.world.open("corp/api", "Unlisted").merge("carol").wait(DAY).sight = Sight::Unlisted;
    rig.world.career(120);
    assert_eq!(rig.news().len(), 120);
    rig.world[0].sight = Sight::Shown;
    assert_eq!(rig.backfill(false).unwrap().merged, 0);
    assert_eq!(rig.news(), ["merged 1"]);
}

#[test]
fn details_keep_to_their_budget_go_newest_first_and_are_fetched_once() {
    const DETAILED: &str = "SELECT count(*), max(number) FROM prs WHERE has_details";
    let mut rig = Rig::new();
    rig.world.open_many(200, |pull| _ = pull.review("carol", "APPROVED").merge("carol").wait(DAY));
    rig.world.wait(100 * DAY);
    rig.news();
    rig.backfill(false).unwrap();
    rig.world.outage = Some(Fault::RateLimited);
    rig.world.faults = [None; 4].into();
    assert!(!rig.backfill(true).unwrap().warnings.is_empty());
    let partial = rig.sql(DETAILED).remove(0);
    assert!(partial.ends_with("|200") && partial != "200|200", "{partial}");

    rig.world.outage = None;
    rig.backfill(true).unwrap();
    assert!(rig.requests <= 2 + 2 + 10, "{} requests", rig.requests);
    assert_eq!(rig.sql(DETAILED), ["200|200"]);
    assert_eq!(rig.backfill(true).unwrap().detailed, 0);
    assert!(rig.news().is_empty());
}

#[test]
fn the_reviews_that_you_gave_are_all_fetched_past_the_limit_of_search() {
    let mut rig = Rig::new();
    rig.world.open_many(1100, |pull| {
        pull.review("mona", "APPROVED").merge("dave").owner = "dave".into();
    });
    assert!(rig.backfill(true).unwrap().warnings.is_empty());
    assert_eq!(rig.sql("SELECT count(*) FROM reviews_given"), ["1100"]);
    assert!(rig.requests <= 2 + 1100 / 25 + 4, "{} requests", rig.requests);
}
