//! The figures of a report, from the finished pull requests and the reviews that you gave.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::{NaiveDate, TimeDelta, TimeZone};
use itertools::Itertools;

use super::Spread;
use super::chart::{Chart, Series};
use crate::args::when::Unit;
use crate::pull::{Key, Stance, State, Stretch, Timestamp};
use crate::query::{Coverage, Subject};
use crate::store::{Finished, Reviewed};

/// A week can be an hour short, and a period includes its last second.
const SHORTEST_WEEK: TimeDelta = TimeDelta::seconds(167 * 3600 - 1);

#[derive(Debug)]
pub struct Report {
    pub since: Timestamp,
    pub until: Timestamp,
    pub total: Tally,
    /// The first and last day worth charting.
    pub days: (NaiveDate, NaiveDate),
    /// The merges and landings.
    pub merges: Series,
    pub reviews: Series,
    /// Each pull request that you reviewed, newest first.
    pub reviewed: Vec<Reviewed>,
    pub coverage: Coverage,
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
        reviews: Vec<Reviewed>,
        Stretch { since, until }: Stretch,
        coverage: Coverage,
        now: Timestamp,
        zone: &impl TimeZone,
    ) -> Self {
        let day = |at: Timestamp| at.in_zone(zone).date_naive();
        let series = |mut days: Vec<_>, subject| {
            days.sort_unstable();
            Series { days, whole_days: coverage.whole_days(subject, zone) }
        };
        let went_in = pulls.iter().filter(|pull| pull.outcome == State::Merged || pull.has_landed);
        let merges = series(went_in.map(|pull| day(pull.finished_at)).collect(), Subject::Outcomes);
        let reviewed = once_each(reviews);
        let reviews = series(reviewed.iter().map(|it| day(it.at)).collect(), Subject::Reviews);

        let end = until.min(now).max(since);
        // A clock that is behind hides nothing, and decades before the first deed are left out.
        let busy_days = merges.days.iter().chain(&reviews.days).copied();
        let last = busy_days.clone().fold(day(end), NaiveDate::max);
        let first = day(since).max(busy_days.fold(Unit::Month.shift(last, -12), NaiveDate::min));
        let days = (first, last);
        let has_chart = !merges.days.is_empty() && end - since >= SHORTEST_WEEK;
        let chart = if has_chart { Some(Chart::fitting(&merges, days)) } else { None };

        let total = Tally::of(&pulls);
        let repositories = by_repository(pulls);
        Self { since, until, total, days, merges, reviews, reviewed, coverage, chart, repositories }
    }

    /// Returns whose pull requests you reviewed and how many, the most first.
    pub fn reviewed_authors(&self) -> Vec<(&str, usize)> {
        let counts = self.reviewed.iter().counts_by(|review| review.author.as_str());
        counts.into_iter().sorted_by_key(|(author, count)| (Reverse(*count), *author)).collect()
    }
}

fn by_repository(mut pulls: Vec<Finished>) -> Vec<RepositoryReport> {
    pulls.sort_by_key(|pull| (Reverse(pull.finished_at), pull.key.number));
    let mut reports = Vec::new();
    for (name, pulls) in pulls.into_iter().into_group_map_by(|pull| pull.key.repository.to_string())
    {
        reports.push(RepositoryReport { name, tally: Tally::of(&pulls), pulls });
    }
    reports.sort_by_cached_key(|it| {
        (Reverse((it.pulls.len(), it.tally.merged)), it.name.to_lowercase(), it.name.clone())
    });
    reports
}

/// Keeps the latest review of each pull request that took a side, or else its latest.
fn once_each(oldest_first: Vec<Reviewed>) -> Vec<Reviewed> {
    let mut kept = BTreeMap::<Key, Reviewed>::new();
    for review in oldest_first {
        let has_taken_a_side =
            kept.get(&review.key).is_some_and(|it| it.stance != Stance::Commented);
        if review.stance != Stance::Commented || !has_taken_a_side {
            kept.insert(review.key.clone(), review);
        }
    }
    kept.into_values().sorted_by_key(|review| Reverse(review.at)).collect()
}
