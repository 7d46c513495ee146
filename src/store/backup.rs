//! The weekly copy of the database, from which recovery takes what damage has destroyed.

use std::fs;
use std::path::{Path, PathBuf};

use chrono::TimeDelta;
use rusqlite::Connection;

use super::files::{self, Scratch, sibling};
use super::{Problem, Result, Store, open};
use crate::pull::Timestamp;

const SUFFIX: &str = ".backup";
const INTERVAL: TimeDelta = TimeDelta::weeks(1);

impl Store {
    pub fn backed_up_at(&self) -> Result<Option<Timestamp>> {
        let sql = "SELECT backed_up_at FROM housekeeping";
        let at: Option<_> = self.read(|db| db.query_one(sql, [], |row| row.get("backed_up_at")))?;
        Ok(at.filter(|_| files::resolve(&self.path).is_ok_and(|database| path(&database).exists())))
    }

    pub fn is_backup_due(&self, now: Timestamp) -> Result<bool> {
        // A date in the future is from a clock that was wrong.
        Ok(self.backed_up_at()?.is_none_or(|at| (now - at).abs() >= INTERVAL))
    }

    /// Replaces the backup. Call [`Store::verify`] first, so that damage never replaces a
    /// sound copy.
    pub fn back_up(&mut self, now: Timestamp) -> Result<()> {
        write(&self.db, &self.path).map_err(|problem| self.failed(problem))?;
        self.write(|writer| {
            writer.db.execute("UPDATE housekeeping SET backed_up_at = ?", [now]).map(drop)
        })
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
    fs::rename(&draft.0, path(database)).map_err(Problem::io)
}

/// Copies the database into an empty file.
pub(super) fn copy(db: &Connection, file: &Path) -> Result<(), Problem> {
    db.execute("VACUUM INTO ?", [open::uri(file)])?;
    Ok(())
}

/// Keeps the backup of a database that is gone from being replaced by that of a new database.
pub(super) fn set_aside(database: &Path) -> Result<(), Problem> {
    if !path(database).exists() {
        return Ok(());
    }
    fs::rename(path(database), files::next_free(database, SUFFIX)).map_err(Problem::io)
}
