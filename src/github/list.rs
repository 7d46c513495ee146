//! Paging through the lists and searches of an account. They all ride in the same requests.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::client::{MAX_RETRIES, Scale};
use super::reply::{Loaded, Reply};
use super::wire::{PageInfo, WireHit, WireSummary};
use super::{Client, Failure, Holes, Listed, Query};
use crate::diff::Viewer;
use crate::progress::Stage;
use crate::pull::{
    DORMANT_AFTER, Discovery, Horizon, Omission, Role, Sighting, Summary, Timestamp, Via,
};

/// Open pull requests come with their checks and mergeability, which GitHub computes.
const OPEN_PAGE: usize = 50;
const LIGHT_PAGE: usize = 100;
/// Few pull requests finish between two checks, so the first page of each such list is short.
const LATELY_FINISHED: usize = 20;
/// A search gives no more results than this.
pub(super) const SEARCH_CAP: u32 = 1000;
/// So many of the pull requests that ask only your teams are kept.
const TEAM_REQUESTS: usize = 50;
const FINISHED_SEARCH: &str = "is:pr is:closed author:@me sort:updated-desc";
const REVIEWED_SEARCH: &str =
    "is:pr is:open archived:false -author:@me reviewed-by:@me sort:updated-desc";

/// Each list by its alias in the query.
#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "camelCase")]
enum List {
    Open,
    Finished,
    OpenHits,
    FinishedHits,
    ReviewedHits,
    AskedHits,
    TeamHits,
}

impl List {
    fn via(self) -> Via {
        match self {
            Self::Open | Self::Finished => Via::OwnList,
            Self::OpenHits | Self::FinishedHits => Via::AuthorSearch,
            Self::ReviewedHits => Via::Reviewed,
            Self::AskedHits => Via::Asked,
            Self::TeamHits => Via::Team,
        }
    }

    /// Returns the time of update at which the list has been read far enough.
    fn horizon(self, horizon: Horizon, now: Timestamp) -> Timestamp {
        match self {
            Self::Finished => horizon.list,
            Self::FinishedHits => horizon.search,
            Self::ReviewedHits => now - DORMANT_AFTER,
            _ => Timestamp::MIN,
        }
    }
}

/// The lists that have yet to be read to their end.
#[derive(Default)]
pub struct Lists {
    /// Each list with the cursor of its next page, unless that is its first.
    cursors: Vec<(List, Option<String>)>,
    /// Where the search for finished pull requests started anew, to get past its cap.
    search_until: Option<Timestamp>,
    /// The only time by GitHub's clock that is known before the first reply.
    last_check: Option<Timestamp>,
    team_requests: usize,
    has_begun: bool,
    /// The lists that were left before their horizon, since the check only skims.
    skipped: Vec<Via>,
}

impl Lists {
    pub fn finished_only() -> Self {
        let cursors = vec![(List::Finished, None), (List::FinishedHits, None)];
        Self { cursors, ..Self::default() }
    }

    pub fn is_at_end(&self) -> bool {
        self.cursors.is_empty()
    }

    fn is_searching(&self) -> bool {
        self.cursors.iter().any(|(list, _)| list.via() != Via::OwnList)
    }

    fn drop_searches(&mut self, why: &Failure, holes: &mut Holes) {
        let searches = self.cursors.extract_if(.., |(list, _)| list.via() != Via::OwnList);
        holes.extend(searches.map(|(list, _)| (list.via(), why.clone())));
    }

    /// Leaves the list if it goes on, has a horizon, and has been read back to `skim`.
    fn skim(&mut self, list: List, reached: Option<Timestamp>, skim: Timestamp) {
        let has_horizon = matches!(list, List::Finished | List::FinishedHits);
        if has_horizon && reached.is_some_and(|reached| reached < skim) {
            let left = self.cursors.extract_if(.., |(other, _)| *other == list);
            self.skipped.extend(left.map(|(list, _)| list.via()));
        }
    }

