//! The `pull_requests` table: each account's pull requests as of its last check.

use std::collections::BTreeMap;

use rusqlite::{Row, named_params};

use super::accounts::{self, AccountRow};
use super::columns::{Json, json};
use super::repositories::Repositories;
use super::{Open, Result, Store, Writer};
use crate::diff::{Account, Tracked};
use crate::pull::{NodeId, PullRequest};
use crate::turn::Verdict;

/// Which rows of an account's snapshot to read.
#[derive(Clone, Copy)]
pub enum Selection<'a> {
    All,
    /// This pull request, and the open ones that it could be stacked on.
    Around(&'a NodeId),
}

impl Store {
    pub fn snapshot(
        &self,
        account: &Account,
        rows: Selection,
    ) -> Result<BTreeMap<NodeId, Tracked>> {
        let sql = "
            SELECT * FROM pull_requests
            WHERE account_id = ?1 AND (
                ?2 IS NULL OR node_id = ?2 OR (state = 'open' AND repository_id = (
                    SELECT repository_id FROM archive WHERE account_id = ?1 AND node_id = ?2
                ))
            )";
        let centre = match rows {
            Selection::All => None,
            Selection::Around(id) => Some(id),
        };
        self.read(|db| {
            let mut repositories = Repositories::new(db)?;
            db.prepare_cached(sql)?
                .query_map((accounts::row_id(db, account)?, centre), |row| {
                    let tracked = Tracked {
                        pull: pull(row, &mut repositories)?,
                        last_activity_at: row.get("last_activity_at")?,
                        is_unresolved: row.get("is_unresolved")?,
                        verdict: verdict(row)?,
                        facts: json(row, "facts")?,
                        state: json(row, "memory")?,
                    };
                    Ok((tracked.pull.id.clone(), tracked))
                })?
                .collect()
        })
    }

    /// Returns the open pull requests, or `only` one. None is marked as overdue or snoozed.
    pub fn open_pull_requests(
        &self,
        account: &Account,
        only: Option<&NodeId>,
    ) -> Result<Vec<Open>> {
        let sql = "
            SELECT node_id, repository_id, number, title, state, is_draft, opened_at, updated_at,
                   finished_at, last_activity_at, is_unresolved, turn, reasons, waiting_for, since,
                   ci, grounds
            FROM pull_requests
            WHERE account_id = ? AND state = 'open' AND node_id = coalesce(?, node_id)";
        self.read(|db| {
            let mut repositories = Repositories::new(db)?;
            db.prepare_cached(sql)?
                .query_map((accounts::row_id(db, account)?, only), |row| {
                    Ok(Open {
                        pull: pull(row, &mut repositories)?,
                        last_activity_at: row.get("last_activity_at")?,
                        checked_at: account.checked_at,
                        verdict: verdict(row)?,
                        is_unresolved: row.get("is_unresolved")?,
                        is_overdue: false,
                        is_snoozed: false,
                    })
                })?
                .collect()
        })
    }
}

/// Reads the columns that the snapshot and the archive share, and `is_draft`.
pub(super) fn pull(row: &Row, repositories: &mut Repositories) -> rusqlite::Result<PullRequest> {
    Ok(PullRequest {
        id: row.get("node_id")?,
        key: repositories.key(row.get("repository_id")?, row.get("number")?)?,
        title: row.get("title")?,
        state: row.get("state")?,
        is_draft: row.get("is_draft")?,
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
        details: json(row, "grounds")?,
    })
}

impl Writer<'_> {
    pub fn update_snapshot(
        &self,
        account: AccountRow,
        updated: &[Tracked],
        pruned: &[NodeId],
    ) -> rusqlite::Result<()> {
        let upsert = "
            INSERT INTO pull_requests (
                account_id, node_id, repository_id, number, title, state, is_draft, opened_at,
                updated_at, finished_at, last_activity_at, is_unresolved, ci, turn, reasons,
                waiting_for, since, grounds, facts, memory
            ) VALUES (
                :account_id, :node_id, :repository_id, :number, :title, :state, :is_draft,
                :opened_at, :updated_at, :finished_at, :last_activity_at, :is_unresolved, :ci,
                :turn, :reasons, :waiting_for, :since, :grounds, :facts, :memory
            )
            ON CONFLICT DO UPDATE SET
                repository_id = :repository_id, number = :number, title = :title, state = :state,
                is_draft = :is_draft, opened_at = :opened_at, updated_at = :updated_at,
                finished_at = :finished_at, last_activity_at = :last_activity_at,
                is_unresolved = :is_unresolved, ci = :ci, turn = :turn, reasons = :reasons,
                waiting_for = :waiting_for, since = :since, grounds = :grounds, facts = :facts,
                memory = :memory";
        for Tracked { pull, last_activity_at, is_unresolved, verdict, facts, state } in updated {
            self.db.prepare_cached(upsert)?.execute(named_params! {
                ":account_id": account.0,
                ":node_id": pull.id,
                ":repository_id": self.repository_row(&pull.key.repository)?,
                ":number": pull.key.number,
                ":title": pull.title,
                ":state": pull.state,
                ":is_draft": pull.is_draft,
                ":opened_at": pull.opened_at,
                ":updated_at": pull.updated_at,
                ":finished_at": pull.finished_at,
                ":last_activity_at": last_activity_at,
                ":is_unresolved": is_unresolved,
                ":ci": verdict.ci,
                ":turn": verdict.turn,
                ":reasons": Json(&verdict.reasons),
                ":waiting_for": verdict.waiting_for,
                ":since": verdict.since,
                ":grounds": Json(&verdict.details),
                ":facts": Json(facts),
                ":memory": Json(state),
            })?;
        }
        for id in pruned {
            let delete = "DELETE FROM pull_requests WHERE account_id = ? AND node_id = ?";
            self.db.prepare_cached(delete)?.execute((account.0, id))?;
            let delete = "DELETE FROM snoozes WHERE account_id = ? AND node_id = ?";
            self.db.prepare_cached(delete)?.execute((account.0, id))?;
        }
        Ok(())
    }
}
