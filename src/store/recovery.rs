//! Building a new database from a damaged one and its backup, and putting it in that one's place.
//!
//! The damaged file is not changed until the new file is complete. From then on, any later open
//! finishes the exchange. So a kill or a full disk at any point loses nothing.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::columns::Json;
use super::files::{self, SIDE_FILES, Scratch, sibling};
use super::salvage::{self, Salvaged};
use super::verify::TABLES;
use super::{Lock, Problem, Result, Store, backup, open};

/// A new database that is complete, and has yet to take the damaged one's place.
const COMPLETE: &str = ".recovered";

/// A backup's snapshot is older than the log, and comparing with it would invent news.
const NEVER_FROM_BACKUP: [&str; 3] = ["pull_requests", "snoozes", "checks"];

/// Makes the salvaged rows fit together. A lost account or repository gets a stand-in, so that it
/// does not take its deltas with it.
const MEND: &str = "
    INSERT OR IGNORE INTO accounts (id, host, node_id, login)
    SELECT account_id, 'github.com', 'lost-' || account_id, 'unknown'
    FROM (SELECT account_id FROM deltas UNION SELECT account_id FROM archive);

    UPDATE accounts
    SET (first_checked_at, checked_at) = (
        SELECT min(noticed_at), max(noticed_at) FROM deltas
        WHERE account_id = accounts.id AND source = 'check'
    )
    WHERE first_checked_at IS NULL;

    INSERT OR IGNORE INTO repositories (id, host, node_id, name, url, is_private)
    SELECT r.repository_id, a.host, 'lost-' || r.repository_id, 'unknown/' || r.repository_id,
           'https://' || a.host || '/unknown/' || r.repository_id, 1
    FROM (SELECT account_id, repository_id FROM deltas
          UNION SELECT account_id, repository_id FROM archive) AS r
    JOIN accounts AS a ON a.id = r.account_id;

    -- A row that an earlier format wrote has no `since`.
    DELETE FROM pull_requests
    WHERE since = '' OR account_id NOT IN (SELECT id FROM accounts)
       OR repository_id NOT IN (SELECT id FROM repositories);
    DELETE FROM snoozes WHERE account_id NOT IN (SELECT id FROM accounts);
    DELETE FROM events WHERE pull_id NOT IN (SELECT id FROM archive);
    DELETE FROM failed_checks WHERE pull_id NOT IN (SELECT id FROM archive);

    -- A timeline that lacks events counts as never fetched.
    UPDATE archive
    SET (totals, ready_at, first_response_at, first_approval_at, response_seconds)
        = (NULL, NULL, NULL, NULL, NULL)
    WHERE totals ->> '$.events' > (SELECT count(*) FROM events WHERE pull_id = archive.id);

    UPDATE archive SET outcome = NULL, outcome_at = NULL;
    INSERT INTO archive (account_id, node_id, repository_id, number, title, state, opened_at,
                         updated_at, finished_at, outcome, outcome_at, has_landed)
    SELECT account_id, node_id, repository_id, number, title, coalesce(outcome, 'open'), opened_at,
           updated_at, outcome_at, outcome, outcome_at, has_landed
    FROM logged_prs WHERE true
    ON CONFLICT DO UPDATE
    SET outcome = excluded.outcome, outcome_at = excluded.outcome_at,
        has_landed = has_landed OR excluded.has_landed,
        state = iif(excluded.updated_at > updated_at, excluded.state, state),
        finished_at = iif(excluded.updated_at > updated_at, excluded.finished_at, finished_at);

    INSERT OR IGNORE INTO housekeeping (id, log_end, lost_deltas) VALUES (1, 0, 0);
    UPDATE housekeeping
    SET backed_up_at = NULL, bots = NULL,
        log_end = max(log_end, coalesce((SELECT max(id) FROM deltas), 0),
                      coalesce((SELECT max(place) FROM readers), 0));";

/// A new database that holds all that could be salvaged. Dropping it discards it.
pub struct Rebuilt {
    pub store: Store,
    pub recovery: Recovery,
    /// Whether rows of the snapshot, or events that the rules had judged, may be missing.
    pub has_lost_facts: bool,
    file: Scratch,
}

impl Rebuilt {
    /// Salvages the locked database, which must be closed.
    pub fn salvage(lock: &Lock) -> Result<Self> {
        rebuild(lock.database()).map_err(|problem| problem.at(lock.database()))
    }

    pub fn has_lost_deltas(&self) -> bool {
        self.recovery.lost > 0 || self.recovery.may_have_lost_more
    }

