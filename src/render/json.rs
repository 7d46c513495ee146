//! The JSON that scripts rely on. A field may be added here, but never changed or removed.

use std::fmt::Display;
use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;

use super::escape;
use crate::model::{
    Ci, Delta, DeltaId, Finished, Host, Key, Kind, News, Origin, Reason, State, Status, Timestamp,
    Tracked, Turn,
};
use crate::stats::report::{Report, RepositoryReport};

/// Writes compact JSON that is safe on a terminal too.
pub fn write(out: impl Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, TerminalSafe))?)
}

/// Also escapes the control and direction characters that JSON allows raw. The value is the same.
struct TerminalSafe;

impl Formatter for TerminalSafe {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        if escape::is_printable_ascii(text) {
            return out.write_all(text.as_bytes());
        }
        text.chars().try_for_each(|c| match escape::is_unsafe(c) {
            true => write!(out, "\\u{:04x}", u32::from(c)),
            false => out.write_all(c.encode_utf8(&mut [0; 4]).as_bytes()),
        })
    }
}

fn as_text<S: Serializer>(value: &impl Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DeltaJson<'a> {
    id: DeltaId,
    kind: Kind,
    #[serde(serialize_with = "as_text")]
    key: &'a Key,
    url: String,
    title: &'a str,
    updated_at: Timestamp,
    occurred_at: Timestamp,
    noticed_at: Timestamp,
    actor: Option<&'a str>,
    detail: Option<&'a str>,
    host: &'a Host,
    source: Origin,
}

impl<'a> From<&'a Delta> for DeltaJson<'a> {
    fn from(delta: &'a Delta) -> Self {
        Self {
            id: delta.id,
            kind: delta.kind,
            key: &delta.key,
            url: delta.url(),
            title: &delta.title,
            updated_at: delta.updated_at,
            occurred_at: delta.occurred_at,
            noticed_at: delta.noticed_at,
            actor: delta.actor.as_deref(),
            detail: delta.detail.as_deref(),
            host: &delta.key.repository.host,
            source: delta.origin,
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct OpenJson<'a> {
    key: String,
    title: &'a str,
    url: String,
    updated_at: Timestamp,
    last_activity_at: Timestamp,
    turn: Turn,
    reasons: &'a [Reason],
    ci: Option<Ci>,
}

impl<'a> From<&'a Tracked> for OpenJson<'a> {
    fn from(tracked: &'a Tracked) -> Self {
        Self {
            key: tracked.pull.key.to_string(),
            title: &tracked.pull.title,
            url: tracked.pull.key.url(),
            updated_at: tracked.pull.updated_at,
            last_activity_at: tracked.last_activity_at,
            turn: tracked.turn,
            reasons: &tracked.reasons,
            ci: tracked.ci,
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NewsJson<'a> {
    checked_at: Timestamp,
    open_count: usize,
    unresolved_count: usize,
    warning: Option<String>,
    pub deltas: Vec<DeltaJson<'a>>,
    open: Vec<OpenJson<'a>>,
}

impl<'a> From<&'a News> for NewsJson<'a> {
    fn from(news: &'a News) -> Self {
        Self {
            checked_at: news.checked_at,
            open_count: news.overview.open.len(),
            unresolved_count: news.overview.unresolved,
            warning: (!news.warnings.is_empty()).then(|| news.warnings.join("\n")),
            deltas: news.deltas.iter().map(Into::into).collect(),
            open: news.overview.open.iter().map(Into::into).collect(),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StatusJson<'a> {
    checked_at: Option<Timestamp>,
    unseen: usize,
    open: Vec<OpenJson<'a>>,
}

impl<'a> From<&'a Status> for StatusJson<'a> {
    fn from(status: &'a Status) -> Self {
        Self {
            checked_at: status.accounts.iter().filter_map(|account| account.checked_at).max(),
            unseen: status.unseen,
            open: status.by_turn().into_iter().map(Into::into).collect(),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReportJson<'a> {
    since: Timestamp,
    until: Timestamp,
    merged: usize,
    closed: usize,
    median_hours_to_merge: Option<f64>,
    repos: Vec<RepositoryJson<'a>>,
}

impl<'a> From<&'a Report> for ReportJson<'a> {
    fn from(report: &'a Report) -> Self {
        let median = report.median_time_to_merge;
        Self {
            since: report.since,
            until: report.until,
            merged: report.total.merged,
            closed: report.total.closed,
            median_hours_to_merge: median.map(|span| span.as_seconds_f64() / 3600.0),
            repos: report.repositories.iter().map(Into::into).collect(),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RepositoryJson<'a> {
    repo: &'a str,
    merged: usize,
    closed: usize,
    pull_requests: Vec<FinishedJson<'a>>,
}

impl<'a> From<&'a RepositoryReport> for RepositoryJson<'a> {
    fn from(repository: &'a RepositoryReport) -> Self {
        Self {
            repo: &repository.name,
            merged: repository.tally.merged,
            closed: repository.tally.closed,
            pull_requests: repository.pulls.iter().map(Into::into).collect(),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FinishedJson<'a> {
    key: String,
    title: &'a str,
    url: String,
    outcome: State,
    opened_at: Timestamp,
    finished_at: Timestamp,
}

impl<'a> From<&'a Finished> for FinishedJson<'a> {
    fn from(pull: &'a Finished) -> Self {
        Self {
            key: pull.key.to_string(),
            title: &pull.title,
            url: pull.key.url(),
            outcome: pull.outcome,
            opened_at: pull.opened_at,
            finished_at: pull.finished_at,
        }
    }
}
