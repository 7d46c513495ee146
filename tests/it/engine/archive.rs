//! The facts: the views `prs`, `timeline` and `check_failures`.

use std::fs;

use insta::assert_snapshot;

use super::case::Case;
use crate::fake::{HOUR, Sight};

#[test]
fn the_views_hold_what_came_before_the_first_check_and_your_own_part() {
    let mut case = Case::unchecked();
    case.is_draft = true;
    case.comment("dave").wait(HOUR).toggle_draft().ask("carol").label("triage[bot]", "size/S");
    case.check();
    case.review("carol", "CHANGES_REQUESTED").comment("mona").push().run("test", "FAILURE");
    case.check();
    case.run("test", "SUCCESS").review("carol", "APPROVED").enqueue("carol");
    case.check();
    case.merge("carol");
    case.check();
    let views = ["prs", "timeline ORDER BY at, type", "check_failures"];
    let views = views.map(|view| case.rig.sql(&format!("SELECT * FROM {view}")).join("\n"));
    assert_snapshot!(views.join("\n\n"));
}

#[test]
fn the_text_of_a_comment_is_never_stored() {
    let mut case = Case::watched();
    case.say("carol", "A secret").open_thread("carol", "A secret").close("carol");
    case.check();
    case.rig.backfill(true).unwrap();
    for entry in fs::read_dir(case.rig.setup.database.parent().unwrap()).unwrap() {
        let bytes = fs::read(entry.unwrap().path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains("secret"));
    }
}

#[test]
fn naming_a_bot_corrects_the_archive() {
    let mut case = Case::unchecked();
    case.comment("ourci");
    let facts = "SELECT is_bot, first_response_at IS NULL FROM timeline JOIN prs USING (pr)
                 WHERE type = 'commented'";
    case.check();
    assert_eq!(case.rig.sql(facts), ["0|0"]);
    case.rig.setup.config.settings.bots.bots = ["ourci".into()].into();
    case.check();
    assert_eq!(case.rig.sql(facts), ["1|1"]);
}

#[test]
fn a_deleted_pull_request_stays_in_the_archive() {
    let case = table! { Case::watched(); sight(Sight::Deleted) => "unresolved", };
    assert_eq!(case.rig.sql("SELECT pr FROM prs"), ["octo/app#1"]);
}

#[test]
fn only_the_latest_thousand_checks_are_kept() {
    let mut case = Case::watched();
    case.rig.sql(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1200)
         INSERT INTO checks (checked_at, warning_codes) SELECT checked_at, '[]' FROM checks, n",
    );
    case.check();
    assert_eq!(case.rig.sql("SELECT count(*) FROM checks"), ["1000"]);
}

#[test]
fn a_forced_push_is_kept_though_another_replaced_it_before_the_next_check() {
    let case = table! { Case::watched(); force_push().force_push() => "", push() => "", };
    let pushes = case.rig.sql("SELECT detail FROM timeline WHERE type = 'pushed' ORDER BY at");
    assert_eq!(pushes, ["c0ff001", "c0ff002", "c0ff003", "c0ff004"]);
}

#[test]
fn a_team_keeps_its_name_when_the_token_may_no_longer_read_it() {
    let case = table! { Case::watched();
        ask("octo/core") => "",
        with(|case| case.rig.world.hides_teams = true).push() => "",
    };
    let asked = case.rig.sql("SELECT detail FROM timeline WHERE type = 'review_requested'");
    assert_eq!(asked, ["octo/core"]);
}
