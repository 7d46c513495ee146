//! The log as text, Markdown, JSON or CSV, a delta at a time.

use std::io::{self, Write};

use chrono::{NaiveDate, Timelike};

use super::screen::Row;
use super::words::{self, wording};
use super::{Screen, Tone, escape, json};
use crate::model::{Delta, Kind};

/// Takes the deltas newest first, and holds none of them.
pub trait Printer {
    fn print(&mut self, delta: &Delta) -> io::Result<()>;

    /// Ends the document and flushes it.
    fn finish(&mut self) -> io::Result<()>;
}

/// Text or Markdown, with a heading for each local day.
pub struct Daily<W> {
    out: W,
    /// Markdown has none.
    screen: Option<Screen>,
    day: Option<NaiveDate>,
}

impl<W: Write> Daily<W> {
    pub fn text(out: W, screen: Screen) -> Self {
        Self { out, screen: Some(screen), day: None }
    }

    pub fn markdown(out: W) -> Self {
        Self { out, screen: None, day: None }
    }
}

impl<W: Write> Printer for Daily<W> {
    fn print(&mut self, delta: &Delta) -> io::Result<()> {
        let time = delta.occurred_at.local();
        let previous = self.day.replace(time.date_naive());
        if previous != self.day {
            let gap = if previous.is_some() { "\n" } else { "" };
            let day = time.format("%A %-d %B %Y").to_string();
            match self.screen {
                Some(screen) => write!(self.out, "{gap}{}", screen.heading(&day, Tone::Neutral))?,
                None => write!(self.out, "{gap}### {day}\n\n")?,
            }
        }
        let lead = format!("{:02}:{:02} {} ", time.hour(), time.minute(), wording(delta.kind).icon);
        let (key, title) = (&delta.key, &delta.title);
        let row = Row { lead: &lead, key, url: &delta.url(), title, note: &note(delta) };
        let line = self.screen.map_or_else(|| row.markdown(), |screen| screen.row(&row));
        self.out.write_all(line.as_bytes())
    }

    fn finish(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

fn note(delta: &Delta) -> String {
    let mut note = wording(delta.kind).event.to_owned();
    if let Some(actor) = &delta.actor {
        note += &format!(" by {actor}");
    }
    if let Some(detail) = &delta.detail {
        note += if delta.kind == Kind::Closed { ", " } else { ": " };
        note += detail;
    }
    if let Some(idle_since) = delta.idle_since {
        note += &format!(" after {}", words::duration(delta.occurred_at - idle_since));
    }
    note
}

/// An array with a delta on each line.
pub struct Json<W> {
    out: W,
    has_begun: bool,
}

impl<W: Write> Json<W> {
    pub fn new(out: W) -> Self {
        Self { out, has_begun: false }
    }
}

impl<W: Write> Printer for Json<W> {
    fn print(&mut self, delta: &Delta) -> io::Result<()> {
        self.out.write_all(if self.has_begun { b",\n" } else { b"[\n" })?;
        self.has_begun = true;
        json::write(&mut self.out, &json::DeltaJson::from(delta))
    }

    fn finish(&mut self) -> io::Result<()> {
        self.out.write_all(if self.has_begun { b"\n]\n" } else { b"[]\n" })?;
        self.out.flush()
    }
}

/// The columns of the `history` view.
pub struct Csv<W: Write>(csv::Writer<W>);

impl<W: Write> Csv<W> {
    const COLUMNS: [&str; 14] = [
        "id",
        "occurred_at",
        "noticed_at",
        "kind",
        "pr",
        "repo",
        "number",
        "title",
        "url",
        "actor",
        "detail",
        "source",
        "host",
        "login",
    ];

    pub fn new(out: W) -> io::Result<Self> {
        let mut csv = Self(csv::Writer::from_writer(out));
        csv.record(Self::COLUMNS)?;
        Ok(csv)
    }

    fn record(&mut self, cells: [&str; 14]) -> io::Result<()> {
        let cells = cells.map(escape::cell);
        // The crate's own conversion would hide a closed pipe.
        self.0.write_record(cells.iter().map(|cell| cell.as_bytes())).map_err(|error| {
            match error.into_kind() {
                csv::ErrorKind::Io(error) => error,
                other => io::Error::other(format!("{other:?}")),
            }
        })
    }
}

impl<W: Write> Printer for Csv<W> {
    fn print(&mut self, delta: &Delta) -> io::Result<()> {
        self.record([
            &delta.id.to_string(),
            &delta.occurred_at.to_string(),
            &delta.noticed_at.to_string(),
            delta.kind.name(),
            &delta.key.to_string(),
            &delta.key.repository.to_string(),
            &delta.key.number.to_string(),
            &delta.title,
            &delta.url(),
            delta.actor.as_deref().unwrap_or_default(),
            delta.detail.as_deref().unwrap_or_default(),
            &delta.origin.to_string(),
            delta.key.repository.host.as_str(),
            &delta.login,
        ])
    }

    fn finish(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
