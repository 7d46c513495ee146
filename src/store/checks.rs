//! The `checks` table, which has a row for each of the latest checks.

use std::collections::BTreeSet;

use super::Writer;
use super::columns::Json;
use crate::pull::Timestamp;

const KEPT_ROWS: u32 = 1000;

impl Writer<'_> {
    pub fn add_check(
        &self,
        checked_at: Timestamp,
        warning_codes: &BTreeSet<String>,
    ) -> rusqlite::Result<()> {
        let sql = "INSERT INTO checks (checked_at, warning_codes) VALUES (?, ?)";
        self.db.execute(sql, (checked_at, Json(warning_codes)))?;
        let sql = "DELETE FROM checks
                   WHERE id <= (SELECT id FROM checks ORDER BY id DESC LIMIT 1 OFFSET ?)";
        self.db.execute(sql, [KEPT_ROWS]).map(drop)
    }
}
