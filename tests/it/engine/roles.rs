//! Faults and retention, which are the same in every role.

use prwatch::args::Goal;
use prwatch::engine::Ending;
use prwatch::pull::Role;

use super::case::Case;
use crate::fake::{Fault, Sight};

const ROLES: [Role; 3] = [Role::Author, Role::Reviewer, Role::Follower];

impl Case {
    fn watched_as(role: Role) -> Self {
        let mut case = match role {
            Role::Author => Self::unchecked(),
            Role::Follower => Self::followed(),
            Role::Reviewer => {
                let mut case = Self::unchecked();
                case.ask("mona").owner = "dave".into();
                case
            }
        };
        case.check();
        case
    }

    /// Does what is news in the role, and returns its kind.
    fn make_news(&mut self, role: Role) -> &'static str {
        if role == Role::Reviewer {
            self.review("mona", "COMMENTED").push();
            return "review_answered";
        }
        self.close("carol");
        "closed"
    }
}

#[test]
fn news_waits_out_a_failure_and_comes_once() {
    for role in ROLES {
        for fault in [Fault::RateLimited, Fault::Silence] {
            let mut case = Case::watched_as(role);
            let kind = case.make_news(role);
            case.rig.world.faults = [None].into();
            case.rig.world.outage = Some(fault);
            assert_eq!(case.check(), "", "{role} {fault:?}");
            case.rig.world.outage = None;
            assert_eq!([case.check(), case.check()], [kind, ""], "{role} {fault:?}");
        }
    }
}

#[test]
fn a_pull_request_that_fails_to_load_holds_up_no_other() {
    for role in ROLES {
        let mut case = Case::watched_as(role);
        let kind = case.make_news(role);
        case.sight(Sight::Broken);
        case.rig.world.open("octo/app", "Another").ask("mona").owner = "erin".into();
        assert_eq!(case.check(), "review_requested", "{role}");
        case.sight(Sight::Shown);
        assert_eq!(case.check(), kind, "{role}");
    }
}

#[test]
fn what_single_sign_on_hides_keeps_its_warning_and_its_snooze() {
    for role in ROLES {
        let mut case = Case::watched_as(role);
        case.rig.run(|engine| engine.snooze(&"1".parse().unwrap(), None)).unwrap();
        case.sight(Sight::SingleSignOn);
        for _ in 0..2 {
            assert!(case.rig.news().last().unwrap().contains("single sign-on"), "{role}");
        }
        assert_eq!(case.rig.sql("SELECT count(*) FROM snoozes"), ["1"], "{role}");
    }
}

#[test]
fn a_pull_request_that_is_no_longer_watched_keeps_its_state_and_timeline() {
    for role in ROLES {
        let mut case = Case::watched_as(role);
        case.comment("erin").merge("carol");
        case.check();
        case.days(100);
        case.check();
        let story = case.rig.run(|engine| engine.show_offline(&"1".parse().unwrap())).unwrap();
        assert!(!story.standing.is_watched && story.standing.has_gone_in(), "{role}");
        assert!(story.timeline.iter().any(|event| event.by.login == "erin"), "{role}");
    }
}

#[test]
fn a_wait_for_checks_ends_on_a_pull_request_that_only_backfill_has_met() {
    let mut case = Case::unchecked();
    case.close("carol");
    case.rig.backfill(false).unwrap();
    case.reopen("carol").run("lint", "SUCCESS");
    case.rig.run(|engine| engine.show(&"octo/app#1".parse().unwrap(), None)).unwrap();
    assert_eq!(case.rig.wait(Goal::Checks, 1, |_| {}), Some(Ending::ChecksPass));
}
