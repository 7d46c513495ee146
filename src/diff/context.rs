//! What a check knows besides the pull request: the time, the account and the settings.

use super::Account;
use crate::pull::{ActorRoles, NodeId, QueryVersion, Role, Timeline, Timestamp};
use crate::turn::Settings;

pub struct Context<'a> {
    /// When this check began, by GitHub's clock.
    pub now: Timestamp,
    /// The account as it was before this check.
    pub account: &'a Account,
    pub settings: &'a Settings,
    /// The queries that this check sends.
    pub version: QueryVersion,
    /// A check takes your own pull requests first, and then those that you review.
    pub your_role: Role,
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

    pub fn roles(&self, timeline: &Timeline) -> ActorRoles<'_> {
        ActorRoles::new(&self.account.id, self.your_role, timeline.author(), &self.settings.bots)
    }
}
