//! The kinds of change.

use std::str::FromStr;

use itertools::Itertools;
use strum::{Display, IntoStaticStr, VariantArray};

/// In display order. The name in snake case is what SQL, JSON, flags and the config use.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Merged,
    Landed,
    Reverted,
    Released,
    Closed,
    ChangesRequested,
    CiFailed,
    Conflict,
    Dequeued,
    MarkedStale,
    Dismissed,
    NeedsYourReview,
    ReviewRequested,
    ReviewAnswered,
    ReviewDismissed,
    Approved,
    Ready,
    Commented,
    BotReview,
    Reopened,
    CiRecovered,
    ConflictResolved,
    Archived,
    Stale,
    Unresolved,
    New,
}

impl Kind {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::VARIANTS.iter().map(|kind| kind.name())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("expected one of the kinds {}", Kind::names().join(", "))]
pub struct UnknownKind;

impl FromStr for Kind {
    type Err = UnknownKind;

    fn from_str(text: &str) -> Result<Self, UnknownKind> {
        let mut kinds = Self::VARIANTS.iter().copied();
        kinds.find(|kind| kind.name().eq_ignore_ascii_case(text.trim())).ok_or(UnknownKind)
    }
}

serde_as_text!(Kind);
