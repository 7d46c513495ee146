//! The `readers` table: how far each reader has been shown the log.

use std::str::FromStr;

use rusqlite::OptionalExtension;

use super::{Result, Store};
use crate::model::DeltaId;

/// Someone with a place of their own in the log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reader(String);

impl Reader {
    /// The person at the terminal.
    pub const CLI: &str = "cli";

    pub fn cli() -> Self {
        Self(Self::CLI.into())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("expected a name, such as cron")]
pub struct BadReader;

impl FromStr for Reader {
    type Err = BadReader;

    fn from_str(text: &str) -> Result<Self, BadReader> {
        let name = text.trim();
        let is_valid = !name.is_empty() && !name.contains(char::is_control);
        is_valid.then(|| Self(name.into())).ok_or(BadReader)
    }
}

impl Store {
    /// A reader that has none yet has seen nothing.
    pub fn place(&self, reader: &Reader) -> Result<DeltaId> {
        let sql = "SELECT place FROM readers WHERE name = ?";
        let place = self.read(|db| db.query_one(sql, [&reader.0], |row| row.get(0)).optional())?;
        Ok(place.unwrap_or(0))
    }

    /// Starts a new reader where the furthest one stands. `cli` starts at the beginning.
    pub fn enrol(&mut self, reader: &Reader) -> Result<()> {
        if reader.0 == Reader::CLI {
            return Ok(());
        }
        let sql = "INSERT OR IGNORE INTO readers SELECT ?, coalesce(max(place), 0) FROM readers";
        self.write(|writer| Ok(writer.db.execute(sql, [&reader.0]).map(drop)?))
    }

    pub fn move_place(&mut self, reader: &Reader, place: DeltaId) -> Result<()> {
        let sql = "INSERT INTO readers VALUES (?1, ?2)
                   ON CONFLICT (name) DO UPDATE SET place = ?2 WHERE place < ?2";
        self.write(|writer| Ok(writer.db.execute(sql, (&reader.0, place)).map(drop)?))
    }
}
