//! Finding damage: in the file's structure, and in the values that prwatch must be able to read.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::types::{FromSql, ValueRef};
use rusqlite::{Connection, Row};

use super::columns::Json;
use super::{Problem, Recovery, Result, Store, files};
use crate::diff::{Facts, Kind, Leftovers, Origin, RuleState};
use crate::pull::{EventKind, EventType, Host, MissingFeatures, Role, State, Timestamp, Totals};
use crate::turn::{Ci, Reason, Turn, VerdictDetails, WaitingFor};

/// Each check scans a database up to this size. Scanning a larger file would slow the check.
const MAX_SCANNED_BYTES: u64 = 2 << 20;

/// Every table, each after those that it refers to.
pub(super) const TABLES: [&str; 11] = [
    "housekeeping",
    "accounts",
    "repositories",
    "readers",
    "deltas",
    "pull_requests",
    "archive",
    "events",
    "failed_checks",
    "snoozes",
    "checks",
];

impl Store {
    /// Reads the whole file and every value in it, and fails if any of it is damaged.
    pub fn verify(&self) -> Result<()> {
        whole_file(&self.db)
            .and_then(|()| every_value(&self.db))
            .map_err(|problem| self.failed(problem))
    }

    /// Verifies the file if that takes no time, or if some command has met damage in it.
    pub fn verify_if_worthwhile(&self) -> Result<()> {
        if is_small(&self.path) || suspicion(&self.path).exists() {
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
        // Without the note, the weekly scan finds the damage.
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
    let verdict: String = db.query_one("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
    if verdict != "ok" || db.prepare("PRAGMA foreign_key_check")?.exists([])? {
        return Err(Problem::Corrupt);
    }
    Ok(())
}

fn every_value(db: &Connection) -> Result<(), Problem> {
    for table in TABLES {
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
    Ok(())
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
        "role" => reads::<Role>,
        "number" | "additions" | "deletions" => reads::<u32>,
        "reasons" => reads::<Json<Vec<Reason>>>,
        "memory" => reads::<Json<RuleState>>,
        "facts" => reads::<Json<Facts>>,
        "grounds" => reads::<Json<VerdictDetails>>,
        "leftovers" => reads::<Json<Leftovers>>,
        "gaps" => reads::<Json<MissingFeatures>>,
        "totals" => reads::<Json<Totals>>,
        "act" => reads::<Json<EventKind>>,
        "recovery" => reads::<Json<Recovery>>,
        "warning_codes" => reads::<Json<BTreeSet<String>>>,
        _ if column
            .rsplit('_')
            .next()
            .is_some_and(|ending| ["at", "since", "until"].contains(&ending)) =>
        {
            reads::<Timestamp>
        }
        _ => |value| matches!(value, ValueRef::Integer(_)) || value.as_str().is_ok(),
    }
}
