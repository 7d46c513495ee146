//! States, pruning, staleness and conflicts.

use chrono::TimeDelta;

use super::case::Case;
use crate::fake::Sight::{Deleted, Shown, SingleSignOn, Unlisted};

#[test]
fn states_are_compared_and_closed_is_not_final() {
    table! { Case::watched();
        close("carol").reopen("carol") => "",
        close("carol") => "closed",
        reopen("carol").close("carol") => "",
        reopen("carol") => "reopened",
        close("carol") => "closed",
        reopen("carol").merge("carol") => "merged",
    };
}

#[test]
fn the_first_check_logs_ninety_days_unannounced() {
    table! { Case::unchecked(); merge("carol").days(89) => "(merged)", };
    table! { Case::unchecked(); close("carol") => "(closed)", comment("carol") => "commented", };
    table! { Case::unchecked(); merge("carol").days(91) => "", comment("carol") => "", };
    table! { Case::unchecked(); close("carol").days(91) => "", reopen("carol") => "new", };
}

#[test]
fn a_pull_request_that_backfill_logged_as_closed_is_new_at_the_first_check() {
    let backfill = |case: &mut Case| drop(case.rig.backfill(false).unwrap());
    table! { Case::unchecked(); close("carol").with(backfill).reopen("carol") => "(closed) new", };
}

#[test]
fn a_pull_request_first_seen_finished_is_news_only_if_it_finished_after_the_first_check() {
    table! { Case::unchecked();
        sight(SingleSignOn) => "",
        comment("carol").merge("carol").days(400).sight(Shown) => "commented merged",
    };
    table! { Case::unchecked();
        merge("carol").days(1).sight(SingleSignOn) => "",
        sight(Shown) => "(merged)",
    };
}

#[test]
fn pruning_repeats_nothing_and_keeps_the_archive() {
    let case = table! { Case::watched();
        comment("carol").close("carol") => "commented closed",
        days(89).comment("carol") => "commented",
        days(2) => "",
        label("carol", "wontfix") => "",
    };
    assert_eq!(case.rig.sql("SELECT count(*) FROM pull_requests WHERE is_watched"), ["0"]);
    assert_eq!(case.rig.sql("SELECT state FROM prs"), ["closed"]);
    table! { case; reopen("carol") => "reopened", };
}

#[test]
fn an_episode_outlives_pruning() {
    table! { Case::watched();
        run("lint", "FAILURE").mergeable("CONFLICTING") => "conflict ci_failed",
        close("carol").days(91) => "closed",
        reopen("carol") => "reopened",
        run("lint", "SUCCESS") => "ci_recovered",
    };
}

#[test]
fn unresolved_is_once_per_episode_and_never_pruned_or_stale() {
    table! { Case::watched();
        sight(Unlisted) => "",
        lookups_fail(true).sight(Deleted) => "",
        lookups_fail(false) => "unresolved",
        sight(SingleSignOn).days(200) => "",
        push().sight(Shown) => "",
        sight(Deleted) => "unresolved",
        merge("carol").sight(Shown) => "merged",
        sight(Deleted) => "",
    };
}

#[test]
fn what_needs_a_failed_lookup_waits_for_it() {
    table! { Case::watched();
        lookups_fail(true).days(13).push().days(2) => "",
        close("carol") => "",
        lookups_fail(false) => "closed",
        lookups_fail(true).comment("carol").merge("carol").days(100) => "merged",
        lookups_fail(false) => "commented",
    };
}

#[test]
fn a_lagging_reply_repeats_no_change_of_state() {
    let mut case = table! { Case::watched(); close("carol") => "closed", };
    let close = case.finished.take();
    case.state = "OPEN";
    case.updated_at = case.created_at;
    assert_eq!(case.check(), "");
    case.state = "CLOSED";
    case.updated_at = close.as_ref().unwrap().at;
    case.finished = close;
    assert_eq!(case.check(), "");
}

#[test]
fn stale_is_once_per_quiet_spell_whatever_the_threshold() {
    let raise = |case: &mut Case| case.rig.setup.config.settings.stale_after = TimeDelta::days(20);
    table! { Case::watched();
        days(13) => "",
        days(1) => "stale",
        with(raise).days(30) => "",
        push().days(20) => "stale",
    };
    table! { Case::unchecked(); days(30) => "new", days(1) => "", };
}

