//! The `snoozes` table.

use std::collections::BTreeSet;

use super::{Result, Store, Writer, accounts};
use crate::diff::{Account, Kind};
use crate::pull::{NodeId, Timestamp};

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
    pub fn snooze(
        &self,
        account: &Account,
        id: &NodeId,
        until: Option<Timestamp>,
    ) -> rusqlite::Result<()> {
        let sql =
            "REPLACE INTO snoozes (account_id, node_id, after_delta, until) VALUES (?, ?, ?, ?)";
        self.db
            .execute(
                sql,
                (accounts::row_id(&self.db, account)?, id, super::log::end(&self.db)?, until),
            )
            .map(drop)
    }

    pub fn wake(&self, account: &Account, id: &NodeId) -> rusqlite::Result<()> {
        let sql = "DELETE FROM snoozes WHERE account_id = ? AND node_id = ?";
        self.db.execute(sql, (accounts::row_id(&self.db, account)?, id)).map(drop)
    }
}
