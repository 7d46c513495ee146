//! The JSON of `check`, `history`, `status` and `wait`.

use schemars::JsonSchema;
use serde::Serialize;

use crate::diff::{Delta, DeltaId, Kind, Origin};
use crate::engine::{News, WaitResult, Waited};
use crate::pull::{Host, Key, Timestamp};
use crate::query::Status;
use crate::render::{Screen, advice};
use crate::store::Standing;
use crate::turn::{Ci, Reason, Turn, WaitingFor};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeltaJson<'a> {
    id: DeltaId,
    kind: Kind,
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

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct OpenJson<'a> {
    key: &'a Key,
    title: &'a str,
    url: String,
    updated_at: Timestamp,
    last_activity_at: Timestamp,
    turn: Turn,
    reasons: &'a [Reason],
    waiting_for: Option<WaitingFor>,
    reviewers: &'a [String],
    since: Timestamp,
    overdue: bool,
    ci: Option<Ci>,
    snoozed: bool,
    checked_at: Option<Timestamp>,
}

impl<'a> From<&'a Standing> for OpenJson<'a> {
    fn from(open: &'a Standing) -> Self {
        let Standing { pull, verdict, .. } = open;
        Self {
            key: &pull.key,
            title: &pull.title,
            url: pull.key.url(),
            updated_at: pull.updated_at,
            last_activity_at: open.last_activity_at,
            turn: verdict.turn,
            reasons: &verdict.reasons,
            waiting_for: verdict.waiting_for,
            reviewers: &verdict.details.reviewers,
            since: verdict.since,
            overdue: open.is_overdue,
            ci: verdict.ci,
            snoozed: open.is_snoozed,
            checked_at: open.checked_at,
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewsJson<'a> {
    checked_at: Timestamp,
    open_count: usize,
    unresolved_count: usize,
    warning: Option<String>,
    deltas: Vec<DeltaJson<'a>>,
    open: Vec<OpenJson<'a>>,
}

impl<'a> From<&'a News> for NewsJson<'a> {
    fn from(news: &'a News) -> Self {
        let warnings =
            news.warnings.iter().map(|warning| advice::warning(warning, Screen::default()));
        Self {
            checked_at: news.checked_at,
            open_count: news.overview.open.len(),
            unresolved_count: news.overview.unresolved,
            warning: warnings.reduce(|all, warning| format!("{all}\n{warning}")),
            deltas: news.unseen.deltas.iter().map(Into::into).collect(),
            open: news.overview.open.iter().map(Into::into).collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StatusJson<'a> {
    checked_at: Option<Timestamp>,
    unseen: usize,
    open: Vec<OpenJson<'a>>,
    reviews: Vec<OwedJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct OwedJson<'a> {
    key: &'a Key,
    title: &'a str,
    url: String,
    author: &'a str,
    turn: Turn,
    reasons: &'a [Reason],
    since: Timestamp,
    additions: Option<u32>,
    deletions: Option<u32>,
    dormant: bool,
    snoozed: bool,
}

impl<'a> OwedJson<'a> {
    fn new(open: &'a Standing) -> Option<Self> {
        let Standing { pull, verdict, .. } = open;
        let review = verdict.listed_review()?;
        Some(Self {
            key: &pull.key,
            title: &pull.title,
            url: pull.key.url(),
            author: &review.author,
            turn: verdict.turn,
            reasons: &verdict.reasons,
            since: verdict.since,
            additions: open.additions,
            deletions: open.deletions,
            dormant: review.is_dormant,
            snoozed: open.is_snoozed,
        })
    }
}

impl<'a> From<&'a Status> for StatusJson<'a> {
    fn from(status: &'a Status) -> Self {
        Self {
            checked_at: status.checked_at(),
            unseen: status.unseen,
            reviews: status.overview.reviews.iter().filter_map(OwedJson::new).collect(),
            open: status.overview.by_turn().into_iter().map(Into::into).collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct WaitJson<'a> {
    result: WaitResult,
    cursor: DeltaId,
    deltas: Vec<DeltaJson<'a>>,
    open: Vec<OpenJson<'a>>,
}

impl<'a> From<&'a Waited> for WaitJson<'a> {
    fn from(waited: &'a Waited) -> Self {
        Self {
            result: waited.ending.result(),
            cursor: waited.unseen.end,
            deltas: waited.unseen.deltas.iter().map(Into::into).collect(),
            open: waited.open.iter().map(Into::into).collect(),
        }
    }
}
