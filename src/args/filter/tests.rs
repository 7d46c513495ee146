use proptest::prelude::*;

use super::*;
use crate::testing::{key, seeded};

fn hides(selector: &str, key: &Key) -> bool {
    Ignore { selectors: vec![selector.parse().unwrap()], kinds: Vec::new() }.hides(key)
}

#[test]
fn a_selector_matches_on_one_host_only() {
    let home = key("github.com", "Octo/App", 12);
    let work = key("ghe.example.com", "octo/app", 12);
    for (selector, expected) in [
        ("octo/app", (true, false)),
        ("OCTO", (true, false)),
        ("octo/a*", (true, false)),
        ("*/app", (true, false)),
        ("oct?/{app,lib}", (true, false)),
        ("github.com/octo", (true, false)),
        ("https://github.com/octo/app/", (true, false)),
        ("octo/app#12", (true, false)),
        ("https://github.com/octo/app/pull/12/files#diff-1", (true, false)),
        ("ghe.example.com/octo/app", (false, true)),
        ("ghe.example.com/octo", (false, true)),
        ("ghe.example.com", (false, true)),
        ("ghe.example.com/octo/app#12", (false, true)),
        ("*/octo/app", (true, true)),
        ("octo/ap", (false, false)),
        ("oct", (false, false)),
        ("app", (false, false)),
        ("octo/app#1", (false, false)),
    ] {
        assert_eq!((hides(selector, &home), hides(selector, &work)), expected, "{selector}");
    }
}

#[test]
fn commas_outside_braces_separate_patterns() {
    let count = |text: &str| text.parse::<Patterns>().ok().map(|patterns| patterns.0.len());
    assert_eq!(
        ["a/b, c", "a/{b,c}", "a/{b,c},d", "a,"].map(count),
        [Some(2), Some(1), Some(2), None]
    );
}

#[test]
fn malformed_selectors_are_refused() {
    let long = "*a".repeat(1000);
    for text in ["", "/", "a//b", "a/b/c/d", "a b", "octo/[", "#12", "octo#12", "a/b#x", &long] {
        assert!(text.parse::<Selector>().is_err(), "{text}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_key_and_its_url_select_that_pull_request_alone(
        host in "github\\.com|ghe\\.example\\.com(:8443)?|intranet",
        name in "([A-Za-z0-9-]{1,8}|pull)/([A-Za-z0-9_][A-Za-z0-9._-]{0,8}|pull)",
        number in 1..1_000_000u32,
    ) {
        let wanted = key(&host, &name, number);
        for selector in [wanted.to_string(), wanted.url(), wanted.to_string().to_uppercase()] {
            prop_assert!(hides(&selector, &wanted), "{selector}");
            prop_assert!(!hides(&selector, &key(&host, &name, number + 1)));
            prop_assert!(!hides(&selector, &key("other.example", &name, number)));
            let longer = format!("{name}x");
            prop_assert!(!hides(&selector, &key(&host, &longer, number)));
        }
    }

    #[test]
    fn letter_case_never_matters(text in "[a-cA-C*?/#.1{},\\[\\]\\\\]{0,10}") {
        let verdict = |text: &str| {
            text.parse::<Selector>().ok().map(|_| hides(text, &key("github.com", "aB/c", 1)))
        };
        prop_assert_eq!(verdict(&text), verdict(&text.to_uppercase()));
    }
}
