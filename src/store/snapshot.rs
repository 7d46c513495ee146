//! The `pull_requests` table: each account's pull requests as of its last check.

use rusqlite::params;

use super::accounts::{self, AccountRow};
use super::columns::Json;
use super::repositories::Repositories;
use super::{Problem, Result, Store, Writer};
use crate::model::{Account, NodeId, PullRequest, State, Tracked};

impl Store {
    pub fn snapshot(&self, account: &Account) -> Result<Vec<Tracked>> {
        self.tracked(account, None)
    }

    /// The unresolved are among them.
    pub fn open_pull_requests(&self, account: &Account) -> Result<Vec<Tracked>> {
        self.tracked(account, Some(State::Open))
    }

    fn tracked(&self, account: &Account, only: Option<State>) -> Result<Vec<Tracked>> {
        self.read(|db| {
            let mut repositories = Repositories::new(db)?;
            let sql = "
                SELECT node_id, repository_id, number, title, state, is_draft, opened_at,
                       updated_at, finished_at, last_activity_at, is_unresolved, ci, turn,
                       reasons, memory
                FROM pull_requests WHERE account_id = ? AND state = coalesce(?, state)";
            db.prepare_cached(sql)?
                .query_map((accounts::row_id(db, account)?, only), |row| {
                    let pull = PullRequest {
                        id: row.get(0)?,
                        key: repositories.key(row.get(1)?, row.get(2)?)?,
                        title: row.get(3)?,
                        state: row.get(4)?,
                        is_draft: row.get(5)?,
                        opened_at: row.get(6)?,
                        updated_at: row.get(7)?,
                        finished_at: row.get(8)?,
                    };
                    let (Json(reasons), Json(memory)) = (row.get(13)?, row.get(14)?);
                    Ok(Tracked {
                        pull,
                        last_activity_at: row.get(9)?,
                        is_unresolved: row.get(10)?,
                        ci: row.get(11)?,
                        turn: row.get(12)?,
                        reasons,
                        memory,
                    })
                })?
                .collect()
        })
    }
}

impl Writer<'_> {
    pub fn update_snapshot(
        &self,
        account: AccountRow,
        updated: &[Tracked],
        pruned: &[NodeId],
    ) -> Result<(), Problem> {
        let mut replace = self.db.prepare_cached(
            "REPLACE INTO pull_requests (
                 account_id, node_id, repository_id, number, title, state, is_draft, opened_at,
                 updated_at, finished_at, last_activity_at, is_unresolved, ci, turn, reasons, memory
             ) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        )?;
        for tracked in updated {
            let pull = &tracked.pull;
            replace.execute(params![
                account.0,
                pull.id,
                self.repository_row(&pull.key.repository)?,
                pull.key.number,
                pull.title,
                pull.state,
                pull.is_draft,
                pull.opened_at,
                pull.updated_at,
                pull.finished_at,
                tracked.last_activity_at,
                tracked.is_unresolved,
                tracked.ci,
                tracked.turn,
                Json(&tracked.reasons),
                Json(&tracked.memory),
            ])?;
        }
        let mut delete = self
            .db
            .prepare_cached("DELETE FROM pull_requests WHERE account_id = ? AND node_id = ?")?;
        for id in pruned {
            delete.execute((account.0, id))?;
        }
        Ok(())
    }
}
