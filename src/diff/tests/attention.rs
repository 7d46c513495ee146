use Ci::{Failing, Passing, Pending};
use Mergeability::{Conflicting, Mergeable, Unknown};
use RemarkKind::{Approval, ChangeRequest, Comment, CommentingReview, DismissedReview};

use super::*;

#[test]
fn whose_remarks_are_news() {
    table! { Case::watched();
        comment("carol") => "commented",
        remark("carol", CommentingReview) => "commented",
        remark("carol", ChangeRequest).remark("carol", Approval) => "changes_requested approved",
        remark("review[bot]", Approval) => "approved",
        comment("you").remark("you", Approval) => "",
        comment("ci[bot]").remark("ci[bot]", CommentingReview) => "",
        remark("dave", DismissedReview).event("carol", EventKind::RemarkEdited) => "",
        remark_in_the_same_second("dave", Comment) => "commented",
    };
}

#[test]
fn the_first_checks_own_second_is_split_by_what_it_saw() {
    table! { Case::unchecked();
        comment("carol") => "new",
        remark_in_the_same_second("dave", Comment) => "commented",
    };
}

#[test]
fn a_remark_made_during_the_first_check_is_the_second_ones_news() {
    let mut case = Case::unchecked();
    let began = case.now;
    case.comment("carol");
    case.now = began;
    assert_eq!([case.check(), case.check(), case.check()], ["new", "commented", ""]);
}

#[test]
fn what_preceded_the_first_check_is_not_news_even_if_its_lookup_failed() {
    for fails in [false, true] {
        table! { Case::unchecked();
            comment("carol").run("lint", Failing).mergeability(Conflicting).lookups_fail(fails)
                => "new",
            lookups_fail(false).touch() => "",
            run("lint", Passing).mergeability(Mergeable) => "ci_recovered conflict_resolved",
        };
    }
}

#[test]
fn failing_checks_are_once_per_commit_or_again_after_a_recovery() {
    table! { Case::watched();
        run("lint", Failing).run("lint", Passing) => "",
        run("lint", Failing) => "ci_failed",
        run("test", Failing) => "",
        run("lint", Pending).run("test", Passing) => "",
        run("lint", Passing) => "ci_recovered",
        run("lint", Failing) => "ci_failed",
        push("you") => "",
        run("lint", Failing) => "ci_failed",
        with(|case| case.details.runs = None) => "",
        push("you").run("lint", Pending) => "",
        run("lint", Passing) => "ci_recovered",
        run("lint", Failing).turn(State::Closed) => "closed",
    };
}

#[test]
fn jobs_of_one_name_in_two_workflows_are_two_checks() {
    let move_to_another = |case: &mut Case| case.details.runs.as_mut().unwrap()[1].suite += "docs";
    table! { Case::watched();
        run("build", Failing).run("build", Passing).with(move_to_another) => "ci_failed",
    };
}

#[test]
fn unknown_does_not_end_a_conflict() {
    table! { Case::watched();
        mergeability(Conflicting) => "conflict",
        mergeability(Unknown) => "",
        mergeability(Conflicting) => "",
        mergeability(Mergeable) => "conflict_resolved",
        mergeability(Conflicting).turn(State::Merged) => "merged",
    };
}

macro_rules! turns {
    ($($($method:ident($($argument:expr),*)).+ => $expected:literal,)+) => {$(
        for mut case in [Case::unchecked(), Case::watched()] {
            $(case.$method($($argument),*);)+
            case.check();
            let Tracked { turn, reasons, .. } = case.tracked();
            let steps = stringify!($($method($($argument),*)).+);
            assert_eq!(format!("{turn} {reasons:?}"), $expected, "after {steps}");
        }
    )+};
}

#[test]
fn whose_move_it_is() {
    let backdate = |case: &mut Case| case.details.commits[1].committed_at = Timestamp::MIN;
    turns! {
        touch() => "them []",
        run("lint", Failing).mergeability(Conflicting) => "you [Conflict, CiFailed]",
        with(|case| case.summary.pull.is_draft = true) => "you [Draft]",
        with(|case| case.summary.is_archived = true).mergeability(Conflicting) => "nobody []",
        remark("carol", ChangeRequest) => "you [ChangesRequested]",
        remark("carol", ChangeRequest).push("dave") => "you [ChangesRequested]",
        remark("carol", ChangeRequest).push("you") => "them []",
        remark("carol", ChangeRequest).push("you").with(backdate) => "them []",
        remark("carol", ChangeRequest).push("you").with(backdate).comment("ci[bot]") => "them []",
        push("you").with(backdate).remark("carol", ChangeRequest).comment("ci[bot]")
            => "you [ChangesRequested]",
        remark("carol", ChangeRequest).remark("you", CommentingReview) => "them []",
        remark("carol", ChangeRequest).remark("carol", DismissedReview) => "them []",
        remark("carol", ChangeRequest).push("you").remark("dave", Approval) => "them []",
        comment("carol").comment("ci[bot]") => "you [Unanswered]",
        comment("carol").event("carol", EventKind::RemarkEdited) => "you [Unanswered]",
        comment("carol").comment("you") => "them []",
        comment("carol").push("you") => "them []",
        remark("carol", ChangeRequest).remark("carol", Approval).comment("carol") => "merge []",
        remark("carol", Approval).run("test", Pending) => "them []",
    }
}
