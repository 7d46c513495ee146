//! Paging, retries and what a check costs.

use std::time::Duration;

use prwatch::error::Exit;

use crate::fake::{DAY, Fault, Sight};
use crate::in_process::Rig;

fn watching(open: usize) -> Rig {
    let mut rig = Rig::new();
    rig.world.open_many(open, |_| {});
    rig.world.wait(DAY);
    assert_eq!(rig.news().len(), open);
    rig
}

#[test]
fn a_check_keeps_to_its_budget() {
    for (open, merged) in [(0, 0), (50, 0), (50, 10), (230, 0), (230, 60), (230, 230)] {
        let mut rig = watching(open);
        rig.world.pulls[..merged].iter_mut().for_each(|pull| _ = pull.merge("carol"));
        assert_eq!(rig.news().len(), merged);
        let budget = (open - merged).div_ceil(50).max(1) + merged.div_ceil(25);
        assert!(rig.requests <= budget, "{} requests for {merged} of {open}", rig.requests);
    }
}

#[test]
fn comments_reviews_and_checks_have_no_cap() {
    let mut rig = watching(1);
    for n in 0..230 {
        let conclusion = if n == 229 { "FAILURE" } else { "SUCCESS" };
        rig.world[0].comment("carol").run(&format!("job {n}"), conclusion);
        if n % 2 == 0 {
            rig.world[0].review("dave", "COMMENTED");
        }
    }
    assert_eq!(rig.news().len(), 230 + 115 + 1);
    assert_eq!(rig.sql("SELECT detail FROM history WHERE kind = 'ci_failed'"), ["job 229"]);
    assert!(rig.news().is_empty());
}

#[test]
fn a_passing_fault_is_retried() {
    let mut rig = watching(3);
    for (index, fault) in
        [Fault::BadGateway, Fault::CutShort, Fault::Throttled(60)].into_iter().enumerate()
    {
        rig.world[index].merge("carol");
        rig.world.faults = [Some(fault), None, Some(fault)].into();
        assert_eq!(rig.news(), [format!("merged {}", index + 1)]);
    }
    assert_eq!(rig.paused, Duration::from_secs(120));
}

#[test]
fn a_lasting_fault_ends_soon_and_writes_nothing() {
    let mut rig = watching(1);
    rig.world[0].merge("carol");
    for (fault, requests, exit) in [
        (Fault::BadGateway, 6, Exit::Failed),
        (Fault::SignInPage, 1, Exit::Failed),
        (Fault::RateLimited, 1, Exit::Failed),
        (Fault::Throttled(61), 1, Exit::Failed),
        (Fault::Silence, 1, Exit::Failed),
        (Fault::BadCredentials, 1, Exit::NotLoggedIn),
    ] {
        rig.world.outage = Some(fault);
        assert_eq!(
            (rig.check().err().unwrap().exit(), rig.requests),
            (exit, requests),
            "{fault:?}"
        );
        assert!(rig.paused < Duration::from_secs(15));
    }
    assert_eq!(rig.sql("SELECT count(*) FROM checks"), ["1"]);
}

#[test]
fn pauses_stay_under_fifteen_seconds_in_all() {
    let mut rig = Rig::new();
    rig.world.open_many(60, |_| {});
    let pattern = [Some(Fault::BadGateway), Some(Fault::BadGateway), Some(Fault::CutShort), None];
    rig.world.faults = pattern.repeat(20).into();
    assert_eq!(rig.news().len(), 60);
    assert!(rig.paused < Duration::from_secs(15), "{:?}", rig.paused);
}

#[test]
fn pages_shrink_until_they_fit() {
    let mut rig = Rig::new();
    rig.world.open_many(60, |_| {});
    rig.world.max_page = 7;
    assert_eq!(rig.news().len(), 60);
}

#[test]
fn one_that_never_loads_holds_back_no_other() {
    let mut rig = watching(9);
    rig.world.pulls.iter_mut().for_each(|pull| _ = pull.close("carol"));
    rig.world.too_heavy = Some(0);
    let news = rig.news();
    assert!(news[..8].iter().all(|line| line.starts_with("closed")) && news[8].contains("502"));
    rig.world.too_heavy = None;
    assert_eq!(rig.news(), ["closed 1"]);
}

#[test]
fn what_is_hidden_is_reported_once_it_shows() {
    for sight in [Sight::SingleSignOn, Sight::Broken] {
        let mut rig = watching(0);
        rig.world.open("corp/api", "Hidden").merge("carol").sight = sight;
        rig.world.open_many(120, |pull| _ = pull.merge("carol"));
        rig.world.wait(DAY);
        assert_eq!(rig.check().unwrap().exit, Exit::Incomplete);
        rig.news();
        rig.world[0].sight = Sight::Shown;
        assert_eq!(rig.news(), ["merged 1"]);
    }
}

#[test]
fn an_old_hidden_one_does_not_make_every_check_incomplete() {
    let mut rig = Rig::new();
    rig.world.open("corp/api", "Hidden").merge("carol").sight = Sight::SingleSignOn;
    rig.world.open("octo/app", "Shown").merge("carol").wait(100 * DAY);
    assert!(rig.news().is_empty());
}

#[test]
fn checks_that_may_not_be_read_are_no_news_and_no_warning() {
    let mut rig = watching(1);
    rig.world[0].run("lint", "FAILURE");
    assert_eq!(rig.news(), ["ci_failed 1"]);
    rig.world.repository("octo/app").hides_checks = true;
    rig.world[0].comment("carol");
    assert_eq!(rig.news(), ["commented 1"]);
    rig.world.repository("octo/app").hides_checks = false;
    assert!(rig.news().is_empty());
}

#[test]
fn switching_accounts_midway_makes_nothing_unresolved() {
    let mut rig = watching(1);
    rig.world[0].sight = Sight::Deleted;
    rig.world.after_reply = Some(Box::new(|world| world.viewer = "lisa".into()));
    assert_eq!(
        rig.news(),
        ["github.com: `gh` switched to another account midway. Try again later."]
    );
}

#[test]
fn one_that_finishes_while_paging_is_reported_once() {
    let mut rig = watching(120);
    rig.world.after_reply = Some(Box::new(|world| {
        for index in [0, 119] {
            if world[index].state == "OPEN" {
                world[index].merge("carol");
            }
        }
    }));
    assert_eq!([rig.news(), rig.news(), rig.news()].concat(), ["merged 120", "merged 1"]);
}
