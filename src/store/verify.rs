//! Finding damage: in the file's structure, in its schema, and in the values that prwatch must be
//! able to read.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rusqlite::types::{FromSql, ValueRef};
use rusqlite::{Connection, Row};

use super::columns::Json;
use super::format::{self, LATEST_VERSION};
use super::{Problem, Recovery, Result, Store, files};
use crate::diff::{Asking, Kind, Leftovers, Memory, Origin, Skim, WatchTimes};
use crate::pull::{
    ActorRole, Aftermath, EventKind, EventType, Facts, Host, MissingFeatures, Role, Stance, State,
    Stretch, Timestamp, Totals,
};
use crate::turn::{Ci, Reason, Turn, VerdictDetails, WaitingFor};

/// Each check scans a database up to this size. Scanning a larger file would slow the check.
const MAX_SCANNED_BYTES: u64 = 2 << 20;

/// No id comes near this, so a higher one is damage.
const MAX_ID: i64 = 1 << 48;

const TABLES: [&str; 13] = [
    "housekeeping",
    "accounts",
    "repositories",
    "readers",
    "deltas",
    "pull_requests",
    "events",
    "failed_checks",
    "given_reviews",
    "snoozes",
    "follows",
    "unseen",
    "checks",
];

impl Store {
    /// Reads the whole file and every value in it, and fails if any of it is damaged.
    pub fn verify(&self) -> Result<()> {
        if !self.is_verified.get() {
            whole_file(&self.db).map_err(|problem| self.failed(problem))?;
            self.is_verified.set(true);
        }
        Ok(())
    }

    /// Verifies the file once a day, if that takes no time, or if some command has met damage.
    pub fn verify_if_worthwhile(&self) -> Result<()> {
        let is_due = self.is_backup_due(Timestamp::now())?;
        if is_due || is_small(&self.path) || suspicion(&self.path).exists() {
            self.verify()?;
            // A note that stays costs only another scan.
            let _ = fs::remove_file(suspicion(&self.path));
        }
        Ok(())
    }
}

/// Leaves a note for the next check, which would otherwise not read the damaged part of the file.
pub(super) fn note_suspicion(database: &Path) {
    if !is_small(database) {
        // Without the note, the daily scan finds the damage.
        let _ = files::create_private(&suspicion(database));
    }
}

fn suspicion(database: &Path) -> PathBuf {
    files::sibling(&files::resolve(database).unwrap_or_else(|_| database.into()), ".suspect")
}

fn is_small(database: &Path) -> bool {
    files::size(database) <= MAX_SCANNED_BYTES
}

pub(super) fn whole_file(db: &Connection) -> Result<(), Problem> {
    structure(db, LATEST_VERSION)?;
    values(db)
}

/// Verifies the schema and every page of a database in this format.
pub(super) fn structure(db: &Connection, version: u32) -> Result<(), Problem> {
    schema(db, version)?;
    let verdict: String = db.query_one("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
    if verdict == "ok" { Ok(()) } else { Err(Problem::Corrupt) }
}

/// Fails unless the database has all that a fresh one in this format has. The user may add more.
pub(super) fn schema(db: &Connection, version: u32) -> Result<(), Problem> {
    static FRESH: [OnceLock<Definitions>; LATEST_VERSION as usize + 1] =
        [const { OnceLock::new() }; _];
    let cached = &FRESH[version as usize];
    let expected = match cached.get() {
        Some(expected) => expected,
        None => {
            let mut fresh = Connection::open_in_memory()?;
            format::migrate(&mut fresh, version)?;
            let expected = definitions(&fresh)?;
            cached.get_or_init(|| expected)
        }
    };
    let actual = definitions(db).map_err(|error| match error.sqlite_error_code() {
        None | Some(rusqlite::ErrorCode::Unknown) => Problem::ChangedSchema,
        Some(_) => error.into(),
    })?;
    if expected.is_subset(&actual) { Ok(()) } else { Err(Problem::ChangedSchema) }
}

/// Each object and each migration, as bytes, since damage may have made them no text.
type Definitions = BTreeSet<Vec<u8>>;

fn definitions(db: &Connection) -> rusqlite::Result<Definitions> {
    let mut definitions = Definitions::new();
    let objects = "SELECT type || name || tbl_name || coalesce(sql, '') FROM sqlite_schema
                   WHERE name <> 'refinery_schema_history'";
    let mut select = db.prepare(objects)?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let bytes = row.get_ref(0)?.as_bytes_or_null()?.unwrap_or_default().iter().copied();
        // The versions of SQLite may differ in how they quote and space an altered table.
        definitions
            .insert(bytes.filter(|byte| !byte.is_ascii_whitespace() && *byte != b'"').collect());
    }
    // refinery panics on a row of its own that it cannot parse.
    let migrations = "SELECT version || name || checksum, applied_on FROM refinery_schema_history";
    for row in db.prepare(migrations)?.query_map([], |row| <(String, String)>::try_from(row))? {
        let (migration, applied_on) = row?;
        if applied_on.parse::<Timestamp>().is_ok() && applied_on.contains('T') {
            definitions.insert(migration.into());
        }
    }
    Ok(definitions)
}

