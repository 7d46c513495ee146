//! Reading the archive for `report`, `stats` and `overdue`.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use rusqlite::Row;

use super::conditions::Conditions;
use super::repositories::Repositories;
use super::{CheckTally, Finished, Result, ReviewStep, StatsRow, Store, accounts};
use crate::args::Filter;
use crate::diff::Account;
use crate::pull::{EventType, NodeId, Repository, Timestamp};
use crate::turn::Finale;

impl Store {
    /// Returns the pull requests whose logged outcome is in the filter's period, in no order.
    pub fn finished(&self, filter: &Filter) -> Result<Vec<Finished>> {
        self.read(|db| {
            let conditions = Conditions::of(filter, "outcome_at", db)?;
            let mut repositories = Repositories::new(db)?;
            let mut select = db.prepare(&format!(
                "SELECT repository_id, number, title, outcome, has_landed, opened_at, outcome_at,
                        response_seconds, totals IS NOT NULL AS has_details, released_in, revert_number
                 FROM own_pull_requests WHERE outcome IS NOT NULL AND {conditions}"
            ))?;
            let finished = |row: &Row| {
                let key = repositories.key(row.get("repository_id")?, row.get("number")?)?;
                let revert: Option<u32> = row.get("revert_number")?;
                Ok(Finished {
                    released_in: row.get("released_in")?,
                    reverted_by: revert.map(|number| key.sibling(number)),
                    key,
                    title: row.get("title")?,
                    outcome: row.get("outcome")?,
                    has_landed: row.get("has_landed")?,
                    opened_at: row.get("opened_at")?,
                    finished_at: row.get("outcome_at")?,
                    first_response: span(row.get("response_seconds")?),
                    has_details: row.get("has_details")?,
                })
            };
            select.query_map(conditions.values(), finished)?.collect()
        })
    }

    /// Returns the pull requests that were opened in the filter's period, in no order.
    pub fn stats_rows(&self, filter: &Filter) -> Result<Vec<StatsRow>> {
        self.read(|db| {
            let conditions = Conditions::of(filter, "opened_at", db)?;
            let mut repositories = Repositories::new(db)?;
            let mut select = db.prepare(&format!(
                "SELECT repository_id, state, has_landed, opened_at, ready_at, finished_at,
                        response_seconds, paused_seconds, additions, deletions,
                        totals IS NOT NULL AS has_details
                 FROM own_pull_requests WHERE {conditions}"
            ))?;
            let row = |row: &Row| {
                Ok(StatsRow {
                    repository: repositories.get(row.get("repository_id")?)?,
                    state: row.get("state")?,
                    has_landed: row.get("has_landed")?,
                    opened_at: row.get("opened_at")?,
                    ready_at: row.get("ready_at")?,
                    finished_at: row.get("finished_at")?,
                    first_response: span(row.get("response_seconds")?),
                    paused: span(row.get("paused_seconds")?).unwrap_or_default(),
                    additions: row.get::<_, Option<_>>("additions")?.unwrap_or(0),
                    deletions: row.get::<_, Option<_>>("deletions")?.unwrap_or(0),
                    has_details: row.get("has_details")?,
                })
            };
            select.query_map(conditions.values(), row)?.collect()
        })
    }

    /// Visits the steps of reviewing in their order, for one pull request at a time.
    pub fn review_steps(
        &self,
        filter: &Filter,
        mut visit: impl FnMut(&[(Timestamp, ReviewStep)], Finale),
    ) -> Result<()> {
        self.read(|db| {
            let conditions = Conditions::of(filter, "opened_at", db)?;
            let mut pulls = db.prepare(&format!(
                "SELECT id, ready_at IS NULL AS is_draft, finished_at
                 FROM own_pull_requests WHERE {conditions}"
            ))?;
            let mut events = db.prepare(
                "SELECT at, type, is_review, actor, nullif(detail, '') AS detail
                 FROM events INDEXED BY events_of_reviewing
                 WHERE pull_id = ? AND (
                     (is_review AND role = 'other_person') OR (type IS NULL AND detail IS NOT NULL)
                     OR type IN ('review_requested', 'ready_for_review', 'converted_to_draft',
                                 'closed', 'reopened'))
                 ORDER BY at, is_review, rowid",
            )?;
            let mut rows = pulls.query(conditions.values())?;
            while let Some(row) = rows.next()? {
                let steps = events.query_map([row.get::<_, i64>("id")?], review_step)?;
                let finale =
                    Finale { is_draft: row.get("is_draft")?, finished_at: row.get("finished_at")? };
                visit(&steps.collect::<Result<Vec<_>, _>>()?, finale);
            }
            Ok(())
        })
    }

