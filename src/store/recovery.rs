//! Building a new database from a damaged one and its backup, and putting it in that one's place.
//!
//! The damaged file is not changed until the new file is complete. From then on, any later open
//! finishes the exchange. So a kill or a full disk at any point loses nothing.

use std::fs;
use std::path::Path;

use rusqlite::Connection;

use super::columns::Json;
use super::files::{self, RECOVERED, Scratch, sibling};
use super::format::{self, LATEST_VERSION};
use super::salvage::Salvage;
use super::{Lock, Problem, Recovery, Result, Store, backup, open};
use crate::diff::DeltaId;

/// Damage can cost the latest deltas, and readers and cursors may stand past them.
const ID_JUMP: DeltaId = 1_000_000;

/// Gives each pull request the state that the deltas past `?1` log.
const TAKE_LOGGED_STATES: &str = "
    INSERT INTO pull_requests (account_id, node_id, repository_id, number, title, state, opened_at,
                               updated_at, finished_at, outcome, outcome_at, has_landed)
    SELECT account_id, node_id, repository_id, number, title, coalesce(outcome, 'open'), opened_at,
           updated_at, outcome_at, outcome, outcome_at, has_landed
    FROM logged_prs
    WHERE (account_id, node_id) IN (SELECT account_id, node_id FROM deltas WHERE id > ?1)
    ON CONFLICT DO UPDATE
    SET state = excluded.state, finished_at = excluded.finished_at, outcome = excluded.outcome,
        outcome_at = excluded.outcome_at, has_landed = excluded.has_landed, your_role = 'author'";

/// Gives a row to each followed pull request that the backup lacks.
const TAKE_FOLLOWS: &str = "
    INSERT INTO pull_requests (account_id, node_id, repository_id, number, title, author, state,
                               opened_at, updated_at, finished_at, has_landed, your_role)
    SELECT account_id, node_id, repository_id, number, title, author, state, opened_at, opened_at,
           iif(state = 'open', NULL, followed_at), has_landed, 'follower'
    FROM follows WHERE true ON CONFLICT DO NOTHING";

/// Gives each pull request the release and the revert that the deltas past `?1` log.
const TAKE_AFTERMATHS: &str = "
    UPDATE pull_requests AS p
    SET aftermath = json_patch(aftermath, (
        SELECT json_group_object(iif(kind = 'released', 'release', 'revert'), json(iif(
            kind = 'released',
            json_object('tag', coalesce(detail, ''), 'at', occurred_at),
            json_object(
                'number', CAST(ltrim(coalesce(anchor, ''), '/pul') AS INTEGER),
                'merged_at', occurred_at
            )
        )))
        FROM deltas WHERE account_id = p.account_id AND node_id = p.node_id
            AND kind IN ('released', 'reverted') AND id > ?1
    ))
    WHERE node_id IN (SELECT node_id FROM deltas WHERE id > ?1)";

/// Gives an account that the backup lacks the times that its deltas tell. Format 2 knew only the
/// topics that are listed, so the others begin at the last check.
const DATE_ACCOUNTS: &str = "
    UPDATE accounts
    SET (first_checked_at, checked_at) = (
        SELECT min(noticed_at), max(noticed_at) FROM deltas
        WHERE account_id = accounts.id AND source = 'check'
    )
    WHERE first_checked_at IS NULL;

    UPDATE accounts
    SET watched_since = json_object('state', first_checked_at, 'remarks', first_checked_at)
    WHERE watched_since = '{}' AND first_checked_at IS NOT NULL";

/// The backup with the later deltas, as a new database. Dropping it discards it.
pub struct Rebuilt {
    pub store: Store,
    /// The deltas past this id are those that the backup lacks.
    pub backup_end: DeltaId,
    recovery: Recovery,
    file: Scratch,
}

