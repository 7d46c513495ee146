//! Opening a database: telling whose it is, and migrating it.

use std::cmp::Ordering;
use std::fmt::Write as _;
use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE as KEEP_WAL_ON_CLOSE;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::files::{self, sibling};
use super::{Lock, Problem, Result, Store};

mod embedded {
    refinery::embed_migrations!("migrations");
}

// Stated here because asking refinery compiles a regex, which takes a third of a short `history`.
const FIRST_MIGRATION: &str = "create_prwatch";
const LATEST_VERSION: u32 = 2;

/// How long to wait for a write made outside prwatch, such as in `sqlite3`.
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

/// A check reads a file up to this size through. In a larger one that would slow it down, so
/// damage shows when it is met.
const MAX_SCANNED_BYTES: u64 = 2 << 20;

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

    /// Creates and changes nothing, and waits for no check. `None` if there is no database yet.
    pub fn open_to_read(path: &Path) -> Result<Option<Self>> {
        open_to_read(path).map_err(|problem| problem.at(path))
    }

    /// Reads the whole file, and fails if any of it is damaged.
    pub fn verify(&self) -> Result<()> {
        scan(&self.db, "integrity_check").map_err(|problem| problem.at(&self.path))
    }
}

fn open_to_write(path: &Path) -> Result<Connection, Problem> {
    if !path.exists() {
        files::create_private(path)?;
    }
    let (mut db, format) = connect(path)?;
    if path.metadata()?.len() <= MAX_SCANNED_BYTES {
        scan(&db, "quick_check")?;
    }
    files::make_private(path);
    db.set_db_config(KEEP_WAL_ON_CLOSE, false)?;
    db.pragma_update(None, "journal_mode", "WAL")?;
    if format != Format::Current {
        migrate(&mut db)?;
    }
    Ok(db)
}

fn open_to_read(path: &Path) -> Result<Option<Store>, Problem> {
    if !files::exists(path)? {
        return Ok(None);
    }
    let (mut db, format) = match connect(path) {
        Err(Problem::Sqlite(error)) if lacks_only_side_files(&error, &path.canonicalize()?) => {
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
            let db = Connection::open_with_flags(immutable_uri(path), flags)?;
            let format = identify(&db)?;
            (db, format)
        }
        other => other?,
    };
    let mut scratch = None;
    match format {
        Format::Empty => return Ok(None),
        Format::Current => {}
        // Migrating the file itself takes the lock, so a reader migrates a copy.
        Format::Older => {
            let copy = scratch.insert(tempfile::tempdir()?).path().join("prwatch.db");
            files::create_private(&copy)?;
            db.execute("VACUUM INTO ?", [copy.to_string_lossy()])?;
            db = Connection::open(copy)?;
            migrate(&mut db)?;
        }
    }
    db.execute_batch("PRAGMA query_only = ON; BEGIN")?;
    Ok(Some(Store { db, path: path.into(), _scratch: scratch }))
}

fn connect(path: &Path) -> Result<(Connection, Format), Problem> {
    let has_wal = sibling(&path.canonicalize()?, "-wal").exists();
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let db = Connection::open_with_flags(path, flags)?;
    // Closing would fold the WAL into a file that may not be ours to change.
    db.set_db_config(KEEP_WAL_ON_CLOSE, has_wal)?;
    db.busy_timeout(BUSY_TIMEOUT)?;
    let format = identify(&db)?;
    Ok((db, format))
}

fn identify(db: &Connection) -> Result<Format, Problem> {
    // One snapshot for both queries, since a first check may be migrating right now.
    let db = db.unchecked_transaction()?;
    let tables: Vec<String> = db
        .prepare("SELECT tbl_name FROM sqlite_schema")?
        .query_map([], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    let is_history = |table: &String| table == "refinery_schema_history";
    let mut applied: Vec<(u32, String)> = Vec::new();
    if tables.iter().any(is_history) {
        applied = db
            .prepare("SELECT version, name FROM refinery_schema_history ORDER BY version")?
            .query_map([], |row| row.try_into())?
            .collect::<Result<_, _>>()?;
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

fn migrate(db: &mut Connection) -> Result<(), Problem> {
    embedded::migrations::runner().set_grouped(true).run(db)?;
    Ok(())
}

fn scan(db: &Connection, pragma: &str) -> Result<(), Problem> {
    let verdict: String = db.query_one(&format!("PRAGMA {pragma}(1)"), [], |row| row.get(0))?;
    if verdict == "ok" { Ok(()) } else { Err(Problem::Corrupt) }
}

/// Reading in WAL mode writes files beside the database, which a read-only folder or a full disk
/// prevents. With nothing in the WAL, the main file alone can be read instead.
fn lacks_only_side_files(error: &rusqlite::Error, path: &Path) -> bool {
    use ErrorCode::{CannotOpen, DiskFull, ReadOnly, SystemIoFailure};
    let wal_bytes = sibling(path, "-wal").metadata().map_or(0, |wal| wal.len());
    matches!(error.sqlite_error_code(), Some(ReadOnly | CannotOpen | DiskFull | SystemIoFailure))
        && wal_bytes == 0
}

fn immutable_uri(path: &Path) -> String {
    let mut uri = String::from("file:");
    for byte in path.as_os_str().as_encoded_bytes() {
        let _ = write!(uri, "%{byte:02X}");
    }
    uri + "?immutable=1"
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
