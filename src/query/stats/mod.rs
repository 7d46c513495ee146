//! The figures of `report`, `stats` and `overdue`, as pure functions.

pub mod chart;
pub mod report;
pub mod table;
#[cfg(test)]
mod tests;

use chrono::TimeDelta;
use serde::{Serialize, Serializer};

/// With fewer first responses than this, a repository has no usual wait.
const FEWEST_FOR_USUAL: usize = 5;

/// What a set of durations comes to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Spread {
    #[serde(serialize_with = "as_hours")]
    pub median: Option<TimeDelta>,
    #[serde(serialize_with = "as_hours")]
    pub p90: Option<TimeDelta>,
    pub count: usize,
}

impl Spread {
    pub fn of(spans: impl IntoIterator<Item = TimeDelta>) -> Self {
        let mut spans = Vec::from_iter(spans);
        spans.sort_unstable();
        let count = spans.len();
        if count == 0 {
            return Self::default();
        }
        let median = (spans[(count - 1) / 2] + spans[count / 2]) / 2;
        // The percentile is by nearest rank.
        Self { median: Some(median), p90: Some(spans[(count * 9).div_ceil(10) - 1]), count }
    }

    /// Returns the longest wait that is still usual, if there are enough to say.
    pub fn longest_usual(self) -> Option<TimeDelta> {
        if self.count >= FEWEST_FOR_USUAL { self.p90 } else { None }
    }
}

pub fn hours(span: TimeDelta) -> f64 {
    span.as_seconds_f64() / 3600.0
}

fn as_hours<S: Serializer>(span: &Option<TimeDelta>, serializer: S) -> Result<S::Ok, S::Error> {
    span.map(hours).serialize(serializer)
}
