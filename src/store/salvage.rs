//! Reading what cannot be fetched again out of a damaged file.

use std::path::Path;

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_WRITABLE_SCHEMA;
use rusqlite::types::ToSqlOutput;
use rusqlite::{Connection, params_from_iter};

use super::files::{self, Scratch, sibling};
use super::{Problem, verify};
use crate::diff::DeltaId;

const DELTAS: &str = "id, account_id, node_id, repository_id, number, title, opened_at, \
                      updated_at, kind, source, occurred_at, noticed_at, actor, detail, cause_id, \
                      anchor, idle_since";
const FOLLOWS: &str = "account_id, node_id, repository_id, number, title, author, opened_at, \
                       note, followed_at, after_delta, state, has_landed";
const REPOSITORIES: &str = "id, host, node_id, name, url";
const SNOOZES: &str = "account_id, node_id, after_delta, until";
const ACCOUNTS: &str = "id, host, node_id, login, first_checked_at, checked_at";

/// A copy of a damaged file. Each table is read in more than one way, since damage ends a query.
pub(super) struct Salvage {
    db: Connection,
    _file: Scratch,
}

impl Salvage {
    pub fn open(source: &Path) -> Result<Self, Problem> {
        // SQLite may write to a file that it opens, and the damaged file must stay as it is.
        let file = Scratch::new(sibling(source, ".salvage"))?;
        for suffix in ["", "-wal"] {
            if sibling(source, suffix).exists() {
                files::copy_private(&sibling(source, suffix), &sibling(&file.0, suffix))?;
            }
        }
        let db = Connection::open(&file.0)?;
        // This lets SQLite read on past a bad line of the schema, or the end of a file that was cut.
        db.set_db_config(SQLITE_DBCONFIG_WRITABLE_SCHEMA, true)?;
        Ok(Self { db, _file: file })
    }

    /// The ids of the rows may differ in the target, so each pull request is found by its node id.
    pub fn copy_failed_checks(&self, target: &Connection) -> Result<(), Problem> {
        let columns = "account_id, node_id, commit_oid, name, url, failed_at, passed_on_rerun";
        let upsert = "
            INSERT INTO failed_checks (pull_id, commit_oid, name, url, failed_at, passed_on_rerun)
            SELECT id, ?3, ?4, ?5, ?6, ?7 FROM pull_requests WHERE account_id = ?1 AND node_id = ?2
            ON CONFLICT DO UPDATE SET passed_on_rerun = max(passed_on_rerun, ?7)";
        for from in [
            "failed_checks CROSS JOIN pull_requests AS p ON p.id = pull_id",
            "pull_requests AS p INDEXED BY sqlite_autoindex_pull_requests_1
             CROSS JOIN failed_checks ON p.id = pull_id ORDER BY account_id",
        ] {
            Copier { source: &self.db, target }.copy(columns, from, upsert)?;
        }
        Ok(())
    }

    /// Adds the deltas past `after`, their accounts and repositories, the readers' places, and
    /// what you follow and snoozed.
    pub fn copy_log(&self, after: DeltaId, target: &Connection) -> Result<(), Problem> {
        let copier = Copier { source: &self.db, target };

        for from in
            ["repositories NOT INDEXED", "repositories INDEXED BY repositories_copy ORDER BY host"]
        {
            copier.insert("repositories", REPOSITORIES, from)?;
        }
        copier.insert("accounts", &format!("{ACCOUNTS}, watched_since"), "accounts")?;
        copier.insert("accounts", ACCOUNTS, "accounts")?;
        copier.copy(
            "id, host, node_id",
            "accounts INDEXED BY sqlite_autoindex_accounts_1 ORDER BY host",
            "INSERT OR IGNORE INTO accounts (id, host, node_id, login) VALUES (?, ?, ?, 'unknown')",
        )?;
        // A file of an older format has no roles, and a file that has them must not lose them.
        let has_roles = self.db.column_exists(None, "deltas", "logged_role").unwrap_or(false);
        let columns = if has_roles { format!("{DELTAS}, logged_role") } else { DELTAS.into() };
        for order in ["ASC", "DESC"] {
            let from = format!("deltas WHERE id > {after} ORDER BY id {order}");
            copier.insert("deltas", &columns, &from)?;
        }
        copier.replace("follows", FOLLOWS)?;
        copier.replace("snoozes", SNOOZES)?;
        target.execute("INSERT OR IGNORE INTO readers (name, place) VALUES ('cli', 0)", [])?;
        for from in ["readers NOT INDEXED", "readers INDEXED BY readers_copy ORDER BY name"] {
            let upsert = "INSERT INTO readers (name, place) VALUES (?1, ?2)
                      ON CONFLICT DO UPDATE SET place = max(place, ?2)";
            copier.copy("name, place", from, upsert)?;
        }
        copier.copy("log_end", "housekeeping", "UPDATE housekeeping SET log_end = max(log_end, ?)")
    }
}

