//! Fetching what the lists do not tell: timelines and sizes, and the reviews that you gave.

use std::collections::BTreeMap;
use std::time::Instant;

use super::Backfill;
use crate::diff::{Stored, coverage, ingest};
use crate::error::Result;
use crate::github::{ReviewSearch, Source};
use crate::progress::Stage;
use crate::pull::{
    BATCH, Fetched, Lookup, Lookups, Period, PullRequest, Scope, Stretch, Timelines, Wanted,
};
use crate::store::Which;

impl Backfill<'_, '_> {
    pub(super) fn fetch_details(&mut self, is_wanted: impl Fn(&PullRequest) -> bool) -> Result<()> {
        let lacking = self.locked(|store, account| {
            Ok(store.standings(&account, Which::LackingDetails(self.since))?)
        })?;
        let mut lacking: Vec<_> = lacking.into_iter().map(|it| it.pull).filter(is_wanted).collect();
        lacking.sort_by_key(|pull| std::cmp::Reverse((pull.opened_at, pull.key.number)));

        let start = Instant::now();
        let mut unread = BTreeMap::new();
        for (index, batch) in lacking.chunks(BATCH).enumerate() {
            if self.client.is_halted() {
                break;
            }
            let done = index * BATCH;
            let time_left =
                (start.elapsed() * (lacking.len() - done) as u32).checked_div(done as u32);
            self.engine.progress.report(Stage::Detailed { done, total: lacking.len(), time_left });

            let partial =
                self.client.details(&Vec::from_iter(batch.iter().map(wanted)), &Timelines::new());
            self.warnings.note(Some(&self.viewer.host), partial.failures);
            unread.extend(partial.unread);
            self.total.gone +=
                partial.found.values().filter(|lookup| matches!(lookup, Lookup::Absent(_))).count();
            self.total.detailed += self.archive(&partial.found)?;
            self.engine.cancel.check()?;
        }
        let key =
            |id: &_| lacking.iter().find(|pull| pull.id == *id).map(|pull| pull.key.to_string());
        self.warnings.note_unread(&self.viewer.host, unread.iter(), key);
        Ok(())
    }

    /// Archives the details without judging them, so that what is news in them stays news.
    fn archive(&self, found: &Lookups) -> Result<usize> {
        self.locked(|store, account| {
            let timelines = store.timelines(&account, found.keys())?;
            let (stored, fetched) = (Stored { timelines, ..Stored::default() }, Fetched::default());
            let cx = self.engine.context(&account, &stored, &fetched, self.viewer.now);
            let mut records = Vec::new();
            for (id, lookup) in found {
                // A check may have fetched the same pull request meanwhile.
                if let Lookup::Found(summary, details) = lookup
                    && details.is_complete
                    && stored.timeline_of(id).totals.is_none()
                {
                    records.push(ingest::record(summary, details, &cx));
                }
            }
            store.write(|writer| writer.apply(&account, &records, self.viewer.now))?;
            Ok(records.len())
        })
    }
}

fn wanted(pull: &PullRequest) -> Wanted {
    // Only the rules for an open pull request read these timelines' texts.
    Wanted::new(&pull.id, Scope { classes: pull.is_open(), ..Scope::default() })
}

impl Backfill<'_, '_> {
    /// Fetches the reviews that lie outside the stretch which is `covered`.
    pub(super) fn fetch_reviews(&mut self, covered: Option<Stretch>) -> Result<()> {
        if !self.engine.setup.config.settings.watches_reviews {
            return Ok(());
        }
        for updated in coverage::review_searches(covered, self.since) {
            if !self.search_reviews(updated)? {
                return Ok(());
            }
        }
        self.locked(|store, mut account| {
            let searched = Stretch { since: self.since, until: self.viewer.now };
            let covered = coverage::after_review_searches(account.reviews_covered, searched);
            account.reviews_covered = Some(covered);
            Ok(store.write(|writer| writer.add_reviews(&account, &[]))?)
        })
    }

    /// Returns whether the search left nothing out.
    fn search_reviews(&mut self, updated: Period) -> Result<bool> {
        let mut search = ReviewSearch::new(updated);
        while !search.is_at_end && !self.client.is_halted() {
            self.engine.progress.report(Stage::Reviewed(self.total.reviewed));
            match self.client.reviewed(&mut search, &self.viewer) {
                Ok(pulls) => {
                    self.total.reviewed += pulls.iter().filter(|it| !it.reviews.is_empty()).count();
                    self.locked(|store, account| {
                        Ok(store.write(|writer| writer.add_reviews(&account, &pulls))?)
                    })?;
                }
                Err(failure) => {
                    self.client.halt(failure.clone());
                    search.holes.push(failure);
                }
            }
            self.engine.cancel.check()?;
        }
        let has_holes = self.warnings.note(Some(&self.viewer.host), search.holes);
        Ok(search.is_at_end && !has_holes)
    }
}
