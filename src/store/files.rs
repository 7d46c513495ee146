//! The files of a database: their names, their privacy and whether they can be written.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use super::Problem;

/// What SQLite adds to the database's name for its own files.
pub(super) const SIDE_FILES: [&str; 3] = ["-wal", "-shm", "-journal"];

/// Returns whether there is a file. A folder or a device is an error, which SQLite would
/// not explain.
pub(super) fn exists(database: &Path) -> Result<bool, Problem> {
    match database.try_exists().map_err(Problem::io)? {
        true if !database.is_file() => {
            Err(Problem::Io(io::Error::other("it is not a regular file")))
        }
        exists => Ok(exists),
    }
}

/// Follows links, so that every name of a database leads to the same files beside it.
pub(super) fn resolve(database: &Path) -> io::Result<PathBuf> {
    if database.is_symlink() { database.canonicalize() } else { Ok(database.into()) }
}

pub(super) fn sibling(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Returns the first of `path{suffix}-1`, `path{suffix}-2` and so on that does not exist.
pub(super) fn next_free(path: &Path, suffix: &str) -> PathBuf {
    let name = |number: u32| sibling(path, &format!("{suffix}-{number}"));
    name((1..).find(|number| name(*number).symlink_metadata().is_err()).unwrap_or_default())
}

pub(super) fn size(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| metadata.len())
}

/// Opens a file for writing, creating it for its owner alone. SQLite's own files follow its mode.
pub(super) fn create_private(path: &Path) -> Result<File, Problem> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(false).open(path).map_err(Problem::io)
}

pub(super) fn copy_private(from: &Path, to: &Path) -> Result<(), Problem> {
    let mut from = File::open(from).map_err(Problem::io)?;
    io::copy(&mut from, &mut create_private(to)?).map(drop).map_err(Problem::io)
}

/// Removes the files whose names are `path` with these suffixes, as far as they exist.
pub(super) fn remove(path: &Path, suffixes: &[&str]) -> Result<(), Problem> {
    suffixes.iter().try_for_each(|suffix| match fs::remove_file(sibling(path, suffix)) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Problem::io(error)),
        _ => Ok(()),
    })
}

/// A database under construction beside the real one. Dropping it removes what is left of it.
pub(super) struct Scratch(pub PathBuf);

impl Scratch {
    /// Creates an empty file, in place of any that a killed process left.
    pub fn new(path: PathBuf) -> Result<Self, Problem> {
        let scratch = Self(path);
        scratch.clear()?;
        create_private(&scratch.0)?;
        Ok(scratch)
    }

    fn clear(&self) -> Result<(), Problem> {
        remove(&self.0, &SIDE_FILES).and_then(|()| remove(&self.0, &[""]))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // A file that stays is removed before its name is next used.
        let _ = self.clear();
    }
}

/// A new database that is complete, and has yet to take the damaged one's place.
pub(super) const RECOVERED: &str = ".recovered";

/// Puts a complete new database, if there is one, in the damaged one's place.
pub(super) fn finish_recovery(database: &Path) -> Result<(), Problem> {
    let complete = sibling(database, RECOVERED);
    if !complete.exists() {
        return Ok(());
    }
    // The new database must never meet the old one's WAL.
    remove(database, &SIDE_FILES)?;
    fs::rename(complete, database).map_err(Problem::io)
}

/// Fails with the name of the file or folder that would keep SQLite from writing the database.
pub fn check_writable(database: &Path) -> Result<(), Problem> {
    let database = resolve(database).unwrap_or_else(|_| database.into());
    let folder = database.ancestors().skip(1).find(|folder| folder.exists()).map(Path::to_owned);
    let side_files = if has_abandoned_side_files(&database) { &[][..] } else { &SIDE_FILES };
    let files = [""].iter().chain(side_files).map(|suffix| sibling(&database, suffix));
    folder
        .into_iter()
        .chain(files)
        .find(|path| is_read_only(path))
        .map_or(Ok(()), |path| Err(Problem::ReadOnly(path)))
}

/// Another program that reads a read-only database leaves two read-only files that hold nothing.
fn has_abandoned_side_files(database: &Path) -> bool {
    let wal = sibling(database, "-wal");
    is_read_only(&wal) && size(&wal) == 0 && is_read_only(&sibling(database, "-shm"))
}

/// The file is not opened, since closing it would release the locks of SQLite's connections.
#[cfg(unix)]
pub(super) fn is_read_only(path: &Path) -> bool {
    use rustix::io::Errno;
    matches!(
        rustix::fs::access(path, rustix::fs::Access::WRITE_OK),
        Err(Errno::ACCESS | Errno::ROFS | Errno::PERM)
    )
}

#[cfg(not(unix))]
pub(super) fn is_read_only(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.permissions().readonly())
}

/// Returns whether nobody but its owner can read the file.
#[cfg(unix)]
pub fn is_private(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o077 == 0)
}

/// Elsewhere the user's data folder is private as a whole.
#[cfg(not(unix))]
pub fn is_private(_: &Path) -> bool {
    true
}

/// Closes a restored or copied database to others, and opens abandoned side files to its owner.
#[cfg(unix)]
pub(super) fn mend_permissions(database: &Path) {
    use std::os::unix::fs::PermissionsExt;
    for path in ["", "-wal", "-shm"].map(|suffix| sibling(database, suffix)) {
        if !is_private(&path) || is_read_only(&path) {
            // The file may be missing, or its file system may have no permissions.
            let _ = fs::set_permissions(path, PermissionsExt::from_mode(0o600));
        }
    }
}

#[cfg(not(unix))]
pub(super) fn mend_permissions(_: &Path) {}
