//! The JSON of `report` .

use serde::Serialize;

use super::news::OpenJson;
use crate::pull::{Key, State, Timestamp};
use crate::query::stats::hours;
use crate::query::stats::report::{Report, RepositoryReport, Tally};
use crate::store::{Finished, Standing};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReportJson<'a> {
    since: Timestamp,
    until: Timestamp,
    #[serde(flatten)]
    tally: TallyJson,
    median_hours_to_merge: Option<f64>,
    repos: Vec<RepositoryJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    open: Option<Vec<OpenJson<'a>>>,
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
}

impl<'a> ReportJson<'a> {
    pub fn new(report: &'a Report, open: Option<&[&'a Standing]>) -> Self {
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
            open: open.map(|open| open.iter().map(|open| (*open).into()).collect()),
        }
    }
}
