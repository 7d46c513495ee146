use proptest::prelude::*;

use super::*;
use crate::render::json;
use crate::testing::seeded;

const HOSTILE: &str = "(\\PC|[ -~]|[\x00-\x1f\x7f-\u{9f}\u{200e}\u{2028}-\u{202e}\u{2066}]){0,24}";

fn could_drive_a_terminal(c: char) -> bool {
    matches!(c, '\0'..='\x1f' | '\x7f'..='\u{9f}')
        || matches!(c, '\u{200e}' | '\u{2028}'..='\u{202e}' | '\u{2066}')
}

#[test]
fn ordinary_text_is_untouched() {
    for text in ["Fix a bug", "日本語 café", "👩‍💻 ✅️", "a \"q\" \\"] {
        assert_eq!((plain(text), cell(text)), (text.into(), text.into()));
    }
    assert_eq!(plain("two\nlines\x1b[2J\u{202e}"), "two lines[2J");
    assert_eq!(markdown("[x](y) <b> *z*"), r"\[x\](y) \<b\> \*z\*");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn nothing_that_drives_a_terminal_gets_through(text in HOSTILE) {
        for escaped in [plain(&text).into(), markdown(&text), cell(&text).into(), url(&text)] {
            prop_assert!(!escaped.contains(could_drive_a_terminal), "{escaped:?}");
        }
    }

    #[test]
    fn markdown_reads_back_as_the_text_with_no_markup(text in HOSTILE) {
        let escaped = markdown(&text);
        let mut read_back = String::new();
        let mut chars = escaped.chars();
        while let Some(c) = chars.next() {
            prop_assert!(!"`*_[]<>|~&".contains(c));
            read_back.extend(if c == '\\' { chars.next() } else { Some(c) });
        }
        prop_assert_eq!(read_back, plain(&text));
    }

    #[test]
    fn a_url_cannot_end_its_link(text in HOSTILE) {
        let link = url(&format!("https://{text}"));
        prop_assert!(!link.contains([' ', '(', ')', '<', '>', '"']));
        prop_assert_eq!(url(&format!("javascript:{text}")), "");
    }

    #[test]
    fn markup_reads_back_as_the_text(text in HOSTILE) {
        let escaped = markup(&text);
        prop_assert!(!escaped.contains(['<', '>']));
        let read_back = escaped.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
        prop_assert_eq!(read_back, text);
    }

    #[test]
    fn a_shell_reads_a_word_back_as_the_text(text in "[ -~é]{0,12}") {
        prop_assert_eq!(shlex::split(&shell_word(&text)), Some(vec![text.clone()]));
    }

    #[test]
    fn a_cell_is_never_a_formula_and_loses_no_text(
        lead in "[ \t\x00]{0,2}[=+@-]?",
        text in HOSTILE,
    ) {
        let text = lead + &text;
        prop_assert!(!cell(&text).trim_start().starts_with(['=', '+', '-', '@']));
        prop_assert!(cell(&text).ends_with(&*plain(&text)));
    }

    #[test]
    fn json_is_safe_to_show_and_holds_the_exact_text(text in HOSTILE) {
        let mut bytes = Vec::new();
        json::write(&mut bytes, &text).unwrap();
        prop_assert!(!str::from_utf8(&bytes).unwrap().contains(could_drive_a_terminal));
        prop_assert_eq!(serde_json::from_slice::<String>(&bytes).unwrap(), text);
    }
}
