//! The file in which the schedule's runs are noted.
//!
//! It is not in the database, since a run can fail for the very reason that it cannot write there.

use std::fs;
use std::path::{Path, PathBuf};

use super::files;
use crate::config::ConfigError;
use crate::error::Result;
use crate::pull::Timestamp;
use crate::query::{ScheduleRecord, Trouble};

fn path() -> Option<PathBuf> {
    Some(dirs::data_local_dir()?.join("prwatch").join("schedule.json"))
}

/// A record that cannot be read is as good as none.
pub fn read() -> Option<ScheduleRecord> {
    serde_json::from_slice(&fs::read(path()?).ok()?).ok()
}

/// The record is renamed into place, since a prompt may read it at any moment.
pub fn write(record: &ScheduleRecord) -> Result<()> {
    let path = path().ok_or(ConfigError::NoDataFolder)?;
    let draft = path.with_extension("new");
    let json =
        serde_json::to_string(record).map_err(|error| files::failed(&path, &error.into()))?;
    files::write(&draft, &json)?;
    fs::rename(draft, &path).map_err(|error| files::failed(&path, &error))
}

pub fn remove() -> Result<()> {
    path().map_or(Ok(()), |path| files::remove(&path))
}

pub fn trouble(record: &ScheduleRecord, now: Timestamp) -> Option<Trouble> {
    record.trouble(record.program.exists(), now)
}

/// Notes a check of this database that may have been the schedule's.
pub fn note_run(database: &Path, at: Timestamp, failure: Option<String>) -> Result<()> {
    match read().filter(|record| record.database == database) {
        Some(record) => write(&ScheduleRecord { last_run_at: Some(at), failure, ..record }),
        None => Ok(()),
    }
}
