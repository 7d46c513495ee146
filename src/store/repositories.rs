//! The `repositories` table, which has each one's latest known name.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use rusqlite::Connection;

use super::columns::Json;
use super::{Problem, Result, Writer};
use crate::model::{Key, Repository};

/// Every repository by its row, so that reading the log needs no join.
pub(super) struct Repositories(HashMap<i64, Rc<Repository>>);

impl Repositories {
    pub fn load(db: &Connection) -> rusqlite::Result<Self> {
        db.prepare_cached("SELECT id, node_id, host, name, url, is_private FROM repositories")?
            .query_map([], |row| {
                let (row_id, id, host, name, url, is_private) = row.try_into()?;
                Ok((row_id, Rc::new(Repository { id, host, name, url, is_private })))
            })?
            .collect::<Result<_, _>>()
            .map(Self)
    }

    pub fn key(&self, row_id: i64, number: u32) -> rusqlite::Result<Key> {
        let repository = self.0.get(&row_id).ok_or(rusqlite::Error::QueryReturnedNoRows)?;
        Ok(Key { repository: Rc::clone(repository), number })
    }

    /// The rows of those that are `wanted`, for `json_each`, or `None` if all of them are.
    pub fn rows_of(&self, wanted: impl Fn(&Repository) -> bool) -> Option<Json<Vec<i64>>> {
        let rows: Vec<_> = self.0.iter().filter(|(_, it)| wanted(it)).map(|(id, _)| *id).collect();
        (rows.len() < self.0.len()).then_some(Json(rows))
    }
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
