//! The `deltas` table: appending to the log, and reading it back.

use std::collections::BTreeMap;
use std::rc::Rc;

use rusqlite::{Row, params};

use super::accounts::{self, AccountRow};
use super::conditions::Conditions;
use super::repositories::Repositories;
use super::{Problem, Result, Store, StoreError, Writer};
use crate::model::filter::Filter;
use crate::model::{Account, Change, Delta, DeltaId, Finished, Logged, NodeId, Origin, Timestamp};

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
            // The plus keeps SQLite from scanning the whole log for the sake of its order.
            let mut select = db.prepare_cached(
                "SELECT kind, cause_id FROM deltas WHERE account_id = ? AND node_id = ?
                 ORDER BY +id",
            )?;
            let read = |id: &NodeId| {
                let deltas = select.query_map((account, id), |row| row.try_into())?;
                Ok((id.clone(), Logged(deltas.collect::<Result<_, _>>()?)))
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
        let mut conditions = Conditions::default();
        conditions.add("id > ?", Some(place));
        conditions.add("source = ?", Some(Origin::Check));
        self.each_delta(&conditions, "ORDER BY id", |delta| {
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
        let conditions = self.read(|db| Conditions::of(filter, db))?;
        let limit = filter.limit.map_or(-1, i64::from);
        self.each_delta(
            &conditions,
            &format!("ORDER BY occurred_at DESC, id DESC LIMIT {limit}"),
            visit,
        )
    }

    /// The rows of `finished_prs` that pass `filter`, in no order.
    pub fn finished(&self, filter: &Filter) -> Result<Vec<Finished>> {
        self.read(|db| {
            let (conditions, mut repositories) =
                (Conditions::of(filter, db)?, Repositories::new(db)?);
            let columns = "repository_id, number, title, kind, opened_at, occurred_at";
            db.prepare(&format!("SELECT {columns} FROM final_outcomes WHERE {conditions}"))?
                .query_map(conditions.values(), |row| {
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
        conditions: &Conditions,
        order: &str,
        mut visit: impl FnMut(Delta) -> Result<(), E>,
    ) -> Result<(), E> {
        let logins: BTreeMap<i64, Rc<str>> = self.read(|db| {
            db.prepare("SELECT id, login FROM accounts")?
                .query_map([], |row| row.try_into())?
                .collect()
        })?;
        let failed = |error| self.failed(error);
        let mut repositories = Repositories::new(&self.db).map_err(failed)?;
        let sql = format!("SELECT {DELTA_COLUMNS} FROM deltas WHERE {conditions} {order}");
        let mut select = self.db.prepare(&sql).map_err(failed)?;
        let deltas =
            select.query_map(conditions.values(), |row| delta(row, &mut repositories, &logins));
        deltas.map_err(failed)?.try_for_each(|delta| visit(delta.map_err(failed)?))
    }
}

fn delta(
    row: &Row,
    repositories: &mut Repositories,
    logins: &BTreeMap<i64, Rc<str>>,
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
