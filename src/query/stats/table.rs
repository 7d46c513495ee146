//! The rows of `stats`. The busiest row comes first, except that months are in order.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use chrono::{TimeDelta, TimeZone};
use itertools::Itertools;
use serde::Serialize;
use strum::{Display, EnumString, VariantNames};

use super::Spread;
use crate::args::when::Unit;
use crate::pull::{State, Timestamp};
use crate::store::{CheckTally, ReviewStep, StatsRow};
use crate::turn::{Clock, Finale};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum By {
    #[default]
    Repo,
    Month,
    Reviewer,
    Check,
}

serialize_as_text!(By);

/// This is the JSON of `stats`, which scripts rely on.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Table {
    pub since: Timestamp,
    pub until: Timestamp,
    pub complete: bool,
    pub by: By,
    pub without_details: usize,
    pub rows: Rows,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Rows {
    Groups(Vec<GroupRow>),
    Reviewers(Vec<ReviewerRow>),
    Checks(Vec<CheckTally>),
}

/// The pull requests of a repository, or of a month.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct GroupRow {
    pub name: String,
    pub opened: usize,
    /// The merged and the landed.
    pub merged: usize,
    pub closed: usize,
    pub open: usize,
    pub additions: u64,
    pub deletions: u64,
    #[serde(rename = "hoursToFirstResponse")]
    pub to_first_response: Spread,
    #[serde(rename = "hoursToMerge")]
    pub to_merge: Spread,
}

#[derive(Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReviewerRow {
    pub name: String,
    pub pull_requests: usize,
    #[serde(rename = "hoursToReview")]
    pub to_review: Spread,
}

pub fn by_repository(stats_rows: &[StatsRow]) -> Vec<GroupRow> {
    let groups =
        stats_rows.iter().into_group_map_by(|row| (&row.repository.host, &row.repository.name));
    let mut rows =
        Vec::from_iter(groups.values().map(|it| group_row(it[0].repository.to_string(), it)));
    rows.sort_by_cached_key(|row| (Reverse(row.opened), row.name.to_lowercase(), row.name.clone()));
    rows
}

pub fn by_month(stats_rows: &[StatsRow], zone: &impl TimeZone) -> Vec<GroupRow> {
    let groups = stats_rows
        .iter()
        .into_group_map_by(|row| Unit::Month.start(row.opened_at.in_zone(zone).date_naive()));
    let months = groups.iter().sorted_by_key(|(month, _)| *month);
    months.map(|(month, group)| group_row(month.format("%Y-%m").to_string(), group)).collect()
}

fn group_row(name: String, stats_rows: &[&StatsRow]) -> GroupRow {
    let mut went_in = stats_rows.to_vec();
    went_in.retain(|it| it.state == State::Merged || (it.state == State::Closed && it.has_landed));
    let merged = went_in.len();
    let open = stats_rows.iter().filter(|row| row.state == State::Open).count();
    let to_merge = went_in.iter().filter_map(|it| Some(it.finished_at? - it.ready_at? - it.paused));
    GroupRow {
        name,
        opened: stats_rows.len(),
        merged,
        closed: stats_rows.len() - merged - open,
        open,
        additions: stats_rows.iter().map(|row| u64::from(row.additions)).sum(),
        deletions: stats_rows.iter().map(|row| u64::from(row.deletions)).sum(),
        to_first_response: Spread::of(stats_rows.iter().filter_map(|row| row.first_response)),
        to_merge: Spread::of(to_merge),
    }
}

/// How many pull requests each person has reviewed so far, and how long each request took.
#[derive(Default)]
pub struct Reviewers(BTreeMap<String, (usize, Vec<TimeDelta>)>);

impl Reviewers {
    /// Adds the steps of one pull request. A review answers the latest request that stands.
    pub fn add(&mut self, steps: &[(Timestamp, ReviewStep)], finale: Finale) {
        let switches = steps.iter().filter_map(|(at, step)| match step {
            ReviewStep::Switch(switch) => Some((*at, *switch)),
            _ => None,
        });
        let clock = Clock::new(&Vec::from_iter(switches), finale);
        let mut requests = BTreeMap::new();
        let mut reviewers = BTreeSet::new();
        for (at, step) in steps {
            match step {
                ReviewStep::Asked(name) => _ = requests.insert(name, *at),
                ReviewStep::Withdrawn(Some(name)) => _ = requests.remove(name),
                ReviewStep::Withdrawn(None) => requests.clear(),
                ReviewStep::Switch(_) => {}
                ReviewStep::Reviewed(name) => {
                    let (count, waits) = self.0.entry(name.clone()).or_default();
                    *count += usize::from(reviewers.insert(name));
                    if let Some(asked_at) = requests.remove(name) {
                        waits.extend(clock.time_to_review(asked_at, *at));
                    }
                }
            }
        }
    }

    pub fn into_rows(self) -> Vec<ReviewerRow> {
        let mut rows = Vec::new();
        for (name, (pull_requests, waits)) in self.0 {
            rows.push(ReviewerRow { name, pull_requests, to_review: Spread::of(waits) });
        }
        rows.sort_by_cached_key(|row| (Reverse(row.pull_requests), row.name.to_lowercase()));
        rows
    }
}

pub fn by_check(mut tallies: Vec<CheckTally>) -> Vec<CheckTally> {
    tallies.sort_by_cached_key(|tally| {
        (Reverse(tally.failures), tally.repository.to_string(), tally.name.clone())
    });
    tallies
}
