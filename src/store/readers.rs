//! The `readers` table: how far each reader has been shown the log, and what it was warned of.

use std::collections::BTreeSet;

use rusqlite::OptionalExtension;

use super::columns::{Json, json};
use super::conditions::Conditions;
use super::repositories::{self, Repositories};
use super::{Result, Store, Writer, Written};
use crate::args::{Filter, Ignore, Reader, Selector};
use crate::diff::DeltaId;
use crate::pull::{Repository, Timestamp};

/// The time is by the machine's clock, since a check that fails never learns GitHub's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReaderState {
    /// The id of the last delta that the reader was shown.
    pub place: DeltaId,

    /// Since when every check for the reader has failed.
    pub failing_since: Option<Timestamp>,
    pub warning_codes: BTreeSet<String>,
}

impl Store {
    /// A reader that has no row yet has seen nothing.
    pub fn reader(&self, reader: &Reader) -> Result<ReaderState> {
        let state = self.read(|db| {
            db.query_one("SELECT * FROM readers WHERE name = ?", [reader.name()], |row| {
                Ok(ReaderState {
                    place: row.get("place")?,

                    failing_since: row.get("failing_since")?,
                    warning_codes: json(row, "warning_codes")?,
                })
            })
            .optional()
        });
        Ok(state?.unwrap_or_default())
    }
}

impl Writer<'_> {
    /// Adds the reader if it is new. It starts where the furthest one stands, except that `cli`
    /// starts at the beginning.
    pub fn enrol(&self, reader: &Reader) -> Written {
        let insert = "INSERT OR IGNORE INTO readers (name, place)
                      SELECT ?1, iif(?1 = ?2, 0, coalesce(max(place), 0)) FROM readers";
        if self.db.execute(insert, (reader.name(), Reader::CLI))? > 0 {
            self.ask_for_backup()?;
        }
        Ok(())
    }

    pub fn save_reader(&self, reader: &Reader, state: &ReaderState) -> Written {
        let sql = "UPDATE readers SET place = max(place, ?), failing_since = ?, warning_codes = ?
                   WHERE name = ?";
        let ReaderState { place, failing_since, warning_codes } = state;
        self.db.execute(sql, (place, failing_since, Json(warning_codes), reader.name())).map(drop)
    }

    pub fn forget_recovery(&self) -> Written {
        self.db.execute("UPDATE housekeeping SET recovery = NULL", []).map(drop)
    }
}

impl Store {
    /// Counts the unseen deltas in the filter's repositories, less what is ignored.
    pub fn count_unseen(&self, filter: &Filter, ignore: &Ignore) -> Result<usize> {
        self.read(|db| {
            let mut conditions = Conditions::of(filter, "NULL", db)?;
            conditions.add(
                "kind NOT IN (SELECT value FROM json_each(?))",
                Some(Json(ignore.kinds.clone())),
            );
            if !ignore.selectors.is_empty() {
                let is_hidden = |repository: &Repository| ignore.hides_all_of(repository);
                conditions.add(
                    "(your_role = 'follower'
                      OR repository_id NOT IN (SELECT value FROM json_each(?)))",
                    Some(repositories::rows_of(db, is_hidden)?),
                );
            }
            let sum = format!("SELECT coalesce(sum(deltas), 0) FROM unseen WHERE {conditions}");
            let mut count: u32 = db.query_one(&sum, conditions.values(), |row| row.get(0))?;

            // The tally knows no single pull requests, so the ignored ones are counted one by one.
            let numbers = ignore.selectors.iter().filter_map(|selector| match selector {
                Selector::PullRequest(key) => Some(key.number),
                Selector::Repositories(_) => None,
            });
            let numbers = Vec::from_iter(numbers);
            if !numbers.is_empty() {
                conditions.add(
                    "(account_id, node_id) IN (SELECT account_id, node_id FROM pull_requests
                                               WHERE number IN (SELECT value FROM json_each(?)))",
                    Some(Json(numbers)),
                );
                let mut select = db.prepare(&format!(
                    "SELECT repository_id, number FROM unseen_deltas
                     WHERE your_role <> 'follower' AND {conditions}"
                ))?;
                let mut repositories = Repositories::new(db)?;
                let mut rows = select.query(conditions.values())?;
                while let Some(row) = rows.next()? {
                    let key = repositories.key(row.get("repository_id")?, row.get("number")?)?;
                    count = count.saturating_sub(ignore.hides(&key).into());
                }
            }
            Ok(count as usize)
        })
    }
}
