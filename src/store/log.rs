//! The `deltas` table: appending to the log, and reading it back.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use rusqlite::{Row, ToSql, params};

use super::accounts::{self, AccountRow};
use super::columns::Json;
use super::repositories::Repositories;
use super::{Problem, Result, Store, StoreError, Writer};
use crate::filter::{Filter, Scope};
use crate::model::{Account, Change, Delta, DeltaId, Finished, Logged, NodeId, Period, Timestamp};

const DELTA_COLUMNS: &str = "id, kind, source, account_id, repository_id, number, title, anchor, \
                             updated_at, occurred_at, noticed_at, actor, detail, idle_since";

impl Store {
    /// What the log has on each of `ids`.
    pub fn logged<'a>(
        &self,
        account: &Account,
        ids: impl IntoIterator<Item = &'a NodeId>,
    ) -> Result<BTreeMap<NodeId, Logged>> {
        self.read(|db| {
            let account = accounts::row_id(db, account)?;
            let mut select = db.prepare_cached(
                "SELECT kind, cause_id FROM deltas WHERE account_id = ? AND node_id = ?
                 ORDER BY +id",
            )?;
            let read = |id: &NodeId| {
                let mut logged = Logged::default();
                for row in select.query_map((account, id), |row| row.try_into())? {
                    let (kind, cause) = row?;
                    logged.replay(kind, cause);
                }
                Ok((id.clone(), logged))
            };
            ids.into_iter().map(read).collect()
        })
    }

    /// The id of the latest delta, or zero.
    pub fn end_of_log(&self) -> Result<DeltaId> {
        let sql = "SELECT coalesce(max(id), 0) FROM deltas";
        self.read(|db| db.query_one(sql, [], |row| row.get(0)))
    }

    /// Visits the deltas that checks logged after `place`, lowest id first.
    pub fn news_after(&self, place: DeltaId, mut visit: impl FnMut(Delta)) -> Result<()> {
        let repositories = self.read(Repositories::load)?;
        let clauses = "WHERE id > ? AND source = 'check' ORDER BY id";
        self.each_delta(&repositories, clauses, &[&place], |delta| {
            visit(delta);
            Ok(())
        })
    }

    /// Visits the deltas that pass `filter`, newest first, without holding them in memory.
    pub fn history<E: From<StoreError>>(
        &self,
        filter: &Filter,
        visit: impl FnMut(Delta) -> Result<(), E>,
    ) -> Result<(), E> {
        let repositories = self.read(Repositories::load)?;
        let (since, until) = bounds(filter.period);
        let rows = repositories.rows_of(|repository| filter.includes(repository));
        let kinds = (!filter.kinds.is_empty()).then_some(Json(&filter.kinds));
        let number = filter.pull_request.as_ref().map(|pull| pull.number);
        let limit = filter.limit.map_or(-1, i64::from);
        let clauses = "
            WHERE occurred_at BETWEEN ?1 AND ?2
              AND (?3 IS NULL OR repository_id IN (SELECT value FROM json_each(?3)))
              AND (?4 IS NULL OR kind IN (SELECT value FROM json_each(?4)))
              AND (?5 IS NULL OR number = ?5)
            ORDER BY occurred_at DESC, id DESC LIMIT ?6";
        self.each_delta(
            &repositories,
            clauses,
            params![since, until, rows, kinds, number, limit],
            visit,
        )
    }

    /// The rows of `finished_prs` within `period` and `scope`.
    pub fn finished(&self, period: Period, scope: &Scope) -> Result<Vec<Finished>> {
        self.read(|db| {
            let repositories = Repositories::load(db)?;
            let (since, until) = bounds(period);
            let rows = repositories.rows_of(|repository| scope.includes(repository));
            let sql = "
                SELECT repository_id, number, title, kind, opened_at, occurred_at
                FROM final_outcomes
                WHERE occurred_at BETWEEN ?1 AND ?2
                  AND (?3 IS NULL OR repository_id IN (SELECT value FROM json_each(?3)))";
            db.prepare(sql)?
                .query_map((since, until, rows), |row| {
                    let (repository, number, title, outcome, opened_at, finished_at) =
                        row.try_into()?;
                    let key = repositories.key(repository, number)?;
                    Ok(Finished { key, title, outcome, opened_at, finished_at })
                })?
                .collect()
        })
    }

    fn each_delta<E: From<StoreError>>(
        &self,
        repositories: &Repositories,
        clauses: &str,
        values: &[&dyn ToSql],
        mut visit: impl FnMut(Delta) -> Result<(), E>,
    ) -> Result<(), E> {
        let logins: HashMap<i64, Rc<str>> = self.read(|db| {
            db.prepare("SELECT id, login FROM accounts")?
                .query_map([], |row| row.try_into())?
                .collect()
        })?;
        let failed = |error| self.failed(error);
        let sql = format!("SELECT {DELTA_COLUMNS} FROM deltas {clauses}");
        let mut select = self.db.prepare(&sql).map_err(failed)?;
        let deltas = select.query_map(values, |row| delta(row, repositories, &logins));
        deltas.map_err(failed)?.try_for_each(|delta| visit(delta.map_err(failed)?))
    }
}

fn bounds(period: Period) -> (Timestamp, Timestamp) {
    (period.since.unwrap_or(Timestamp::MIN), period.until.unwrap_or(Timestamp::MAX))
}

fn delta(
    row: &Row,
    repositories: &Repositories,
    logins: &HashMap<i64, Rc<str>>,
) -> rusqlite::Result<Delta> {
    Ok(Delta {
        id: row.get(0)?,
        kind: row.get(1)?,
        origin: row.get(2)?,
        login: logins.get(&row.get(3)?).cloned().ok_or(rusqlite::Error::QueryReturnedNoRows)?,
        key: repositories.key(row.get(4)?, row.get(5)?)?,
        title: row.get(6)?,
        anchor: row.get(7)?,
        updated_at: row.get(8)?,
        occurred_at: row.get(9)?,
        noticed_at: row.get(10)?,
        actor: row.get(11)?,
        detail: row.get(12)?,
        idle_since: row.get(13)?,
    })
}

impl Writer<'_> {
    pub fn append(
        &self,
        account: AccountRow,
        changes: &[Change],
        noticed_at: Timestamp,
    ) -> Result<(), Problem> {
        let mut insert = self.db.prepare_cached(
            "INSERT INTO deltas (
                 account_id, node_id, repository_id, number, title, opened_at, updated_at, kind,
                 source, occurred_at, noticed_at, actor, detail, cause_id, anchor, idle_since
             ) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        )?;
        for Change { pull, finding } in changes {
            insert.execute(params![
                account.0,
                pull.id,
                self.repository_row(&pull.key.repository)?,
                pull.key.number,
                pull.title,
                pull.opened_at,
                pull.updated_at,
                finding.kind,
                finding.origin,
                finding.occurred_at,
                noticed_at,
                finding.actor,
                finding.detail,
                finding.cause,
                finding.anchor,
                finding.idle_since,
            ])?;
        }
        Ok(())
    }
}
