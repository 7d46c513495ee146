//! What every rule may know besides the pull request: the time, the settings and who is who.

use std::collections::BTreeSet;

use chrono::TimeDelta;

use crate::model::{Account, Actor, PullRequest, Timestamp};

/// The user's settings that the rules depend on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rules {
    pub stale_after: TimeDelta,
    pub prune_after: TimeDelta,
    /// The logins, in lower case, of bots that run as ordinary users.
    pub bots: BTreeSet<String>,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            stale_after: TimeDelta::days(14),
            prune_after: TimeDelta::days(90),
            bots: BTreeSet::new(),
        }
    }
}

pub struct Context<'a> {
    /// When this check began, by GitHub's clock.
    pub now: Timestamp,
    /// As it was before this check.
    pub account: &'a Account,
    pub rules: &'a Rules,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    You,
    OtherPerson,
    Bot,
}

impl Context<'_> {
    pub(super) fn is_first_check(&self) -> bool {
        self.account.first_checked_at.is_none()
    }

    /// When the first check began.
    pub(super) fn baseline(&self) -> Timestamp {
        self.account.first_checked_at.unwrap_or(self.now)
    }

    /// Whether something in `pull` that no check has seen yet happened after the first one.
    pub(super) fn is_after_baseline(&self, at: Timestamp, pull: &PullRequest) -> bool {
        // Within the baseline's own second, what a complete check did not see came later.
        let would_have_been_seen = self.account.completely_checked_at.is_some()
            || (!self.is_first_check() && pull.opened_at >= self.baseline());
        at > self.baseline() || (at == self.baseline() && would_have_been_seen)
    }

    pub(super) fn is_past_pruning(&self, finished_at: Timestamp) -> bool {
        self.now - finished_at > self.rules.prune_after
    }

    pub(super) fn role(&self, actor: &Actor) -> Role {
        if actor.id.as_ref() == Some(&self.account.id) {
            Role::You
        } else if actor.is_app || self.rules.bots.contains(&actor.login.to_lowercase()) {
            Role::Bot
        } else {
            Role::OtherPerson
        }
    }
}