    /// Returns whether a pull request that passes the filter is open, or had a part in its period.
    pub fn has_any_matching(&self, account: &Account, filter: &Filter) -> Result<bool> {
        self.read(|db| {
            let timeless = Filter { period: Default::default(), ..filter.clone() };
            let mut conditions = Conditions::of(&timeless, "NULL", db)?;
            conditions.add("account_id = ?", Some(accounts::row_id(db, account)?));
            conditions.add("(state = 'open' OR finished_at >= ?)", filter.period.since);
            conditions.add("(state = 'open' OR opened_at <= ?)", filter.period.until);
            let sql = format!(
                "SELECT 1 FROM pull_requests WHERE {conditions} AND (
                 your_role = 'author' OR id IN (SELECT pull_id FROM given_reviews))"
            );
            db.prepare(&sql)?.exists(conditions.values())
        })
    }

    /// Counts the commits on which each check failed, for the pull requests opened in the period.
    pub fn check_tallies(&self, filter: &Filter) -> Result<Vec<CheckTally>> {
        self.read(|db| {
            let conditions = Conditions::of(filter, "opened_at", db)?;
            let mut repositories = Repositories::new(db)?;
            db.prepare(&format!(
                "SELECT repository_id, name, count(DISTINCT commit_oid) AS failures,
                        count(DISTINCT iif(passed_on_rerun, commit_oid, NULL)) AS flaky
                 FROM own_pull_requests AS p CROSS JOIN failed_checks ON pull_id = p.id
                 WHERE {conditions} GROUP BY repository_id, name"
            ))?
            .query_map(conditions.values(), |row| {
                Ok(CheckTally {
                    name: row.get("name")?,
                    repository: repositories.get(row.get("repository_id")?)?,
                    failures: row.get("failures")?,
                    flaky: row.get("flaky")?,
                })
            })?
            .collect()
        })
    }

    /// Counts the commits on which each check failed and then passed, in one repository.
    pub fn flaky_checks(&self, repository: &Repository) -> Result<BTreeMap<String, u32>> {
        // Naming the accounts lets an index find the repository's pull requests.
        let sql = "
            SELECT name, count(DISTINCT commit_oid)
            FROM pull_requests AS p CROSS JOIN failed_checks ON pull_id = p.id
            WHERE passed_on_rerun AND account_id IN (SELECT id FROM accounts)
                AND repository_id = (SELECT id FROM repositories WHERE host = ? AND node_id = ?)
            GROUP BY name";
        let values = (&repository.host, &repository.id);
        self.read(|db| db.prepare(sql)?.query_map(values, |row| row.try_into())?.collect())
    }

    /// Returns the account's times to a first response in the repository.
    pub fn first_responses(&self, account: &Account, id: &NodeId) -> Result<Vec<TimeDelta>> {
        let sql = "
            SELECT response_seconds FROM pull_requests
            WHERE account_id = ? AND response_seconds IS NOT NULL
              AND repository_id = (SELECT id FROM repositories WHERE host = ? AND node_id = ?)";
        self.read(|db| {
            let values = (accounts::row_id(db, account)?, &account.host, id);
            let mut select = db.prepare_cached(sql)?;
            select.query_map(values, |row| Ok(span(row.get(0)?).unwrap_or_default()))?.collect()
        })
    }
}

fn review_step(row: &Row) -> rusqlite::Result<(Timestamp, ReviewStep)> {
    let (at, event_type, is_review, actor, reviewer) = row.try_into()?;
    let step = match (event_type, reviewer) {
        _ if is_review => ReviewStep::Reviewed(actor),
        (Some(EventType::ReviewRequested), Some(reviewer)) => ReviewStep::Asked(reviewer),
        (Some(switch), _) => ReviewStep::Switch(switch),
        (None, reviewer) => ReviewStep::Withdrawn(reviewer),
    };
    Ok((at, step))
}

fn span(seconds: Option<i64>) -> Option<TimeDelta> {
    TimeDelta::try_seconds(seconds?)
}
