//! What can be wrong with the database.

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
    #[error("is corrupt: it holds a value that cannot be read")]
    DamagedValue,
    #[error("is corrupt: its schema has changed")]
    ChangedSchema,
    #[error("is corrupt: it is empty, though it has a backup")]
    Emptied,
    #[error("is missing, though it has a backup")]
    Missing,
    #[error("belongs to another program")]
    Foreign,
    #[error("was written by a newer prwatch")]
    Newer,
    #[error("is being written by another program")]
    Busy,
    #[error("cannot be written, because {} is read-only", .0.display())]
    ReadOnly(PathBuf),
    #[error("cannot be written, because the disk is full")]
    Full,
    #[error("could not be migrated: {0}")]
    Migration(Box<refinery::Error>),
    #[error("could not be used: {0}")]
    Sqlite(rusqlite::Error),
    #[error("could not be used: {0}")]
    Io(io::Error),
}

impl Problem {
    pub fn at(self, path: &Path) -> StoreError {
        StoreError { path: path.into(), problem: self }
    }

    pub fn is_damage(&self) -> bool {
        matches!(
            self,
            Self::Corrupt
                | Self::ChangedSchema
                | Self::DamagedValue
                | Self::Emptied
                | Self::Missing
        )
    }

    /// Explains a failure to use the database's file, or a file beside it.
    pub fn io(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::Full,
            _ => Self::Io(error),
        }
    }

    fn of(error: &rusqlite::Error) -> Option<Self> {
        use rusqlite::Error as E;
        let is_about_a_value = matches!(
            error,
            E::FromSqlConversionFailure(..)
                | E::IntegralValueOutOfRange(..)
                | E::InvalidColumnType(..)
                | E::Utf8Error(..)
                // Only a row that another row refers to is ever expected to exist.
                | E::QueryReturnedNoRows
        );
        match error.sqlite_error_code() {
            _ if is_about_a_value || error.to_string().contains("malformed JSON") => {
                Some(Self::DamagedValue)
            }
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Some(Self::Corrupt),
            _ if error.to_string().contains("unsupported file format") => Some(Self::Corrupt),
            Some(ErrorCode::DatabaseBusy) => Some(Self::Busy),
            Some(ErrorCode::DiskFull) => Some(Self::Full),
            _ => None,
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
