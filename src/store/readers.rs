//! The `readers` table: how far each reader has been shown the log, and what it was warned of.

use std::collections::BTreeSet;

use rusqlite::OptionalExtension;

use super::columns::{Json, json};
use super::{Result, Store, Writer, Written};
use crate::args::Reader;
use crate::diff::DeltaId;
use crate::pull::Timestamp;

/// The time is by the machine's clock, since a check that fails never learns GitHub's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReaderState {
    /// The id of the last delta that the reader was shown.
    pub place: DeltaId,

    /// Since when every check for the reader has failed.
    pub failing_since: Option<Timestamp>,
    pub warning_codes: BTreeSet<String>,
}

impl Store {
    /// A reader that has no row yet has seen nothing.
    pub fn reader(&self, reader: &Reader) -> Result<ReaderState> {
        let state = self.read(|db| {
            db.query_one("SELECT * FROM readers WHERE name = ?", [reader.name()], |row| {
                Ok(ReaderState {
                    place: row.get("place")?,

                    failing_since: row.get("failing_since")?,
                    warning_codes: json(row, "warning_codes")?,
                })
            })
            .optional()
        });
        Ok(state?.unwrap_or_default())
    }
}

impl Writer<'_> {
    /// Adds the reader if it is new. It starts where the furthest one stands, except that `cli`
    /// starts at the beginning.
    pub fn enrol(&self, reader: &Reader) -> Written {
        let insert = "INSERT OR IGNORE INTO readers (name, place)
                      SELECT ?1, iif(?1 = ?2, 0, coalesce(max(place), 0)) FROM readers";
        if self.db.execute(insert, (reader.name(), Reader::CLI))? > 0 {
            self.ask_for_backup()?;
        }
        Ok(())
    }

    pub fn save_reader(&self, reader: &Reader, state: &ReaderState) -> rusqlite::Result<()> {
        let sql = "UPDATE readers SET place = max(place, ?), failing_since = ?, warning_codes = ?
                   WHERE name = ?";
        self.db
            .execute(
                sql,
                (state.place, state.failing_since, Json(&state.warning_codes), reader.name()),
            )
            .map(drop)
    }

    pub fn forget_recovery(&self) -> rusqlite::Result<()> {
        self.db.execute("UPDATE housekeeping SET recovery = NULL", []).map(drop)
    }
}
