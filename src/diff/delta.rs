//! Changes: as the rules find them, and as the log holds them.

use std::rc::Rc;

use super::Kind;
use crate::pull::{Key, PullRequest, State, Timestamp};

/// A position in the log. It only grows.
pub type DeltaId = i64;

/// Whether a delta is news, or the past filled in. SQL and JSON call it `source`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Origin {
    Check,
    Backfill,
}

serde_as_text!(Origin);

/// What a rule found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub kind: Kind,
    pub origin: Origin,
    pub occurred_at: Timestamp,
    pub actor: Option<String>,
    pub detail: Option<String>,
    /// GitHub's id for the event or commit behind the finding.
    pub cause: Option<String>,
    /// What the address of the comment or review adds to the pull request's.
    pub anchor: Option<String>,
    /// For `stale`, the last activity.
    pub idle_since: Option<Timestamp>,
}

impl Finding {
    pub fn new(kind: Kind, occurred_at: Timestamp) -> Self {
        Self {
            kind,
            origin: Origin::Check,
            occurred_at,
            actor: None,
            detail: None,
            cause: None,
            anchor: None,
            idle_since: None,
        }
    }
}

/// A finding on its way into the log.
#[derive(Clone, Debug)]
pub struct Change {
    pub pull: PullRequest,
    pub finding: Finding,
}

/// What the log has on a pull request, in order. It outlives pruning.
#[derive(Clone, Debug, Default)]
pub struct Logged(pub Vec<LoggedDelta>);

#[derive(Clone, Debug)]
pub struct LoggedDelta {
    pub kind: Kind,
    pub cause: Option<String>,
    pub detail: Option<String>,
    pub idle_since: Option<Timestamp>,
}

impl Logged {
    pub fn state(&self) -> Option<State> {
        self.0.iter().rev().find_map(|delta| delta.kind.state())
    }

    /// Returns whether a landing was logged after the last change of state.
    pub fn has_landed(&self) -> bool {
        let mut latest = self.0.iter().rev().take_while(|delta| delta.kind.state().is_none());
        latest.any(|delta| delta.kind == Kind::Landed)
    }
}

/// A row of the log, under its repository's latest known name.
#[derive(Clone, Debug)]
pub struct Delta {
    pub id: DeltaId,
    pub kind: Kind,
    pub origin: Origin,
    pub login: Rc<str>,
    pub key: Key,
    pub title: String,
    pub anchor: Option<String>,
    pub updated_at: Timestamp,
    pub occurred_at: Timestamp,
    pub noticed_at: Timestamp,
    pub actor: Option<String>,
    pub detail: Option<String>,
    pub idle_since: Option<Timestamp>,
}

impl Delta {
    /// Returns the address of the comment or review, or else of the pull request.
    pub fn url(&self) -> String {
        self.key.url_of(self.anchor.as_deref())
    }
}
