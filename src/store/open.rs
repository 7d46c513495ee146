//! Opening a database: telling whose it is, and migrating it.

use std::cmp::Ordering;
use std::fmt::Write as _;
use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE as KEEP_WAL_ON_CLOSE;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::files::{self, sibling};
use super::{Lock, Problem, Result, Store, backup, recovery, verify};

mod embedded {
    refinery::embed_migrations!("migrations");
}

// These are stated here because asking refinery compiles a regex, which slows every start.
const FIRST_MIGRATION: &str = "create_prwatch";
const LATEST_VERSION: u32 = 3;

/// How long to wait for a write made outside prwatch, such as in `sqlite3`.
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Empty,
    Older,
    Current,
}

impl Store {
    /// Opens the locked database for writing, creating or migrating it as needed.
    pub fn open(lock: &Lock) -> Result<Self> {
        let path = lock.database();
        let db = open_to_write(path).map_err(|problem| problem.at(path))?;
        Ok(Self { db, path: path.into(), _scratch: None })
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
            (format == Format::Current).then(|| prepare_to_write(db, path)).transpose()
        };
        let db = open().map_err(|problem: Problem| problem.at(path))?;
        Ok(db.map(|db| Self { db, path: path.into(), _scratch: None }))
    }

    /// Creates and changes nothing, and waits for no check. Returns `None` if there is no database.
    pub fn open_to_read(path: &Path) -> Result<Option<Self>> {
        open_to_read(path).map_err(|problem| problem.at(path))
    }
}

fn open_to_write(path: &Path) -> Result<Connection, Problem> {
    recovery::finish(path)?;
    if !path.exists() {
        backup::set_aside(path)?;
        files::create_private(path)?;
    }
    if files::is_read_only(&sibling(path, "-shm")) {
        files::mend_permissions(path);
    }
    let (db, format) = connect(path)?;
    if format == Format::Older {
        verify::whole_file(&db)?;
        backup::write(&db, path)?;
    }
    let mut db = prepare_to_write(db, path)?;
    if format != Format::Current {
        migrate(&mut db)?;
    }
    Ok(db)
}

fn prepare_to_write(db: Connection, path: &Path) -> Result<Connection, Problem> {
    files::mend_permissions(path);
    db.set_db_config(KEEP_WAL_ON_CLOSE, false)?;
    db.pragma_update(None, "journal_mode", "WAL")?;
    // Recovery may read every page, and must not find an old version of a row on a free page.
    db.pragma_update(None, "secure_delete", true)?;
    Ok(db)
}

fn open_to_read(path: &Path) -> Result<Option<Store>, Problem> {
    if !files::exists(path)? {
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
        Format::Older => {
            let copy =
                scratch.insert(tempfile::tempdir().map_err(Problem::io)?).path().join("prwatch.db");
            files::create_private(&copy)?;
            backup::copy(&db, &copy)?;
            db = Connection::open(copy)?;
            migrate(&mut db)?;
        }
    }
    db.execute_batch("PRAGMA query_only = ON; BEGIN")?;
    Ok(Some(Store { db, path: path.into(), _scratch: scratch }))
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
    // SQLite would discard the WAL of an empty file, and recovery may need it.
    if files::size(path) == 0 && backup::path(&resolved).exists() {
        return Err(Problem::Emptied);
    }
    let has_wal = sibling(&resolved, "-wal").exists();
    let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE;
    let db = Connection::open_with_flags(path, flags)?;
    // Closing would fold the WAL into a file that may not be ours to change.
    db.set_db_config(KEEP_WAL_ON_CLOSE, has_wal)?;
    db.busy_timeout(BUSY_TIMEOUT)?;
    match identify(&db)? {
        Format::Empty if backup::path(&resolved).exists() => Err(Problem::Emptied),
        format => Ok((db, format)),
    }
}

fn connect_immutable(path: &Path) -> Result<(Connection, Format), Problem> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let db = Connection::open_with_flags(uri(path) + "?immutable=1", flags)?;
    let format = identify(&db)?;
    Ok((db, format))
}

fn identify(db: &Connection) -> Result<Format, Problem> {
    // Both queries share a snapshot, since a first check may be migrating right now.
    let db = db.unchecked_transaction()?;
    let tables: Vec<String> = db
        .prepare("SELECT tbl_name FROM sqlite_schema")?
        .query_map([], |row| row.get("tbl_name"))?
        .collect::<Result<_, _>>()?;
    let is_history = |table: &String| table == "refinery_schema_history";
    let mut applied: Vec<(u32, String)> = Vec::new();
    if tables.iter().any(is_history) {
        let mut select =
            db.prepare("SELECT version, name FROM refinery_schema_history ORDER BY version")?;
        let rows = select.query_map([], |row| Ok((row.get("version")?, row.get("name")?)))?;
        applied = rows.collect::<Result<_, _>>().map_err(|error| match Problem::from(error) {
            Problem::DamagedValue => Problem::Foreign,
            other => other,
        })?;
    }
    match (applied.first(), applied.last()) {
        (Some((1, name)), Some((version, _))) if name == FIRST_MIGRATION => {
            match version.cmp(&LATEST_VERSION) {
                Ordering::Less => Ok(Format::Older),
                Ordering::Equal => Ok(Format::Current),
                Ordering::Greater => Err(Problem::Newer),
            }
        }
        (None, _) if tables.iter().all(is_history) => Ok(Format::Empty),
        _ => Err(Problem::Foreign),
    }
}

pub(super) fn migrate(db: &mut Connection) -> Result<(), Problem> {
    embedded::migrations::runner().set_grouped(true).run(db)?;
    Ok(())
}

/// Spells a path for SQLite, whatever bytes it holds.
pub(super) fn uri(path: &Path) -> String {
    let mut uri = String::from("file:");
    for byte in path.as_os_str().as_encoded_bytes() {
        let _ = write!(uri, "%{byte:02X}");
    }
    uri
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_constants_match_the_migrations() {
        let mut db = Connection::open_in_memory().unwrap();
        migrate(&mut db).unwrap();
        assert!(matches!(identify(&db), Ok(Format::Current)));
    }
}
