//! The `accounts` table.

use rusqlite::{Connection, OptionalExtension, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::columns::Json;
use super::{Problem, Result, Store, Writer};
use crate::model::Account;

/// An account's row, which its pull requests and deltas refer to.
#[derive(Clone, Copy)]
pub struct AccountRow(pub(super) i64);

impl Store {
    pub fn accounts(&self) -> Result<Vec<Account>> {
        self.read(|db| {
            db.prepare("SELECT * FROM accounts ORDER BY id")?
                .query_map([], |row| {
                    Ok(Account {
                        host: row.get("host")?,
                        id: row.get("node_id")?,
                        login: row.get("login")?,
                        first_checked_at: row.get("first_checked_at")?,
                        checked_at: row.get("checked_at")?,
                        completely_checked_at: row.get("completely_checked_at")?,
                        backfilled_at: row.get("backfilled_at")?,
                        covered_since: row.get("covered_since")?,
                    })
                })?
                .collect()
        })
    }

    /// A place that no longer parses is as good as none: the backfill starts over.
    pub fn backfill_place<Place: DeserializeOwned>(
        &self,
        account: &Account,
    ) -> Result<Option<Place>> {
        self.read(|db| {
            let sql = "SELECT backfill_place FROM accounts WHERE id = ?";
            let id = row_id(db, account)?;
            let place = db.query_one(sql, [id], |row| Ok(row.get(0).ok())).optional()?;
            Ok(place.flatten().map(|Json(place)| place))
        })
    }
}

impl Writer<'_> {
    pub fn save_account(&self, account: &Account) -> Result<AccountRow, Problem> {
        let sql = "
            INSERT INTO accounts (host, node_id, login, first_checked_at, checked_at,
                                  completely_checked_at, backfilled_at, covered_since)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
            ON CONFLICT (host, node_id) DO UPDATE
            SET login = ?3, first_checked_at = ?4, checked_at = ?5, completely_checked_at = ?6,
                backfilled_at = ?7, covered_since = ?8
            RETURNING id";
        let values = params![
            account.host,
            account.id,
            account.login,
            account.first_checked_at,
            account.checked_at,
            account.completely_checked_at,
            account.backfilled_at,
            account.covered_since,
        ];
        Ok(AccountRow(self.db.query_one(sql, values, |row| row.get(0))?))
    }

    pub fn save_backfill_place(
        &self,
        account: AccountRow,
        place: Option<&impl Serialize>,
    ) -> Result<(), Problem> {
        let sql = "UPDATE accounts SET backfill_place = ? WHERE id = ?";
        self.db.execute(sql, (place.map(Json), account.0))?;
        Ok(())
    }
}

/// `None` for an account that was never saved, which matches no row in SQL either.
pub(super) fn row_id(db: &Connection, account: &Account) -> rusqlite::Result<Option<i64>> {
    db.prepare_cached("SELECT id FROM accounts WHERE host = ? AND node_id = ?")?
        .query_one((&account.host, &account.id), |row| row.get(0))
        .optional()
}
