//! Searching for the reviews that you gave.

use serde_json::json;

use super::client::Scale;
use super::errors::Hole;
use super::list::SEARCH_CAP;
use super::wire::{PageInfo, WireReviewed};
use super::{Client, Failure, Query};
use crate::diff::Viewer;
use crate::pull::{BATCH, Period, ReviewedPull, Timestamp};

/// With so many reviews for each of its pull requests, a page costs under ten points.
const FIRST_REVIEWS: u32 = 30;
const FURTHER_REVIEWS: u32 = 100;

/// A search of the pull requests that you reviewed, from the latest update down.
pub struct ReviewSearch {
    updated: Period,
    after: Option<String>,
    scale: Scale,
    pub is_at_end: bool,
    /// Why the search may have left something out.
    pub holes: Vec<Failure>,
}

impl ReviewSearch {
    pub fn new(updated: Period) -> Self {
        Self { updated, after: None, scale: Scale::default(), is_at_end: false, holes: Vec::new() }
    }

    fn terms(&self) -> String {
        // Search refuses a date from before 1970.
        let updated = match (
            self.updated.since.filter(|since| *since > Timestamp::EPOCH),
            self.updated.until,
        ) {
            (Some(since), Some(until)) => format!(" updated:{since}..{until}"),
            (Some(since), None) => format!(" updated:>={since}"),
            (None, Some(until)) => format!(" updated:<={until}"),
            (None, None) => String::new(),
        };
        format!("is:pr -author:@me reviewed-by:@me sort:updated-desc{updated}")
    }

    /// A search that ends only for its cap starts anew from the last update that it reached.
    fn advance(&mut self, next: Option<String>, matches: u32, reached: Option<Timestamp>) {
        let is_capped = next.is_none() && matches > SEARCH_CAP;
        if is_capped && reached.is_some() && reached != self.updated.until {
            (self.updated.until, self.after) = (reached, None);
        } else if is_capped || (next.is_some() && next == self.after) {
            self.holes.push(Failure::SearchFailed("it does not get past its limit".into()));
            self.is_at_end = true;
        } else {
            self.is_at_end = next.is_none();
            self.after = next;
        }
    }
}

impl Client<'_> {
    /// Returns the next page of the search.
    pub fn reviewed(
        &mut self,
        search: &mut ReviewSearch,
        viewer: &Viewer,
    ) -> Result<Vec<ReviewedPull>, Failure> {
        let (terms, after) = (search.terms(), &search.after);
        let (reply, _) = self.retrying(&mut search.scale, |scale, _| {
            let variables = json!({
                "search": true,
                "terms": terms,
                "size": scale.of(BATCH),
                "after": after,
                "login": viewer.login,
                "reviews": FIRST_REVIEWS,
            });
            (Query::GivenReviews, variables)
        })?;
        if reply.mentions_hidden_items() {
            search.holes.push(Failure::SingleSignOn);
        }

        let mut pulls = Vec::new();
        for slot in reply.slots::<WireReviewed>(&["givenHits", "nodes"])? {
            match slot {
                Ok(hit) => pulls.push(self.with_all_reviews(hit.value, viewer)?),
                Err(hole) => search.holes.push(hole.into()),
            }
        }
        let next = reply.get::<PageInfo>(&["givenHits", "pageInfo"])?.next();
        let reached = pulls.last().map(|last| last.pull.updated_at);
        search.advance(next, reply.get(&["givenHits", "issueCount"])?, reached);
        Ok(pulls)
    }

    fn with_all_reviews(
        &mut self,
        hit: WireReviewed,
        viewer: &Viewer,
    ) -> Result<ReviewedPull, Failure> {
        let (mut pull, mut cursor) = hit.into_pull(&viewer.host);
        while let Some(after) = cursor {
            let variables = json!({
                "single": true,
                "id": pull.pull.id,
                "login": viewer.login,
                "reviews": FURTHER_REVIEWS,
                "reviewsAfter": after,
            });
            let (reply, _) = self
                .retrying(&mut Scale::default(), |_, _| (Query::GivenReviews, variables.clone()))?;
            let page = reply.slot::<WireReviewed>("pull").map_err(Hole::into_unloaded)?;
            let (more, next) = page.value.into_pull(&viewer.host);
            pull.reviews.extend(more.reviews);
            cursor = next.filter(|next| *next != after);
        }
        Ok(pull)
    }
}
