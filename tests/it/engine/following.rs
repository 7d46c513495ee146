//! The pull requests that you follow. The viewer is mona, and the author dave.

use std::fs;

use prwatch::args::Goal;
use prwatch::engine::Ending;

use super::case::Case;
use crate::fake::{HOUR, Sight};
use crate::rig::Rig;

#[test]
fn only_its_outcomes_are_news() {
    table! { Case::followed();
        comment("erin").review("carol", "APPROVED").run("lint", "FAILURE").days(20) => "",
        close("carol") => "closed",
        label("carol", "merged") => "landed",
        reopen("carol") => "reopened",
        sight(Sight::Deleted) => "unresolved",
        sight(Sight::Shown) => "",
        merge("carol") => "merged",
    };
}

#[test]
fn what_happened_while_you_did_not_follow_is_no_news() {
    table! { Case::followed();
        unfollow().close("carol") => "",
        follow() => "",
        reopen("carol").follow() => "reopened",
        unfollow().merge("carol").follow() => "",
    };
}

#[test]
fn a_followed_review_has_the_news_of_both_roles() {
    let case = table! { Case::followed();
        ask("mona") => "review_requested",
        merge("carol") => "merged",
    };
    assert_eq!(case.rig.sql("SELECT role FROM history ORDER BY id"), ["reviewer", "follower"]);
}

#[test]
fn it_never_counts_as_your_own_and_outlives_a_recovery() {
    let mut case = Case::followed();
    case.run("lint", "FAILURE").close("carol");
    assert_eq!(case.rig.news(), ["closed 1"]);
    fs::write(&case.rig.setup.database, "").unwrap();
    case.rig.news();
    case.reopen("carol");
    assert_eq!(case.rig.news(), ["reopened 1"]);
    case.rig.backfill(true).unwrap();
    for view in ["open_prs", "finished_prs", "prs", "timeline", "check_failures"] {
        assert_eq!(case.rig.sql(&format!("SELECT pr FROM {view}")), [""; 0], "{view}");
    }
    assert_eq!(case.rig.sql("SELECT author, state FROM followed_prs"), ["dave|open"]);
}

#[test]
fn a_look_at_anyones_pull_request_starts_no_watch() {
    let mut case = Case::unchecked();
    case.run("lint", "SUCCESS").owner = "dave".into();
    case.rig.run(|engine| engine.show(&"octo/app#1".parse().unwrap(), None)).unwrap();
    assert_eq!(case.rig.wait(Goal::Checks, 1, |_| {}), Some(Ending::ChecksPass));
    let ending = case.rig.wait(Goal::Merged, 2, |world| _ = world[0].merge("carol"));
    assert_eq!((ending, case.check().as_str()), (Some(Ending::Merged), ""));
}

#[test]
fn thirty_followed_ones_cost_two_more_requests() {
    let mut rig = Rig::new();
    rig.world.open_many(30, |pull| pull.owner = "dave".into());
    for number in 1..=30 {
        let name = format!("octo/app#{number}").parse().unwrap();
        rig.run(|engine| engine.follow(&name, None)).unwrap();
    }
    rig.world.wait(HOUR);
    assert_eq!((rig.news().len(), rig.requests), (0, 3));
}
