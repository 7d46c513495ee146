//! Paging through an account's pull requests.

mod cursor;
mod reviews;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::cursor::{Cursor, ListReader};
use self::reviews::ReviewSearches;
use crate::diff::Viewer;
use crate::github::client::{MAX_RETRIES, Scale};
use crate::github::reply::Reply;
use crate::github::wire::{WireHit, WireSummary};
use crate::github::{Client, Failure, Holes, Listed, Query};
use crate::progress::Stage;
use crate::pull::{Hit, Horizon, Listing, Summary, Timestamp};

/// Open pull requests come with their checks and mergeability, which GitHub computes.
const OPEN_PAGE: usize = 50;
const LIGHT_PAGE: usize = 100;

const FINISHED_SEARCH: &str = "is:pr is:closed author:@me sort:updated-desc";
/// A search gives no more results than this.
const SEARCH_CAP: u32 = 1000;

/// How far each list has been read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Cursors {
    open: Cursor,
    finished: Cursor,
    open_hits: Cursor,
    finished_hits: Cursor,
    /// Where the search for finished pull requests started anew, to get past its cap.
    search_until: Option<Timestamp>,
    #[serde(skip)]
    reviews: Option<ReviewSearches>,
}

impl Cursors {
    pub fn finished_only() -> Self {
        Self { open: Cursor::End, open_hits: Cursor::End, ..Self::default() }
    }

    /// If the search ended only for its cap, starts another from the last update that it reached.
    fn pass_search_cap(&mut self, matches: u32, reached: Timestamp) {
        let has_advanced = self.search_until.is_none_or(|until| reached < until);
        if self.finished_hits == Cursor::End && matches > SEARCH_CAP && has_advanced {
            self.finished_hits = Cursor::Start;
            self.search_until = Some(reached);
        }
    }

    fn without_search(&self) -> Self {
        Self { open_hits: Cursor::End, finished_hits: Cursor::End, reviews: None, ..self.clone() }
    }

    fn is_searching(&self) -> bool {
        self.open_hits != Cursor::End
            || self.finished_hits != Cursor::End
            || self.reviews.as_ref().is_some_and(|reviews| !reviews.is_at_end())
    }

    fn variables(&self, scale: Scale) -> Value {
        let until = self.search_until.map(|at| format!(" updated:<={at}"));
        let mut variables = json!({
            "openSize": scale.of(OPEN_PAGE),
            "size": scale.of(LIGHT_PAGE),
            "finishedSearch": format!("{FINISHED_SEARCH}{}", until.unwrap_or_default()),
        });
        for (name, cursor) in [
            ("open", &self.open),
            ("finished", &self.finished),
            ("openHits", &self.open_hits),
            ("finishedHits", &self.finished_hits),
        ] {
            cursor.ask(name, &mut variables);
        }
        if let Some(reviews) = &self.reviews {
            reviews.ask(&mut variables);
        }
        variables
    }

    pub fn is_at_end(&self) -> bool {
        self.open == Cursor::End && self.finished == Cursor::End && !self.is_searching()
    }
}

pub struct Page {
    pub viewer: Viewer,
    pub summaries: Vec<Summary>,
    pub hits: Vec<Hit>,
    pub holes: Holes,
}

pub(super) fn all(
    client: &mut Client,
    horizon: &dyn Fn(&Viewer) -> Horizon,
    with_reviews: bool,
) -> Result<Listed, Failure> {
    let reviews = with_reviews.then(|| ReviewSearches::new(client.session.last_check()));
    let mut cursors = Cursors { reviews, ..Cursors::default() };
    let mut listing = Listing::default();
    let mut holes = Holes::default();
    loop {
        let page = client.page(&mut cursors, horizon)?;
        // A pull request that finished while paging is in both lists, and the later sighting wins.
        listing
            .summaries
            .extend(page.summaries.into_iter().map(|summary| (summary.pull.id.clone(), summary)));
        listing.hits.extend(page.hits);
        holes.list.extend(page.holes.list);
        holes.search.extend(page.holes.search);
        if cursors.is_at_end() {
            let has_failed = holes.search.iter().any(|hole| !hole.is_hiding());
            listing.reviews = cursors.reviews.filter(|_| !has_failed).map(|reviews| reviews.hits);
            return Ok(Listed { viewer: page.viewer, listing, holes });
        }
        client.progress.report(Stage::Listed(listing.summaries.len()));
    }
}

impl Client<'_> {
    /// Returns the next page of each list. The lists of finished pull requests end once they pass
    /// the horizon. It is applied on this side, because the account is unknown until the
    /// first reply.
    pub fn page(
        &mut self,
        cursors: &mut Cursors,
        horizon: &dyn Fn(&Viewer) -> Horizon,
    ) -> Result<Page, Failure> {
        let mut holes = Holes::default();
        let (reply, viewer) = self.request_page(cursors, &mut holes.search)?;
        let horizon = horizon(&viewer);

        let mut list = ListReader { reply: &reply, holes: &mut holes.list };
        let mut rows = list.read(&["viewer", "open"], &mut cursors.open, |_| false)?;
        let is_old = |row: &WireSummary| row.updated_at < horizon.list;
        rows.extend(list.read(&["viewer", "finished"], &mut cursors.finished, is_old)?);

        let mut search = ListReader { reply: &reply, holes: &mut holes.search };
        let mut hits = search.read(&["openHits"], &mut cursors.open_hits, |_| false)?;
        let is_old = |hit: &WireHit| hit.updated_at < horizon.search;
        let finished = search.read(&["finishedHits"], &mut cursors.finished_hits, is_old)?;
        if let Some(last) = finished.last().filter(|last| !is_old(&last.value)) {
            cursors.pass_search_cap(
                reply.get(&["finishedHits", "issueCount"])?,
                last.value.updated_at,
            );
        }
        hits.extend(finished);
        if let Some(reviews) = &mut cursors.reviews {
            reviews.read(&mut search, viewer.now)?;
        }

        if reply.mentions_hidden_items() {
            holes.list.push(Failure::SingleSignOn);
            holes.search.push(Failure::SingleSignOn);
        }
        Ok(Page {
            summaries: rows
                .into_iter()
                .map(|row| row.value.into_summary(&viewer.host, row.hides_checks))
                .collect(),
            hits: hits.into_iter().map(|hit| hit.value.into()).collect(),
            holes,
            viewer,
        })
    }

    /// An error in a search spoils the whole reply, so a search that keeps failing is dropped.
    fn request_page(
        &mut self,
        cursors: &mut Cursors,
        holes: &mut Vec<Failure>,
    ) -> Result<(Reply, Viewer), Failure> {
        let mut scale = self.session.list_scale;
        let mut has_search_failed = false;
        let result = loop {
            let result = self.retrying(&mut scale, |scale, failures| {
                if failures == MAX_RETRIES && cursors.is_searching() {
                    *cursors = cursors.without_search();
                    holes.push(Failure::SearchFailed("the lists load only without it".into()));
                }
                (Query::List, cursors.variables(scale))
            });
            match result {
                Err(Failure::SearchFailed(_)) if !has_search_failed => {
                    has_search_failed = true;
                    self.back_off(0)?;
                }
                Err(failure @ Failure::SearchFailed(_)) if cursors.is_searching() => {
                    *cursors = cursors.without_search();
                    holes.push(failure);
                }
                result => break result,
            }
        };
        self.session.list_scale = scale;
        result
    }
}
