//! What is kept of a watched pull request besides its timeline.
//!
//! All of it is stored as JSON, so renaming a field takes a migration, and a new field needs a
//! default. `None` means "never observed" throughout.

use serde::{Deserialize, Serialize};

use super::{
    EarlierChecks, HeadChecks, MergeRequirements, MergeState, MergeStatus, QueryVersion, Revision,
    Timeline, Timestamp, UPDATE_LAG,
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    pub head: Option<String>,
    pub head_change: Option<HeadChange>,
    pub unread_push: Option<UnreadPush>,
    pub is_archived: bool,
    /// Since when GitHub has said that the pull request does not exist or may not be read.
    pub hidden_since: Option<Timestamp>,
    /// Search has found that a team of yours is asked to review. Nothing else tells which are
    /// yours.
    pub asks_your_team: bool,
    /// Its mergeability is GitHub's last answer other than `UNKNOWN`.
    pub merge_status: MergeStatus,
    /// When the conflict that stands was noticed.
    pub conflict_since: Option<Timestamp>,
    /// The last head of which GitHub said that it conflicts.
    pub conflicting_head: Option<String>,
    /// GitHub's last answer other than `UNKNOWN`, and since when it has given that answer.
    pub merge_state: Option<(MergeState, Timestamp)>,
    /// GitHub's latest answer was `UNKNOWN`.
    pub is_merge_state_old: bool,
    pub requirements: Option<MergeRequirements>,
    pub checks: Option<HeadChecks>,
    pub earlier_checks: EarlierChecks,
    pub last_fetch: Option<LastFetch>,
    /// GitHub's `updatedAt` when the details were first fetched.
    pub first_update: Option<Timestamp>,
    /// A time by which the pull request had been reopened, so an earlier close is out of date.
    pub reopened_by: Option<Timestamp>,
}

/// What the list showed when the details were last fetched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LastFetch {
    pub at: Timestamp,
    pub revision: Revision,
    #[serde(default, rename = "health")]
    pub merge_status: MergeStatus,
    #[serde(default, rename = "fetcher")]
    pub version: QueryVersion,
}

/// The last time that the head was seen to move.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HeadChange {
    /// GitHub's `updatedAt` when this head was first seen. The push was no later.
    pub pushed_by: Timestamp,
}

/// A push that the list has shown and the timeline does not have yet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UnreadPush {
    pub previous_head: Option<String>,
    /// The last check that did not see the push.
    pub not_before: Timestamp,
}

impl Facts {
    pub fn was_fetched_on_another_base(&self, now: &MergeStatus) -> bool {
        self.last_fetch.as_ref().is_some_and(|then| then.merge_status.base_tip != now.base_tip)
    }

    /// Returns the checks of the head, unless those that were last read are of another commit.
    pub fn head_checks(&self) -> Option<&HeadChecks> {
        self.checks.as_ref().filter(|kept| self.head.as_ref() == Some(&kept.commit))
    }

    /// Returns when the head was pushed, if that is known. The opening counts as a push.
    ///
    /// An update that nothing else explains was the push, however old the commit is.
    pub fn pushed_at(&self, timeline: &Timeline) -> Option<Timestamp> {
        let head = self.head.as_ref()?;
        let update =
            self.head_change.as_ref().map(|change| change.pushed_by).or(self.first_update)?;
        let mut others = timeline.events.iter().filter(|event| !event.is_push());
        let is_explained = others.any(|event| (update - event.at).abs() <= UPDATE_LAG);
        match timeline.events.iter().find(|event| event.id.0 == *head) {
            Some(push) if is_explained => Some(push.at).max(timeline.opening().map(|it| it.at)),
            _ => Some(update),
        }
    }
}
