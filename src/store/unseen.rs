//! Counting the news that awaits `cli`, in a time that does not grow with it.

use super::columns::Json;
use super::conditions::Conditions;
use super::repositories::{self, Repositories};
use super::{Result, Store};
use crate::args::{Filter, Ignore, Selector};
use crate::pull::Repository;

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
