//! Releases and reverts. Which tags count, and what says that it reverts, have tests of their own.

use std::fs;

use prwatch::args::Goal;
use prwatch::engine::Ending;

use super::case::Case;
use crate::fake::{DAY, Fault, HOUR, Sight};
use crate::rig::Rig;

fn merged() -> Case {
    table! { Case::watched(); tag("v1.0").merge("carol") => "merged", }
}

fn show(case: &mut Case) {
    case.rig.run(|engine| engine.show(&"octo/app#1".parse().unwrap(), None)).unwrap();
}

#[test]
fn the_earliest_tag_that_contains_it_is_news_once_and_within_a_day() {
    let case = table! { merged();
        tag("v1.1-rc.1").tag("nightly").days(1) => "",
        with(|it| it.rig.world.tag("octo/app", "v1.0.1").is_off_base = true).days(1) => "",
        tag("v1.1").tag("v1.2") => "",
        days(1) => "released",
        tag("v1.3").days(1) => "",
        revert().days(1) => "reverted",
        revert().days(1) => "",
    };
    assert_eq!(
        case.rig.sql("SELECT detail, url FROM history WHERE kind LIKE 're%' ORDER BY id"),
        [
            "v1.1|https://github.com/octo/app/releases/tag/v1.1",
            "octo/app#2|https://github.com/octo/app/pull/2"
        ]
    );
    assert_eq!(case.rig.sql("SELECT released_in, reverted_by FROM prs"), ["v1.1|octo/app#2"]);
}

#[test]
fn the_package_whose_folder_was_changed_names_the_release() {
    let mut case = Case::watched();
    case.files = vec!["crates/util/src/lib.rs".into()];
    let case = table! { case;
        tag("util-0.1.0").merge("carol").tag("v2.0.0").days(1) => "merged",
        tag("@octo/util@0.2.0").days(1) => "released",
    };
    assert_eq!(
        case.rig.sql("SELECT url FROM history WHERE kind = 'released'"),
        ["https://github.com/octo/app/releases/tag/%40octo%2Futil%400.2.0"]
    );
}

#[test]
fn what_was_reverted_is_released_only_by_a_tag_that_came_first() {
    table! { merged(); revert().tag("v1.1").days(1) => "reverted", };
    table! { merged(); tag("v1.1").revert().days(1) => "released reverted", };
    table! { merged(); days(31).revert().tag("v1.1") => "released", };
}

#[test]
fn a_landing_is_released_only_if_a_commit_closed_it() {
    let by_commit = |it: &mut Case| it.is_closed_by_commit = true;
    table! { Case::watched();
        with(by_commit).close("carol").tag("v1.1").days(1) => "closed landed released",
    };
    table! { Case::watched();
        label("carol", "merged").close("carol").tag("v1.1").days(1) => "closed landed",
    };
}

#[test]
fn what_came_before_the_first_check_or_the_following_is_unannounced() {
    table! { Case::unchecked();
        merge("carol").tag("v1.1").revert().days(1) => "(merged) (released) (reverted)",
    };
    table! { Case::unchecked();
        merge("carol").days(1) => "(merged)",
        tag("v1.1").days(1) => "released",
    };
    let case = table! { Case::followed();
        unfollow().merge("carol").tag("v1.1").days(1).follow() => "(released)",
        revert().days(1) => "reverted",
    };
    let followed = case.rig.sql("SELECT released_in, reverted_by FROM followed_prs");
    assert_eq!(followed, ["v1.1|octo/app#2"]);
}

#[test]
fn a_plain_tag_that_the_last_look_did_not_find_is_news_whatever_its_date() {
    let on_the_merge = |case: &mut Case| {
        let merged_at = case.finished.as_ref().unwrap().at;
        let tag = case.rig.world.tag("octo/app", "v1.1");
        (tag.committed_at, tag.annotated_at) = (merged_at, None);
    };
    table! { Case::unchecked();
        merge("carol").days(5) => "(merged)",
        with(on_the_merge).days(1) => "released",
    };
}

#[test]
fn pruning_a_rename_and_a_recovery_neither_lose_nor_repeat_a_release() {
    let rename = |it: &mut Case| it.rig.world.repositories[0].name = "octo/core".into();
    let damage = |it: &mut Case| fs::write(&it.rig.setup.database, "").unwrap();
    let case = table! { merged();
        days(100) => "",
        tag("v1.1").with(rename).days(1) => "released",
        with(damage).days(1) => "",
    };
    assert_eq!(case.rig.sql("SELECT pr, released_in FROM prs"), ["octo/core#1|v1.1"]);
}