    fn variables(&self, scale: Scale) -> Value {
        let until = self.search_until.map(|at| format!(" updated:<={at}"));
        let lately = self.last_check.map(|at| format!(" updated:>={}", at - DORMANT_AFTER));
        let is_usual = self.last_check.is_some() && !self.has_begun;
        let mut variables = json!({
            "finishedSize": scale.of(if is_usual { LATELY_FINISHED } else { LIGHT_PAGE }),
            "openSize": scale.of(OPEN_PAGE),
            "size": scale.of(LIGHT_PAGE),
            "finishedSearch": format!("{FINISHED_SEARCH}{}", until.unwrap_or_default()),
            "reviewedSearch": format!("{REVIEWED_SEARCH}{}", lately.unwrap_or_default()),
        });
        for (list, after) in &self.cursors {
            let alias: &str = list.into();
            variables[alias] = true.into();
            variables[format!("{alias}After")] = json!(after);
        }
        variables
    }

    /// Reads the page of one list, and notes where the list goes on. Rows past the horizon are
    /// kept, since they cost nothing and may have been hidden until now.
    fn read<Row: DeserializeOwned>(
        &mut self,
        reply: &Reply,
        (list, after): (List, Option<String>),
        is_past_horizon: impl Fn(&Row) -> bool,
        holes: &mut Holes,
    ) -> Result<Vec<Loaded<Row>>, Failure> {
        let is_search = list.via() != Via::OwnList;
        let path: &[&str] = if is_search { &[list.into()] } else { &["viewer", list.into()] };
        let info: PageInfo = reply.get(&[path, &["pageInfo"]].concat())?;
        let mut rows = Vec::new();
        let mut has_passed = false;
        for slot in reply.slots(&[path, &["nodes"]].concat())? {
            match slot {
                Ok(row) => {
                    has_passed |= is_past_horizon(&row.value);
                    rows.push(row);
                }
                Err(_) if has_passed => {}
                Err(hole) => holes.push((list.via(), hole.into())),
            }
        }
        match info.end_cursor {
            _ if has_passed || !info.has_next_page => {}
            next @ Some(_) if next != after => self.cursors.push((list, next)),
            // Search filters after it pages, so a page can come out empty.
            None if is_search => {}
            _ => return Err(Failure::Unexpected("a list's cursor does not advance".into())),
        }
        Ok(rows)
    }

    fn read_search(
        &mut self,
        reply: &Reply,
        cursor @ (list, _): (List, Option<String>),
        back_to: Timestamp,
        holes: &mut Holes,
    ) -> Result<Vec<Sighting>, Failure> {
        let hits = self.read(reply, cursor, |hit: &WireHit| hit.updated_at < back_to, holes)?;
        let mut hits: Vec<_> =
            hits.into_iter().map(|hit| hit.value.into_sighting(list.via())).collect();
        match (list, hits.last()) {
            (List::ReviewedHits, _) => hits.retain(|hit| hit.updated_at >= back_to),
            (List::TeamHits, _) => {
                hits.truncate(TEAM_REQUESTS - self.team_requests);
                self.team_requests += hits.len();
                if self.team_requests == TEAM_REQUESTS {
                    self.cursors.retain(|(list, _)| *list != List::TeamHits);
                }
            }
            (List::FinishedHits, Some(last)) if last.updated_at >= back_to => {
                self.pass_search_cap(reply.get(&[list.into(), "issueCount"])?, last.updated_at);
            }
            _ => {}
        }
        Ok(hits)
    }

    /// If the search ended only for its cap, starts another from the last update that it reached.
    fn pass_search_cap(&mut self, matches: u32, reached: Timestamp) {
        let has_ended = self.cursors.iter().all(|(list, _)| *list != List::FinishedHits);
        let has_advanced = self.search_until.is_none_or(|until| reached < until);
        if has_ended && matches > SEARCH_CAP && has_advanced {
            self.cursors.push((List::FinishedHits, None));
            self.search_until = Some(reached);
        }
    }
}

