//! Following one list from page to page.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::github::Failure;
use crate::github::reply::{Loaded, Reply};
use crate::github::wire::PageInfo;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Cursor {
    #[default]
    Start,
    After(String),
    End,
}

impl Cursor {
    /// Sets the variables that ask for the next page of the list with this alias, if it has one.
    pub fn ask(&self, alias: &str, variables: &mut Value) {
        variables[alias] = json!(*self != Self::End);
        if let Self::After(after) = self {
            variables[format!("{alias}After")] = json!(after);
        }
    }
}

pub(super) struct ListReader<'a> {
    pub reply: &'a Reply,
    pub holes: &'a mut Vec<Failure>,
}

impl ListReader<'_> {
    /// Reads one list's page and moves its cursor. Rows past the horizon are kept, since they cost
    /// nothing and may have been hidden until now.
    pub fn read<Row: DeserializeOwned>(
        &mut self,
        list: &[&str],
        cursor: &mut Cursor,
        is_past_horizon: impl Fn(&Row) -> bool,
    ) -> Result<Vec<Loaded<Row>>, Failure> {
        if *cursor == Cursor::End {
            return Ok(Vec::new());
        }
        let info: PageInfo = self.reply.get(&[list, &["pageInfo"]].concat())?;
        let mut rows = Vec::new();
        let mut has_passed = false;
        for slot in self.reply.slots(&[list, &["nodes"]].concat())? {
            match slot {
                Ok(row) => {
                    has_passed |= is_past_horizon(&row.value);
                    rows.push(row);
                }
                Err(_) if has_passed => {}
                Err(hole) => self.holes.push(hole.into()),
            }
        }
        let is_search = list.first() != Some(&"viewer");
        *cursor = match info.end_cursor.map(Cursor::After) {
            _ if has_passed || !info.has_next_page => Cursor::End,
            Some(next) if next != *cursor => next,
            // Search filters after it pages, so a page can come out empty.
            None if is_search => Cursor::End,
            _ => return Err(Failure::Unexpected("a list's cursor does not advance".into())),
        };
        Ok(rows)
    }
}
