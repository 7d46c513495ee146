//! Paging, retries and what a check costs.

use std::time::Duration;

use prwatch::error::Exit;

use crate::fake::{DAY, Fault, Sight};
use crate::rig::Rig;

#[test]
fn a_check_keeps_to_its_budget() {
    for (open, merged) in [(0, 0), (50, 0), (50, 10), (230, 0), (230, 60), (230, 230)] {
        let mut rig = Rig::watching(open);
        rig.world.pulls[..merged].iter_mut().for_each(|pull| _ = pull.merge("carol"));
        assert_eq!(rig.news().len(), merged);
        let budget =
            (open - merged).div_ceil(50).max(1) + merged.div_ceil(25) + (merged + 79) / 100;
        assert!(rig.requests <= budget, "{} requests for {merged} of {open}", rig.requests);
    }
}

#[test]
fn comments_reviews_and_checks_have_no_cap() {
    let mut rig = Rig::watching(1);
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
    let mut rig = Rig::watching(3);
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
    let mut rig = Rig::watching(1);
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
            (rig.check(true).err().unwrap().exit(), rig.requests),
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
fn a_pull_request_that_never_loads_holds_back_no_other() {
    let mut rig = Rig::watching(9);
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
        let mut rig = Rig::watching(0);
        rig.world.open("corp/api", "Hidden").merge("carol").sight = sight;
        rig.world.open_many(120, |pull| _ = pull.merge("carol"));
        rig.world.wait(DAY);
        assert_eq!(Exit::after(&rig.check(true).unwrap().warnings), Exit::Incomplete);
        rig.news();
        rig.world[0].sight = Sight::Shown;
        if sight == Sight::SingleSignOn {
            // What finished while it was hidden is left to the daily sweep.
            rig.world.wait(DAY);
        }
        assert_eq!(rig.news(), ["merged 1"]);
    }
}

#[test]
fn an_old_hidden_pull_request_does_not_make_every_check_incomplete() {
    let mut rig = Rig::new();
    rig.world.open("corp/api", "Hidden").merge("carol").sight = Sight::SingleSignOn;
    rig.world.open("octo/app", "Shown").merge("carol").wait(100 * DAY);
    assert!(rig.news().is_empty());
}

#[test]
fn checks_that_may_not_be_read_are_no_news_and_no_warning() {
    let mut rig = Rig::watching(1);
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
    let mut rig = Rig::watching(1);
    rig.world[0].sight = Sight::Deleted;
    rig.world.after_reply = Some(Box::new(|world| world.viewer = "lisa".into()));
    assert_eq!(
        rig.news(),
        ["github.com: `gh` switched to another account midway. Try again later."]
    );
}

#[test]
fn a_pull_request_that_finishes_while_paging_is_reported_once() {
    let mut rig = Rig::watching(120);
    rig.world.after_reply = Some(Box::new(|world| {
        for index in [0, 119] {
            if world[index].state == "OPEN" {
                world[index].merge("carol");
            }
        }
    }));
    assert_eq!([rig.news(), rig.news(), rig.news()].concat(), ["merged 120", "merged 1"]);
}

#[test]
fn a_quiet_check_costs_the_same_when_checks_are_red() {
    let mut rig = Rig::new();
    rig.world.open_many(200, |pull| _ = pull.run("test", "FAILURE"));
    rig.world.wait(DAY);
    rig.news();
    assert_eq!((rig.news(), rig.requests), (vec![], 4));
}

#[test]
fn one_more_comment_on_a_huge_pull_request_is_cheap() {
    let mut rig = Rig::watching(1);
    (0..1500).for_each(|_| _ = rig.world[0].comment("carol"));
    rig.news();
    rig.world[0].comment("dave");
    assert_eq!((rig.news(), rig.requests), (vec!["commented 1".into()], 2));
}

#[test]
fn checks_that_a_rate_limit_cuts_short_add_up() {
    let mut rig = Rig::watching(0);
    rig.world.open_many(50, |pull| _ = pull.comment("carol"));
    rig.world.outage = Some(Fault::RateLimited);
    for _ in 0..2 {
        rig.world.faults = [None; 2].into();
        rig.news();
    }
    assert_eq!(rig.sql("SELECT count(*) FROM history WHERE kind = 'commented'"), ["50"]);
}

#[test]
fn a_failing_search_holds_back_only_what_it_alone_finds() {
    let mut rig = Rig::watching(1);
    rig.world.is_search_down = true;
    rig.world[0].merge("carol");
    rig.world.open("octo/app", "By an agent").merge("carol").wait(DAY).is_by_agent = true;
    let news = rig.news();
    assert!(news.len() == 2 && news[0] == "merged 1" && news[1].contains("search"), "{news:?}");
    rig.world.is_search_down = false;
    assert_eq!(rig.news(), ["merged 2"]);
}

#[test]
fn a_refusal_that_never_lifts_can_be_accepted() {
    let mut rig = Rig::new();
    rig.world.open("corp/api", "Hidden").sight = Sight::SingleSignOn;
    assert!(rig.news()[0].contains("accept_hidden"));
    rig.setup.config.settings.accept_hidden = true;
    assert!(rig.news().is_empty());
}

#[test]
fn github_is_asked_again_about_unknown_at_most_twice() {
    let mut rig = Rig::watching(1);
    rig.world[0].mergeable = "UNKNOWN";
    assert_eq!((rig.news(), rig.requests), (vec![], 3));
    rig.world.after_reply = Some(Box::new(|world| world[0].mergeable = "CONFLICTING"));
    assert_eq!(rig.news(), ["conflict 1"]);
}

#[test]
fn one_pull_request_with_many_threads_does_not_shrink_a_batch() {
    let mut rig = Rig::watching(25);
    for _ in 0..40 {
        rig.world[0].open_thread("carol", "Why?");
    }
    rig.world.pulls.iter_mut().for_each(|pull| _ = pull.comment("carol"));
    assert_eq!((rig.news().len(), rig.requests), (65, 2));
}
