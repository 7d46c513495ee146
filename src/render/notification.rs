//! What notifications say.

use std::collections::BTreeMap;

use super::words::{self, wording};
use super::{Screen, advice, join_paragraphs, news, plain};
use crate::diff::{Delta, Kind};
use crate::engine::{News, Warning};
use crate::error::Error;
use crate::pull::Key;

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
    let deltas: Vec<_> =
        news::not_overtaken(&news.unseen.deltas).filter(|delta| is_worth_sending(delta)).collect();
    let warnings: Vec<_> =
        new_warnings.iter().map(|warning| advice::warning(warning, pipe)).collect();
    let mut popups =
        Vec::from_iter((!warnings.is_empty()).then(|| Popup::new("prwatch: warning", &warnings)));
    popups.extend(news_popups(&deltas));
    let changes = news::changes(&news.unseen, is_worth_sending, news.checked_at, pipe);
    let text = join_paragraphs([advice::warnings(new_warnings, pipe), changes]);
    (!popups.is_empty()).then_some(Notice { text, popups })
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
    let is_own = delta.actor.as_ref().is_some_and(|actor| actor.eq_ignore_ascii_case(&delta.login));
    match delta.kind {
        Kind::New => false,
        Kind::Merged | Kind::Landed | Kind::Closed | Kind::Reopened => !is_own,
        _ => true,
    }
}

fn news_popups(deltas: &[&Delta]) -> Vec<Popup> {
    let mut by_pull = BTreeMap::<&Key, Vec<&Delta>>::new();
    let mut by_kind = BTreeMap::<Kind, usize>::new();
    for delta in deltas {
        by_pull.entry(&delta.key).or_default().push(delta);
        *by_kind.entry(delta.kind).or_default() += 1;
    }
    if by_pull.len() > MAX_SEPARATE {
        let line =
            |(kind, count)| format!("{} {} ({count})", wording(kind).icon, wording(kind).heading);
        let summary = format!("News on {} pull requests", by_pull.len());
        return vec![Popup::new(&summary, &Vec::from_iter(by_kind.into_iter().map(line)))];
    }
    let popup = |(key, mut deltas): (&Key, Vec<&Delta>)| {
        let summary = format!("{key} — {}", deltas[deltas.len() - 1].title);
        deltas.sort_by_key(|delta| delta.kind);
        let mut lines: Vec<_> = deltas
            .iter()
            .map(|delta| format!("{} {}", wording(delta.kind).icon, words::event(delta)))
            .collect();
        lines.dedup();
        Popup::new(&summary, &lines)
    };
    by_pull.into_iter().map(popup).collect()
}
