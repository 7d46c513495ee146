//! The reviews that you owe. The viewer is mona, and the author dave.

use super::case::Case;
use crate::fake::{DAY, HOUR, Sight};
use crate::rig::Rig;

/// Each row changes the pull request. Then a check gives that turn and logs those kinds.
macro_rules! review {
    ($case:expr; $($($method:ident($($argument:expr),*)).+ => $turn:literal $(+ $kinds:literal)?,)+) => {{
        let mut case = $case;
        $(
            $(case.$method($($argument),*);)+
            let steps = stringify!($($method($($argument),*)).+);
            assert_eq!([case.check(), case.review_turn()], [concat!($($kinds)?), $turn], "after {steps}");
            assert_eq!([case.check(), case.review_turn()], ["", $turn], "again after {steps}");
        )+
    }};
}

impl Case {
    fn unchecked_review() -> Self {
        let mut case = Self::unchecked();
        case.owner = "dave".into();
        case
    }

    fn review_of_daves() -> Self {
        let mut case = Self::unchecked_review();
        assert_eq!(case.check(), "");
        case
    }

    fn review_turn(&self) -> String {
        let turns = self.rig.sql("SELECT turn || ' ' || reasons FROM open_reviews");
        turns.first().map_or("none".into(), |turn| turn.replace(['[', ']', '"'], "").trim().into())
    }

    fn you_review(&mut self, state: &'static str) {
        self.review("mona", state);
    }

    fn watch_reviews(&mut self, watches: bool) {
        self.rig.setup.config.settings.watches_reviews = watches;
    }
}

#[test]
fn a_review_goes_back_and_forth_with_or_without_a_request() {
    review! { Case::review_of_daves();
        ask("mona") => "you requested" + "review_requested",
        comment("mona").run("lint", "FAILURE").review("carol", "APPROVED") => "you requested",
        open_thread("mona", "Why?") => "them",
        comment("erin").comment("ci[bot]").say("dave", "@erin, your view?") => "them",
        push() => "you answered" + "review_answered",
        reply("dave") => "you answered",
        reply("mona") => "them",
        push().ask("mona") => "you requested,answered" + "review_requested",
        you_review("APPROVED") => "them",
        push().comment("dave").say("ci[bot]", "@mona approved") => "them",
        reply("dave").resolve_threads() => "you answered" + "review_answered",
        reply("mona").push() => "them",
        say("erin", "Did you see this, @Mona?") => "you answered" + "review_answered",
        comment("mona").open_thread("erin", "And this, @mona?") => "you answered" + "review_answered",
        merge("carol") => "none",
    }
}

#[test]
fn a_dismissal_ends_only_with_a_review_and_an_unsent_one_is_seen() {
    review! { Case::review_of_daves();
        open_thread("mona", "A nit").you_review("APPROVED") => "them",
        dismiss_approvals("carol") => "you dismissed" + "review_dismissed",
        reply("mona") => "you dismissed",
        you_review("COMMENTED") => "them",
        begin_review("mona") => "you unsent",
        days(40) => "you unsent",
        archive(true) => "none",
    }
}

#[test]
fn teams_bots_and_drafts_make_no_noise() {
    review! { Case::review_of_daves();
        ask("octo/other") => "none",
        ask("octo/core") => "anyone",
        days(40) => "anyone",
        unask("octo/core") => "none",
    }
    review! { Case::review_of_daves();
        ask("mona").toggle_draft() => "them",
        toggle_draft() => "you requested" + "review_requested",
        you_review("COMMENTED").toggle_draft().push() => "them",
        ask("mona") => "you requested" + "review_requested",
    }
    review! { Case::review_of_daves();
        with(|case| case.author = Some("dependabot[bot]")).ask("mona") => "anyone",
        ask_by("erin", "mona") => "you requested" + "review_requested",
        unask("mona") => "none",
        ask("mona") => "anyone",
    }
}

#[test]
fn a_bots_repeated_request_and_the_merge_queue_make_no_noise() {
    review! { Case::review_of_daves();
        you_review("CHANGES_REQUESTED").ask_by("owners[bot]", "mona") => "them",
        push() => "you requested,answered" + "review_requested",
        unask("mona").ask_by("owners[bot]", "mona") => "you requested,answered",
    }
    review! { Case::review_of_daves();
        ask("mona").enqueue("carol") => "them",
        dequeue("failed_checks").days(1) => "you requested" + "review_requested",
    }
}

