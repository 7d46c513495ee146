//! What the reader's screen can show: colour, links and a width. A pipe has none of them.

use std::borrow::Cow;
use std::env;
use std::fmt::Write as _;
use std::io::{self, IsTerminal};

use anstyle::{AnsiColor, Style};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::escape::{self, plain};
use crate::model::Key;

/// Rather than cut a title shorter than this, its note moves to a line of its own.
const MIN_TITLE_WIDTH: usize = 16;
const NOTE_INDENT: &str = "    ";

/// The default is a pipe: plain, uncut text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Screen {
    width: Option<usize>,
    has_colour: bool,
    has_escapes: bool,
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
    /// Where within the pull request its link leads.
    pub anchor: Option<&'a str>,
    pub title: &'a str,
    pub note: &'a str,
}

impl Row<'_> {
    fn url(&self) -> String {
        escape::url(&self.key.url_of(self.anchor))
    }

    pub fn markdown(&self) -> String {
        let (key, url) = (escape::markdown(&self.key.to_string()), self.url());
        let (title, note) = (escape::markdown(self.title), escape::markdown(self.note));
        format!("- {}[{key}]({url}) — {title} ({note})\n", self.lead)
    }
}

impl Screen {
    pub fn stdout() -> Self {
        Self::detect(io::stdout().is_terminal(), || columns(io::stdout()))
    }

    pub fn stderr() -> Self {
        Self::detect(io::stderr().is_terminal(), || columns(io::stderr()))
    }

    fn detect(is_terminal: bool, columns: impl FnOnce() -> Option<u16>) -> Self {
        if !is_terminal {
            return Self::default();
        }
        let has_escapes = env::var_os("TERM").is_none_or(|term| term != "dumb")
            && anstyle_query::windows::enable_ansi_colors() != Some(false);
        let width =
            columns().filter(|it| *it > 0).or_else(|| env::var("COLUMNS").ok()?.parse().ok());
        Self {
            width: Some(width.filter(|width| *width > 0).unwrap_or(80).into()),
            has_colour: has_escapes && !anstyle_query::no_color(),
            has_escapes,
        }
    }

    pub fn has_escapes(self) -> bool {
        self.has_escapes
    }

    /// `text` must already be plain.
    pub fn paint(self, text: &str, tone: Tone) -> String {
        let style = if self.has_colour { tone.style() } else { Style::new() };
        format!("{style}{text}{style:#}")
    }

    /// Plain, and cut so that `margin` columns stay free.
    pub fn fit(self, text: &str, margin: usize) -> String {
        let text = plain(text);
        match self.width {
            Some(width) => clip(&text, width.saturating_sub(margin)).into(),
            None => text.into(),
        }
    }

    pub fn heading(self, text: &str, tone: Tone) -> String {
        self.paint(&self.fit(text, 0), tone) + "\n"
    }

    /// Prose after a coloured label, wrapped but never cut. A path stays in one piece.
    pub fn paragraph(self, (label, tone): (&str, Tone), text: &str) -> String {
        let mut text = format!("{label}{}", plain(text));
        if let Some(width) = self.width {
            let indent = " ".repeat(label.width());
            let options = textwrap::Options::new(width)
                .subsequent_indent(&indent)
                .break_words(false)
                .word_splitter(textwrap::WordSplitter::NoHyphenation);
            text = textwrap::fill(&text, options);
        }
        match text.strip_prefix(label.trim_end()).filter(|_| !label.is_empty()) {
            Some(rest) => format!("{}{rest}\n", self.paint(label.trim_end(), tone)),
            None => text + "\n",
        }
    }

    pub fn prose(self, text: &str) -> String {
        self.paragraph(("", Tone::Neutral), text)
    }

    pub(super) fn row(self, row: &Row) -> String {
        let mut key = String::with_capacity(64);
        let _ = write!(key, "{}", row.key);
        let (lead, key, title, note) = (row.lead, plain(&key), plain(row.title), plain(row.note));
        let Some(width) = self.width else {
            let (open, close) = if note.is_empty() { ("", "") } else { (" (", ")") };
            return ["  ", lead, &key, " — ", &title, open, &note, close, "\n"].concat();
        };

        let room = width.saturating_sub(2 + lead.width());
        // Of a key that is too long, the number is the part that tells it from its neighbours.
        let (name, number) = key.split_at(key.rfind('#').unwrap_or_default());
        let key = clip(name, room.saturating_sub(number.len())) + number;
        let room = room.saturating_sub(key.width() + " — ".width());
        let note_width = if note.is_empty() { 0 } else { note.width() + " ()".len() };
        let shares_line = note_width + title.width().min(MIN_TITLE_WIDTH) <= room;
        let title = clip(&title, if shares_line { room - note_width } else { room });

        let mut line = format!("  {lead}{}", self.link(&key, row));
        if !title.is_empty() {
            line += &format!(" — {title}");
        }
        if !note.is_empty() {
            line += if shares_line { " " } else { "\n" };
            line += if shares_line { "" } else { NOTE_INDENT };
            let note = clip(&note, width.saturating_sub(NOTE_INDENT.len() + "()".len()));
            line += &self.paint(&format!("({note})"), Tone::Faint);
        }
        line + "\n"
    }

    fn link(self, text: &str, row: &Row) -> String {
        let text = self.paint(text, Tone::Link);
        if !self.has_escapes {
            return text;
        }
        format!("\x1b]8;;{}\x1b\\{text}\x1b]8;;\x1b\\", row.url())
    }
}

/// Some terminals state their columns and no rows, which `terminal_size` takes for no size.
#[cfg(unix)]
fn columns(terminal: impl std::os::fd::AsFd) -> Option<u16> {
    Some(rustix::termios::tcgetwinsize(terminal).ok()?.ws_col)
}

#[cfg(windows)]
fn columns(terminal: impl std::os::windows::io::AsHandle) -> Option<u16> {
    terminal_size::terminal_size_of(terminal).map(|(width, _)| width.0)
}

/// At most `width` columns, cut between characters as a reader sees them.
fn clip(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width {
        return text.into();
    }
    let Some(room) = width.checked_sub(1) else { return "".into() };
    let mut used = 0;
    let fits = |grapheme: &&str| {
        used += grapheme.width();
        used <= room
    };
    let kept: String = text.graphemes(true).take_while(fits).collect();
    format!("{}…", kept.trim_end()).into()
}

#[cfg(test)]
mod tests;
