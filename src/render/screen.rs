//! What the reader's screen can show: colour, links and a width. A pipe has none of them.

use std::borrow::Cow;

use anstyle::{AnsiColor, Style};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::escape::{self, plain};
use crate::pull::Key;

/// Rather than cut a title shorter than this, a row takes another line.
pub(super) const MIN_TITLE_WIDTH: usize = 30;
const ROW_INDENT: &str = "    ";

/// The default is a pipe, which gets plain, uncut text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Screen {
    width: Option<usize>,
    has_colour: bool,
    has_escapes: bool,
    /// The reader calls tools. A command might use up the user's news, so no hint names one.
    is_agent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Good,
    Bad,
    Caution,
    Neutral,
    Faint,
    Link,
}

impl Tone {
    fn style(self) -> Style {
        match self {
            Self::Good => AnsiColor::Green.on_default().bold(),
            Self::Bad => AnsiColor::Red.on_default().bold(),
            Self::Caution => AnsiColor::Yellow.on_default().bold(),
            Self::Neutral => Style::new().bold(),
            Self::Faint => Style::new().dimmed(),
            Self::Link => AnsiColor::Cyan.on_default(),
        }
    }
}

/// A line about a pull request: `  {lead}{key} — {title} ({note})`.
pub(super) struct Row<'a> {
    pub lead: &'a str,
    pub key: &'a Key,
    /// Where within the pull request the link leads.
    pub anchor: Option<&'a str>,
    pub title: &'a str,
    pub note: &'a str,
}

impl<'a> Row<'a> {
    pub fn new(key: &'a Key, title: &'a str, note: &'a str) -> Self {
        Self { lead: "", key, anchor: None, title, note }
    }

    pub fn markdown(&self) -> String {
        let key = escape::markdown(&self.key.to_string());
        let url = escape::url(&self.key.url_of(self.anchor));
        let [title, note] = [self.title, self.note].map(escape::markdown);
        format!("- {}[{key}]({url}) — {title} ({note})\n", self.lead)
    }
}

impl Screen {
    pub fn terminal(width: usize, has_escapes: bool, has_colour: bool) -> Self {
        Self {
            width: Some(width),
            has_colour: has_escapes && has_colour,
            has_escapes,
            is_agent: false,
        }
    }

    pub fn agent() -> Self {
        Self { is_agent: true, ..Self::default() }
    }

    /// Returns the hint that suits the reader.
    pub(super) fn hint<'a>(self, for_people: &'a str, for_agents: &'a str) -> &'a str {
        if self.is_agent { for_agents } else { for_people }
    }

