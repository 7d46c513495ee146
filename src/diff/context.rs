//! What every rule may know besides the pull request: the time, the account and the settings.

use super::Account;
use crate::pull::{NodeId, PullRequest, QueryVersion, Roles, Timeline, Timestamp};
use crate::turn::Settings;

pub struct Context<'a> {
    /// When this check began, by GitHub's clock.
    pub now: Timestamp,
    /// The account as it was before this check.
    pub account: &'a Account,
    pub settings: &'a Settings,
    /// The queries that this check sends.
    pub fetcher: QueryVersion,
}

impl Context<'_> {
    pub(super) fn is_first_check(&self) -> bool {
        self.account.first_checked_at.is_none()
    }

    /// Returns when the first check began.
    pub(super) fn baseline(&self) -> Timestamp {
        self.account.first_checked_at.unwrap_or(self.now)
    }

    /// Returns whether the last check wanted the pull request's details and did not get them.
    pub(super) fn is_leftover(&self, id: &NodeId) -> bool {
        self.account.leftovers.details.contains_key(id)
    }

    /// Returns the last time by which a check would have read any change in the pull request.
    pub(super) fn looked_at(&self, id: &NodeId) -> Option<Timestamp> {
        let leftover = self.account.leftovers.details.get(id);
        leftover.map_or(self.account.listed_at, |leftover| leftover.listed_at)
    }

    /// Returns whether something in `pull` that no check has seen happened after the first check.
    pub(super) fn is_after_baseline(&self, at: Timestamp, pull: &PullRequest) -> bool {
        // Within the baseline's own second, what a complete check did not see came later.
        let would_have_been_seen = self.looked_at(&pull.id).is_some()
            || (!self.is_first_check() && pull.opened_at >= self.baseline());
        at > self.baseline() || (at == self.baseline() && would_have_been_seen)
    }

    /// Returns whether the pull request is older than the first check, and every check so far has
    /// left something out.
    pub(super) fn may_have_escaped_first_check(&self, pull: &PullRequest) -> bool {
        let has_seen_all = self.account.listed_at.is_some() && self.account.searched_at.is_some();
        pull.opened_at < self.baseline() && !has_seen_all
    }

    /// Returns whether a check may have reported this before damage destroyed the record of that.
    pub(super) fn is_before_damage(&self, at: Timestamp) -> bool {
        Some(at) <= self.account.lost_until
    }

    pub(super) fn is_past_pruning(&self, pull: &PullRequest) -> bool {
        pull.finished_at.is_some_and(|at| self.now - at > self.settings.prune_after)
    }

    pub fn roles(&self, timeline: &Timeline) -> Roles<'_> {
        Roles::new(&self.account.id, timeline.author(), &self.settings.bots)
    }
}
