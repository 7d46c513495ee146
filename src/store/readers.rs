//! The `readers` table: how far each reader has been shown the log, and what it was warned of.

use std::collections::BTreeSet;

use rusqlite::OptionalExtension;

use super::columns::{Json, json};
use super::{Result, Store, Writer, Written};
use crate::args::Reader;
use crate::diff::DeltaId;
use crate::pull::Timestamp;

/// The times are by the machine's clock, since a check that fails never learns GitHub's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReaderState {
    /// The id of the last delta that the reader was shown.
    pub place: DeltaId,
    /// When a check for the reader last began.
    pub ran_at: Option<Timestamp>,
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
                    ran_at: row.get("ran_at")?,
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
    /// Notes that a check for the reader begins. A new reader starts where the furthest one stands,
    /// except that `cli` starts at the beginning.
    pub fn enrol(&self, reader: &Reader, now: Timestamp) -> Written {
        let update = "UPDATE readers SET ran_at = ? WHERE name = ?";
        if self.db.execute(update, (now, reader.name()))? > 0 {
            return Ok(());
        }
        let insert = "INSERT INTO readers (name, place, ran_at)
                      SELECT ?1, iif(?1 = ?2, 0, coalesce(max(place), 0)), ?3 FROM readers";
        self.db.execute(insert, (reader.name(), Reader::CLI, now))?;
        self.ask_for_backup()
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
