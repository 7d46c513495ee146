//! Paging through an account's pull requests.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::reply::Reply;
use super::wire::{PageInfo, WireHit, WireSummary};
use super::{Client, Failure, Partial, Query};
use crate::model::{Hit, Listing, NodeId, Summary, Timestamp, Viewer};

/// Open ones come with their checks and mergeability, which GitHub computes.
const OPEN_PAGE: usize = 50;
const LIGHT_PAGE: usize = 100;

const FINISHED_SEARCH: &str = "is:pr is:closed author:@me sort:updated-desc";
/// A search gives no more results than this.
const SEARCH_CAP: u32 = 1000;

/// How far each of the four lists has been read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Cursors {
    open: Cursor,
    finished: Cursor,
    open_hits: Cursor,
    finished_hits: Cursor,
    /// Where the search for finished ones started anew, to get past its cap.
    search_until: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Cursor {
    #[default]
    Start,
    After(String),
    End,
}

impl Cursors {
    pub fn finished_only() -> Self {
        Self { open: Cursor::End, open_hits: Cursor::End, ..Self::default() }
    }

    /// If the search ended only for its cap, starts another from the last update that it reached.
    fn pass_search_cap(&mut self, matches: u32, reached: Timestamp) {
        let has_advanced = self.search_until.is_none_or(|until| reached < until);
        if self.finished_hits == Cursor::End && matches > SEARCH_CAP && has_advanced {
            (self.finished_hits, self.search_until) = (Cursor::Start, Some(reached));
        }
    }

    pub fn is_at_end(&self) -> bool {
        let Self { open, finished, open_hits, finished_hits, .. } = self;
        [open, finished, open_hits, finished_hits].iter().all(|cursor| **cursor == Cursor::End)
    }
}

pub struct Page {
    pub viewer: Viewer,
    pub summaries: Vec<Summary>,
    pub hits: Vec<Hit>,
    /// Why some places in it are empty.
    pub failures: Vec<Failure>,
}

pub(super) fn all(
    client: &mut Client,
    horizon: &dyn Fn(&Viewer) -> Timestamp,
) -> Result<Partial<Listing>, Failure> {
    let mut cursors = Cursors::default();
    let mut summaries = BTreeMap::<NodeId, Summary>::new();
    let (mut hits, mut failures) = (Vec::new(), Vec::new());
    loop {
        let page = client.page(&mut cursors, horizon)?;
        // One that finished while paging is in both lists, and the later sighting wins.
        summaries.extend(page.summaries.into_iter().map(|it| (it.pull.id.clone(), it)));
        hits.extend(page.hits);
        failures.extend(page.failures);
        if cursors.is_at_end() {
            let value = Listing { viewer: page.viewer, summaries, hits };
            return Ok(Partial { value, failures });
        }
        client.progress.say(format!("Listed {} pull requests", summaries.len()));
    }
}

impl Client<'_> {
    /// The next page of each list. Those sorted by update end once they pass the `horizon`, which
    /// is applied on this side because the account is unknown until the first reply.
    pub fn page(
        &mut self,
        cursors: &mut Cursors,
        horizon: &dyn Fn(&Viewer) -> Timestamp,
    ) -> Result<Page, Failure> {
        let (reply, viewer) = self.request(Query::List, |scale| {
            let until = cursors.search_until.map(|at| format!(" updated:<={at}"));
            let mut variables = json!({
                "openSize": scale.of(OPEN_PAGE),
                "size": scale.of(LIGHT_PAGE),
                "finishedSearch": format!("{FINISHED_SEARCH}{}", until.unwrap_or_default()),
            });
            for (name, cursor) in [
                ("open", &cursors.open),
                ("finished", &cursors.finished),
                ("openHits", &cursors.open_hits),
                ("finishedHits", &cursors.finished_hits),
            ] {
                variables[name] = json!(*cursor != Cursor::End);
                if let Cursor::After(after) = cursor {
                    variables[format!("{name}After")] = json!(after);
                }
            }
            variables
        })?;

        let horizon = horizon(&viewer);
        let mut reader = ListReader { reply: &reply, failures: Vec::new() };
        let mut rows = reader.read(&["viewer", "open"], &mut cursors.open, |_| false)?;
        let is_old = |row: &WireSummary| row.updated_at < horizon;
        rows.extend(reader.read(&["viewer", "finished"], &mut cursors.finished, is_old)?);
        let mut hits = reader.read(&["openHits"], &mut cursors.open_hits, |_| false)?;
        let is_old = |hit: &WireHit| hit.updated_at < horizon;
        let finished = reader.read(&["finishedHits"], &mut cursors.finished_hits, is_old)?;
        if let Some(last) = finished.last().filter(|last| !is_old(last)) {
            cursors.pass_search_cap(reply.get(&["finishedHits", "issueCount"])?, last.updated_at);
        }
        hits.extend(finished);

        let mut failures = reader.failures;
        failures.extend(reply.mentions_hidden_items().then_some(Failure::SingleSignOn));
        Ok(Page {
            summaries: rows.into_iter().map(|row| row.into_summary(&viewer.host)).collect(),
            hits: hits.into_iter().map(Hit::from).collect(),
            failures,
            viewer,
        })
    }
}

struct ListReader<'a> {
    reply: &'a Reply,
    failures: Vec<Failure>,
}

impl ListReader<'_> {
    /// Reads one list's page and moves its cursor. Rows past the horizon are kept: they cost
    /// nothing, and one of them may have been hidden until now.
    fn read<Row: DeserializeOwned>(
        &mut self,
        list: &[&str],
        cursor: &mut Cursor,
        is_past_horizon: impl Fn(&Row) -> bool,
    ) -> Result<Vec<Row>, Failure> {
        if *cursor == Cursor::End {
            return Ok(Vec::new());
        }
        let info: PageInfo = self.reply.get(&[list, &["pageInfo"]].concat())?;
        let (mut rows, mut has_passed) = (Vec::new(), false);
        for slot in self.reply.slots(&[list, &["nodes"]].concat())? {
            match slot {
                Ok(row) => {
                    has_passed |= is_past_horizon(&row);
                    rows.push(row);
                }
                Err(_) if has_passed => {}
                Err(hole) => self.failures.push(hole.into()),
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