struct Copier<'a> {
    source: &'a Connection,
    target: &'a Connection,
}

impl Copier<'_> {
    /// Takes the source's rows. Only a table that reads whole can tell that a row was deleted.
    fn replace(&self, table: &str, columns: &str) -> Result<(), Problem> {
        if self.reads_whole(table, columns).unwrap_or(false) {
            self.target.execute(&format!("DELETE FROM {table}"), [])?;
        }
        let values = vec!["?"; columns.split(", ").count()].join(", ");
        self.copy(columns, table, &format!("REPLACE INTO {table} ({columns}) VALUES ({values})"))
    }

    fn reads_whole(&self, table: &str, columns: &str) -> rusqlite::Result<bool> {
        let check = format!("PRAGMA integrity_check({table})");
        let mut is_whole =
            self.source.query_row(&check, [], |row| row.get::<_, String>(0))? == "ok";
        let tests: Vec<_> = columns.split(", ").map(verify::test_for).collect();
        let mut select = self.source.prepare(&format!("SELECT {columns} FROM {table}"))?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            is_whole &= verify::is_readable(row, &tests);
        }
        Ok(is_whole)
    }

    /// A row that the target already has wins.
    fn insert(&self, table: &str, columns: &str, from: &str) -> Result<(), Problem> {
        let values = vec!["?"; columns.split(", ").count()].join(", ");
        let insert = format!("INSERT OR IGNORE INTO {table} ({columns}) VALUES ({values})");
        self.copy(columns, from, &insert)
    }

    /// Runs `write` with each row that is sound. The target refuses a delta whose account or
    /// repository it lacks.
    fn copy(&self, columns: &str, from: &str, write: &str) -> Result<(), Problem> {
        let tests: Vec<_> = columns.split(", ").map(verify::test_for).collect();
        let mut write = self.target.prepare(write)?;
        let mut copy_rows = || {
            let mut select = self.source.prepare(&format!("SELECT {columns} FROM {from}"))?;
            let mut rows = select.query([])?;
            while let Some(row) = rows.next()? {
                if verify::is_readable(row, &tests) {
                    let values = (0..tests.len()).flat_map(|column| row.get_ref(column));
                    let written =
                        write.execute(params_from_iter(values.map(ToSqlOutput::Borrowed)));
                    written.map(drop).or_else(unless_damage)?;
                }
            }
            Ok(())
        };
        Ok(copy_rows().or_else(unless_damage)?)
    }
}

/// Passes on a failure of the disk, which must stop the recovery and not be taken for damage.
fn unless_damage(error: rusqlite::Error) -> rusqlite::Result<()> {
    use rusqlite::ErrorCode::{CannotOpen, DiskFull, OutOfMemory, SystemIoFailure};
    match error.sqlite_error_code() {
        Some(CannotOpen | DiskFull | OutOfMemory | SystemIoFailure) => Err(error),
        _ => Ok(()),
    }
}
