//! What notifications say.

use std::slice;

use itertools::Itertools;

use super::words::{self, wording};
use super::{Screen, advice, escape, join_paragraphs, news, plain};
use crate::diff::{Delta, Kind};
use crate::engine::News;
use crate::error::Error;
use crate::query::Unseen;
use crate::query::lines::{self, Line};
use crate::warning::Warning;

/// News on more pull requests than this comes as one summary.
const MAX_SEPARATE: usize = 5;
const MAX_LINES: usize = 6;
const MAX_LINE_CHARS: usize = 300;

/// The same news in both forms. It is plain text, with no control character but line breaks.
pub struct Notice {
    /// The text for `notify_command`.
    pub text: String,
    pub popups: Vec<Popup>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Popup {
    pub summary: String,
    pub body: String,
}

impl Popup {
    fn new(summary: &str, lines: &[String]) -> Self {
        let shown =
            lines.iter().take(MAX_LINES).map(|line| words::cut(&plain(line), MAX_LINE_CHARS));
        let body: Vec<_> = shown.chain(words::more(lines.len(), MAX_LINES)).collect();
        Self { summary: words::cut(&plain(summary), MAX_LINE_CHARS), body: body.join("\n") }
    }
}

/// Returns `None` if there is nothing to send.
pub fn of_news(news: &News, new_warnings: &[Warning]) -> Option<Notice> {
    let pipe = Screen::default();
    let unseen = &news.unseen;
    let by_kind = lines::by_kind(unseen, is_worth_sending);
    let warnings: Vec<_> =
        new_warnings.iter().map(|warning| advice::warning(warning, pipe)).collect();
    let mut popups = Vec::new();
    if !warnings.is_empty() {
        popups.push(Popup::new("prwatch: warning", &warnings));
    }
    popups.extend(news_popups(by_kind.values().flatten(), unseen));
    let changes = news::sections(by_kind, pipe, |line| {
        news::row(line, unseen, news.checked_at, pipe)
            + &news::quote(line, unseen, pipe)
            + &pipe.address("    ", &line[line.len() - 1].url())
    });
    let text = join_paragraphs([advice::warnings(new_warnings, pipe), changes]);
    if popups.is_empty() { None } else { Some(Notice { text, popups }) }
}

pub fn first() -> Notice {
    let text = String::from("News of your pull requests will come like this.");
    Notice { popups: vec![Popup::new("prwatch is watching", slice::from_ref(&text))], text }
}

pub fn of_failure(error: &Error) -> Notice {
    let text = advice::error(error, Screen::default());
    let popup = Popup::new(
        "prwatch cannot check your pull requests",
        &Vec::from_iter(text.lines().map(Into::into)),
    );
    Notice { text, popups: vec![popup] }
}

fn is_worth_sending(delta: &Delta) -> bool {
    let is_own =
        delta.actor.as_ref().is_some_and(|actor| actor.eq_ignore_ascii_case(&delta.account.login));
    match delta.kind {
        Kind::New => false,
        Kind::Merged | Kind::Landed | Kind::Closed | Kind::Reopened => !is_own,
        _ => true,
    }
}

fn news_popups<'a>(lines: impl Iterator<Item = &'a Line<'a>>, unseen: &Unseen) -> Vec<Popup> {
    // The lines come in display order, so the weightiest news leads.
    let leads = Vec::from_iter(lines.map(|line| unseen.lead_of(line)));
    let firsts = Vec::from_iter(leads.iter().unique_by(|delta| delta.key.to_string()));
    if firsts.len() > MAX_SEPARATE {
        let named =
            Vec::from_iter(firsts.iter().map(|it| format!("{}: {}", it.key, words::event(it))));
        return vec![Popup::new(&format!("News on {} pull requests", named.len()), &named)];
    }
    let by_pull = leads.into_iter().sorted_by_key(|delta| &delta.key).collect_vec();
    by_pull.chunk_by(|a, b| a.key == b.key).map(|deltas| pull_popup(deltas, unseen)).collect()
}

fn pull_popup(deltas: &[&Delta], unseen: &Unseen) -> Popup {
    let Delta { key, title, .. } = deltas[0];
    let mut lines = Vec::new();
    for delta in deltas {
        let event = words::with_author(delta, words::event(delta));
        lines.push(format!("{} {event}", wording(delta.kind).icon));
        lines.extend(unseen.aside(delta).map(|quote| format!("│ {quote}")));
    }
    lines.dedup();
    let mut popup = Popup::new(&format!("{key} — {title}"), &lines);
    popup.body += &format!("\n{}", escape::url(&deltas[0].url()));
    popup
}