#[test]
fn leaving_draft_brings_a_dormant_review_back() {
    review! { Case::review_of_daves();
        you_review("COMMENTED").toggle_draft().push().days(40) => "none",
        toggle_draft() => "you answered" + "review_answered",
    }
}

#[test]
fn a_quiet_review_leaves_after_a_month_and_an_answer_brings_it_back() {
    review! { Case::review_of_daves();
        you_review("COMMENTED") => "them",
        days(31) => "none",
        comment("ci[bot]") => "none",
        comment("dave") => "you answered" + "review_answered",
        days(31) => "none",
        comment("dave") => "you answered",
        ask("mona").days(200) => "you requested,answered" + "review_requested",
    }
}

#[test]
fn a_commit_that_is_dated_before_your_review_is_an_answer_if_you_did_not_review_it() {
    review! { Case::review_of_daves();
        with(|case| case.commit_lag = HOUR).push().you_review("COMMENTED") => "them",
        you_review("COMMENTED").push() => "you answered" + "review_answered",
    }
}

#[test]
fn a_push_that_came_before_your_review_is_no_answer() {
    review! { Case::review_of_daves();
        ask("mona") => "you requested" + "review_requested",
        with(|case| case.commit_lag = -2 * HOUR).push().you_review("COMMENTED").comment("ci[bot]") => "them",
    }
    review! { Case::review_of_daves();
        ask("mona").push() => "you requested" + "review_requested",
        with(|case| case.reviews_are_of = Some(0)).you_review("COMMENTED") => "them",
    }
}

#[test]
fn an_unsent_review_leaves_with_your_teams_request() {
    review! { Case::review_of_daves();
        ask("octo/core").ask("octo/other").begin_review("mona") => "you unsent",
        unask("octo/core") => "none",
    }
}

#[test]
fn a_review_that_cannot_be_read_is_named() {
    let mut case = Case::review_of_daves();
    case.ask("mona");
    case.lookups_fail(true);
    assert!(case.rig.news()[0].starts_with("octo/app#1 could not be read"));
}

#[test]
fn the_faults_of_search_lose_and_repeat_nothing() {
    review! { Case::review_of_daves();
        sight(Sight::Unlisted).ask("mona") => "none",
        days(1).sight(Sight::Shown) => "you requested" + "review_requested",
        sight(Sight::Unlisted) => "you requested",
        sight(Sight::Shown).search_fails(true) => "you requested",
        search_fails(false).sight(Sight::Deleted) => "none",
        sight(Sight::Shown) => "you requested",
        you_review("COMMENTED").push().lookups_fail(true) => "you requested",
        lookups_fail(false) => "you answered" + "review_answered",
    }
}

#[test]
fn nothing_from_before_the_watch_is_news() {
    review! { Case::unchecked_review();
        ask("mona") => "you requested",
        watch_reviews(false).you_review("COMMENTED").push() => "none",
        watch_reviews(true) => "you answered",
        comment("dave") => "you answered" + "review_answered",
    }
}

#[test]
fn reviews_stay_out_of_all_that_is_about_your_own() {
    let mut rig = Rig::new();
    rig.world.open("octo/app", "Theirs").ask("mona").run("lint", "FAILURE").owner = "dave".into();
    rig.world.open("octo/app", "The agent's").ask("mona").is_by_agent = true;
    assert_eq!(rig.news(), ["new 2"]);
    rig.run(|engine| engine.show(&"1".parse().unwrap(), None)).unwrap();
    rig.backfill(true).unwrap();
    for view in ["history", "open_prs", "finished_prs", "prs", "timeline", "check_failures"] {
        assert_eq!(rig.sql(&format!("SELECT pr FROM {view} WHERE number = 1")), [""; 0], "{view}");
    }
    assert_eq!(rig.sql("SELECT pr FROM open_reviews"), ["octo/app#1"]);
}

#[test]
fn a_flood_of_team_requests_leaves_a_quiet_check_cheap() {
    let mut rig = Rig::new();
    rig.world.open_many(30, |pull| pull.review("mona", "COMMENTED").owner = "erin".into());
    rig.world.open_many(1200, |pull| pull.ask("octo/core").owner = "dave".into());
    rig.world.wait(DAY);
    rig.news();
    rig.world.wait(HOUR);
    rig.news();
    assert!(
        rig.requests == 1 && rig.points <= 15,
        "{} requests, {} points",
        rig.requests,
        rig.points
    );
    assert_eq!(
        rig.sql("SELECT turn, count(*) FROM open_reviews GROUP BY 1"),
        ["anyone|50", "them|30"]
    );
}
