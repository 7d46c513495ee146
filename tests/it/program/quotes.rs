//! The quotes under news of comments and reviews.

use std::fs;

use insta::assert_snapshot;

use super::sandbox::Sandbox;
use crate::fake::Fault;

/// Returns a sandbox in which another reader's check has logged comments on four pull requests.
fn talkative() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.github().open_many(4, |_| {});
    sandbox.ok("check");
    let mut github = sandbox.github();
    let long =
        format!("> Old\n\nThis \x1b[2Jbroke\u{202e} <!-- x -->it.\n{}", "More. ".repeat(999));
    github[0].say("dave", "Thanks").say("carol", &long);
    github[1].open_thread("carol", "Off by one").reviews[0].what = "CHANGES_REQUESTED";
    github[2].say("erin", "Deleted");
    github[3].say("erin", "Hidden");
    drop(github);
    sandbox.ok("check --reader cron --json");
    sandbox.github()[2].comments.clear();
    sandbox.github()[3].comments[0].is_hidden = true;
    sandbox
}

#[test]
fn the_latest_comment_of_a_line_is_quoted_and_never_stored() {
    let sandbox = talkative();
    assert_snapshot!(sandbox.ok("check"));
    assert!(
        !String::from_utf8_lossy(&fs::read(sandbox.database()).unwrap()).contains("Off by one")
    );
}

#[test]
fn quotes_cost_one_request_and_their_failure_is_no_warning() {
    let sandbox = talkative();
    let requests = |args| {
        let before = sandbox.github().requests;
        sandbox.ok(args);
        sandbox.github().requests - before
    };
    requests("check --peek --json");
    let without = requests("check --peek --json");
    assert_eq!(requests("check --peek"), without + 1);
    sandbox.github().faults =
        vec![None; without].into_iter().chain([Some(Fault::BadGateway)]).collect();
    let text = sandbox.ok("check --peek");
    assert!(!text.contains('│') && !text.contains("Warning"), "{text}");
    sandbox.configure("quotes = false");
    assert_eq!(requests("check"), without);
}

#[test]
fn notify_command_gets_the_address_and_quotes_only_on_request() {
    for (setting, has_quotes) in [("", false), ("quotes = true", true)] {
        let sandbox = talkative();
        sandbox.configure(&format!("notify_command = ['gh', 'save', 'sent']\n{setting}"));
        assert!(sandbox.ok("check --notify").contains("Off by one"));
        let sent = fs::read_to_string(sandbox.path("sent")).unwrap();
        assert!(sent.contains("https://github.com/octo/app/pull/2#reviews-0"), "{sent}");
        assert_eq!(sent.contains("Off by one"), has_quotes);
    }
}

#[test]
fn an_answer_to_your_review_is_quoted_and_your_own_word_is_not() {
    let sandbox = Sandbox::new();
    sandbox.ok("check");
    sandbox
        .github()
        .open("octo/app", "Theirs")
        .open_thread("mona", "Why?")
        .say("dave", "For speed")
        .owner = "dave".into();
    let text = sandbox.ok("check");
    assert!(text.contains("│ For speed") && !text.contains("Why?"), "{text}");
}

#[test]
fn what_may_end_up_in_a_log_has_quotes_only_on_request() {
    let sandbox = talkative();
    assert!(!sandbox.ok("check --quiet --peek").contains("Off by one"));
    sandbox.configure("quotes = true");
    assert!(sandbox.ok("check --quiet").contains("Off by one"));
}

#[test]
fn a_mention_of_you_is_quoted_before_a_later_comment_even_after_the_merge() {
    for is_merged in [false, true] {
        let sandbox = Sandbox::new();
        sandbox.github().open("octo/app", "A change");
        sandbox.ok("check");
        sandbox.github()[0].say("carol", "@mona what of the tenants?").say("erin", "Thanks");
        if is_merged {
            sandbox.github()[0].merge("carol");
        }
        let text = sandbox.ok("check");
        assert!(text.contains("what of the tenants") && !text.contains("Thanks"), "{text}");
    }
}

#[test]
fn quotes_outlast_the_time_of_a_wait() {
    let sandbox = talkative();
    let run = sandbox.run("wait 2 --for checks --after 0 --within 1s");
    assert_eq!(run.code, Some(6));
    assert!(run.stdout.contains("Off by one"), "{}", run.stdout);
}
