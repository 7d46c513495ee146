//! The SQLite database. All SQL is here and in `migrations/`.
//!
//! Whatever writes a pull request or the log holds the [`Lock`] and works through one
//! [`Writer`] at a time. Whatever only reads takes no lock, and sees the database as of one moment.

mod accounts;
mod archive;
mod backup;
mod columns;
mod conditions;
mod error;
mod events;
mod figures;
mod files;
mod follows;
mod format;
mod given;
mod lock;
mod log;
mod open;
mod readers;
mod recovery;
mod repositories;
mod rows;
mod salvage;
mod snapshots;
mod standings;
mod verify;

use std::cell::Cell;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, Transaction, TransactionBehavior};
use tempfile::TempDir;

pub use error::{Problem, StoreError};
pub use files::{check_writable, is_private};
pub use lock::{Lock, ReaderLock};
pub use readers::ReaderState;
pub use recovery::Rebuilt;
pub use rows::{CheckTally, Finished, Recovery, ReviewStep, Reviewed, StatsRow};
pub use standings::{Standing, Which};

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

/// The result of a step within a transaction. [`Store::write`] explains a failure.
pub type Written = rusqlite::Result<()>;

pub struct Store {
    db: Connection,
    path: PathBuf,
    is_verified: Cell<bool>,
    /// Holds the migrated copy, where a reader met an older format.
    _scratch: Option<TempDir>,
}

/// One transaction.
pub struct Writer<'a> {
    db: Transaction<'a>,
}

impl Store {
    fn on(db: Connection, path: &Path) -> Self {
        Self { db, path: path.into(), is_verified: Cell::new(false), _scratch: None }
    }

    /// Applies all that `write` does, or none of it.
    pub fn write<T>(&mut self, write: impl FnOnce(&Writer) -> rusqlite::Result<T>) -> Result<T> {
        let transact = || {
            let db = self.db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let writer = Writer { db };
            let value = write(&writer)?;
            writer.db.commit()?;
            Ok(value)
        };
        transact().map_err(|error: rusqlite::Error| self.failed(error))
    }

    fn read<T>(&self, read: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        read(&self.db).map_err(|error| self.failed(error))
    }

    fn failed(&self, problem: impl Into<Problem>) -> StoreError {
        let mut problem = problem.into();
        // A query that fails for no plain reason may have met damage.
        if matches!(problem, Problem::Sqlite(_))
            && let Err(damage) = verify::whole_file(&self.db)
            && damage.is_damage()
        {
            problem = damage;
        }
        if problem.is_damage() {
            verify::note_suspicion(&self.path);
        }
        problem.at(&self.path)
    }
}
