//! The JSON of `report`.

use serde::Serialize;

use super::news::{OpenJson, OwedJson};
use crate::pull::{Key, State, Timestamp};
use crate::query::Overview;
use crate::query::stats::hours;
use crate::query::stats::report::{Report, RepositoryReport, Tally};
use crate::store::{Finished, Reviewed};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReportJson<'a> {
    since: Timestamp,
    until: Timestamp,
    complete: bool,
    #[serde(flatten)]
    tally: TallyJson,
    median_hours_to_merge: Option<f64>,
    repos: Vec<RepositoryJson<'a>>,
    reviewed: Vec<ReviewedJson<'a>>,
    #[serde(flatten)]
    in_flight: Option<InFlightJson<'a>>,
}

#[derive(Serialize)]
struct InFlightJson<'a> {
    open: Vec<OpenJson<'a>>,
    reviews: Vec<OwedJson<'a>>,
}

#[derive(Serialize)]
struct ReviewedJson<'a> {
    #[serde(flatten)]
    review: &'a Reviewed,
    url: String,
}

/// `closed` includes the landed, as it did before they were told apart.
#[derive(Serialize)]
struct TallyJson {
    merged: usize,
    closed: usize,
    landed: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RepositoryJson<'a> {
    repo: &'a str,
    #[serde(flatten)]
    tally: TallyJson,
    pull_requests: Vec<FinishedJson<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FinishedJson<'a> {
    key: &'a Key,
    title: &'a str,
    url: String,
    outcome: State,
    landed: bool,
    opened_at: Timestamp,
    finished_at: Timestamp,
    released_in: Option<&'a str>,
    reverted_by: Option<&'a Key>,
}

impl<'a> ReportJson<'a> {
    pub fn new(report: &'a Report, in_flight: Option<&'a Overview>) -> Self {
        let tally = |tally: Tally| TallyJson {
            merged: tally.merged,
            closed: tally.refused + tally.landed,
            landed: tally.landed,
        };
        let finished = |pull: &'a Finished| FinishedJson {
            key: &pull.key,
            title: &pull.title,
            url: pull.key.url(),
            outcome: pull.outcome,
            landed: pull.has_landed,
            opened_at: pull.opened_at,
            finished_at: pull.finished_at,
            released_in: pull.released_in.as_deref(),
            reverted_by: pull.reverted_by.as_ref(),
        };
        let repository = |group: &'a RepositoryReport| RepositoryJson {
            repo: &group.name,
            tally: tally(group.tally),
            pull_requests: group.pulls.iter().map(finished).collect(),
        };
        Self {
            since: report.since,
            until: report.until,
            tally: tally(report.total),
            median_hours_to_merge: report.total.time_to_merge.map(hours),
            repos: report.repositories.iter().map(repository).collect(),
            complete: report.coverage.is_complete(),
            reviewed: report
                .reviewed
                .iter()
                .map(|review| ReviewedJson { review, url: review.key.url() })
                .collect(),
            in_flight: in_flight.map(|overview| InFlightJson {
                open: overview.by_turn().into_iter().map(Into::into).collect(),
                reviews: overview.reviews.iter().map(Into::into).collect(),
            }),
        }
    }
}
