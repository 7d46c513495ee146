use proptest::prelude::*;
use proptest::string::string_regex;

use super::*;
use crate::testing::seeded;

fn class(text: &str) -> CommentClass {
    CommentClass::of(text, "Mona")
}

#[test]
fn each_text_has_its_purpose() {
    use Purpose::{Agreement, Commands, Empty, Prose};
    for (text, expected) in [
        (" \n", Empty),
        ("/lgtm\r\n\r\n /retest e2e", Commands),
        ("/lgtm\nBut why?", Prose),
        ("/usr/bin is wrong here", Prose),
        ("LGTM!", Agreement),
        ("re-ACK 4be91c0", Agreement),
        ("> Is this safe?\nLooks\n  good. bors r=carol", Agreement),
        ("LGTM, see https://example.com/if?q=1 <!-- but why? -->", Agreement),
        ("LGTM\n```\nif x? {\n```", Agreement),
        ("NACK", Prose),
        ("not LGTM", Prose),
        ("The stack is cracked", Prose),
        ("LGTM. Why a lock?", Prose),
        ("LGTM once CI is green", Prose),
        (&format!("LGTM {}", "x".repeat(96)), Prose),
        ("> LGTM", Prose),
        ("Rename `ack`", Prose),
        ("Write to lgtm@example.com", Prose),
        ("`a` > b is wrong\nLGTM, then? ", Prose),
        ("![a screenshot](https://example.com/a.png)", Prose),
    ] {
        assert_eq!(class(text).purpose, expected, "{text}");
    }
}

#[test]
fn a_comment_is_for_others_if_its_prose_begins_with_their_mention() {
    for (text, expected) in [
        ("@erin what do you think?", true),
        ("@erin looks good", true),
        ("CC: @octo/core", true),
        ("/cc @erin", true),
        ("> Who knows?\n\nping @erin", true),
        ("@erin and @mona, what do you think?", false),
        ("This leaks. cc @erin", false),
        ("erin@example.com bounces", false),
        ("`@Override` is missing", false),
        ("    @Override\n\nis missing", false),
        ("~~~java\n@Override\n~~~\nis missing", false),
    ] {
        assert_eq!(class(text).is_for_others(), expected, "{text}");
    }
}

#[test]
fn only_your_whole_login_in_prose_mentions_you() {
    for (text, expected) in [
        ("@erin agreed. @MONA, please rebase", true),
        ("(@mona/@erin)", true),
        ("请看@mona的", true),
        ("@mona-lisa @monad @mona/core", false),
        ("me@mona.example https://example.com/@mona", false),
        ("> @mona\n\n`@mona` <!-- @mona -->", false),
    ] {
        assert_eq!(class(text).mentions_you, expected, "{text}");
    }
}

#[test]
fn a_landing_is_told_from_its_look_alikes() {
    use LandingSign::{NamesCommit, SaysMerged};
    for (text, expected) in [
        ("Landed in 4BE91C07A2D3.", Some(NamesCommit)),
        ("@erin thanks! merged in `4be91c0`...1234567", Some(NamesCommit)),
        ("Pushed as commit https://example.com/a/b/commit/4be91c07a2", Some(NamesCommit)),
        ("Merged in commit 4be91c0", Some(NamesCommit)),
        ("Landed in octo/app@4be91c0", Some(NamesCommit)),
        ("This has been MERGED.", Some(SaysMerged)),
        ("It is still unmerged in 4be91c0", None),
        ("Merged in the next release", None),
        ("Merged in #1234567", None),
        ("merged into deadbeef", None),
    ] {
        assert_eq!(class(text).landing, expected, "{text}");
    }
}

const PIECES: &str = "(landed in|lgtm|cc|@mona|/a| |    |\n|:|>|`|```|<!--|-->|://|é|[0-9a-f]{7})";

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn letter_case_and_line_ends_never_matter(text in string_regex(&format!("{PIECES}{{0,10}}")).unwrap()) {
        prop_assert_eq!(class(&text), class(&text.to_uppercase().replace('\n', "\r\n")));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, ..seeded() })]

    /// If the time grew with the square of the length, this test would never end.
    #[test]
    fn no_text_is_slow_or_panics(piece in string_regex(&format!("({PIECES}|\\PC){{1,4}}")).unwrap()) {
        let text = piece.repeat((1 << 17) / piece.len());
        prop_assert_eq!(class(&text).purpose == Purpose::Empty, text.trim().is_empty());
    }
}