impl Rebuilt {
    /// Rebuilds the locked database, which must be closed.
    pub fn new(lock: &Lock) -> Result<Self> {
        rebuild(lock.database()).map_err(|problem| problem.at(lock.database()))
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
            if let Some(name) = &recovery.damaged_file {
                keep_as(database, name)?;
            }
            fs::rename(&file.0, sibling(database, RECOVERED)).map_err(Problem::io)?;
            files::finish_recovery(database)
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

fn keep_as(database: &Path, name: &Path) -> Result<(), Problem> {
    for suffix in ["-wal", ""] {
        let (file, kept) = (sibling(database, suffix), sibling(name, suffix));
        if file.exists() {
            files::remove(&kept, &[""])?;
            // Some file systems have no links.
            let copy = |_| fs::copy(&file, &kept).map(drop);
            fs::hard_link(&file, &kept).or_else(copy).map_err(Problem::io)?;
        }
    }
    Ok(())
}

fn rebuild(database: &Path) -> Result<Rebuilt, Problem> {
    // The newest source comes last, and has the last word on what you follow and snoozed.
    let mut sources = vec![Salvage::open(database)?];
    let (file, db) = match restore_backup(database)? {
        Some(restored) => restored,
        None => {
            // Even a damaged backup may hold deltas that the damaged database no longer shows.
            sources.insert(0, Salvage::open(&backup::path(database))?);
            let file = Scratch::new(sibling(database, ".new"))?;
            let mut db = Connection::open(&file.0)?;
            format::migrate(&mut db, LATEST_VERSION)?;
            (file, db)
        }
    };
    let (backup_end, backup_at) = db.query_one(
        "SELECT (SELECT coalesce(max(id), 0) FROM deltas),
                (SELECT max(coalesce(checked_at, backfilled_at)) FROM accounts)",
        [],
        |row| row.try_into(),
    )?;

    // The log's guard refuses a delta below the highest id, and salvaged rows come in any order.
    let sql = "SELECT sql FROM sqlite_schema WHERE name = 'deltas_refuse_replace'";
    let guard: String = db.query_one(sql, [], |row| row.get("sql"))?;
    db.execute_batch("BEGIN; DROP TRIGGER deltas_refuse_replace")?;
    for source in &sources {
        source.copy_log(backup_end, &db)?;
    }
    db.execute_batch(&guard)?;
    db.execute_batch(DATE_ACCOUNTS)?;
    db.execute(TAKE_LOGGED_STATES, [backup_end])?;
    db.execute(TAKE_FOLLOWS, [])?;
    db.execute(TAKE_AFTERMATHS, [backup_end])?;
    for source in sources {
        source.copy_failed_checks(&db)?;
    }
    db.execute(
        "UPDATE housekeeping
         SET backed_up_at = NULL,
             log_end = ? + max(log_end, (SELECT coalesce(max(id), 0) FROM deltas),
                               (SELECT coalesce(max(place), 0) FROM readers))",
        [ID_JUMP],
    )?;
    let kept = db.query_one("SELECT count(*) FROM deltas", [], |row| row.get(0))?;
    db.execute_batch("COMMIT")?;

    let damaged_file =
        if database.exists() { Some(files::next_free(database, ".corrupt")) } else { None };
    Ok(Rebuilt {
        store: Store::on(db, database),
        backup_end,
        recovery: Recovery { damaged_file, kept, backup_at },
        file,
    })
}

/// Returns a migrated copy of the backup, unless there is none that is sound.
fn restore_backup(database: &Path) -> Result<Option<(Scratch, Connection)>, Problem> {
    if !backup::path(database).exists() {
        return Ok(None);
    }
    let file = Scratch::new(sibling(database, ".new"))?;
    files::copy_private(&backup::path(database), &file.0)?;
    match open::open_restored(&file.0) {
        Ok(db) => Ok(Some((file, db))),
        Err(Problem::Foreign | Problem::Newer) => Ok(None),
        Err(problem) if problem.is_damage() => Ok(None),
        Err(problem) => Err(problem),
    }
}
