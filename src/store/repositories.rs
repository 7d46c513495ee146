//! The `repositories` table, which has each one's latest known name.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::rc::Rc;

use rusqlite::{Connection, Row, Statement};

use super::columns::Json;
use super::{Problem, Result, Writer};
use crate::model::{Key, Repository};

const SELECT: &str = "SELECT id, node_id, host, name, url, is_private FROM repositories";

/// Repositories by their row, each read once and only when it is met. That beats a join.
pub(super) struct Repositories<'a> {
    select: Statement<'a>,
    met: BTreeMap<i64, Rc<Repository>>,
}

impl<'a> Repositories<'a> {
    pub fn new(db: &'a Connection) -> rusqlite::Result<Self> {
        Ok(Self { select: db.prepare(&format!("{SELECT} WHERE id = ?"))?, met: BTreeMap::new() })
    }

    pub fn key(&mut self, row_id: i64, number: u32) -> rusqlite::Result<Key> {
        let repository = match self.met.entry(row_id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                unknown.insert(self.select.query_row([row_id], repository)?.1.into())
            }
        };
        Ok(Key { repository: Rc::clone(repository), number })
    }
}

/// The rows of the repositories that are `wanted`, for `json_each`.
pub(super) fn rows_of(
    db: &Connection,
    wanted: impl Fn(&Repository) -> bool,
) -> rusqlite::Result<Json<Vec<i64>>> {
    let all: Vec<_> = db.prepare(SELECT)?.query_map([], repository)?.collect::<Result<_, _>>()?;
    Ok(Json(all.iter().filter(|(_, it)| wanted(it)).map(|(row_id, _)| *row_id).collect()))
}

fn repository(row: &Row) -> rusqlite::Result<(i64, Repository)> {
    let (row_id, id, host, name, url, is_private) = row.try_into()?;
    Ok((row_id, Repository { id, host, name, url, is_private }))
}

impl Writer<'_> {
    /// Notes the current name and visibility of those that are already known.
    pub fn refresh_repositories<'a>(
        &self,
        seen: impl IntoIterator<Item = &'a Repository>,
    ) -> Result<(), Problem> {
        let mut update = self.db.prepare_cached(
            "UPDATE repositories SET name = ?3, url = ?4, is_private = ?5
             WHERE host = ?1 AND node_id = ?2 AND (name, url, is_private) <> (?3, ?4, ?5)",
        )?;
        let latest: BTreeMap<_, _> = seen.into_iter().map(|it| ((&it.host, &it.id), it)).collect();
        for it in latest.values() {
            update.execute((&it.host, &it.id, &it.name, &it.url, it.is_private))?;
        }
        Ok(())
    }

    /// Adds it if it is unknown. A known one keeps its name, since `it` may be from the snapshot.
    pub(super) fn repository_row(&self, it: &Repository) -> rusqlite::Result<i64> {
        self.db
            .prepare_cached(
                "INSERT INTO repositories (host, node_id, name, url, is_private)
                 VALUES (?, ?, ?, ?, ?) ON CONFLICT (host, node_id) DO NOTHING",
            )?
            .execute((&it.host, &it.id, &it.name, &it.url, it.is_private))?;
        self.db
            .prepare_cached("SELECT id FROM repositories WHERE host = ? AND node_id = ?")?
            .query_one((&it.host, &it.id), |row| row.get(0))
    }
}
