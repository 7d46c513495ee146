//! The kinds that come from a timeline: comments, reviews, labels, the queue and landings.

use super::case::Case;

fn hide(case: &mut Case) {
    case.comments.last_mut().unwrap().is_hidden = true;
}

#[test]
fn whose_comments_and_reviews_are_news() {
    table! { Case::watched();
        comment("carol") => "commented",
        comment("ghost") => "commented",
        review("carol", "COMMENTED") => "commented",
        review("carol", "CHANGES_REQUESTED").review("carol", "APPROVED")
            => "changes_requested approved",
        review("review[bot]", "APPROVED") => "approved",
        comment("mona").review("mona", "COMMENTED") => "",
        comment("ci[bot]").review("ci[bot]", "COMMENTED") => "",
        comment("bors").comment("k8s-ci-robot").comment("CLAassistant") => "",
        comment("spammer").with(hide) => "",
    };
}

#[test]
fn people_overrides_a_name_that_looks_like_a_bots() {
    let name =
        |case: &mut Case| case.rig.setup.config.settings.bots.people = ["ab-bot".into()].into();
    table! { Case::watched(); with(name).comment("Ab-Bot") => "commented", };
}

#[test]
fn the_first_checks_own_second_is_split_by_what_it_saw() {
    table! { Case::unchecked();
        comment("carol") => "new",
        minutes(-1).comment("dave") => "commented",
    };
}

#[test]
fn a_bots_review_is_news_only_with_threads_or_findings() {
    let case = table! { Case::watched();
        review_saying("rabbit[bot]", "<!-- state -->\n\n`a.rs` https://example.com") => "",
        review_saying("copilot[bot]", "I read 3 files and Generated no\nnew comments.") => "",
        say("rabbit[bot]", "A comment is no review") => "",
        review_saying("rabbit[bot]", "Found 1 blocking bug") => "bot_review",
        open_thread("rabbit[bot]", "A nit") => "bot_review",
    };
    assert_eq!(case.last_detail(), "1 thread");
}

#[test]
fn a_dismissal_is_news_only_of_an_approval_that_was_seen() {
    let case = table! { Case::watched();
        review("dave", "APPROVED").dismiss_approvals("carol") => "",
        review("carol", "APPROVED") => "approved",
        push().dismiss_approvals("mona") => "dismissed",
    };
    assert_eq!(case.last_detail(), "carol");
}

#[test]
fn a_stale_label_is_a_bots_and_not_an_exemption() {
    table! { Case::watched();
        label("carol", "stale") => "",
        label("triage[bot]", "no-stale").label("triage[bot]", "stalemate") => "",
        label("k8s-ci-robot", "lifecycle/Rotten") => "marked_stale",
        label("stale[bot]", "wontfix") => "marked_stale",
    };
}

#[test]
fn leaving_the_queue_is_news_unless_it_is_to_be_merged() {
    table! { Case::watched();
        enqueue("carol") => "",
        dequeue("failed_checks") => "dequeued",
        enqueue("carol") => "",
        dequeue("merged") => "",
    };
}

#[test]
fn an_agents_pull_request_asks_for_your_review() {
    table! { Case::unchecked();
        with(|case| case.is_by_agent = true) => "new",
        comment("copilot[bot]").ask("carol") => "",
        ask("mona") => "needs_your_review",
    };
}

#[test]
fn ready_is_once_per_commit_and_only_where_nothing_else_says_so() {
    table! { Case::watched();
        run("test", "IN_PROGRESS").review("carol", "APPROVED") => "approved",
        run("test", "SUCCESS") => "ready",
        run("test", "IN_PROGRESS") => "",
        run("test", "SUCCESS") => "",
        push().run("test", "IN_PROGRESS") => "",
        run("test", "SUCCESS") => "ready",
    };
}

#[test]
fn each_sign_of_a_landing() {
    type Sign = fn(&mut Case);
    let signs: [(Sign, _); _] = [
        (|case| case.close("carol").is_closed_by_commit = true, "closed landed"),
        (|case| _ = case.label("carol", "Merged").close("carol"), "closed landed"),
        (|case| case.close("bors").title = "[Merged by Bors] - A change".into(), "closed landed"),
        (
            |case| _ = case.say("carol", "Landed in 1a2b3c4d").close("carol"),
            "commented closed landed",
        ),
        (|case| _ = case.say("ci[bot]", "This has been merged.").close("carol"), "closed landed"),
        (|case| _ = case.say("dave", "Landed in 1a2b3c4d").close("carol"), "commented closed"),
        (|case| _ = case.say("bors", "Landed in 1a2b3c4d").wait(7200).close("bors"), "closed"),
        (|case| _ = case.close("lander[bot]"), "closed"),
        (
            |case| _ = case.label("carol", "merged").close("dave").reopen("dave").close("dave"),
            "closed",
        ),
    ];
    for (index, (give, expected)) in signs.into_iter().enumerate() {
        let mut case = Case::watched();
        give(&mut case);
        assert_eq!(case.check(), expected, "sign {index}");
    }
}

#[test]
fn a_landing_can_follow_its_close_and_has_its_time() {
    let case = table! { Case::watched();
        close("carol") => "closed",
        days(1).label("carol", "integrated") => "landed",
        label("carol", "merged") => "",
    };
    let times = "SELECT count(DISTINCT occurred_at) FROM history WHERE kind <> 'new'";
    assert_eq!(case.rig.sql(times), ["1"]);
    let views = "SELECT outcome, landed, state FROM finished_prs JOIN prs USING (pr)";
    assert_eq!(case.rig.sql(views), ["closed|1|landed"]);
}
