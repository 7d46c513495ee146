//! The `checks` table: one row for each check that recorded anything.

use std::collections::BTreeSet;

use rusqlite::OptionalExtension;

use super::columns::Json;
use super::{Problem, Result, Store, Writer};
use crate::model::Timestamp;

impl Store {
    pub fn previous_warning_codes(&self) -> Result<BTreeSet<String>> {
        let sql = "SELECT warning_codes FROM checks ORDER BY id DESC LIMIT 1";
        let codes = self.read(|db| db.query_one(sql, [], |row| row.get(0)).optional())?;
        Ok(codes.map(|Json(codes)| codes).unwrap_or_default())
    }
}

impl Writer<'_> {
    pub fn add_check(
        &self,
        checked_at: Timestamp,
        warning: Option<&str>,
        warning_codes: &BTreeSet<String>,
    ) -> Result<(), Problem> {
        let sql = "INSERT INTO checks (checked_at, warning, warning_codes) VALUES (?, ?, ?)";
        self.db.execute(sql, (checked_at, warning, Json(warning_codes)))?;
        Ok(())
    }
}
