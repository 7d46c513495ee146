//! What can be wrong with the database, and what to do about it.

use std::error::Error as _;
use std::io;
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

#[derive(Debug, thiserror::Error)]
#[error("the database {} {problem}", path.display())]
pub struct StoreError {
    pub path: PathBuf,
    pub problem: Problem,
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("is corrupt")]
    Corrupt,
    #[error("belongs to another program")]
    Foreign,
    #[error("was written by a newer prwatch")]
    Newer,
    #[error("is being written by another program")]
    Busy,
    #[error("could not be migrated: {0}")]
    Migration(Box<refinery::Error>),
    #[error("could not be used: {0}")]
    Sqlite(rusqlite::Error),
    #[error("could not be used: {0}")]
    Io(#[from] io::Error),
}

impl Problem {
    pub(super) fn at(self, path: &Path) -> StoreError {
        StoreError { path: path.into(), problem: self }
    }

    fn of(error: &rusqlite::Error) -> Option<Self> {
        match error.sqlite_error_code()? {
            ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase => Some(Self::Corrupt),
            ErrorCode::DatabaseBusy => Some(Self::Busy),
            _ => None,
        }
    }

    pub fn hint(&self) -> &'static str {
        match self {
            Self::Corrupt => {
                "Restore a backup, or move the file away to start afresh. `prwatch check` moves \
                 it by itself when it meets the damage."
            }
            Self::Foreign => "It was left untouched. Choose another file with --db or PRWATCH_DB.",
            Self::Newer => "It was left untouched. Please upgrade prwatch.",
            Self::Busy => "End that program's transaction, and try again.",
            Self::Migration(_) | Self::Sqlite(_) | Self::Io(_) => {
                "Nothing was lost. Make sure that the disk has room and that you may write to \
                 the file and its folder, or choose another with --db."
            }
        }
    }
}

impl From<rusqlite::Error> for Problem {
    fn from(error: rusqlite::Error) -> Self {
        Self::of(&error).unwrap_or(Self::Sqlite(error))
    }
}

impl From<refinery::Error> for Problem {
    fn from(error: refinery::Error) -> Self {
        let cause = error.source().and_then(|source| source.downcast_ref());
        cause.and_then(Self::of).unwrap_or(Self::Migration(error.into()))
    }
}
