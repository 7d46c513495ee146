//! The `given_reviews` table: the reviews that you gave.

use super::conditions::Conditions;
use super::repositories::Repositories;
use super::{Result, Reviewed, Store, Writer, Written};
use crate::args::Filter;
use crate::diff::{Account, Record};
use crate::pull::{ReviewedPull, Role};

impl Store {
    /// Returns each review that you gave in the filter's period, oldest first.
    pub fn given_reviews(&self, filter: &Filter) -> Result<Vec<Reviewed>> {
        self.read(|db| {
            let conditions = Conditions::of(filter, "at", db)?;
            let mut repositories = Repositories::new(db)?;
            db.prepare(&format!(
                "SELECT repository_id, number, title, coalesce(author, 'ghost') AS author, at, stance
                 FROM given_reviews AS g JOIN pull_requests AS p ON p.id = pull_id
                 WHERE your_role <> 'author' AND {conditions} ORDER BY at, g.rowid"
            ))?
            .query_map(conditions.values(), |row| {
                Ok(Reviewed {
                    key: repositories.key(row.get("repository_id")?, row.get("number")?)?,
                    title: row.get("title")?,
                    author: row.get("author")?,
                    at: row.get("at")?,
                    stance: row.get("stance")?,
                })
            })?
            .collect()
        })
    }
}

impl Writer<'_> {
    /// Writes the account, and the reviews that a search has found.
    pub fn add_reviews(&self, account: &Account, pulls: &[ReviewedPull]) -> Written {
        let account = self.save_account(account)?;
        for ReviewedPull { pull, author, reviews } in pulls {
            let row = self.save_pull(account, &Record::of(pull, Role::Reviewer))?;
            let sql = "UPDATE pull_requests SET author = ? WHERE id = ?";
            self.db.prepare_cached(sql)?.execute((author, row))?;
            let mut insert =
                self.db.prepare_cached("REPLACE INTO given_reviews VALUES (?, ?, ?, ?)")?;
            for review in reviews {
                insert.execute((row, &review.id, review.at, review.stance))?;
            }
        }
        self.refresh_repositories(pulls.iter().map(|it| &*it.pull.key.repository))
    }

    pub(super) fn take_reviews_from_timeline(&self, row: i64) -> Written {
        let sql = "REPLACE INTO given_reviews
                   SELECT * FROM your_reviews_in_timelines WHERE pull_id = ?";
        self.db.prepare_cached(sql)?.execute([row]).map(drop)
    }
}
