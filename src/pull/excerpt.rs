//! Cutting a job's log down to what a person would scroll for, in one pass and bounded memory.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;

use super::Timestamp;

const MAX_LINES: usize = 40;
const LINE_CHARS: usize = 300;
/// This leaves room for the colours of a line, and bounds the work on a huge one.
const LINE_BYTES: usize = 16 << 10;
const GAP: &str = "…";

/// The runner writes one of these first, once the step before is over.
const STEP_STARTS: [&str; 3] =
    ["##[group]Run ", "Post job cleanup.", "Cleaning up orphan processes"];
const STEP_END: &str = "##[error]Process completed with exit code";
/// From one of these on, a step's opening group only repeats its settings.
const SETTINGS: [&str; 3] = ["shell: ", "with:", "env:"];

const SIGNS_OF_FAILURE: [&str; 14] = [
    "##[error]",
    "error:",
    "error[",
    " error ",
    "Error:",
    "Error [",
    "ERROR",
    "Exception:",
    "FAIL",
    "..Failed",
    "panic:",
    "panicked",
    "● ",
    ": not found",
];
/// A sign marks its own line and the two after it.
const LINES_PER_SIGN: usize = 3;
/// Of the marked lines before the step's end, so many of the first and of the last are shown.
const FIRST_MARKED: usize = 12;
const LAST_MARKED: usize = 9;
const END_LINES: usize = 12;

/// Plain lines without times, colours or the runner's markers.
#[derive(Clone, Debug)]
pub struct Excerpt {
    lines: Vec<String>,
    /// Which of the lines has the first sign of failure.
    first_sign: Option<usize>,
}

impl Excerpt {
    /// Takes the first step with an error that began no earlier than `failed_step_at`, since the
    /// job may have survived an earlier error. Without such a step, it takes the log's end.
    pub fn of(log: &[u8], failed_step_at: Option<Timestamp>) -> Option<Self> {
        let log = log.strip_prefix("\u{feff}".as_bytes()).unwrap_or(log);
        let mut step = Step::default();
        let mut end_of_log = VecDeque::new();
        for line in log.split(|byte| *byte == b'\n') {
            let (time, line) = split_time(line);
            let line = uncoloured(line);
            if step.is_over || STEP_STARTS.iter().any(|start| line.starts_with(start)) {
                if step.has_failed {
                    break;
                }
                let began_at: Option<Timestamp> =
                    str::from_utf8(time).ok().and_then(|time| time.parse().ok());
                step = Step {
                    is_too_early: began_at.zip(failed_step_at).is_some_and(|(a, b)| a < b),
                    is_in_opening: line.starts_with("##[group]"),
                    ..Step::default()
                };
            }
            if let Some(shown) = step.add(&line) {
                push_bounded(&mut end_of_log, shown, MAX_LINES);
            }
        }
        if step.has_failed {
            return Some(step.into_excerpt());
        }
        if end_of_log.is_empty() {
            return None;
        }
        Some(Self { lines: end_of_log.into(), first_sign: None })
    }

    /// Returns about so many characters, among which are the first sign of failure and the end.
    pub fn shortened(&self, chars: usize) -> Self {
        let start_of_end = |chars| self.lines.len() - count_fitting(self.lines.iter().rev(), chars);
        let start = start_of_end(chars);
        let Some(sign) = self.first_sign.filter(|sign| *sign < start) else {
            let first_sign = self.first_sign.map(|sign| sign - start);
            return Self { lines: self.lines[start..].into(), first_sign };
        };
        let after_sign = sign + count_fitting(self.lines[sign..].iter(), chars / 2);
        let start = start_of_end(chars / 2).max(after_sign);
        let mut lines = Vec::from(&self.lines[sign..after_sign]);
        if start > after_sign {
            lines.push(GAP.into());
        }
        lines.extend_from_slice(&self.lines[start..]);
        lines.dedup_by(|a, b| a == GAP && b == GAP);
        Self { lines, first_sign: Some(0) }
    }
}

impl fmt::Display for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.lines.join("\n"))
    }
}

serialize_as_text!(Excerpt);

/// What may yet be shown of one step. Each line has its number within the step.
#[derive(Default)]
struct Step {
    is_too_early: bool,
    is_in_opening: bool,
    is_in_settings: bool,
    has_failed: bool,
    is_over: bool,
    length: usize,
    lines_to_mark: usize,
    first_marked: Vec<(usize, String)>,
    last_marked: VecDeque<(usize, String)>,
    end: VecDeque<(usize, String)>,
}

