//! Errors, hints and warnings.

use super::{Screen, Tone, words};
use crate::model::{Account, Host};

pub const NO_DATABASE: &str = "Nothing has been recorded yet. Run `prwatch check` first.";
pub const NO_MATCH: &str = "Nothing in the log matches.";

/// A line of an error message.
#[derive(Debug, PartialEq, Eq)]
pub enum Advice {
    Warning(String),
    Cause(String),
    Hint(String),
}

pub fn text(advice: &[Advice], screen: Screen) -> String {
    let line = |advice: &Advice| match advice {
        Advice::Warning(text) => warning(text, screen),
        Advice::Cause(text) => screen.paragraph(("Error: ", Tone::Bad), text),
        Advice::Hint(text) => screen.paragraph(("Hint: ", Tone::Neutral), text),
    };
    advice.iter().map(line).collect()
}

pub(super) fn warning(text: &str, screen: Screen) -> String {
    screen.paragraph(("Warning: ", Tone::Caution), text)
}

/// For a period that reaches back past what has been fetched for `account`.
pub fn short_coverage(account: &Account) -> String {
    let Account { login, host, .. } = account;
    let (whose, flag) = match host.as_str() {
        Host::DEFAULT => (login.clone(), String::new()),
        _ => (format!("{login} on {host}"), format!(" --host {host}")),
    };
    let extent = match account.covered_since {
        Some(since) => format!("only back to {}", words::day(since)),
        None => "only in part".into(),
    };
    format!(
        "For {whose}, merges and closes have been fetched {extent}. \
         Run `prwatch backfill{flag}` for the rest."
    )
}
