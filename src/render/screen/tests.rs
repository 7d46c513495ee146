use proptest::prelude::*;

use super::*;
use crate::testing::{key, seeded};

fn row(width: usize, title: &str, note: &str) -> String {
    let key = &key("github.com", "octo/app", 12);
    let screen = Screen { width: Some(width), ..Screen::default() };
    screen.row(&Row { lead: "", key, anchor: None, title, note })
}

#[test]
fn a_title_keeps_thirty_columns() {
    let title = "Retry uploads after a connection reset";
    let cut = "Retry uploads after a connecti…";
    assert_eq!(row(80, title, "by carol"), format!("  octo/app#12 — {title} (by carol)\n"));
    assert_eq!(row(58, title, "by carol"), format!("  octo/app#12 — {cut} (by carol)\n"));
    assert_eq!(row(56, title, "by carol"), format!("  octo/app#12 — {title}\n    (by carol)\n"));
    assert_eq!(row(44, title, "by carol"), format!("  octo/app#12\n    {title}\n    (by carol)\n"));
}

#[test]
fn a_key_that_is_cut_keeps_its_number() {
    assert_eq!(row(11, "", ""), "  …o/app#12\n");
}

#[test]
fn a_cut_never_splits_a_character() {
    assert_eq!(clip("日本語の翻訳", 6), "日本…");
    assert_eq!(clip("a👩‍💻👩‍💻b", 4), "a👩‍💻…");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_line_fits(
        width in 10..120usize,
        title in "[a-z 日🎉é\n]{0,90}",
        note in "[a-z ,日]{0,90}",
    ) {
        for line in row(width, &title, &note).lines() {
            prop_assert!(line.width() <= width, "{line:?}");
        }
    }
}
