//! The watched rows of the `pull_requests` table.

use std::collections::BTreeMap;

use rusqlite::{Row, named_params};

use super::accounts::{self, AccountRow};
use super::columns::{Json, json};
use super::repositories::Repositories;
use super::{Result, Standing, Store, Writer, Written};
use crate::diff::{Account, Snapshot};
use crate::pull::{NodeId, PullRequest};
use crate::turn::Verdict;

/// Which of an account's watched pull requests to read.
#[derive(Clone, Copy)]
pub enum Selection<'a> {
    Watched,
    /// This pull request, and the open ones that it could be stacked on if it is your own.
    Around(&'a NodeId),
}

impl Store {
    pub fn snapshots(
        &self,
        account: &Account,
        rows: Selection,
    ) -> Result<BTreeMap<NodeId, Snapshot>> {
        let sql = "
            SELECT * FROM pull_requests INDEXED BY pull_requests_watched
            WHERE is_watched AND account_id = ?1 AND (
                ?2 IS NULL OR node_id = ?2 OR (your_role = 'author' AND state = 'open' AND repository_id = (
                    SELECT repository_id FROM pull_requests WHERE account_id = ?1 AND node_id = ?2
                ))
            )";
        let centre = match rows {
            Selection::Watched => None,
            Selection::Around(id) => Some(id),
        };
        self.read(|db| {
            let mut repositories = Repositories::new(db)?;
            db.prepare_cached(sql)?
                .query_map((accounts::row_id(db, account)?, centre), |row| {
                    let watched = Snapshot {
                        role: row.get("your_role")?,
                        pull: pull(row, &mut repositories)?,
                        last_activity_at: row.get("last_activity_at")?,
                        is_unresolved: row.get("is_unresolved")?,
                        verdict: verdict(row)?,
                        facts: json(row, "facts")?,
                        memory: json(row, "memory")?,
                    };
                    Ok((watched.pull.id.clone(), watched))
                })?
                .collect()
        })
    }

    /// Returns the open pull requests of both roles, or `only` one. None is marked as overdue or
    /// snoozed.
    pub fn open_pull_requests(
        &self,
        account: &Account,
        only: Option<&NodeId>,
    ) -> Result<Vec<Standing>> {
        let sql = "
            SELECT node_id, repository_id, number, title, state, is_draft, opened_at, updated_at,
                   finished_at, own_branch, additions, deletions, last_activity_at, is_unresolved,
                   turn, reasons, waiting_for, since, ci, verdict_details
            FROM pull_requests INDEXED BY pull_requests_watched
            WHERE is_watched AND account_id = ? AND state = 'open'
              AND node_id = coalesce(?, node_id)";
        self.read(|db| {
            let mut repositories = Repositories::new(db)?;
            db.prepare_cached(sql)?
                .query_map((accounts::row_id(db, account)?, only), |row| {
                    Ok(Standing {
                        pull: pull(row, &mut repositories)?,
                        last_activity_at: row.get("last_activity_at")?,
                        checked_at: account.checked_at,
                        verdict: verdict(row)?,
                        is_unresolved: row.get("is_unresolved")?,
                        additions: row.get("additions")?,
                        deletions: row.get("deletions")?,
                        is_overdue: false,
                        is_snoozed: false,
                    })
                })?
                .collect()
        })
    }
}

pub(super) fn pull(row: &Row, repositories: &mut Repositories) -> rusqlite::Result<PullRequest> {
    Ok(PullRequest {
        id: row.get("node_id")?,
        key: repositories.key(row.get("repository_id")?, row.get("number")?)?,
        title: row.get("title")?,
        state: row.get("state")?,
        is_draft: row.get("is_draft")?,
        own_branch: row.get("own_branch")?,
        opened_at: row.get("opened_at")?,
        updated_at: row.get("updated_at")?,
        finished_at: row.get("finished_at")?,
    })
}

fn verdict(row: &Row) -> rusqlite::Result<Verdict> {
    Ok(Verdict {
        turn: row.get("turn")?,
        reasons: json(row, "reasons")?,
        waiting_for: row.get("waiting_for")?,
        since: row.get("since")?,
        ci: row.get("ci")?,
        details: json(row, "verdict_details")?,
    })
}

impl Writer<'_> {
    pub(super) fn save_snapshot(&self, row: i64, snapshot: &Snapshot) -> Written {
        let Snapshot { last_activity_at, is_unresolved, verdict, facts, memory, .. } = snapshot;
        let sql = "
            UPDATE pull_requests
            SET is_watched = 1, last_activity_at = :last_activity_at,
                is_unresolved = :is_unresolved, ci = :ci, turn = :turn, reasons = :reasons,
                waiting_for = :waiting_for, since = :since, verdict_details = :verdict_details,
                facts = :facts, memory = :memory
            WHERE id = :id";
        self.db.prepare_cached(sql)?.execute(named_params! {
            ":id": row,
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

    pub(super) fn end_watch(&self, account: AccountRow, id: &NodeId) -> Written {
        let unwatch = "
            UPDATE pull_requests
            SET is_watched = 0, last_activity_at = NULL, is_unresolved = NULL, ci = NULL,
                turn = NULL, reasons = NULL, waiting_for = NULL, since = NULL,
                verdict_details = NULL, facts = NULL, memory = NULL,
                totals = iif(your_role = 'author', totals, NULL)
            WHERE account_id = ? AND node_id = ?";
        // The archive keeps the timelines of your own pull requests alone.
        let forget_timeline = "
            DELETE FROM events WHERE pull_id = (
                SELECT id FROM pull_requests
                WHERE account_id = ? AND node_id = ? AND your_role = 'reviewer')";
        let wake = "DELETE FROM snoozes WHERE account_id = ? AND node_id = ?";
        for sql in [unwatch, forget_timeline, wake] {
            self.db.prepare_cached(sql)?.execute((account.0, id))?;
        }
        Ok(())
    }
}