#[test]
fn after_a_year_only_show_asks() {
    table! { merged();
        days(366).tag("v1.1") => "",
        with(show) => "released",
    };
}

#[test]
fn a_failure_holds_up_no_other_news_and_the_next_check_goes_on() {
    let mut case = merged();
    case.tag("v1.1");
    case.rig.world.open("octo/app", "Another");
    case.rig.world.repositories[0].sight = Sight::Broken;
    case.days(1);
    assert_eq!(case.check(), "new");
    case.rig.world.repositories[0].sight = Sight::Shown;
    assert_eq!(case.rig.news(), ["released 1"]);

    let mut case = merged();
    case.tag("v1.1");
    case.days(1);
    case.rig.world.faults = [None, Some(Fault::RateLimited)].into();
    assert_eq!(case.check(), "");
    case.minutes(60);
    assert_eq!(case.rig.news(), ["released 1"]);
}

#[test]
fn what_is_gone_raises_no_alarm() {
    let mut case = merged();
    case.rig.world.repositories[0].sight = Sight::Deleted;
    case.days(1);
    assert_eq!(case.rig.news(), [""; 0]);
    case.sight(Sight::Deleted);
    case.days(1);
    assert_eq!(case.rig.news(), [""; 0]);
}

#[test]
fn a_revert_is_found_behind_a_hundred_later_citations() {
    let mut case = merged();
    case.revert();
    for _ in 0..120 {
        case.rig.world.cite(0, "Bump app", "See #1");
    }
    table! { case; days(1) => "reverted", };
}

#[test]
fn past_a_thousand_tags_no_release_is_named() {
    for (tags, expected) in [(950, "released"), (1050, "")] {
        let mut case = merged();
        (0..tags).for_each(|minor| case.tag(&format!("v2.{minor}")));
        case.days(1);
        assert_eq!(case.check(), expected);
    }
}

#[test]
fn a_commit_is_compared_once_and_a_quiet_check_asks_once_a_day() {
    let mut case = merged();
    let at = case.rig.world.now() + 1;
    for name in ["v0.9.1", "v0.9.2", "v0.9.3"] {
        let tag = case.rig.world.tag("octo/app", name);
        (tag.committed_at, tag.is_off_base) = (at, true);
    }
    let mut requests = Vec::new();
    for hours in [24, 2, 22, 31 * 24, 24] {
        case.rig.world.wait(hours * HOUR);
        case.check();
        requests.push(case.rig.requests);
    }
    assert_eq!((requests, case.rig.world.comparisons), (vec![4, 1, 3, 3, 2], 1));
}

#[test]
fn a_check_spends_at_most_twenty_requests_on_it_and_the_next_goes_on() {
    let mut rig = Rig::watching(0);
    rig.world.open_many(400, |pull| _ = pull.merge("carol"));
    rig.world.wait(DAY);
    rig.news();
    rig.world.tag("octo/app", "v1.0");
    rig.world.wait(DAY);
    let mut released = 0;
    for _ in 0..3 {
        released += rig.news().len();
        assert!(rig.requests <= 21, "{} requests", rig.requests);
    }
    assert_eq!((released, rig.requests), (400, 1));
}

#[test]
fn a_wait_ends_with_the_release_and_a_quiet_round_takes_three_requests() {
    let mut case = merged();
    let mut totals = Vec::new();
    let ending = case.rig.wait(Goal::Released, 9, |world| {
        totals.push(world.requests);
        if totals.len() == 3 {
            world.tag("octo/app", "v1.1");
        }
    });
    assert_eq!((ending, totals[2] - totals[1]), (Some(Ending::Released), 3));
    assert_eq!(case.rig.news(), ["released 1"]);
}

#[test]
fn a_wait_fails_where_no_release_can_come() {
    let ending = |change: fn(&mut Case)| {
        let mut case = Case::watched();
        change(&mut case);
        case.rig.wait(Goal::Released, 4, |_| {})
    };
    assert_eq!(ending(|_| {}), None);
    assert_eq!(ending(|it| _ = it.close("carol")), Some(Ending::Closed));
    assert_eq!(ending(|it| _ = it.merge("carol")), Some(Ending::Unreleasable));
    let revert = |case: &mut Case| {
        case.merge("carol");
        case.revert();
    };
    assert_eq!(ending(revert), Some(Ending::Reverted));
}
