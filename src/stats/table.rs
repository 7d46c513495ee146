//! The rows of `stats`. The busiest row comes first, except that months are in order.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::{Datelike, TimeDelta, TimeZone};

use super::Spread;
use crate::model::{CheckTally, Life, ReviewStep, State, Timestamp};

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum By {
    #[default]
    Repo,
    Month,
    Reviewer,
    Check,
}

#[derive(Debug)]
pub struct Table {
    pub since: Timestamp,
    pub until: Timestamp,
    pub by: By,
    pub without_details: usize,
    pub rows: Rows,
}

#[derive(Debug)]
pub enum Rows {
    Groups(Vec<GroupRow>),
    Reviewers(Vec<ReviewerRow>),
    Checks(Vec<CheckTally>),
}

/// The pull requests of a repository, or of a month.
#[derive(Debug, PartialEq, Eq)]
pub struct GroupRow {
    pub name: String,
    pub opened: usize,
    /// The merged and the landed.
    pub merged: usize,
    pub closed: usize,
    pub open: usize,
    pub additions: u64,
    pub deletions: u64,
    pub to_first_response: Spread,
    pub to_merge: Spread,
}

#[derive(Debug, PartialEq, Eq)]
pub struct ReviewerRow {
    pub name: String,
    pub pull_requests: usize,
    pub to_review: Spread,
}

pub fn by_repository(lives: &[Life]) -> Vec<GroupRow> {
    let mut rows = groups(
        lives,
        |life| (&life.repository.host, &life.repository.name),
        |life| life.repository.to_string(),
    );
    rows.sort_by_cached_key(|row| (Reverse(row.opened), row.name.to_lowercase()));
    rows
}

pub fn by_month(lives: &[Life], zone: &impl TimeZone) -> Vec<GroupRow> {
    let month = |life: &Life| {
        let day = life.opened_at.in_zone(zone);
        (day.year(), day.month())
    };
    groups(lives, month, |life| {
        let (year, month) = month(life);
        format!("{year:04}-{month:02}")
    })
}

fn groups<'a, K: Ord>(
    lives: &'a [Life],
    key: impl Fn(&'a Life) -> K,
    name: impl Fn(&Life) -> String,
) -> Vec<GroupRow> {
    let mut groups = BTreeMap::<K, Vec<&Life>>::new();
    for life in lives {
        groups.entry(key(life)).or_default().push(life);
    }
    groups.values().map(|group| group_row(name(group[0]), group)).collect()
}

fn group_row(name: String, lives: &[&Life]) -> GroupRow {
    let went_in = |life: &&&Life| {
        life.state == State::Merged || (life.state == State::Closed && life.has_landed)
    };
    let merged = lives.iter().filter(went_in).count();
    let open = lives.iter().filter(|life| life.state == State::Open).count();
    let to_merge =
        lives.iter().filter(went_in).filter_map(|life| Some(life.finished_at? - life.ready_at?));
    GroupRow {
        name,
        opened: lives.len(),
        merged,
        closed: lives.len() - merged - open,
        open,
        additions: lives.iter().map(|life| u64::from(life.additions)).sum(),
        deletions: lives.iter().map(|life| u64::from(life.deletions)).sum(),
        to_first_response: Spread::of(lives.iter().filter_map(|life| life.first_response)),
        to_merge: Spread::of(to_merge),
    }
}

/// How many pull requests each person has reviewed so far, and how long each request took.
#[derive(Default)]
pub struct Reviewers(BTreeMap<String, (usize, Vec<TimeDelta>)>);

impl Reviewers {
    /// Adds the requests and reviews of one pull request.
    pub fn add(&mut self, steps: &[ReviewStep]) {
        let mut reviews = BTreeMap::<&str, Vec<Timestamp>>::new();
        for review in steps.iter().filter(|step| step.is_review) {
            reviews.entry(&review.reviewer).or_default().push(review.at);
        }
        for (name, times) in reviews {
            let requests = steps.iter().filter(|step| !step.is_review && step.reviewer == name);
            let next_review = |at: Timestamp| {
                times.iter().filter(|review| **review >= at).min().map(|review| *review - at)
            };
            let (count, waits) = self.0.entry(name.into()).or_default();
            *count += 1;
            waits.extend(requests.filter_map(|request| next_review(request.at)));
        }
    }

    pub fn into_rows(self) -> Vec<ReviewerRow> {
        let row = |(name, (pull_requests, waits))| ReviewerRow {
            name,
            pull_requests,
            to_review: Spread::of(waits),
        };
        let mut rows: Vec<_> = self.0.into_iter().map(row).collect();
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
