//! The tables `accounts` and `checks`: who was checked, and when.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::{Connection, OptionalExtension, named_params};

use super::columns::{Json, json};
use super::{Result, Store, Writer, Written};
use crate::diff::Account;
use crate::pull::Timestamp;

/// An account's row, which its pull requests and deltas refer to.
#[derive(Clone, Copy)]
pub(super) struct AccountRow(pub(super) i64);

impl Store {
    pub fn accounts(&self) -> Result<Vec<Account>> {
        Ok(self.read(all)?.into_values().collect())
    }
}

/// Returns every account by its row.
pub(super) fn all(db: &Connection) -> rusqlite::Result<BTreeMap<i64, Account>> {
    db.prepare_cached("SELECT * FROM accounts")?
        .query_map([], |row| {
            let account = Account {
                host: row.get("host")?,
                id: row.get("node_id")?,
                login: row.get("login")?,
                first_checked_at: row.get("first_checked_at")?,
                checked_at: row.get("checked_at")?,
                listed_at: row.get("completely_checked_at")?,
                searched_at: row.get("searched_at")?,
                watched_since: json(row, "watched_since")?,
                backfilled_at: row.get("backfilled_at")?,
                covered_since: row.get("covered_since")?,
                reviews_covered: json(row, "reviews_covered")?,
                skim: json(row, "skim")?,
                asking: json(row, "asking")?,
                leftovers: json(row, "leftovers")?,
                missing: json(row, "gaps")?,
            };
            Ok((row.get("id")?, account))
        })?
        .collect()
}

impl Writer<'_> {
    pub(super) fn save_account(&self, account: &Account) -> rusqlite::Result<AccountRow> {
        let sql =
            "INSERT INTO accounts (host, node_id, login) VALUES (?, ?, '') ON CONFLICT DO NOTHING";
        if self.db.execute(sql, (&account.host, &account.id))? > 0 {
            self.ask_for_backup()?;
        }
        let sql = "
            UPDATE accounts
            SET login = :login, first_checked_at = :first_checked_at, checked_at = :checked_at,
                completely_checked_at = :listed_at, searched_at = :searched_at,
                watched_since = :watched_since, backfilled_at = :backfilled_at,
                covered_since = :covered_since, leftovers = :leftovers, gaps = :gaps,
                reviews_covered = :reviews_covered, skim = :skim, asking = :asking
            WHERE host = :host AND node_id = :node_id
            RETURNING id";
        let values = named_params! {
            ":host": account.host,
            ":node_id": account.id,
            ":login": account.login,
            ":first_checked_at": account.first_checked_at,
            ":checked_at": account.checked_at,
            ":listed_at": account.listed_at,
            ":searched_at": account.searched_at,
            ":watched_since": Json(&account.watched_since),
            ":backfilled_at": account.backfilled_at,
            ":covered_since": account.covered_since,
            ":reviews_covered": Json(&account.reviews_covered),
            ":skim": Json(&account.skim),
            ":asking": Json(&account.asking),
            ":leftovers": Json(&account.leftovers),
            ":gaps": Json(&account.missing),
        };
        Ok(AccountRow(self.db.query_one(sql, values, |row| row.get("id"))?))
    }
}

/// Returns `None` for an account that was never saved, which matches no row in SQL either.
pub(super) fn row_id(db: &Connection, account: &Account) -> rusqlite::Result<Option<i64>> {
    db.prepare_cached("SELECT id FROM accounts WHERE host = ? AND node_id = ?")?
        .query_one((&account.host, &account.id), |row| row.get("id"))
        .optional()
}

const KEPT_ROWS: u32 = 1000;

impl Writer<'_> {
    pub fn add_check(&self, checked_at: Timestamp, warning_codes: &BTreeSet<String>) -> Written {
        let sql = "INSERT INTO checks (checked_at, warning_codes) VALUES (?, ?)";
        self.db.execute(sql, (checked_at, Json(warning_codes)))?;
        let sql = "DELETE FROM checks
                   WHERE id <= (SELECT id FROM checks ORDER BY id DESC LIMIT 1 OFFSET ?)";
        self.db.execute(sql, [KEPT_ROWS]).map(drop)
    }
}
