//! The locks that make checks take turns, and readers of one name too.

use std::fmt::Write as _;
use std::fs::{DirBuilder, File, TryLockError};
use std::path::{Path, PathBuf};

use super::files::{self, sibling};
use super::{Problem, StoreError};
use crate::args::Reader;

/// Readers whose names begin with the same bytes share a lock, which keeps file names short.
const NAME_BYTES: usize = 48;

/// The right to write, held from before the database is opened until the commit.
///
/// SQLite's own locks last for one transaction, so two checks would both record a change.
pub struct Lock {
    _file: File,
    database: PathBuf,
}

/// The right to show a reader its news, held until the reader's place has moved.
///
/// It is taken before the [`Lock`], so a reader that is slow to take its output holds up no other.
pub struct ReaderLock {
    _file: File,
}

impl Lock {
    /// Creates the database's folder if need be. While another process has the lock this calls
    /// `wait`, which may give up.
    pub fn acquire<E: From<StoreError>>(
        database: &Path,
        wait: impl FnMut() -> Result<(), E>,
    ) -> Result<Self, E> {
        let (file, database) = acquire(database, ".lock", wait)?;
        Ok(Self { _file: file, database })
    }

    pub(super) fn database(&self) -> &Path {
        &self.database
    }
}

impl ReaderLock {
    pub fn acquire<E: From<StoreError>>(
        database: &Path,
        reader: &Reader,
        wait: impl FnMut() -> Result<(), E>,
    ) -> Result<Self, E> {
        let mut suffix = String::from(".");
        for byte in reader.name().bytes().take(NAME_BYTES) {
            // Some file systems ignore letter case, and most characters are unsafe in a name.
            let _ = match byte {
                b'a'..=b'z' | b'0'..=b'9' | b'-' => write!(suffix, "{}", char::from(byte)),
                _ => write!(suffix, "_{byte:02x}"),
            };
        }
        Ok(Self { _file: acquire(database, &(suffix + ".lock"), wait)?.0 })
    }
}

fn acquire<E: From<StoreError>>(
    database: &Path,
    suffix: &str,
    mut wait: impl FnMut() -> Result<(), E>,
) -> Result<(File, PathBuf), E> {
    let (file, resolved) = open(database, suffix).map_err(|problem| problem.at(database))?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok((file, resolved)),
            Err(TryLockError::WouldBlock) => wait()?,
            Err(TryLockError::Error(error)) => return Err(Problem::io(error).at(database).into()),
        }
    }
}

fn open(database: &Path, suffix: &str) -> Result<(File, PathBuf), Problem> {
    files::check_writable(database)?;
    if let Some(folder) = database.parent() {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder).map_err(Problem::io)?;
    }
    if !files::exists(database)? && database.is_symlink() {
        // Only a link whose target exists can be followed.
        files::create_private(database)?;
    }
    let database = files::resolve(database).map_err(Problem::io)?;
    let path = sibling(&database, suffix);
    // Locking needs no right to write, and a lock file may have been made read-only with the rest.
    let file = File::open(&path).or_else(|_| files::create_private(&path))?;
    Ok((file, database))
}
