//! Opening a database: telling whose it is, and migrating it.

use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE as KEEP_WAL_ON_CLOSE;
use rusqlite::{Connection, ErrorCode, OpenFlags};
use tempfile::TempDir;

use super::files::{self, sibling};
use super::format::{FIRST_MIGRATION, LATEST_VERSION, immutable, migrate};
use super::{Lock, Problem, Result, Store, backup, verify};

/// How long to wait for a write made outside prwatch, such as in `sqlite3`.
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Empty,
    Older(u32),
    Current,
}

impl Store {
    /// Opens the locked database for writing, creating or migrating it as needed.
    pub fn open(lock: &Lock) -> Result<Self> {
        let path = lock.database();
        let db = open_to_write(path).map_err(|problem| problem.at(path))?;
        Ok(Self::on(db, path))
    }

    /// Opens the database for a write that no check depends on, such as a reader's place.
    ///
    /// Returns `None` if the database must first be created or migrated, which takes the lock.
    pub fn open_without_lock(path: &Path) -> Result<Option<Self>> {
        let open = || {
            if !files::exists(path)? {
                return Ok(None);
            }
            files::check_writable(path)?;
            let (db, format) = connect(path)?;
            if format == Format::Current { prepare_to_write(db, path).map(Some) } else { Ok(None) }
        };
        let db = open().map_err(|problem: Problem| problem.at(path))?;
        Ok(db.map(|db| Self::on(db, path)))
    }

    /// Creates and changes nothing, and waits for no check. Returns `None` if there is no database.
    pub fn open_to_read(path: &Path) -> Result<Option<Self>> {
        open_to_read(path).map_err(|problem| problem.at(path))
    }
}

fn open_to_write(path: &Path) -> Result<Connection, Problem> {
    files::finish_recovery(path)?;
    if !exists(path)? {
        files::create_private(path)?;
    }
    if files::is_read_only(&sibling(path, "-shm")) {
        files::mend_permissions(path);
    }
    let (db, format) = connect(path)?;
    if let Format::Older(version) = format {
        verify::structure(&db, version)?;
        verify::values(&migrated_copy(&db, version)?.0)?;
        backup::write(&db, path)?;
    }
    let mut db = prepare_to_write(db, path)?;
    if format != Format::Current {
        migrate(&mut db, LATEST_VERSION)?;
    }
    Ok(db)
}

fn prepare_to_write(db: Connection, path: &Path) -> Result<Connection, Problem> {
    files::mend_permissions(path);
    db.set_db_config(KEEP_WAL_ON_CLOSE, false)?;
    db.pragma_update(None, "journal_mode", "WAL")?;
    Ok(db)
}

/// A file that is missing beside its backup is damage, and no fresh start.
fn exists(path: &Path) -> Result<bool, Problem> {
    match files::exists(path)? {
        false if backup::path(path).exists() => Err(Problem::Missing),
        exists => Ok(exists),
    }
}

fn open_to_read(path: &Path) -> Result<Option<Store>, Problem> {
    if !exists(path)? {
        return Ok(None);
    }
    // Reading in WAL mode makes files beside the database. That fails on a full disk or in a
    // read-only folder, and a read-only database would leave them read-only. With nothing in the
    // WAL, the main file alone can be read instead.
    let is_whole =
        || files::resolve(path).is_ok_and(|path| files::size(&sibling(&path, "-wal")) == 0);
    let (mut db, format) = if files::is_read_only(path) && is_whole() {
        connect_immutable(path)?
    } else {
        match connect(path) {
            Err(problem) if is_about_side_files(&problem) && is_whole() => connect_immutable(path)?,
            other => other?,
        }
    };
    let mut scratch = None;
    match format {
        Format::Empty => return Ok(None),
        Format::Current => {}
        // Migrating the file itself takes the lock, so a reader migrates a copy.
        Format::Older(version) => {
            let (copy, folder) = migrated_copy(&db, version)?;
            (db, scratch) = (copy, Some(folder));
        }
    }
    db.execute_batch("PRAGMA query_only = ON; BEGIN")?;
    Ok(Some(Store { _scratch: scratch, ..Store::on(db, path) }))
}

