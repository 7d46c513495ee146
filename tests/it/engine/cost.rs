//! What checks and waits cost, in requests and in points of the hourly allowance.

use prwatch::args::Goal;

use super::case::Case;
use crate::fake::{DAY, HOUR, Sight};
use crate::rig::Rig;

/// Returns fifty watched pull requests with checks and open threads. The first has 300 threads.
fn busy() -> Rig {
    let mut rig = Rig::new();
    rig.world.open_many(50, |pull| {
        for _ in 0..if pull.number == 1 { 300 } else { 3 } {
            pull.open_thread("carol", "Why?");
        }
        pull.run("unit", "SUCCESS");
    });
    rig.world.wait(DAY);
    rig.news();
    rig.world.wait(HOUR);
    rig
}

#[test]
fn a_quiet_check_is_cheap_however_long_the_threads() {
    let mut rig = busy();
    assert_eq!(rig.news(), [""; 0]);
    let quiet = rig.points;
    assert!(rig.requests == 3 && quiet <= 15, "{} requests, {quiet} points", rig.requests);

    rig.world[0].comment("dave");
    assert_eq!(rig.news(), ["commented 1"]);
    assert!(rig.points <= quiet + 5, "{} points", rig.points);

    rig.world[1].resolve_threads();
    assert_eq!((rig.open()[1]["turn"] == "them", rig.requests), (true, 3));
}

#[test]
fn a_quiet_round_is_one_request_and_one_point() {
    let mut rig = busy();
    rig.world[0].run("e2e", "IN_PROGRESS");
    let mut totals = Vec::new();
    rig.wait(Goal::Checks, 4, |world| totals.push((world.requests, world.points)));
    let rounds = totals.windows(2).map(|pair| (pair[1].0 - pair[0].0, pair[1].1 - pair[0].1));
    assert_eq!(Vec::from_iter(rounds), [(1, 1); 3]);
}

#[test]
fn what_leaves_no_trace_is_seen_within_a_day() {
    let mut case = Case::unchecked();
    case.open_thread("carol", "Why?").resolve_threads();
    assert_eq!(case.verdict(), "them review");
    case.threads[0].is_resolved = false;
    assert_eq!((case.verdict().as_str(), case.rig.requests), ("them review", 1));
    case.days(1);
    assert_eq!(case.verdict(), "you unanswered");
}

#[test]
fn a_long_branch_is_not_paged_again_for_one_comment() {
    let mut case = Case::watched();
    case.commit_lag = HOUR;
    for _ in 0..250 {
        case.push();
    }
    case.check();
    case.comment("carol");
    assert_eq!((case.check().as_str(), case.rig.requests), ("commented", 2));
}

#[test]
fn a_quiet_check_loads_few_finished_pull_requests() {
    let mut rig = Rig::new();
    rig.world.career(80);
    rig.news();
    rig.world.max_page = 20;
    assert_eq!((rig.news().len(), rig.requests), (0, 1));
}

#[test]
fn single_sign_on_makes_no_quiet_check_dearer_and_what_it_hid_comes_within_a_day() {
    let mut rig = Rig::watching(1);
    rig.world.open("corp/api", "Hidden").merge("carol").sight = Sight::SingleSignOn;
    rig.world[0].sight = Sight::SingleSignOn;
    rig.world.career(150);
    rig.news();
    rig.world.wait(2 * HOUR);
    rig.news();
    assert_eq!(rig.requests, 2);

    rig.world[1].sight = Sight::Shown;
    rig.world.wait(DAY);
    assert!(rig.news().contains(&"merged 1".into()));
}