impl Step {
    /// Returns the line as it would be shown, unless it says nothing.
    fn add(&mut self, line: &str) -> Option<String> {
        self.has_failed |= line.starts_with("##[error]") && !self.is_too_early;
        self.is_over = line.starts_with(STEP_END);
        self.is_in_opening &= !line.starts_with("##[endgroup]");
        self.is_in_settings |= SETTINGS.iter().any(|start| line.starts_with(start));
        self.is_in_settings &= self.is_in_opening;
        let shown = without_marker(line);
        let says_something = shown.contains(char::is_alphanumeric);
        if self.is_in_settings || line.starts_with("##[debug]") || !says_something {
            return None;
        }

        let numbered = (self.length, cut(shown));
        self.length += 1;
        if is_sign_of_failure(line) {
            self.lines_to_mark = LINES_PER_SIGN;
        }
        if self.lines_to_mark > 0 && self.first_marked.len() < FIRST_MARKED {
            self.first_marked.push(numbered.clone());
        } else if self.lines_to_mark > 0 {
            // Some of these may turn out to be in the step's end.
            push_bounded(&mut self.last_marked, numbered.clone(), LAST_MARKED + END_LINES);
        }
        self.lines_to_mark = self.lines_to_mark.saturating_sub(1);
        push_bounded(&mut self.end, numbered.clone(), MAX_LINES);
        Some(numbered.1)
    }

    fn into_excerpt(self) -> Excerpt {
        let first_sign = self.first_marked.first().map(|(number, _)| *number);
        let is_before_end = |(number, _): &(usize, String)| number + END_LINES < self.length;
        let mut kept: BTreeMap<_, _> =
            self.first_marked.into_iter().filter(is_before_end).collect();
        kept.extend(self.last_marked.into_iter().filter(is_before_end).rev().take(LAST_MARKED));
        for (number, line) in self.end.into_iter().rev() {
            let is_new = kept.insert(number, line).is_none();
            if is_new && with_gaps(&kept).len() > MAX_LINES {
                kept.remove(&number);
                break;
            }
        }
        let numbers = with_gaps(&kept);
        Excerpt {
            first_sign: numbers.iter().position(|number| number.is_some() && *number == first_sign),
            lines: numbers.iter().map(|it| it.map_or(GAP.into(), |it| kept[&it].clone())).collect(),
        }
    }
}

/// Returns the numbers of the lines, with `None` for each gap between them.
fn with_gaps(lines: &BTreeMap<usize, String>) -> Vec<Option<usize>> {
    let mut numbers = Vec::new();
    for number in lines.keys().copied() {
        if numbers.last().is_some_and(|last| *last != number.checked_sub(1)) {
            numbers.push(None);
        }
        numbers.push(Some(number));
    }
    numbers
}

/// Kotlin's compiler begins an error with `e: `.
fn is_sign_of_failure(line: &str) -> bool {
    line.starts_with("e: ") || SIGNS_OF_FAILURE.iter().any(|sign| line.contains(sign))
}

fn push_bounded<T>(queue: &mut VecDeque<T>, item: T, most: usize) {
    if queue.len() == most {
        queue.pop_front();
    }
    queue.push_back(item);
}

/// Counts the lines that fit in so many characters. The first always does.
fn count_fitting<'a>(lines: impl Iterator<Item = &'a String>, chars: usize) -> usize {
    let (mut count, mut used) = (0, 0);
    for line in lines {
        used += line.chars().count() + 1;
        if used > chars && count > 0 {
            break;
        }
        count += 1;
    }
    count
}

/// Most lines begin with a time such as `2026-09-10T08:00:00.1234567Z`.
fn split_time(line: &[u8]) -> (&[u8], &[u8]) {
    let end = line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len());
    match &line[..end] {
        time @ [b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, _, b'T', .., b'Z'] => {
            (time, line.get(end + 1..).unwrap_or_default())
        }
        _ => (&[], line),
    }
}

fn uncoloured(line: &[u8]) -> String {
    // A progress bar redraws its line, and only its last state was left on the screen.
    let line = line.rsplit(|byte| *byte == b'\r').find(|part| !part.is_empty()).unwrap_or_default();
    let line = String::from_utf8_lossy(&line[..line.len().min(LINE_BYTES)]).replace('\t', "    ");
    anstream::adapter::strip_str(&line).to_string()
}

fn without_marker(line: &str) -> &str {
    let marked = line.strip_prefix("##[").and_then(|rest| Some(rest.split_once(']')?.1));
    marked.or(line.strip_prefix("[command]")).unwrap_or(line)
}

fn cut(line: &str) -> String {
    let mut chars: Vec<_> = line.chars().filter(|c| !c.is_control()).take(LINE_CHARS + 1).collect();
    if chars.len() > LINE_CHARS {
        chars.splice(LINE_CHARS - 1.., ['…']);
    }
    chars.into_iter().collect()
}

#[cfg(test)]
mod tests;