pub struct Page {
    pub viewer: Viewer,
    pub summaries: Vec<Summary>,
    pub sightings: Vec<Sighting>,
    pub holes: Holes,
}

pub(super) fn all(
    client: &mut Client,
    horizon: &dyn Fn(&Viewer) -> Horizon,
    with_reviews: bool,
) -> Result<Listed, Failure> {
    let mut lists = Lists { last_check: client.session.last_check(), ..Lists::default() };
    for list in <List as strum::VariantArray>::VARIANTS {
        if with_reviews || list.via().role() == Role::Author {
            lists.cursors.push((*list, None));
        }
    }
    let mut discovery = Discovery::default();
    let mut holes = Holes::new();
    loop {
        let page = client.page(&mut lists, horizon)?;
        // A pull request that finished while paging is in both lists, and the later sighting wins.
        for summary in page.summaries {
            discovery.summaries.insert(summary.pull.id.clone(), summary);
        }
        page.sightings.into_iter().for_each(|sighting| discovery.add(sighting));
        holes.extend(page.holes);
        if lists.is_at_end() {
            discovery.omissions.extend(lists.skipped.iter().map(|via| (*via, Omission::Skipped)));
            return Ok(Listed { viewer: page.viewer, discovery, holes });
        }
        client.progress.report(Stage::Listed(discovery.summaries.len()));
    }
}

impl Client<'_> {
    /// Returns the next page of each list. The lists of finished pull requests end once they pass
    /// the horizon. It is applied on this side, because the account is unknown until the
    /// first reply.
    pub fn page(
        &mut self,
        lists: &mut Lists,
        horizon: &dyn Fn(&Viewer) -> Horizon,
    ) -> Result<Page, Failure> {
        let mut holes = Holes::new();
        let (reply, viewer) = self.request_page(lists, &mut holes)?;
        lists.has_begun = true;
        let (mut summaries, mut sightings) = (Vec::new(), Vec::new());
        let horizon = horizon(&viewer);
        for cursor @ (list, _) in std::mem::take(&mut lists.cursors) {
            let back_to = list.horizon(horizon, viewer.now);
            let mut reached = None;
            if list.via() == Via::OwnList {
                let is_old = |row: &WireSummary| row.updated_at < back_to;
                for row in lists.read(&reply, cursor, is_old, &mut holes)? {
                    reached = Some(row.value.updated_at);
                    summaries.push(row.value.into_summary(&viewer.host, row.hides_checks));
                }
            } else {
                let hits = lists.read_search(&reply, cursor, back_to, &mut holes)?;
                reached = hits.last().map(|hit| hit.updated_at);
                sightings.extend(hits);
            }
            lists.skim(list, reached, horizon.skim);
        }
        if reply.mentions_hidden_items() {
            holes.extend([Via::OwnList, Via::AuthorSearch].map(|via| (via, Failure::SingleSignOn)));
        }
        Ok(Page { viewer, summaries, sightings, holes })
    }

    /// An error in a search spoils the whole reply, so a search that keeps failing is dropped.
    fn request_page(
        &mut self,
        lists: &mut Lists,
        holes: &mut Holes,
    ) -> Result<(Reply, Viewer), Failure> {
        let mut scale = self.session.list_scale;
        let mut has_search_failed = false;
        let result = loop {
            let result = self.retrying(&mut scale, |scale, failures| {
                if failures == MAX_RETRIES {
                    let why = Failure::SearchFailed("the lists load only without it".into());
                    lists.drop_searches(&why, holes);
                }
                (Query::List, lists.variables(scale))
            });
            match result {
                Err(Failure::SearchFailed(_)) if !has_search_failed => {
                    has_search_failed = true;
                    self.back_off(0)?;
                }
                Err(failure @ Failure::SearchFailed(_)) if lists.is_searching() => {
                    lists.drop_searches(&failure, holes);
                }
                result => break result,
            }
        };
        self.session.list_scale = scale;
        result
    }
}
