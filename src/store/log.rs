//! The `deltas` table: appending to the log, and reading it back.

use std::collections::BTreeMap;
use std::rc::Rc;

use rusqlite::{Connection, Row, named_params};

use super::accounts::{self, AccountRow};
use super::conditions::Conditions;
use super::repositories::Repositories;
use super::{Result, Store, StoreError, Writer, Written};
use crate::args::Filter;
use crate::diff::{Account, Delta, DeltaId, Finding, Kind, Logged, LoggedDelta, Origin, Record};
use crate::pull::{NodeId, PullRequest, Role, State, Timestamp};

impl Store {
    /// Returns what the log has on the pull request.
    pub fn log_of(&self, account: &Account, id: &NodeId) -> Result<Logged> {
        Ok(self.logged(account, [id])?.remove(id).unwrap_or_default())
    }

    /// Returns what the log has on each of the pull requests.
    pub fn logged<'a>(
        &self,
        account: &Account,
        ids: impl IntoIterator<Item = &'a NodeId>,
    ) -> Result<BTreeMap<NodeId, Logged>> {
        self.read(|db| {
            let account = accounts::row_id(db, account)?;
            // The plus keeps SQLite from scanning the whole log for the sake of its order.
            let mut select = db.prepare_cached(
                "SELECT * FROM deltas
                 WHERE account_id = ? AND node_id = ? ORDER BY +id",
            )?;
            let delta = |row: &Row| {
                let finding = Finding {
                    role: row.get("your_role")?,
                    origin: row.get("source")?,
                    cause: row.get("cause_id")?,
                    idle_since: row.get("idle_since")?,
                    ..Finding::new(row.get("kind")?, row.get("occurred_at")?)
                };
                Ok(LoggedDelta { id: row.get("id")?, noticed_at: row.get("noticed_at")?, finding })
            };
            let mut logs = BTreeMap::new();
            for id in ids {
                let deltas = select.query_map((account, id), delta)?.collect::<Result<_, _>>()?;
                logs.insert(id.clone(), Logged(deltas));
            }
            Ok(logs)
        })
    }

    /// Returns the highest id that a delta has ever had, or zero.
    pub fn end_of_log(&self) -> Result<DeltaId> {
        self.read(end)
    }

    /// Visits the deltas that checks logged after `place`, lowest id first.
    ///
    /// With `only`, these are the deltas of that account's pull request.
    pub fn news_after(
        &self,
        place: DeltaId,
        only: Option<(&Account, &NodeId)>,
        mut visit: impl FnMut(Delta),
    ) -> Result<()> {
        let mut conditions = Conditions::default();
        conditions.add("id > ?", Some(place));
        conditions.add("source = ?", Some(Origin::Check));
        if let Some((account, id)) = only {
            conditions.add("account_id = ?", Some(self.read(|db| accounts::row_id(db, account))?));
            conditions.add("node_id = ?", Some(id.clone()));
        }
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
        let mut conditions = self.read(|db| Conditions::of(filter, "occurred_at", db))?;
        let is_older = "(occurred_at, id) < (SELECT occurred_at, id FROM deltas WHERE id = ?)";
        conditions.add(is_older, filter.after);
        let limit = filter.limit.map_or(-1, i64::from);
        let order = format!("ORDER BY occurred_at DESC, id DESC LIMIT {limit}");
        self.each_delta(&conditions, &order, visit)
    }

    fn each_delta<E: From<StoreError>>(
        &self,
        conditions: &Conditions,
        order: &str,
        mut visit: impl FnMut(Delta) -> Result<(), E>,
    ) -> Result<(), E> {
        self.read(|db| {
            let accounts: BTreeMap<_, _> =
                accounts::all(db)?.into_iter().map(|(row, it)| (row, Rc::new(it))).collect();
            let mut repositories = Repositories::new(db)?;
            let mut select = db.prepare(&format!(
                "SELECT *,
                        iif(your_role = 'author', NULL, (
                            SELECT author FROM pull_requests
                            WHERE account_id = d.account_id AND node_id = d.node_id)) AS author,
                        iif(your_role = 'follower', (
                            SELECT note FROM follows
                            WHERE account_id = d.account_id AND node_id = d.node_id), NULL) AS note
                 FROM deltas AS d WHERE {conditions} {order}"
            ))?;
            let mut rows = select.query(conditions.values())?;
            while let Some(row) = rows.next()? {
                let account = accounts.get(&row.get("account_id")?);
                let account = account.ok_or(rusqlite::Error::QueryReturnedNoRows)?;
                let delta = Delta {
                    id: row.get("id")?,
                    kind: row.get("kind")?,
                    origin: row.get("source")?,
                    role: row.get("your_role")?,
                    account: Rc::clone(account),
                    pull_id: row.get("node_id")?,
                    author: row.get("author")?,
                    note: row.get("note")?,
                    key: repositories.key(row.get("repository_id")?, row.get("number")?)?,
                    title: row.get("title")?,
                    cause: row.get("cause_id")?,
                    anchor: row.get("anchor")?,
                    updated_at: row.get("updated_at")?,
                    occurred_at: row.get("occurred_at")?,
                    noticed_at: row.get("noticed_at")?,
                    actor: row.get("actor")?,
                    detail: row.get("detail")?,
                    idle_since: row.get("idle_since")?,
                };
                if let Err(error) = visit(delta) {
                    return Ok(Err(error));
                }
            }
            Ok(Ok(()))
        })?
    }
}

