use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

fn timed(second: u32, text: &str) -> String {
    text.lines().map(|line| format!("2020-03-02T09:00:{second:02}.1234567Z {line}\r\n")).collect()
}

fn numbered(word: &str, count: usize) -> String {
    (1..=count).map(|number| format!("{word} {number}\n")).collect()
}

/// Returns the excerpt of a job whose second step printed this.
fn of_step(output: &str) -> Excerpt {
    let log = format!(
        "Runner 2.3\n##[group]Run make\nmake\nshell: bash\nenv:\n  CI: 1\n##[endgroup]\n\
         {output}{STEP_END} 1.\nPost job cleanup.\ngit config --unset\n"
    );
    Excerpt::of(format!("\u{feff}{}", timed(0, &log)).as_bytes(), None).unwrap()
}

#[test]
fn a_short_step_is_shown_whole_less_its_settings_and_empty_lines() {
    let lines = of_step("##[debug]Noise\n\n-----\n[command]cc main.c\n").lines;
    assert_eq!(lines, ["Run make", "make", "cc main.c", "Process completed with exit code 1."]);
}

#[test]
fn a_long_step_keeps_its_first_signs_its_last_and_its_end() {
    let failures = (1..=9).map(|case| format!("FAIL {case}\n{}", numbered("detail", 50)));
    let lines = of_step(&(numbered("built", 99) + &failures.collect::<String>())).lines;
    let signs = Vec::from_iter(lines.iter().filter_map(|line| line.strip_prefix("FAIL ")));
    assert_eq!(signs, ["1", "2", "3", "4", "7", "8", "9"]);
    assert_eq!(lines[..5], ["FAIL 1", "detail 1", "detail 2", GAP, "FAIL 2"]);
    assert_eq!((lines.len(), &*lines[38]), (MAX_LINES, "detail 50"));
}

#[test]
fn each_tool_has_its_sign() {
    for sign in [
        "\x1b[31merror\x1b[0m: expected `;`",
        "thread 'a' panicked at src/a.rs:8:5:",
        "e: file:///A.kt:3:1 Unresolved reference",
        "AssertionError [ERR_ASSERTION]: 1 == 2",
        "sh: 1: vite: not found",
    ] {
        let excerpt = of_step(&format!("{}{sign}\n{}", numbered("a", 99), numbered("b", 99)));
        assert_eq!(excerpt.lines[1..4], ["b 1", "b 2", GAP], "{sign}");
    }
}

#[test]
fn an_error_that_the_job_survived_is_passed_over() {
    let log = timed(1, "##[group]Run upload\n##[error]No network")
        + &timed(3, "##[group]Run make\n##[error]It broke\nPost job cleanup.\nDone");
    let excerpt = |second: u32| {
        let began_at = format!("2020-03-02T09:00:0{second}Z").parse().ok();
        Excerpt::of(log.as_bytes(), began_at).unwrap().lines
    };
    assert_eq!(excerpt(1), ["Run upload", "No network"]);
    assert_eq!(excerpt(3), ["Run make", "It broke"]);
    assert_eq!(excerpt(4).last().unwrap(), "Done");
}

#[test]
fn a_shortened_excerpt_keeps_its_first_sign_and_its_end() {
    let excerpt = of_step(&format!("error: the cause\n{}", numbered("frame", 20)));
    let expected = "error: the cause\n…\nProcess completed with exit code 1.";
    assert_eq!(excerpt.shortened(10).to_string(), expected);
    assert_eq!(excerpt.shortened(usize::MAX).lines, excerpt.lines);
    assert_eq!(of_step(&numbered("a", 9)).shortened(45).lines[0], "a 8");
}

#[test]
fn a_line_is_plain_and_short() {
    let text = |log: &[u8]| Excerpt::of(log, None).map(|excerpt| excerpt.to_string());
    let log = b"\x1b[31mred\x1b[0m\x1b]0;title\x07\n10%\r100%\n\tbad \xff";
    assert_eq!(text(log).unwrap(), "red\n100%\n    bad \u{fffd}");
    assert_eq!(text(&[b'x'; 1 << 20]).unwrap(), "x".repeat(299) + "…");
    assert_eq!(text(b"\n\n"), None);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_control_character_gets_through(log: Vec<u8>) {
        let lines = Excerpt::of(&log, None).map(|excerpt| excerpt.lines).unwrap_or_default();
        prop_assert!(!lines.concat().contains(char::is_control));
    }

    #[test]
    fn any_step_fits_and_ends_with_its_end(
        signs in prop::collection::vec(prop::bool::weighted(0.1), 0..200),
        chars in 0..900usize,
    ) {
        let output: String = signs.iter().map(|it| if *it { "FAIL\n" } else { "ok\n" }).collect();
        let whole = of_step(&output);
        for Excerpt { lines, first_sign } in [whole.shortened(chars), whole] {
            prop_assert!(lines.len() <= MAX_LINES && first_sign.is_some());
            prop_assert!(lines.last().unwrap().starts_with("Process completed"));
            prop_assert_eq!(lines.contains(&"FAIL".into()), signs.contains(&true));
        }
    }
}
