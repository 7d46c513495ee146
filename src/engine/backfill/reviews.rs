//! Fetching the reviews that you gave.

use super::Backfill;
use crate::diff::coverage;
use crate::error::Result;
use crate::github::ReviewSearch;
use crate::progress::Stage;
use crate::pull::{Period, Stretch};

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
            let covered = coverage::after_review_searches(
                account.reviews_covered,
                self.since,
                self.viewer.now,
            );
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
