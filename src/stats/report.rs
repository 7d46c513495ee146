//! The figures of a report, as a pure function of the finished pull requests.

use std::cmp::Reverse;
use std::iter;

use chrono::{Datelike, Days, Months, NaiveDate, TimeDelta, TimeZone, Weekday};

use crate::model::{Finished, State, Timestamp};

const MAX_DAYS_BY_DAY: i64 = 31;
const MAX_DAYS_BY_WEEK: i64 = 190;

#[derive(Debug)]
pub struct Report {
    pub since: Timestamp,
    pub until: Timestamp,
    pub total: Tally,
    pub median_time_to_merge: Option<TimeDelta>,
    pub unit: Unit,
    /// The first day of each bucket, and its merges.
    pub buckets: Vec<(NaiveDate, usize)>,
    /// Busiest first.
    pub repositories: Vec<RepositoryReport>,
}

#[derive(Debug)]
pub struct RepositoryReport {
    pub name: String,
    pub tally: Tally,
    /// Newest first.
    pub pulls: Vec<Finished>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tally {
    pub merged: usize,
    pub closed: usize,
}

impl Tally {
    fn of(pulls: &[Finished]) -> Self {
        let merged = merges(pulls).count();
        Self { merged, closed: pulls.len() - merged }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Unit {
    Day,
    Week,
    Month,
}

impl Unit {
    fn start(self, day: NaiveDate) -> NaiveDate {
        let days_in = match self {
            Self::Day => 0,
            Self::Week => day.weekday().days_since(Weekday::Mon),
            Self::Month => day.day0(),
        };
        day - Days::new(days_in.into())
    }

    fn next(self, start: NaiveDate) -> Option<NaiveDate> {
        match self {
            Self::Day => start.succ_opt(),
            Self::Week => start.checked_add_days(Days::new(7)),
            Self::Month => start.checked_add_months(Months::new(1)),
        }
    }
}

impl Report {
    pub fn new(
        mut pulls: Vec<Finished>,
        (since, until): (Timestamp, Timestamp),
        now: Timestamp,
        zone: &impl TimeZone,
    ) -> Self {
        let day = |at: Timestamp| at.in_zone(zone).date_naive();
        let mut days: Vec<_> = merges(&pulls).map(|pull| day(pull.finished_at)).collect();
        days.sort_unstable();
        let (unit, buckets) = chart(&days, day(since), day(until.min(now)));
        let total = Tally::of(&pulls);
        let times = merges(&pulls).map(|pull| pull.finished_at - pull.opened_at);
        let median_time_to_merge = median(times.collect());

        let name = |pull: &Finished| pull.key.repository.to_string();
        pulls.sort_by_cached_key(|it| (name(it), Reverse(it.finished_at), it.key.number));
        let mut repositories: Vec<_> = pulls
            .chunk_by(|a, b| name(a) == name(b))
            .map(|it| RepositoryReport {
                name: name(&it[0]),
                tally: Tally::of(it),
                pulls: it.into(),
            })
            .collect();
        repositories.sort_by_cached_key(|it| {
            (Reverse((it.pulls.len(), it.tally.merged)), it.name.to_lowercase())
        });
        Self { since, until, total, median_time_to_merge, unit, buckets, repositories }
    }
}

fn merges(pulls: &[Finished]) -> impl Iterator<Item = &Finished> {
    pulls.iter().filter(|pull| pull.outcome == State::Merged)
}

fn median(mut spans: Vec<TimeDelta>) -> Option<TimeDelta> {
    spans.sort_unstable();
    let (lower, upper) = (spans.len().checked_sub(1)? / 2, spans.len() / 2);
    Some((spans[lower] + spans[upper]) / 2)
}

/// Counts the sorted `merges` into buckets from `first` to `last`. Without merges there are none.
fn chart(
    merges: &[NaiveDate],
    first: NaiveDate,
    last: NaiveDate,
) -> (Unit, Vec<(NaiveDate, usize)>) {
    let days = (last - first).num_days();
    let unit = match days {
        ..=MAX_DAYS_BY_DAY => Unit::Day,
        _ if days <= MAX_DAYS_BY_WEEK => Unit::Week,
        _ => Unit::Month,
    };
    let (Some(&earliest), Some(&latest)) = (merges.first(), merges.last()) else {
        return (unit, Vec::new());
    };
    let last = last.max(latest);
    // A period of decades is not charted from long before the first merge.
    let first = if days > 366 { earliest } else { first };
    let starts = iter::successors(Some(unit.start(first)), |start| unit.next(*start));
    let count = |start| {
        let from = merges.partition_point(|day| *day < start);
        (start, merges[from..].partition_point(|day| unit.start(*day) == start))
    };
    (unit, starts.take_while(|start| *start <= last).map(count).collect())
}

#[cfg(test)]
mod tests;
