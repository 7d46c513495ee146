//! The `repositories` table, which has the latest known name of each repository.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::rc::Rc;

use rusqlite::{CachedStatement, Connection, Row};

use super::columns::Json;
use super::{Result, Store, Writer, Written};
use crate::pull::{Key, Repository};

/// Repositories by their row, each read once and only when it is met. That beats a join.
pub(super) struct Repositories<'a> {
    select: CachedStatement<'a>,
    met: BTreeMap<i64, Rc<Repository>>,
}

impl<'a> Repositories<'a> {
    pub fn new(db: &'a Connection) -> rusqlite::Result<Self> {
        let select = db.prepare_cached("SELECT * FROM repositories WHERE id = ?")?;
        Ok(Self { select, met: BTreeMap::new() })
    }

    pub fn get(&mut self, row_id: i64) -> rusqlite::Result<Rc<Repository>> {
        Ok(Rc::clone(match self.met.entry(row_id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(self.select.query_row([row_id], read)?.into()),
        }))
    }

    pub fn key(&mut self, row_id: i64, number: u32) -> rusqlite::Result<Key> {
        Ok(Key { repository: self.get(row_id)?, number })
    }
}

impl Store {
    pub fn repositories(&self) -> Result<Vec<Repository>> {
        self.read(|db| Ok(all(db)?.into_values().collect()))
    }
}

/// Returns the rows of the repositories that are `wanted`, for `json_each`.
pub(super) fn rows_of(
    db: &Connection,
    wanted: impl Fn(&Repository) -> bool,
) -> rusqlite::Result<Json<Vec<i64>>> {
    let mut repositories = all(db)?;
    repositories.retain(|_, repository| wanted(repository));
    Ok(Json(repositories.into_keys().collect()))
}

/// Returns every repository by its row.
fn all(db: &Connection) -> rusqlite::Result<BTreeMap<i64, Repository>> {
    let mut select = db.prepare("SELECT * FROM repositories")?;
    select.query_map([], |row| Ok((row.get("id")?, read(row)?)))?.collect()
}

fn read(row: &Row) -> rusqlite::Result<Repository> {
    Ok(Repository {
        id: row.get("node_id")?,
        host: row.get("host")?,
        name: row.get("name")?,
        url: row.get("url")?,
    })
}

impl Writer<'_> {
    /// Notes the current name of the repositories that are already known.
    pub fn refresh_repositories<'a>(
        &self,
        seen: impl IntoIterator<Item = &'a Repository>,
    ) -> Written {
        let mut update = self.db.prepare_cached(
            "UPDATE repositories SET name = ?3, url = ?4
             WHERE host = ?1 AND node_id = ?2 AND (name, url) <> (?3, ?4)",
        )?;
        let latest: BTreeMap<_, _> = seen
            .into_iter()
            .map(|repository| ((&repository.host, &repository.id), repository))
            .collect();
        for Repository { id, host, name, url } in latest.values() {
            update.execute((host, id, name, url))?;
        }
        Ok(())
    }

    /// Adds the repository if it is unknown. A known repository keeps its name, since the argument
    /// may be out of date.
    pub(super) fn repository_row(&self, repository: &Repository) -> rusqlite::Result<i64> {
        let Repository { id, host, name, url } = repository;
        self.db
            .prepare_cached(
                "INSERT INTO repositories (host, node_id, name, url)
                 VALUES (?, ?, ?, ?) ON CONFLICT (host, node_id) DO NOTHING",
            )?
            .execute((host, id, name, url))?;
        self.db
            .prepare_cached("SELECT id FROM repositories WHERE host = ? AND node_id = ?")?
            .query_one((host, id), |row| row.get("id"))
    }
}
