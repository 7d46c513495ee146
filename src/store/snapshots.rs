//! The columns of `pull_requests` that checks carry from one to the next.

use std::collections::BTreeMap;

use rusqlite::{OptionalExtension, Row, named_params};

use super::accounts::{self, AccountRow};
use super::columns::{Json, json};
use super::repositories::Repositories;
use super::standings::{pull, verdict};
use super::{Result, Store, Writer, Written};
use crate::diff::{Account, Snapshot};
use crate::pull::NodeId;

impl Store {
    pub fn watched(&self, account: &Account) -> Result<BTreeMap<NodeId, Snapshot>> {
        let sql = "SELECT * FROM pull_requests INDEXED BY pull_requests_watched
                   WHERE is_watched AND account_id = ?";
        self.read(|db| {
            let mut repositories = Repositories::new(db)?;
            db.prepare_cached(sql)?
                .query_map([accounts::row_id(db, account)?], |row| {
                    Ok((row.get("node_id")?, snapshot(row, &mut repositories)?))
                })?
                .collect()
        })
    }

    /// Returns what is kept of the pull request, watched or not.
    pub fn snapshot(&self, account: &Account, id: &NodeId) -> Result<Option<Snapshot>> {
        let sql = "SELECT * FROM pull_requests
                   WHERE account_id = ? AND node_id = ? AND facts IS NOT NULL";
        self.read(|db| {
            let mut repositories = Repositories::new(db)?;
            let values = (accounts::row_id(db, account)?, id);
            db.query_one(sql, values, |row| snapshot(row, &mut repositories)).optional()
        })
    }
}

fn snapshot(row: &Row, repositories: &mut Repositories) -> rusqlite::Result<Snapshot> {
    Ok(Snapshot {
        role: row.get("your_role")?,
        is_watched: row.get("is_watched")?,
        pull: pull(row, repositories)?,
        last_activity_at: row.get("last_activity_at")?,
        is_unresolved: row.get("is_unresolved")?,
        verdict: verdict(row)?,
        facts: json(row, "facts")?,
        memory: json(row, "memory")?,
    })
}

impl Writer<'_> {
    pub(super) fn save_snapshot(&self, row: i64, snapshot: &Snapshot) -> Written {
        let Snapshot { last_activity_at, is_unresolved, verdict, facts, memory, .. } = snapshot;
        let sql = "
            UPDATE pull_requests
            SET is_watched = :is_watched, last_activity_at = :last_activity_at,
                is_unresolved = :is_unresolved, ci = :ci, turn = :turn, reasons = :reasons,
                waiting_for = :waiting_for, since = :since, verdict_details = :verdict_details,
                facts = :facts, memory = :memory
            WHERE id = :id";
        self.db.prepare_cached(sql)?.execute(named_params! {
            ":id": row,
            ":is_watched": snapshot.is_watched,
            ":last_activity_at": last_activity_at,
            ":is_unresolved": is_unresolved,
            ":ci": verdict.ci,
            ":turn": verdict.turn,
            ":reasons": Json(&verdict.reasons),
            ":waiting_for": verdict.waiting_for,
            ":since": verdict.since,
            ":verdict_details": Json(&verdict.details),
            ":facts": Json(facts),
            ":memory": Json(memory),
        })?;
        Ok(())
    }

    /// Drops what the rules remembered. The archive keeps every fact.
    pub(super) fn end_watch(&self, account: AccountRow, id: &NodeId) -> Written {
        let unwatch = "
            UPDATE pull_requests
            SET is_watched = 0, last_activity_at = NULL, ci = NULL, turn = NULL, reasons = NULL,
                waiting_for = NULL, since = NULL, verdict_details = NULL, facts = NULL,
                memory = NULL
            WHERE account_id = ?1 AND node_id = ?2";
        // An open review may only be hidden, and a followed pull request may await its release.
        let wake = "
            DELETE FROM snoozes WHERE account_id = ?1 AND node_id = ?2
              AND NOT EXISTS (SELECT 1 FROM follows WHERE account_id = ?1 AND node_id = ?2)
              AND (SELECT state FROM pull_requests WHERE account_id = ?1 AND node_id = ?2) <> 'open'";
        for sql in [unwatch, wake] {
            self.db.prepare_cached(sql)?.execute((account.0, id))?;
        }
        Ok(())
    }
}