/// Damage can cost the latest deltas. Their ids are never used again, or readers would skip news.
pub(super) fn end(db: &Connection) -> rusqlite::Result<DeltaId> {
    let sql =
        "SELECT max(log_end, coalesce((SELECT max(id) FROM deltas), 0)) AS id FROM housekeeping";
    db.prepare_cached(sql)?.query_one([], |row| row.get("id"))
}

impl Writer<'_> {
    pub(super) fn append(
        &self,
        account: AccountRow,
        records: &[Record],
        noticed_at: Timestamp,
    ) -> Written {
        let insert = "
            INSERT INTO deltas (
                id, account_id, node_id, repository_id, number, title, opened_at, updated_at, kind,
                source, occurred_at, noticed_at, actor, detail, cause_id, anchor, idle_since,
                logged_role
            ) VALUES (
                :id, :account_id, :node_id, :repository_id, :number, :title, :opened_at,
                :updated_at, :kind, :source, :occurred_at, :noticed_at, :actor, :detail, :cause_id,
                :anchor, :idle_since, :role
            )";
        let mut id = end(&self.db)?;
        let changes = (records.iter())
            .flat_map(|record| record.findings.iter().map(|finding| (&record.pull, finding)));
        for (pull, finding) in changes {
            id += 1;
            self.db.prepare_cached(insert)?.execute(named_params! {
                ":id": id,
                ":account_id": account.0,
                ":node_id": pull.id,
                ":repository_id": self.repository_row(&pull.key.repository)?,
                ":number": pull.key.number,
                ":title": pull.title,
                ":opened_at": pull.opened_at,
                ":updated_at": pull.updated_at,
                ":kind": finding.kind,
                ":role": finding.role,
                ":source": finding.origin,
                ":occurred_at": finding.occurred_at,
                ":noticed_at": noticed_at,
                ":actor": finding.actor,
                ":detail": finding.detail,
                ":cause_id": finding.cause,
                ":anchor": finding.anchor,
                ":idle_since": finding.idle_since,
            })?;
            if finding.role == Role::Author {
                self.note_outcome(account, pull, finding)?;
            }
        }
        self.db.execute("UPDATE housekeeping SET log_end = ?1 WHERE log_end < ?1", [id]).map(drop)
    }

    /// Keeps the row's copy of the logged outcome up to date.
    fn note_outcome(&self, account: AccountRow, pull: &PullRequest, finding: &Finding) -> Written {
        if let Some(state) = finding.kind.state() {
            let (outcome, at) = match state {
                State::Open => (None, None),
                _ => (Some(state), Some(finding.occurred_at)),
            };
            let sql = "UPDATE pull_requests SET outcome = ?, outcome_at = ?, has_landed = 0
                       WHERE account_id = ? AND node_id = ?";
            self.db.prepare_cached(sql)?.execute((outcome, at, account.0, &pull.id))?;
        } else if finding.kind == Kind::Landed {
            let sql =
                "UPDATE pull_requests SET has_landed = 1 WHERE account_id = ? AND node_id = ?";
            self.db.prepare_cached(sql)?.execute((account.0, &pull.id))?;
        }
        Ok(())
    }
}
