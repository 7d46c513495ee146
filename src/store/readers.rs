//! The `readers` table: how far each reader has been shown the log.

use rusqlite::OptionalExtension;

use super::{Result, Store};
use crate::model::{DeltaId, Reader};

impl Store {
    /// A reader that has none yet has seen nothing.
    pub fn place(&self, reader: &Reader) -> Result<DeltaId> {
        let sql = "SELECT place FROM readers WHERE name = ?";
        let place =
            self.read(|db| db.query_one(sql, [reader.name()], |row| row.get(0)).optional())?;
        Ok(place.unwrap_or(0))
    }

    /// Starts a new reader where the furthest one stands. `cli` starts at the beginning.
    pub fn enrol(&mut self, reader: &Reader) -> Result<()> {
        if reader.name() == Reader::CLI {
            return Ok(());
        }
        let sql = "INSERT OR IGNORE INTO readers SELECT ?, coalesce(max(place), 0) FROM readers";
        self.write(|writer| Ok(writer.db.execute(sql, [reader.name()]).map(drop)?))
    }

    pub fn move_place(&mut self, reader: &Reader, place: DeltaId) -> Result<()> {
        let sql = "INSERT INTO readers VALUES (?1, ?2)
                   ON CONFLICT (name) DO UPDATE SET place = ?2 WHERE place < ?2";
        self.write(|writer| Ok(writer.db.execute(sql, (reader.name(), place)).map(drop)?))
    }
}
