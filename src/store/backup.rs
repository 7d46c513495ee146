//! The daily copy of the database, from which recovery starts.

use std::fs;
use std::path::{Path, PathBuf};

use chrono::TimeDelta;
use rusqlite::{Connection, OptionalExtension};

use super::files::{self, Scratch, sibling};
use super::{Problem, Result, Store, Writer, Written, format};
use crate::diff::DeltaId;
use crate::pull::Timestamp;

const SUFFIX: &str = ".backup";
const INTERVAL: TimeDelta = TimeDelta::days(1);

impl Store {
    pub fn backed_up_at(&self) -> Result<Option<Timestamp>> {
        let sql = "SELECT backed_up_at FROM housekeeping";
        if !files::resolve(&self.path).is_ok_and(|database| path(&database).exists()) {
            return Ok(None);
        }
        self.read(|db| db.query_one(sql, [], |row| row.get("backed_up_at")))
    }

    /// Returns whether it is time to verify the whole file and to copy it.
    pub fn is_backup_due(&self, now: Timestamp) -> Result<bool> {
        // A date in the future is from a clock that was wrong.
        Ok(self.backed_up_at()?.is_none_or(|at| (now - at).abs() >= INTERVAL))
    }

    /// Replaces the backup, unless the database is damaged.
    pub fn back_up(&mut self, now: Timestamp) -> Result<()> {
        self.verify()?;
        write(&self.db, &self.path).map_err(|problem| self.failed(problem))?;
        self.write(|writer| {
            writer.db.execute("UPDATE housekeeping SET backed_up_at = ?", [now]).map(drop)
        })
    }
}

impl Writer<'_> {
    /// A recovery from a backup that lacks an account or a reader would cost that one its news.
    pub(super) fn ask_for_backup(&self) -> Written {
        self.db.execute("UPDATE housekeeping SET backed_up_at = NULL", []).map(drop)
    }
}

pub(super) fn path(database: &Path) -> PathBuf {
    sibling(database, SUFFIX)
}

pub(super) fn write(db: &Connection, database: &Path) -> Result<(), Problem> {
    let draft = Scratch::new(sibling(database, ".backup.new"))?;
    copy(db, &draft.0)?;
    // SQLite does not flush this copy, and a power cut must not leave an empty backup.
    files::create_private(&draft.0)?.sync_all().map_err(Problem::io)?;
    if !holds_last_delta_of_backup(db, database).unwrap_or(false) {
        set_aside(database)?;
    }
    fs::rename(&draft.0, path(database)).map_err(Problem::io)
}

/// Returns whether the database goes on from its backup, and so has all that the backup has.
fn holds_last_delta_of_backup(db: &Connection, database: &Path) -> rusqlite::Result<bool> {
    let last = "SELECT id, node_id, noticed_at FROM deltas ORDER BY id DESC LIMIT 1";
    let last: Option<(DeltaId, String, String)> =
        format::immutable(&path(database))?.query_one(last, [], |row| row.try_into()).optional()?;
    let same = "SELECT 1 FROM deltas WHERE id = ? AND node_id = ? AND noticed_at = ?";
    last.map_or(Ok(true), |last| db.prepare(same)?.exists(last))
}

/// Copies the database into an empty file.
pub(super) fn copy(db: &Connection, file: &Path) -> Result<(), Problem> {
    db.execute("VACUUM INTO ?", [format::uri(file)])?;
    Ok(())
}

/// Keeps the backup of another database from being replaced.
fn set_aside(database: &Path) -> Result<(), Problem> {
    if !path(database).exists() {
        return Ok(());
    }
    fs::rename(path(database), files::next_free(database, SUFFIX)).map_err(Problem::io)
}
