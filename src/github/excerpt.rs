//! Cutting a job's log down to the lines around its first error.

use std::collections::VecDeque;

const LINES: usize = 30;
const LINES_AFTER_ERROR: usize = 10;
const LINE_CHARS: usize = 300;
/// This leaves room for the colours of a line, and bounds the work on a huge one.
const LINE_BYTES: usize = 16 << 10;

/// The runner writes one of these first, once the step before is over.
const NEXT_STEP: [&str; 3] = ["##[group]Run ", "Post job cleanup.", "Cleaning up orphan processes"];
const LAST_OF_STEP: &str = "##[error]Process completed with exit code";

/// Returns plain lines without times, colours or the runner's markers, unless there are none.
pub fn excerpt(log: &[u8]) -> Option<String> {
    let log = log.strip_prefix("\u{feff}".as_bytes()).unwrap_or(log).trim_ascii_end();
    let mut kept = VecDeque::with_capacity(LINES);
    let mut lines_left = None;
    for line in log.split(|byte| *byte == b'\n').map(without_time) {
        let starts_with = |text: &str| line.starts_with(text.as_bytes());
        if starts_with("##[endgroup]") {
            continue;
        }
        match &mut lines_left {
            None if starts_with("##[error]") => lines_left = Some(LINES_AFTER_ERROR),
            None => {}
            Some(0) => break,
            Some(_) if NEXT_STEP.into_iter().any(starts_with) => break,
            Some(left) => *left -= 1,
        }
        if kept.len() == LINES {
            kept.pop_front();
        }
        kept.push_back(line);
        if starts_with(LAST_OF_STEP) {
            break;
        }
    }
    let text = Vec::from_iter(kept.into_iter().map(plain)).join("\n");
    if text.trim().is_empty() { None } else { Some(text) }
}

/// Each line begins with a time such as `2026-09-10T08:00:00.1234567Z`.
fn without_time(line: &[u8]) -> &[u8] {
    let line = line.strip_suffix(b"\r").unwrap_or(line);
    let end = line.iter().position(|byte| *byte == b' ').unwrap_or(line.len());
    match &line[..end] {
        [b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, _, b'T', .., b'Z'] => {
            line.get(end + 1..).unwrap_or_default()
        }
        _ => line,
    }
}

fn plain(line: &[u8]) -> String {
    // A progress bar redraws its line, and only its last state was left on the screen.
    let line = line.rsplit(|byte| *byte == b'\r').find(|part| !part.is_empty()).unwrap_or_default();
    let line = String::from_utf8_lossy(&line[..line.len().min(LINE_BYTES)]).replace('\t', "    ");
    let line = anstream::adapter::strip_str(&line).to_string();
    let mut chars: Vec<_> = without_marker(&line).chars().filter(|c| !c.is_control()).collect();
    if chars.len() > LINE_CHARS {
        chars.splice(LINE_CHARS - 1.., ['…']);
    }
    chars.into_iter().collect()
}

fn without_marker(line: &str) -> &str {
    let marked = line.strip_prefix("##[").and_then(|rest| Some(rest.split_once(']')?.1));
    marked.or(line.strip_prefix("[command]")).unwrap_or(line)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    /// Returns the first and last line of the excerpt. The tail follows the numbers 1 to 100.
    fn ends(tail: &str) -> [String; 2] {
        let numbers = (1..=100).map(|number| format!("{number}\n")).collect::<String>();
        let timed = |line| format!("2020-03-02T09:00:00.1234567Z {line}\r\n");
        let log: String = (numbers + tail).lines().map(timed).collect();
        let text = excerpt(format!("\u{feff}{log}").as_bytes()).unwrap();
        assert_eq!(text.lines().count(), LINES);
        [text.lines().next(), text.lines().last()].map(|line| line.unwrap().into())
    }

    #[test]
    fn the_excerpt_ends_ten_lines_after_the_first_error_or_with_its_step() {
        assert_eq!(ends(""), ["71", "100"]);
        assert_eq!(ends("##[error]A\n1\n2\n3\n##[error]B\n5\n6\n7\n8\n9\n10\n11"), ["82", "10"]);
        assert_eq!(ends("##[error]A\nB\n##[group]Run next\nC"), ["73", "B"]);
        assert_eq!(ends("##[endgroup]\n##[error]A\nPost job cleanup."), ["72", "A"]);
        assert_eq!(
            ends(&format!("{LAST_OF_STEP} 1.\nMore"))[1],
            "Process completed with exit code 1."
        );
    }

    #[test]
    fn a_line_is_plain_and_short() {
        let log = b"\x1b[31mred\x1b[0m\x1b]0;title\x07\n10%\r100%\n\tbad \xff";
        assert_eq!(excerpt(log).unwrap(), "red\n100%\n    bad \u{fffd}");
        assert_eq!(excerpt(&[b'x'; 1 << 20]).unwrap(), "x".repeat(299) + "…");
        assert_eq!(excerpt(b"\n\n"), None);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_control_character_gets_through(log: Vec<u8>) {
            let text = excerpt(&log).unwrap_or_default();
            prop_assert!(!text.contains(|c: char| c.is_control() && c != '\n'));
        }
    }
}
