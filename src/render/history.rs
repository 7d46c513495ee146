//! The log as text, Markdown, JSON or CSV, a delta at a time.

use std::io::{self, Write};

use chrono::NaiveDate;

use super::screen::Row;
use super::words::{self, wording};
use super::{Screen, Tone, escape, json};
use crate::diff::Delta;

/// Takes the deltas newest first, and holds none of them.
pub trait Printer {
    fn print(&mut self, delta: &Delta) -> io::Result<()>;

    /// Ends the document and flushes it.
    fn finish(&mut self) -> io::Result<()>;
}

/// Text or Markdown, with a heading for each local day.
pub struct Daily<W> {
    out: W,
    /// This is `None` for Markdown.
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
        let time = delta.occurred_at.local().naive_local();
        let previous = self.day.replace(time.date());
        if previous != self.day {
            let gap = if previous.is_some() { "\n" } else { "" };
            let day = time.format("%A %-d %B %Y").to_string();
            match self.screen {
                Some(screen) => write!(self.out, "{gap}{}", screen.heading(&day, Tone::Neutral))?,
                None => write!(self.out, "{gap}### {day}\n\n")?,
            }
        }
        let lead = format!("{} {} ", time.format("%H:%M"), wording(delta.kind).icon);
        let note = words::with_author(delta, words::event(delta));
        let anchor = delta.anchor.as_deref();
        let row = Row { lead: &lead, anchor, ..Row::new(&delta.key, &delta.title, &note) };
        let line = self.screen.map_or_else(|| row.markdown(), |screen| screen.row(&row));
        self.out.write_all(line.as_bytes())
    }

    fn finish(&mut self) -> io::Result<()> {
        self.out.flush()
    }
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
pub struct Csv<W: Write> {
    out: csv::Writer<W>,
}

impl<W: Write> Csv<W> {
    const COLUMNS: &str = "id,occurred_at,noticed_at,kind,pr,repo,number,title,url,actor,detail,source,host,login,role\n";

    pub fn new(mut out: W) -> io::Result<Self> {
        out.write_all(Self::COLUMNS.as_bytes())?;
        Ok(Self { out: csv::Writer::from_writer(out) })
    }
}

impl<W: Write> Printer for Csv<W> {
    fn print(&mut self, delta: &Delta) -> io::Result<()> {
        let Delta { key, actor, detail, .. } = delta;
        let cells: [&str; _] = [
            &delta.id.to_string(),
            &delta.occurred_at.to_string(),
            &delta.noticed_at.to_string(),
            delta.kind.name(),
            &key.to_string(),
            &key.repository.to_string(),
            &key.number.to_string(),
            &delta.title,
            &delta.url(),
            actor.as_deref().unwrap_or_default(),
            detail.as_deref().unwrap_or_default(),
            &delta.origin.to_string(),
            key.repository.host.as_str(),
            &delta.account.login,
            &delta.role.to_string(),
        ];
        self.out
            .write_record(cells.map(escape::cell).iter().map(|cell| cell.as_bytes()))
            .map_err(csv_error)
    }

    fn finish(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// The crate's own conversion would hide a closed pipe.
pub(super) fn csv_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}