/// Verifies every value of a database in the latest format, whose schema is sound.
pub(super) fn values(db: &Connection) -> Result<(), Problem> {
    for table in TABLES {
        if db.prepare(&format!("PRAGMA foreign_key_check({table})"))?.exists([])? {
            return Err(Problem::Corrupt);
        }
        let mut select = db.prepare(&format!("SELECT * FROM {table}"))?;
        let tests: Vec<_> = select.column_names().map(test_for).collect();
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            if !is_readable(row, &tests) {
                return Err(Problem::DamagedValue);
            }
        }
    }
    db.query_one("SELECT 1 FROM housekeeping", [], |_| Ok(()))?;
    let half_watched = "
        SELECT 1 FROM pull_requests
        WHERE is_watched AND (is_unresolved || last_activity_at || turn || since || reasons
                              || verdict_details || facts || memory) IS NULL";
    if db.prepare(half_watched)?.exists([])? { Err(Problem::DamagedValue) } else { Ok(()) }
}

pub(super) type Test = fn(ValueRef) -> bool;

/// Returns whether the row's first columns pass their tests. The schema decides about nulls.
pub(super) fn is_readable(row: &Row, tests: &[Test]) -> bool {
    let passes = |(index, test): (usize, &Test)| {
        row.get_ref(index).is_ok_and(|value| value == ValueRef::Null || test(value))
    };
    tests.iter().enumerate().all(passes)
}

/// Returns the test for a column. A name means the same in every table.
pub(super) fn test_for(column: &str) -> Test {
    fn reads<T: FromSql>(value: ValueRef) -> bool {
        T::column_result(value).is_ok()
    }
    match column {
        "host" => reads::<Host>,
        "kind" => reads::<Kind>,
        "source" => reads::<Origin>,
        "state" | "outcome" => reads::<State>,
        "ci" => reads::<Ci>,
        "turn" => reads::<Turn>,
        "waiting_for" => reads::<WaitingFor>,
        "type" => reads::<EventType>,
        "role" => reads::<ActorRole>,
        "your_role" | "logged_role" => reads::<Role>,
        "number" | "additions" | "deletions" | "response_seconds" | "paused_seconds" => {
            reads::<u32>
        }
        "place" | "log_end" | "id" => {
            |value| value.as_i64().is_ok_and(|id| (0..MAX_ID).contains(&id))
        }
        "reasons" => reads::<Json<Vec<Reason>>>,
        "memory" => reads::<Json<Memory>>,
        "facts" => reads::<Json<Facts>>,
        "verdict_details" => reads::<Json<VerdictDetails>>,
        "watched_since" => reads::<Json<WatchTimes>>,
        "leftovers" => reads::<Json<Leftovers>>,
        "stance" => reads::<Stance>,
        "reviews_covered" => reads::<Json<Option<Stretch>>>,
        "skim" => reads::<Json<Option<Skim>>>,
        "asking" => reads::<Json<Option<Asking>>>,
        "aftermath" => reads::<Json<Aftermath>>,
        "gaps" => reads::<Json<MissingFeatures>>,
        "totals" => reads::<Json<Totals>>,
        "act" => reads::<Json<EventKind>>,
        "recovery" => reads::<Json<Recovery>>,
        "warning_codes" => reads::<Json<BTreeSet<String>>>,
        _ if matches!(column.rsplit('_').next(), Some("at" | "since" | "until")) => {
            reads::<Timestamp>
        }
        _ => |value| matches!(value, ValueRef::Integer(_)) || value.as_str().is_ok(),
    }
}
