use State::{Closed, Merged, Open};

use super::*;

#[test]
fn states_are_compared_and_closed_is_not_final() {
    table! { Case::watched();
        turn(Closed).turn(Open) => "",
        turn(Closed) => "closed",
        turn(Open).turn(Closed) => "",
        turn(Open) => "reopened",
        turn(Closed) => "closed",
        turn(Open).turn(Merged) => "merged",
        turn(Open) => "",
    };
}

#[test]
fn the_first_check_logs_ninety_days_unannounced() {
    table! { Case::unchecked(); turn(Merged).days(89) => "(merged)", };
    table! { Case::unchecked(); turn(Closed) => "(closed)", comment("carol") => "commented", };
    table! { Case::unchecked(); turn(Merged).days(91) => "", comment("carol") => "", };
    table! { Case::unchecked(); turn(Closed).days(91) => "", turn(Open) => "new", };
}

#[test]
fn one_that_backfill_logged_as_closed_is_new_at_the_first_check() {
    let mut case = Case::unchecked();
    let logged = Logged(vec![(Kind::Closed, None)]);
    case.prior.log.insert(case.summary.pull.id.clone(), logged);
    assert_eq!(case.check(), "new");
}

#[test]
fn one_first_seen_finished_is_news_only_if_it_finished_after_the_first_check() {
    let hidden = Some(Absence::Forbidden);
    table! { Case::unchecked();
        absent(hidden) => "",
        comment("carol").turn(Merged).days(400).absent(None) => "commented merged",
    };
    table! { Case::unchecked();
        turn(Merged).days(1).absent(hidden) => "",
        absent(None) => "(merged)",
    };
}

#[test]
fn pruning_repeats_nothing() {
    let case = table! { Case::watched();
        comment("carol").turn(Closed) => "commented closed",
        days(89).comment("carol") => "commented",
        days(2) => "",
        event("carol", EventKind::Other) => "",
    };
    assert!(case.prior.snapshot.is_empty());
    table! { case; turn(Open) => "reopened", };
}

#[test]
fn unresolved_is_once_per_episode_and_never_pruned_or_stale() {
    table! { Case::watched();
        lookups_fail(true).absent(Some(Absence::NotFound)) => "",
        lookups_fail(false) => "unresolved",
        absent(Some(Absence::Forbidden)).days(200) => "",
        touch().absent(None) => "",
        absent(Some(Absence::NotFound)) => "unresolved",
        turn(Merged).absent(None) => "merged",
        absent(Some(Absence::NotFound)) => "",
    };
}

#[test]
fn what_needs_a_failed_lookup_waits_for_it() {
    table! { Case::watched();
        lookups_fail(true).days(13).push("you").days(2) => "",
        turn(Closed) => "",
        lookups_fail(false) => "closed",
        lookups_fail(true).comment("carol").turn(Merged).days(100) => "merged",
        lookups_fail(false) => "commented",
    };
}

#[test]
fn stale_is_once_per_quiet_spell_whatever_the_threshold() {
    table! { Case::watched();
        days(13) => "",
        days(1) => "stale",
        with(|case| case.rules.stale_after = TimeDelta::days(20)).days(30) => "",
        push("you").days(20) => "stale",
    };
    table! { Case::unchecked(); days(30) => "new", days(1) => "", };
}

#[test]
fn bots_do_not_end_a_quiet_spell() {
    table! { Case::watched();
        days(5).comment("stale[bot]") => "",
        days(5).event("stale[bot]", EventKind::RemarkEdited) => "",
        days(5).push("autofix[bot]").event("labeler[bot]", EventKind::Other) => "stale",
        event("carol", EventKind::Other).days(10).comment("stale[bot]") => "",
        days(4) => "stale",
    };
}

#[test]
fn naming_a_bot_reconsiders_the_last_activity() {
    table! { Case::watched();
        days(15).event("RustBot", EventKind::Other) => "",
        with(|case| case.rules.bots = ["rustbot".into()].into()) => "stale",
    };
}

#[test]
fn pushing_an_old_commit_is_activity_even_under_a_bots_comment() {
    let backdate = |case: &mut Case| case.details.commits[1].committed_at = Timestamp::MIN;
    table! { Case::watched(); days(15).push("you").with(backdate).comment("ci[bot]") => "", };
}

#[test]
fn an_archived_repository_is_reported_once_and_never_stale() {
    table! { Case::watched();
        with(|case| case.summary.is_archived = true) => "archived",
        days(30) => "",
        with(|case| case.summary.is_archived = false) => "stale",
    };
}

#[test]
fn coverage_never_spans_a_gap() {
    let (start, days) = (time("2026-01-01T00:00:00Z"), TimeDelta::days);
    let blank = Account::of(&viewer(start), &[]);
    let backfilled = coverage::after_backfill(&blank, start, Timestamp::MIN);
    let covered = |now| coverage::after_check(&backfilled, now, true).covered_since;
    assert_eq!(covered(start - days(-89)), Some(Timestamp::MIN));
    assert_eq!(covered(start - days(-100)), Some(start - days(-10)));
}

#[test]
fn one_that_was_stale_when_announced_is_only_new_though_that_shows_later() {
    table! { Case::unchecked();
        days(40).comment("stale[bot]").lookups_fail(true) => "new",
        lookups_fail(false) => "",
    };
    table! { Case::unchecked();
        days(13).lookups_fail(true) => "new",
        days(1).lookups_fail(false) => "stale",
    };
}

#[test]
fn an_episode_outlives_pruning() {
    table! { Case::watched();
        run("lint", Ci::Failing).mergeability(Mergeability::Conflicting) => "ci_failed conflict",
        turn(Closed).days(91) => "closed",
        turn(Open) => "reopened",
        run("lint", Ci::Passing) => "ci_recovered",
    };
}

#[test]
fn a_lagging_reply_repeats_no_change_of_state() {
    let mut case = Case::watched();
    for (state, kind) in [(Closed, "closed"), (Open, "reopened"), (Merged, "merged")] {
        let earlier = case.summary.clone();
        case.turn(state);
        assert_eq!(case.check(), kind);
        let current = std::mem::replace(&mut case.summary, earlier);
        assert_eq!(case.check(), "");
        case.summary = current;
    }
}