    /// Keeps the damaged file under its new name, and puts the new database in its place.
    pub fn install(self, lock: &Lock) -> Result<()> {
        let Self { mut store, recovery, file, .. } = self;
        store.write(|writer| {
            writer.db.execute("UPDATE housekeeping SET recovery = ?", [Json(&recovery)])
        })?;
        drop(store);
        let database = lock.database();
        let exchange = || {
            for suffix in
                ["-wal", ""].into_iter().filter(|suffix| sibling(database, suffix).exists())
            {
                let kept = sibling(&recovery.damaged_file, suffix);
                files::remove(&kept, &[""])?;
                // Some file systems have no links.
                let copy = |_| fs::copy(sibling(database, suffix), &kept).map(drop);
                fs::hard_link(sibling(database, suffix), &kept)
                    .or_else(copy)
                    .map_err(Problem::io)?;
            }
            fs::rename(&file.0, sibling(database, COMPLETE)).map_err(Problem::io)?;
            finish(database)
        };
        exchange().map_err(|problem| problem.at(database))
    }
}

impl Store {
    /// Returns the recovery that `cli` has yet to be told of.
    pub fn recovery(&self) -> Result<Option<Recovery>> {
        let sql = "SELECT recovery FROM housekeeping";
        let recovery: Option<_> =
            self.read(|db| db.query_one(sql, [], |row| row.get("recovery")))?;
        Ok(recovery.map(|Json(recovery)| recovery))
    }
}

/// Puts a complete new database, if there is one, in the damaged one's place.
pub(super) fn finish(database: &Path) -> Result<(), Problem> {
    let complete = sibling(database, COMPLETE);
    if !complete.exists() {
        return Ok(());
    }
    // The new database must never meet the old one's WAL.
    files::remove(database, &SIDE_FILES)?;
    fs::rename(complete, database).map_err(Problem::io)
}

fn rebuild(database: &Path) -> Result<Rebuilt, Problem> {
    let file = Scratch::new(sibling(database, ".new"))?;
    let mut db = Connection::open(&file.0)?;
    open::migrate(&mut db)?;
    db.execute_batch(
        "PRAGMA secure_delete = ON; PRAGMA foreign_keys = OFF; BEGIN; DELETE FROM housekeeping",
    )?;
    // The log's guard refuses a delta below the highest id, and salvaged rows come in any order.
    let sql = "SELECT sql FROM sqlite_schema WHERE name = 'deltas_refuse_replace'";
    let guard: String = db.query_one(sql, [], |row| row.get("sql"))?;
    db.execute_batch("DROP TRIGGER deltas_refuse_replace")?;

    let Salvaged { whole, accounts } = salvage::copy(database, &TABLES, &db)?;
    let knows_end =
        whole.contains("deltas") || db.prepare("SELECT 1 FROM housekeeping")?.exists([])?;
    if backup::path(database).exists() {
        let tables: Vec<_> =
            TABLES.into_iter().filter(|table| !NEVER_FROM_BACKUP.contains(table)).collect();
        salvage::copy(&backup::path(database), &tables, &db)?;
    }
    for account in accounts {
        db.execute(
            "INSERT OR IGNORE INTO accounts (id, host, node_id, login) VALUES (?, ?, ?, 'unknown')",
            account,
        )?;
    }
    let count = |table: &str| {
        db.query_one(&format!("SELECT count(*) FROM {table}"), [], |row| row.get::<_, u32>(0))
    };
    let facts_before = (count("pull_requests")?, count("events")?);
    db.execute_batch(MEND)?;
    let has_lost_facts =
        ["pull_requests", "archive", "events"].iter().any(|table| !whole.contains(table))
            || facts_before != (count("pull_requests")?, count("events")?);

    let recovered = count("deltas")?;
    let sql = "SELECT max(log_end - lost_deltas - ?, 0) FROM housekeeping";
    let lost: u32 = db.query_one(sql, [recovered], |row| row.get(0))?;
    db.execute("UPDATE housekeeping SET lost_deltas = lost_deltas + ?", [lost])?;
    db.execute_batch(&format!("{guard}; COMMIT; PRAGMA foreign_keys = ON"))?;

    let damaged_file = files::next_free(database, ".corrupt");
    Ok(Rebuilt {
        store: Store { db, path: database.into(), _scratch: None },
        recovery: Recovery { damaged_file, recovered, lost, may_have_lost_more: !knows_end },
        has_lost_facts,
        file,
    })
}

/// What became of a damaged database. It is stored as JSON until `cli` has been told.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recovery {
    pub damaged_file: PathBuf,
    pub recovered: u32,
    pub lost: u32,
    /// The end of the log could not be found, so more than `lost` deltas may be missing.
    pub may_have_lost_more: bool,
}