    /// Says how to bring the database up to date.
    pub(super) fn how_to_refresh(self) -> &'static str {
        self.hint("Run `prwatch check`", "Call pr_status")
    }

    pub fn is_terminal(self) -> bool {
        self.width.is_some()
    }

    pub fn has_escapes(self) -> bool {
        self.has_escapes
    }

    pub(super) fn width(self) -> Option<usize> {
        self.width
    }

    /// Colours a text that is already plain.
    pub fn paint(self, text: &str, tone: Tone) -> String {
        let style = if self.has_colour { tone.style() } else { Style::new() };
        format!("{style}{text}{style:#}")
    }

    /// Returns the text plain, and cut so that `margin` columns stay free.
    pub fn fit(self, text: &str, margin: usize) -> String {
        let text = plain(text);
        match self.width {
            Some(width) => clip(&text, width.saturating_sub(margin)).into(),
            None => text.into(),
        }
    }

    /// Like [`Screen::fit`], but keeps the end.
    pub(super) fn fit_end(self, text: &str, margin: usize) -> String {
        let room = self.width.map_or(usize::MAX, |width| width.saturating_sub(margin));
        clip_start(&plain(text), room).into()
    }

    pub fn heading(self, text: &str, tone: Tone) -> String {
        self.paint(&self.fit(text, 0), tone) + "\n"
    }

    /// Returns prose after a coloured label, wrapped but never cut. A path stays in one piece.
    pub fn paragraph(self, (label, tone): (&str, Tone), text: &str) -> String {
        let lines = self.wrap(&plain(text), label.width(), false);
        let word = label.trim_end();
        let painted = if word.is_empty() { String::new() } else { self.paint(word, tone) };
        let line_break = format!("\n{}", " ".repeat(label.width()));
        format!("{painted}{}{}\n", &label[word.len()..], lines.join(&line_break))
    }

    pub fn prose(self, text: &str) -> String {
        self.paragraph(("", Tone::Neutral), text)
    }

    /// Returns a plain line of somebody's text, wrapped, with `margin` before each part.
    pub(super) fn quoted(self, margin: &str, line: &str) -> String {
        let bar = self.paint(margin.trim_end(), Tone::Faint);
        let part = |part: &String| {
            if part.is_empty() { format!("{bar}\n") } else { format!("{bar} {part}\n") }
        };
        self.wrap(line.trim_end(), margin.width(), true).iter().map(part).collect()
    }

    /// Returns a quote or a note on one line, to stand under a row.
    pub(super) fn aside(self, text: &str) -> String {
        self.quoted("    │ ", &plain(text))
    }

    fn wrap(self, text: &str, margin: usize, may_break_words: bool) -> Vec<String> {
        match self.width {
            Some(width) => wrap(text, width.saturating_sub(margin), may_break_words),
            None => vec![text.into()],
        }
    }

    pub(super) fn row(self, row: &Row) -> String {
        let key = row.key.to_string();
        let key = plain(&key);
        let title = plain(row.title);
        let note = plain(row.note);
        let Some(width) = self.width else {
            let (open, close) = if note.is_empty() { ("", "") } else { (" (", ")") };
            return ["  ", row.lead, &key, " — ", &title, open, &note, close, "\n"].concat();
        };

        let room = width.saturating_sub(2 + row.lead.width());
        // The end of a key is what tells it from its neighbours.
        let key = clip_start(&key, room);
        let mut text = format!("  {}{}", row.lead, self.link(&key, &row.key.url_of(row.anchor)));
        let least = title.width().min(MIN_TITLE_WIDTH);
        let beside_key = room.saturating_sub(key.width() + " — ".width());
        let (joint, room) = if beside_key >= least {
            (" — ".into(), beside_key)
        } else {
            (format!("\n{ROW_INDENT}"), width.saturating_sub(ROW_INDENT.len()))
        };
        let note = if note.is_empty() { String::new() } else { format!("({note})") };
        let beside_note =
            room.checked_sub(note.width() + 1).filter(|left| !note.is_empty() && *left >= least);
        if !title.is_empty() {
            text += &(joint + &clip(&title, beside_note.unwrap_or(room)));
        }
        if beside_note.is_some() {
            text += &format!(" {}", self.paint(&note, Tone::Faint));
        } else if !note.is_empty() {
            let lines = self.wrap(&note, ROW_INDENT.len(), true);
            text.extend(
                lines.iter().map(|line| format!("\n{ROW_INDENT}{}", self.paint(line, Tone::Faint))),
            );
        }
        text + "\n"
    }

    /// Returns an address on a line of its own. It is cut only where the link still leads to it.
    pub(super) fn address(self, indent: &str, url: &str) -> String {
        let url = escape::url(url);
        let shown = if self.has_escapes { self.fit(&url, indent.len()) } else { url.clone() };
        format!("{indent}{}\n", self.link(&shown, &url))
    }

    /// Makes a link of a text that is already plain.
    pub(super) fn link(self, text: &str, url: &str) -> String {
        let text = self.paint(text, Tone::Link);
        if self.has_escapes {
            format!("\x1b]8;;{}\x1b\\{text}\x1b]8;;\x1b\\", escape::url(url))
        } else {
            text
        }
    }
}

/// Returns at least one line.
pub(super) fn wrap(text: &str, width: usize, may_break_words: bool) -> Vec<String> {
    let options = textwrap::Options::new(width.max(1))
        .break_words(may_break_words)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).into_iter().map(Into::into).collect()
}

/// Returns at most `width` columns, cut between characters as a reader sees them.
pub(super) fn clip(text: &str, width: usize) -> Cow<'_, str> {
    match fitting(text.graphemes(true), text, width) {
        Some(bytes) => format!("{}…", text[..bytes].trim_end()).into(),
        None => text.into(),
    }
}

/// Like [`clip`], but keeps the end.
pub(super) fn clip_start(text: &str, width: usize) -> Cow<'_, str> {
    match fitting(text.graphemes(true).rev(), text, width) {
        Some(bytes) => format!("…{}", &text[text.len() - bytes..]).into(),
        None => text.into(),
    }
}

/// Returns how many bytes fit beside an ellipsis, or `None` if the whole text fits.
fn fitting<'a>(
    graphemes: impl Iterator<Item = &'a str>,
    text: &str,
    width: usize,
) -> Option<usize> {
    if text.width() <= width {
        return None;
    }
    let (mut columns, mut bytes) = (0, 0);
    for grapheme in graphemes {
        columns += grapheme.width();
        if columns >= width {
            break;
        }
        bytes += grapheme.len();
    }
    Some(bytes)
}

#[cfg(test)]
mod tests;
