//! The JSON of `report`.

use serde::Serialize;

use super::news::{OpenJson, OwedJson};
use crate::pull::Timestamp;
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
    reviewed: Vec<WithUrl<'a, Reviewed>>,
    #[serde(flatten)]
    in_flight: Option<InFlightJson<'a>>,
}

#[derive(Serialize)]
struct InFlightJson<'a> {
    open: Vec<OpenJson<'a>>,
    reviews: Vec<OwedJson<'a>>,
}

#[derive(Serialize)]
struct WithUrl<'a, Row> {
    #[serde(flatten)]
    row: &'a Row,
    url: String,
}

/// `closed` includes the landed.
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
    pull_requests: Vec<WithUrl<'a, Finished>>,
}

impl From<Tally> for TallyJson {
    fn from(Tally { merged, landed, refused, .. }: Tally) -> Self {
        Self { merged, closed: refused + landed, landed }
    }
}

impl<'a> From<&'a RepositoryReport> for RepositoryJson<'a> {
    fn from(RepositoryReport { name, tally, pulls }: &'a RepositoryReport) -> Self {
        let pull_requests = pulls.iter().map(|row| WithUrl { row, url: row.key.url() }).collect();
        Self { repo: name, tally: (*tally).into(), pull_requests }
    }
}

impl<'a> ReportJson<'a> {
    pub fn new(report: &'a Report, in_flight: Option<&'a Overview>) -> Self {
        let reviewed = report.reviewed.iter().map(|row| WithUrl { row, url: row.key.url() });
        Self {
            since: report.since,
            until: report.until,
            tally: report.total.into(),
            median_hours_to_merge: report.total.time_to_merge.map(hours),
            repos: report.repositories.iter().map(Into::into).collect(),
            complete: report.coverage.is_complete(),
            reviewed: reviewed.collect(),
            in_flight: in_flight.map(|overview| InFlightJson {
                open: overview.by_turn().map(Into::into).collect(),
                reviews: overview.reviews.iter().map(Into::into).collect(),
            }),
        }
    }
}
