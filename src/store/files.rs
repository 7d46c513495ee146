//! The files of a database: their privacy, the lock, and setting a corrupt one aside.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::{Problem, Result};

/// The right to write, held from before the database is opened until the reader's place has
/// moved. SQLite's own locks last one transaction, and two checks would both report a change.
pub struct Lock {
    file: File,
    /// With links resolved, so that every name of a database leads to one lock.
    database: PathBuf,
}

impl Lock {
    /// Creates what is missing. While another process has the lock it calls `wait`, which may
    /// give up.
    pub fn acquire<E: From<super::StoreError>>(
        database: &Path,
        mut wait: impl FnMut() -> Result<(), E>,
    ) -> Result<Self, E> {
        let failed = |error| Problem::Io(error).at(database);
        let lock = Self::open(database).map_err(failed)?;
        loop {
            match lock.file.try_lock() {
                Ok(()) => return Ok(lock),
                Err(TryLockError::WouldBlock) => wait()?,
                Err(TryLockError::Error(error)) => return Err(failed(error).into()),
            }
        }
    }

    fn open(database: &Path) -> io::Result<Self> {
        if let Some(folder) = database.parent() {
            let mut builder = DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
            builder.recursive(true).create(folder)?;
        }
        let database = if database.is_symlink() {
            create_private(database)?;
            database.canonicalize()?
        } else {
            database.to_owned()
        };
        exists(&database)?;
        Ok(Self { file: create_private(&sibling(&database, ".lock"))?, database })
    }

    pub(super) fn database(&self) -> &Path {
        &self.database
    }

    /// Moves the database, which must be closed, to the next free `.corrupt-N`.
    pub fn set_aside(&self) -> Result<PathBuf> {
        let name = |n| sibling(&self.database, &format!(".corrupt-{n}"));
        let mut n = 1u32;
        while name(n).symlink_metadata().is_ok() {
            n += 1;
        }
        // The main file goes last: a fresh database must never meet the old one's WAL.
        for suffix in ["-wal", "-shm", "-journal", ""] {
            match fs::rename(sibling(&self.database, suffix), sibling(&name(n), suffix)) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => {
                    return Err(Problem::Io(error).at(&self.database));
                }
                _ => {}
            }
        }
        Ok(name(n))
    }
}

/// Whether there is a file. A folder or a device is an error, which SQLite would not explain.
pub(super) fn exists(database: &Path) -> io::Result<bool> {
    match database.try_exists()? {
        true if !database.is_file() => Err(io::Error::other("it is not a regular file")),
        exists => Ok(exists),
    }
}

pub(super) fn sibling(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Opens a file for writing, creating it for its owner alone. SQLite's own files follow its mode.
pub(super) fn create_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(false).open(path)
}

/// Whether nobody but its owner can read the file.
#[cfg(unix)]
pub fn is_private(path: &Path) -> io::Result<bool> {
    use std::os::unix::fs::PermissionsExt;
    Ok(path.metadata()?.permissions().mode() & 0o077 == 0)
}

/// Elsewhere the user's data folder is private as a whole.
#[cfg(not(unix))]
pub fn is_private(_: &Path) -> io::Result<bool> {
    Ok(true)
}

/// Closes a restored or copied database to others, where the file system has permissions at all.
pub(super) fn make_private(database: &Path) {
    for path in ["", "-wal", "-shm"].map(|suffix| sibling(database, suffix)) {
        if matches!(is_private(&path), Ok(false)) {
            #[cfg(unix)]
            let _ = fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o600));
        }
    }
}
