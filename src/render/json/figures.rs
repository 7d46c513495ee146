//! The JSON of `report` and `stats`.

use serde::Serialize;

use super::Text;
use super::news::OpenJson;
use crate::pull::{Key, Repository, State, Timestamp};
use crate::query::stats::Spread;
use crate::query::stats::report::{Report, RepositoryReport, Tally};
use crate::query::stats::table::{By, GroupRow, ReviewerRow, Rows, Table};
use crate::render::words::hours;
use crate::store::{CheckTally, Finished, Standing};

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
    key: Text<&'a Key>,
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
            key: Text(&pull.key),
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

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StatsJson<'a> {
    since: Timestamp,
    until: Timestamp,
    by: Text<By>,
    without_details: usize,
    rows: Vec<RowJson<'a>>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum RowJson<'a> {
    Group {
        name: &'a str,
        opened: usize,
        merged: usize,
        closed: usize,
        open: usize,
        additions: u64,
        deletions: u64,
        hours_to_first_response: SpreadJson,
        hours_to_merge: SpreadJson,
    },
    Reviewer {
        name: &'a str,
        pull_requests: usize,
        hours_to_review: SpreadJson,
    },
    Check {
        name: &'a str,
        repo: Text<&'a Repository>,
        failures: u32,
        flaky: u32,
    },
}

#[derive(Serialize)]
struct SpreadJson {
    median: Option<f64>,
    p90: Option<f64>,
    count: usize,
}

impl From<Spread> for SpreadJson {
    fn from(Spread { median, p90, count }: Spread) -> Self {
        Self { median: median.map(hours), p90: p90.map(hours), count }
    }
}

impl<'a> From<&'a GroupRow> for RowJson<'a> {
    fn from(row: &'a GroupRow) -> Self {
        Self::Group {
            name: &row.name,
            opened: row.opened,
            merged: row.merged,
            closed: row.closed,
            open: row.open,
            additions: row.additions,
            deletions: row.deletions,
            hours_to_first_response: row.to_first_response.into(),
            hours_to_merge: row.to_merge.into(),
        }
    }
}

impl<'a> From<&'a ReviewerRow> for RowJson<'a> {
    fn from(row: &'a ReviewerRow) -> Self {
        Self::Reviewer {
            name: &row.name,
            pull_requests: row.pull_requests,
            hours_to_review: row.to_review.into(),
        }
    }
}

impl<'a> From<&'a CheckTally> for RowJson<'a> {
    fn from(row: &'a CheckTally) -> Self {
        Self::Check {
            name: &row.name,
            repo: Text(&row.repository),
            failures: row.failures,
            flaky: row.flaky,
        }
    }
}

impl<'a> From<&'a Table> for StatsJson<'a> {
    fn from(table: &'a Table) -> Self {
        let rows = match &table.rows {
            Rows::Groups(rows) => rows.iter().map(Into::into).collect(),
            Rows::Reviewers(rows) => rows.iter().map(Into::into).collect(),
            Rows::Checks(rows) => rows.iter().map(Into::into).collect(),
        };
        Self {
            since: table.since,
            until: table.until,
            by: Text(table.by),
            without_details: table.without_details,
            rows,
        }
    }
}
