//! The figures of a report, from the finished pull requests.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::{NaiveDate, TimeDelta, TimeZone};

use super::Spread;
use super::chart::Chart;
use crate::args::when::Unit;
use crate::pull::{State, Timestamp};
use crate::store::Finished;

/// A week can be an hour short, and a period includes its last second.
const SHORTEST_WEEK: TimeDelta = TimeDelta::seconds(167 * 3600 - 1);

#[derive(Debug)]
pub struct Report {
    pub since: Timestamp,
    pub until: Timestamp,
    pub total: Tally,
    /// The first and last day worth charting.
    pub days: (NaiveDate, NaiveDate),
    /// The day of each merge and landing, in order.
    pub merge_days: Vec<NaiveDate>,
    pub chart: Option<Chart>,
    /// The repositories, busiest first.
    pub repositories: Vec<RepositoryReport>,
}

#[derive(Debug)]
pub struct RepositoryReport {
    pub name: String,
    pub tally: Tally,
    /// The pull requests, newest first.
    pub pulls: Vec<Finished>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tally {
    pub merged: usize,
    pub landed: usize,
    /// The closed pull requests that did not land.
    pub refused: usize,
    /// The median time from opening to merge. A landing is no merge here.
    pub time_to_merge: Option<TimeDelta>,
    pub time_to_response: Option<TimeDelta>,
}

impl Tally {
    fn of(pulls: &[Finished]) -> Self {
        let merges = pulls.iter().filter(|pull| pull.outcome == State::Merged);
        let to_merge = Spread::of(merges.map(|pull| pull.finished_at - pull.opened_at));
        let landed = pulls.iter().filter(|pull| pull.has_landed).count();
        Self {
            merged: to_merge.count,
            landed,
            refused: pulls.len().saturating_sub(to_merge.count + landed),
            time_to_merge: to_merge.median,
            time_to_response: Spread::of(pulls.iter().filter_map(|pull| pull.first_response))
                .median,
        }
    }
}

impl Report {
    pub fn new(
        pulls: Vec<Finished>,
        since: Timestamp,
        until: Timestamp,
        now: Timestamp,
        zone: &impl TimeZone,
    ) -> Self {
        let day = |at: Timestamp| at.in_zone(zone).date_naive();
        let went_in = pulls.iter().filter(|pull| pull.outcome == State::Merged || pull.has_landed);
        let mut merge_days: Vec<_> = went_in.map(|pull| day(pull.finished_at)).collect();
        merge_days.sort_unstable();

        let end = until.min(now).max(since);
        // A clock that is behind hides no merge, and decades before the first merge are left out.
        let last = merge_days.last().map_or(day(end), |latest| day(end).max(*latest));
        let a_year_back = Unit::Month.shift(last, -12);
        let first = day(since)
            .max(merge_days.first().map_or(a_year_back, |earliest| a_year_back.min(*earliest)));
        let has_chart = !merge_days.is_empty() && end - since >= SHORTEST_WEEK;

        let total = Tally::of(&pulls);
        let mut by_repository = BTreeMap::<_, Vec<Finished>>::new();
        for pull in pulls {
            by_repository.entry(pull.key.repository.to_string()).or_default().push(pull);
        }
        let report = |(name, mut pulls): (String, Vec<Finished>)| {
            pulls.sort_unstable_by_key(|pull| (Reverse(pull.finished_at), pull.key.number));
            RepositoryReport { name, tally: Tally::of(&pulls), pulls }
        };
        let mut repositories: Vec<_> = by_repository.into_iter().map(report).collect();
        repositories.sort_by_cached_key(|repository| {
            (
                Reverse((repository.pulls.len(), repository.tally.merged)),
                repository.name.to_lowercase(),
            )
        });
        let chart = has_chart.then(|| Chart::fitting(&merge_days, first, last));
        Self { since, until, total, days: (first, last), merge_days, chart, repositories }
    }
}
