//! The SQLite database. All SQL is here and in `migrations/`.
//!
//! Whatever writes holds the [`Lock`] and works through one [`Writer`] at a time. Whatever only
//! reads takes no lock, and sees the database as of one moment.

mod accounts;
mod checks;
mod columns;
mod conditions;
mod error;
mod files;
mod log;
mod open;
mod readers;
mod repositories;
mod snapshot;

use std::path::PathBuf;

use rusqlite::{Connection, Transaction, TransactionBehavior};
use tempfile::TempDir;

pub use accounts::AccountRow;
pub use error::{Problem, StoreError};
pub use files::{Lock, is_private};

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

pub struct Store {
    db: Connection,
    path: PathBuf,
    /// Holds the migrated copy, where a reader met an older format.
    _scratch: Option<TempDir>,
}

/// One transaction.
pub struct Writer<'a> {
    db: Transaction<'a>,
}

impl Store {
    /// Applies all that `write` does, or none of it.
    pub fn write<T>(&mut self, write: impl FnOnce(&Writer) -> Result<T, Problem>) -> Result<T> {
        let transact = || {
            let db = self.db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let writer = Writer { db };
            let value = write(&writer)?;
            writer.db.commit()?;
            Ok(value)
        };
        transact().map_err(|problem: Problem| problem.at(&self.path))
    }

    fn read<T>(&self, read: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        read(&self.db).map_err(|error| self.failed(error))
    }

    fn failed(&self, error: rusqlite::Error) -> StoreError {
        Problem::from(error).at(&self.path)
    }
}