#[test]
fn neither_bots_nor_an_update_by_itself_end_a_quiet_spell() {
    let touch = |case: &mut Case| case.updated_at = case.rig.world.now();
    table! { Case::watched();
        days(5).comment("helper[bot]") => "",
        days(5).comment("rustbot").with(touch) => "",
        days(5).label("labeler[bot]", "size/L") => "stale",
        days(1).with(touch) => "",
        days(20) => "",
        label("carol", "bug").days(10).comment("helper[bot]") => "",
        days(4) => "stale",
    };
}

#[test]
fn naming_a_bot_reconsiders_the_last_activity_without_a_request_for_details() {
    let name = |case: &mut Case| case.rig.setup.config.settings.bots.bots = ["ourci".into()].into();
    let mut case = table! { Case::watched(); days(15).label("OurCI", "size/L") => "", };
    case.with(name);
    assert_eq!((case.check().as_str(), case.rig.requests), ("stale", 1));
}

#[test]
fn a_pull_request_that_was_stale_when_announced_is_only_new_though_that_shows_later() {
    table! { Case::unchecked();
        days(40).comment("helper[bot]").lookups_fail(true) => "new",
        lookups_fail(false) => "",
    };
    table! { Case::unchecked();
        days(13).lookups_fail(true) => "new",
        days(1).lookups_fail(false) => "stale",
    };
}

#[test]
fn an_archived_repository_is_reported_once_and_never_stale() {
    table! { Case::watched();
        archive(true) => "archived",
        days(30) => "",
        archive(false) => "stale",
    };
}

#[test]
fn unknown_does_not_end_a_conflict() {
    table! { Case::watched();
        mergeable("CONFLICTING") => "conflict",
        mergeable("UNKNOWN") => "",
        mergeable("CONFLICTING") => "",
        mergeable("MERGEABLE") => "conflict_resolved",
        mergeable("CONFLICTING").merge("carol") => "merged",
    };
}

#[test]
fn a_conflict_that_the_first_check_could_not_see_is_news_only_after_a_push() {
    table! { Case::unchecked(); mergeable("UNKNOWN") => "new", mergeable("CONFLICTING") => "", };
    table! { Case::unchecked();
        mergeable("UNKNOWN") => "new",
        push().mergeable("CONFLICTING") => "conflict",
    };
}

#[test]
fn what_preceded_the_first_check_is_not_news_even_if_its_lookup_failed() {
    for fails in [false, true] {
        table! { Case::unchecked();
            comment("carol").run("lint", "FAILURE").mergeable("CONFLICTING").lookups_fail(fails)
                => "new",
            minutes(1).lookups_fail(false) => "",
            minutes(1).run("lint", "SUCCESS").mergeable("MERGEABLE")
                => "conflict_resolved ci_recovered",
        };
    }
}

#[test]
fn a_conflict_of_a_pull_request_that_a_failure_hid_from_the_first_check_needs_a_push() {
    table! { Case::unchecked();
        by_agent().mergeable("CONFLICTING").minutes(1).search_fails(true) => "",
        search_fails(false) => "new",
    };
    table! { Case::unchecked();
        by_agent().minutes(1).search_fails(true) => "",
        push().mergeable("CONFLICTING").search_fails(false) => "new conflict",
    };
}

#[test]
fn a_late_arrival_that_was_reopened_reports_all_that_was_said() {
    table! { Case::unchecked();
        by_agent().search_fails(true) => "",
        comment("carol").close("carol").reopen("carol").minutes(1) => "",
        search_fails(false) => "new commented",
    };
}

#[test]
fn reopening_brings_up_nothing_that_was_said_while_nobody_watched() {
    table! { Case::watched();
        close("carol") => "closed",
        days(91) => "",
        comment("carol").reopen("carol").review("dave", "APPROVED") => "reopened approved",
    };
    table! { Case::unchecked();
        close("carol").days(91) => "",
        comment("carol").reopen("carol") => "new",
    };
}

#[test]
fn a_pull_request_is_not_pruned_while_its_last_comment_may_be_hidden() {
    table! { Case::watched();
        close("carol") => "closed",
        days(89).comment("carol").days(2).sight(SingleSignOn) => "",
        sight(Shown) => "commented",
    };
}
