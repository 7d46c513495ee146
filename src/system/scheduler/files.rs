//! The files that make up a scheduler's entry.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::error::{Error, Result};

/// Writes the files and lets the scheduler take them. If that fails, they are put back as they
/// were.
pub(super) fn replace(
    files: &[(PathBuf, String)],
    activate: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let before = files.iter().map(|(path, _)| read(path)).collect::<Result<Vec<_>>>()?;
    let result =
        files.iter().try_for_each(|(path, text)| write(path, text)).and_then(|()| activate());
    if result.is_err() {
        for ((path, _), text) in files.iter().zip(before) {
            // The first failure is the one to report.
            let _ = text.map_or_else(|| remove(path), |text| write(path, &text));
        }
    }
    result
}

pub(super) fn read(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some).map_err(|error| failed(path, &error)),
    }
}

pub(super) fn write(path: &Path, text: &str) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)
        .and_then(|()| fs::write(path, text))
        .map_err(|error| failed(path, &error))
}

pub(super) fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(failed(path, &error)),
        _ => Ok(()),
    }
}

pub(super) fn failed(path: &Path, error: &io::Error) -> Error {
    Error::System {
        cause: format!("{} could not be used: {error}", path.display()),
        hint: "Make sure that the disk has room, that you may write to that folder, and that no \
               other program holds the file open.",
    }
}
