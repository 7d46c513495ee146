//! The JSON of `check`, `history`, `status` and `wait`.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use crate::diff::{Delta, DeltaId, Kind, Origin};
use crate::engine::{News, WaitResult, Waited};
use crate::pull::{Host, Key, Role, Timestamp};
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
    role: Role,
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
            role: delta.role,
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
    commit: Option<&'a str>,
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
            commit: verdict.details.head.as_deref(),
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

impl NewsJson<'_> {
    /// Keeps only the open pull requests that the deltas name.
    pub fn with_only_named(mut self) -> Self {
        let named = BTreeSet::from_iter(self.deltas.iter().map(|delta| delta.key));
        self.open.retain(|open| named.contains(open.key));
        self
    }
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
    following: Vec<FollowedJson<'a>>,
}

/// What a review and a followed pull request have in common.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TheirsJson<'a> {
    key: &'a Key,
    title: &'a str,
    url: String,
    author: &'a str,
    since: Timestamp,
    snoozed: bool,
    ci: Option<Ci>,
    has_conflict: bool,
    approved_by: &'a [String],
}

impl<'a> From<&'a Standing> for TheirsJson<'a> {
    fn from(standing: &'a Standing) -> Self {
        let Standing { pull, verdict, .. } = standing;
        Self {
            key: &pull.key,
            title: &pull.title,
            url: pull.key.url(),
            author: standing.author().unwrap_or("ghost"),
            since: verdict.since,
            snoozed: standing.is_snoozed,
            ci: verdict.ci,
            has_conflict: verdict.details.has_conflict,
            approved_by: &verdict.details.approvers,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(super) struct OwedJson<'a> {
    #[serde(flatten)]
    pull: TheirsJson<'a>,
    turn: Turn,
    reasons: &'a [Reason],
    additions: Option<u32>,
    deletions: Option<u32>,
    dormant: bool,
}

impl<'a> From<&'a Standing> for OwedJson<'a> {
    fn from(standing: &'a Standing) -> Self {
        let Standing { verdict, profile, .. } = standing;
        Self {
            pull: standing.into(),
            turn: verdict.turn,
            reasons: &verdict.reasons,
            additions: profile.as_ref().map(|profile| profile.additions),
            deletions: profile.as_ref().map(|profile| profile.deletions),
            dormant: verdict.listed_review().is_some_and(|review| review.is_dormant),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct FollowedJson<'a> {
    #[serde(flatten)]
    pull: TheirsJson<'a>,
    state: &'static str,
    note: Option<&'a str>,
}

impl<'a> From<&'a Standing> for FollowedJson<'a> {
    fn from(standing: &'a Standing) -> Self {
        let state = standing.outcome().map_or("open", Kind::name);
        Self {
            pull: standing.into(),
            state: if standing.is_unresolved { Kind::Unresolved.name() } else { state },
            note: standing.note.as_deref(),
        }
    }
}

impl<'a> From<&'a Status> for StatusJson<'a> {
    fn from(status: &'a Status) -> Self {
        Self {
            checked_at: status.checked_at(),
            unseen: status.unseen,
            reviews: status.overview.reviews.iter().map(Into::into).collect(),
            following: status.overview.following.iter().map(Into::into).collect(),
            open: status.overview.by_turn().map(Into::into).collect(),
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
