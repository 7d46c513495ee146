//! The log as text, Markdown, JSON or CSV, a delta at a time.

use std::fmt::{Display, Write as _};
use std::io::{self, Write};

use chrono::{NaiveDate, NaiveTime, Timelike};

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
        let lead = [&clock(time.time()), " ", wording(delta.kind).icon, " "].concat();
        let note = words::event(delta);
        let row = Row {
            lead: &lead,
            key: &delta.key,
            anchor: delta.anchor.as_deref(),
            title: &delta.title,
            note: &note,
        };
        let line = self.screen.map_or_else(|| row.markdown(), |screen| screen.row(&row));
        self.out.write_all(line.as_bytes())
    }

    fn finish(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// Returns a time such as `09:05`, without the cost of a format string on every line.
fn clock(time: NaiveTime) -> String {
    let digit = |number: u32| char::from(b'0' + (number % 10) as u8);
    [
        digit(time.hour() / 10),
        digit(time.hour()),
        ':',
        digit(time.minute() / 10),
        digit(time.minute()),
    ]
    .iter()
    .collect()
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
    cell: String,
}

impl<W: Write> Csv<W> {
    const COLUMNS: &str =
        "id,occurred_at,noticed_at,kind,pr,repo,number,title,url,actor,detail,source,host,login\n";

    pub fn new(mut out: W) -> io::Result<Self> {
        out.write_all(Self::COLUMNS.as_bytes())?;
        Ok(Self { out: csv::Writer::from_writer(out), cell: String::new() })
    }

    /// Writes a number, a time or a word of prwatch's own, none of which needs escaping.
    fn value(&mut self, value: impl Display) -> io::Result<()> {
        self.format(value)?;
        self.out.write_field(&self.cell).map_err(csv_error)
    }

    fn name(&mut self, name: impl Display) -> io::Result<()> {
        self.format(name)?;
        self.out.write_field(&*escape::cell(&self.cell)).map_err(csv_error)
    }

    fn text(&mut self, text: &str) -> io::Result<()> {
        self.out.write_field(&*escape::cell(text)).map_err(csv_error)
    }

    fn format(&mut self, value: impl Display) -> io::Result<()> {
        self.cell.clear();
        write!(self.cell, "{value}").map_err(io::Error::other)
    }
}

impl<W: Write> Printer for Csv<W> {
    fn print(&mut self, delta: &Delta) -> io::Result<()> {
        let Delta { key, actor, detail, .. } = delta;
        self.value(delta.id)?;
        self.value(delta.occurred_at)?;
        self.value(delta.noticed_at)?;
        self.value(delta.kind)?;
        self.name(key)?;
        self.name(&key.repository)?;
        self.value(key.number)?;
        self.text(&delta.title)?;
        self.text(&delta.url())?;
        self.text(actor.as_deref().unwrap_or_default())?;
        self.text(detail.as_deref().unwrap_or_default())?;
        self.value(delta.origin)?;
        self.text(key.repository.host.as_str())?;
        self.text(&delta.login)?;
        self.out.write_record(None::<&str>).map_err(csv_error)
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
