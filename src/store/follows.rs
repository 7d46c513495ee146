//! The tables `follows` and `snoozes`: what you have chosen to hear of, and to put aside.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::named_params;

use super::{Result, Store, Writer, Written, accounts, log};
use crate::diff::{Account, Follow, Kind, LoggedState};
use crate::pull::{NodeId, Timestamp};

impl Store {
    pub fn follows(&self, account: &Account) -> Result<BTreeMap<NodeId, Follow>> {
        self.read(|db| {
            db.prepare_cached("SELECT * FROM follows WHERE account_id = ?")?
                .query_map([accounts::row_id(db, account)?], |row| {
                    let start = LoggedState {
                        state: row.get("state")?,
                        has_landed: row.get("has_landed")?,
                    };
                    let follow = Follow {
                        since: row.get("followed_at")?,
                        after_delta: row.get("after_delta")?,
                        start,
                    };
                    Ok((row.get("node_id")?, follow))
                })?
                .collect()
        })
    }
}

impl Writer<'_> {
    /// Follows a pull request that a round has just read, from the state that it found. Following
    /// again changes only the note, and an empty note removes the old one.
    pub fn follow(
        &self,
        account: &Account,
        id: &NodeId,
        note: Option<&str>,
        now: Timestamp,
    ) -> Written {
        let account = accounts::row_id(&self.db, account)?;
        let insert = "
            INSERT INTO follows
            SELECT account_id, node_id, repository_id, number, title, author, opened_at,
                   nullif(:note, ''), :now, :end, state, state = 'closed' AND has_landed
            FROM pull_requests WHERE account_id = :account AND node_id = :id
            ON CONFLICT DO UPDATE SET note = nullif(coalesce(:note, note), '')";
        let end = log::end(&self.db)?;
        let values = named_params! { ":account": account, ":id": id, ":note": note, ":now": now, ":end": end };
        self.db.execute(insert, values)?;
        let watch = "
            UPDATE pull_requests SET is_watched = 1
            WHERE account_id = ? AND node_id = ? AND NOT is_watched AND state <> 'merged'
              AND facts IS NOT NULL";
        self.db.execute(watch, (account, id))?;
        self.ask_for_backup()
    }

    /// The next check ends the watch, unless you also review the pull request.
    pub fn unfollow(&self, account: &Account, id: &NodeId) -> Written {
        if let Some(account) = accounts::row_id(&self.db, account)? {
            self.delete_follow(account, id)?;
        }
        self.ask_for_backup()
    }

    pub(super) fn delete_follow(&self, account: i64, id: &NodeId) -> Written {
        let sql = "DELETE FROM follows WHERE account_id = ? AND node_id = ?";
        self.db.prepare_cached(sql)?.execute((account, id)).map(drop)
    }
}

impl Store {
    /// Returns the account's pull requests that sleep. News of a kind that `wakes` ends a snooze.
    pub fn snoozed(
        &self,
        account: &Account,
        now: Timestamp,
        wakes: impl Fn(Kind) -> bool,
    ) -> Result<BTreeSet<NodeId>> {
        let sql = "
            SELECT s.node_id, d.kind FROM snoozes AS s
            LEFT JOIN deltas AS d ON d.account_id = s.account_id AND d.node_id = s.node_id
                                 AND d.id > s.after_delta AND d.source = 'check'
            WHERE s.account_id = ? AND (s.until IS NULL OR s.until > ?)";
        let rows: Vec<(NodeId, Option<Kind>)> = self.read(|db| {
            db.prepare_cached(sql)?
                .query_map((accounts::row_id(db, account)?, now), |row| {
                    Ok((row.get("node_id")?, row.get("kind")?))
                })?
                .collect()
        })?;
        let woken: BTreeSet<_> =
            rows.iter().filter(|(_, kind)| kind.is_some_and(&wakes)).map(|(id, _)| id).collect();
        Ok(rows.iter().map(|(id, _)| id).filter(|id| !woken.contains(id)).cloned().collect())
    }
}

impl Writer<'_> {
    pub fn snooze(&self, account: &Account, id: &NodeId, until: Option<Timestamp>) -> Written {
        let sql =
            "REPLACE INTO snoozes (account_id, node_id, after_delta, until) VALUES (?, ?, ?, ?)";
        let account = accounts::row_id(&self.db, account)?;
        self.db.execute(sql, (account, id, log::end(&self.db)?, until)).map(drop)
    }

    pub fn wake(&self, account: &Account, id: &NodeId) -> Written {
        let sql = "DELETE FROM snoozes WHERE account_id = ? AND node_id = ?";
        self.db.execute(sql, (accounts::row_id(&self.db, account)?, id)).map(drop)
    }
}
