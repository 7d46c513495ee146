//! A `WHERE` clause of fixed fragments and bound values.

use std::fmt;

use rusqlite::{Connection, Params, ToSql, params_from_iter};
use serde::Serialize;

use super::columns::Json;
use super::repositories;
use crate::args::Filter;

#[derive(Default)]
pub(super) struct Conditions(Vec<(String, Box<dyn ToSql>)>);

impl Conditions {
    /// Applies the filter's period to the column `time`. Patterns are matched here, and reach SQL
    /// as a list of rows.
    pub fn of(filter: &Filter, time: &'static str, db: &Connection) -> rusqlite::Result<Self> {
        let mut conditions = Self::default();
        if filter.is_about_repositories() {
            let rows = repositories::rows_of(db, |repository| filter.includes(repository))?;
            conditions.add("repository_id IN (SELECT value FROM json_each(?))", Some(rows));
        }
        conditions.add_any_of("kind", &filter.kinds);
        conditions.add_any_of("your_role", &filter.roles);
        conditions.add(format!("{time} >= ?"), filter.period.since);
        conditions.add(format!("{time} <= ?"), filter.period.until);
        conditions.add("number = ?", filter.pull_request.as_ref().map(|key| key.number));
        Ok(conditions)
    }

    /// An empty list allows every value.
    fn add_any_of<T: Clone + Serialize + 'static>(&mut self, column: &str, values: &[T]) {
        if !values.is_empty() {
            let fragment = format!("{column} IN (SELECT value FROM json_each(?))");
            self.add(fragment, Some(Json(values.to_vec())));
        }
    }

    /// Adds the condition, unless there is no value for it.
    pub fn add(&mut self, fragment: impl Into<String>, value: Option<impl ToSql + 'static>) {
        if let Some(value) = value {
            self.0.push((fragment.into(), Box::new(value)));
        }
    }

    pub fn values(&self) -> impl Params {
        params_from_iter(self.0.iter().map(|(_, value)| value))
    }
}

impl fmt::Display for Conditions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("true")?;
        self.0.iter().try_for_each(|(fragment, _)| write!(f, " AND {fragment}"))
    }
}
