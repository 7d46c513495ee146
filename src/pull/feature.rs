//! The parts of the queries that not every host or token can answer.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::Timestamp;

/// A host may be upgraded, and a token may gain a scope.
const ASK_AGAIN_AFTER: TimeDelta = TimeDelta::weeks(1);

/// In a `.graphql` file, the lines from `#if Feature` to `#end` are sent only where it exists.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
pub enum Feature {
    QueueFlag,
    QueueEvents,
    MergeState,
    Rulesets,
    HiddenReviews,
    TeamNames,
    Stacks,
}

/// The features that an account goes without.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct MissingFeatures {
    pub lacks: BTreeSet<Feature>,
    pub found_at: Option<Timestamp>,
}

impl MissingFeatures {
    pub fn have_expired(&self, now: Timestamp) -> bool {
        !self.lacks.is_empty() && self.found_at.is_none_or(|at| now - at >= ASK_AGAIN_AFTER)
    }
}

/// Which queries fetched a pull request. The default is that of a release without an archive.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct QueryVersion {
    #[serde(rename = "version")]
    pub number: u32,
    pub lacks: BTreeSet<Feature>,
}

impl QueryVersion {
    /// Raise this when the queries gain a field, and open pull requests are fetched again.
    const LATEST: u32 = 3;
    /// Raise this only if whole timelines must be paged again.
    const OLDEST_FOR_TIMELINES: u32 = 2;

    pub fn lacking(lacks: &BTreeSet<Feature>) -> Self {
        Self { number: Self::LATEST, lacks: lacks.clone() }
    }

    pub fn shows_more_than(&self, earlier: &Self) -> bool {
        self.number > earlier.number || self.has_gained_on(earlier)
    }

    /// Returns whether the host or the token has gained a feature.
    pub fn has_gained_on(&self, earlier: &Self) -> bool {
        !earlier.lacks.is_subset(&self.lacks)
    }

    /// Returns whether these queries saw fewer events, or classed the remarks by other rules.
    pub fn misread_timelines(&self) -> bool {
        self.number < Self::OLDEST_FOR_TIMELINES
    }
}