/// Returns a migrated copy of an older database, and the folder that holds the copy.
fn migrated_copy(db: &Connection, version: u32) -> Result<(Connection, TempDir), Problem> {
    // A migration that meets a damaged schema could do anything.
    verify::schema(db, version)?;
    let folder = tempfile::tempdir().map_err(Problem::io)?;
    let path = folder.path().join("prwatch.db");
    files::create_private(&path)?;
    backup::copy(db, &path)?;
    let mut copy = Connection::open(path)?;
    migrate(&mut copy, LATEST_VERSION)?;
    Ok((copy, folder))
}

/// Opens a private copy of a backup, migrates it, and fails unless all of it is sound.
pub(super) fn open_restored(path: &Path) -> Result<Connection, Problem> {
    let mut db = Connection::open(path)?;
    match identify(&db, true)? {
        Format::Empty => return Err(Problem::Emptied),
        Format::Older(version) => {
            verify::structure(&db, version)?;
            migrate(&mut db, LATEST_VERSION)?;
        }
        Format::Current => verify::structure(&db, LATEST_VERSION)?,
    }
    verify::values(&db)?;
    Ok(db)
}

fn is_about_side_files(problem: &Problem) -> bool {
    use ErrorCode::{CannotOpen, ReadOnly, SystemIoFailure};
    match problem {
        Problem::Sqlite(error) => {
            matches!(error.sqlite_error_code(), Some(ReadOnly | CannotOpen | SystemIoFailure))
        }
        other => matches!(other, Problem::Full),
    }
}

fn connect(path: &Path) -> Result<(Connection, Format), Problem> {
    let resolved = files::resolve(path).map_err(Problem::io)?;
    let has_backup = backup::path(&resolved).exists();
    // SQLite would discard the WAL of an empty file, and recovery keeps that too.
    if files::size(path) == 0 && has_backup {
        return Err(Problem::Emptied);
    }
    let has_wal = sibling(&resolved, "-wal").exists();
    let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE;
    let db = Connection::open_with_flags(path, flags)?;
    // Closing would fold the WAL into a file that may not be ours to change.
    db.set_db_config(KEEP_WAL_ON_CLOSE, has_wal)?;
    db.busy_timeout(BUSY_TIMEOUT)?;
    let format = identify(&db, has_backup)?;
    Ok((db, format))
}

fn connect_immutable(path: &Path) -> Result<(Connection, Format), Problem> {
    let db = immutable(path)?;
    let format = identify(&db, backup::path(path).exists())?;
    Ok((db, format))
}

fn identify(db: &Connection, has_backup: bool) -> Result<Format, Problem> {
    // The queries share a snapshot, since a first check may be migrating right now.
    let db = db.unchecked_transaction()?;
    let others = "SELECT 1 FROM sqlite_schema WHERE tbl_name <> 'refinery_schema_history'";
    if !db.prepare(others)?.exists([])? {
        return if has_backup { Err(Problem::Emptied) } else { Ok(Format::Empty) };
    }
    let applied = match applied_migrations(&db) {
        Ok(applied) => applied,
        Err(error) if error.sqlite_error_code().is_none_or(|code| code == ErrorCode::Unknown) => {
            Vec::new()
        }
        Err(error) => return Err(error.into()),
    };
    let is_named_ours = applied.first().is_some_and(|(_, name)| name == FIRST_MIGRATION);
    let in_order =
        applied.iter().zip(1..).take_while(|((version, _), next)| version == next).count();
    let version = u32::try_from(in_order).unwrap_or(u32::MAX);
    if is_named_ours && in_order == applied.len() && version <= LATEST_VERSION {
        Ok(if version == LATEST_VERSION { Format::Current } else { Format::Older(version) })
    } else if is_named_ours && (version >= LATEST_VERSION || !has_backup) {
        Err(Problem::Newer)
    } else if has_backup && db.table_exists(None, "deltas")? {
        // The file is prwatch's own, and its record of migrations is damaged.
        Err(Problem::Corrupt)
    } else {
        Err(Problem::Foreign)
    }
}

fn applied_migrations(db: &Connection) -> rusqlite::Result<Vec<(u32, String)>> {
    let sql = "SELECT version, name FROM refinery_schema_history ORDER BY version";
    db.prepare(sql)?.query_map([], |row| row.try_into())?.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_constants_match_the_migrations() {
        let mut db = Connection::open_in_memory().unwrap();
        migrate(&mut db, u32::from(u16::MAX)).unwrap();
        assert!(matches!(identify(&db, false), Ok(Format::Current)));
    }
}
