//! The three searches for the reviews that you owe. They ride in the request for the lists.

use std::collections::BTreeMap;

use serde_json::Value;

use super::cursor::{Cursor, ListReader};
use crate::github::Failure;
use crate::github::wire::WireReviewHit;
use crate::pull::{DORMANT_AFTER, NodeId, ReviewHit, Timestamp};

const REVIEWED: &str = "is:pr is:open archived:false -author:@me reviewed-by:@me sort:updated-desc";
/// So many of the pull requests that ask only your teams are kept.
const TEAM_REQUESTS: usize = 50;

#[derive(Clone, Debug, Default)]
pub(super) struct ReviewSearches {
    asked: Cursor,
    reviewed: Cursor,
    teams: Cursor,
    team_requests: usize,
    /// The only time by GitHub's clock that is known before the first reply.
    last_check: Option<Timestamp>,
    pub hits: BTreeMap<NodeId, ReviewHit>,
}

impl ReviewSearches {
    pub fn new(last_check: Option<Timestamp>) -> Self {
        Self { last_check, ..Self::default() }
    }

    pub fn is_at_end(&self) -> bool {
        [&self.asked, &self.reviewed, &self.teams].iter().all(|cursor| **cursor == Cursor::End)
    }

    pub fn ask(&self, variables: &mut Value) {
        self.asked.ask("askedHits", variables);
        self.reviewed.ask("reviewedHits", variables);
        self.teams.ask("teamHits", variables);
        let lately = self.last_check.map(|at| format!(" updated:>={}", at - DORMANT_AFTER));
        variables["reviewedSearch"] = format!("{REVIEWED}{}", lately.unwrap_or_default()).into();
    }

    pub fn read(&mut self, search: &mut ListReader, now: Timestamp) -> Result<(), Failure> {
        let is_dormant = |hit: &WireReviewHit| hit.updated_at < now - DORMANT_AFTER;
        let mut hits = search.read(&["reviewedHits"], &mut self.reviewed, is_dormant)?;
        hits.retain(|hit| !is_dormant(&hit.value));
        hits.extend(search.read(&["askedHits"], &mut self.asked, |_| false)?);
        self.hits.extend(hits.into_iter().map(|hit| hit.value.into_hit(false)));

        let mut of_teams =
            search.read::<WireReviewHit>(&["teamHits"], &mut self.teams, |_| false)?;
        of_teams.truncate(TEAM_REQUESTS - self.team_requests);
        self.team_requests += of_teams.len();
        if self.team_requests == TEAM_REQUESTS {
            self.teams = Cursor::End;
        }
        self.hits.extend(of_teams.into_iter().map(|hit| hit.value.into_hit(true)));
        Ok(())
    }
}
