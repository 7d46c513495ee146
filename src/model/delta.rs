//! Changes: as the rules find them, and as the log holds them.

use std::rc::Rc;

use super::{Key, Kind, PullRequest, State, Timestamp};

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
    /// GitHub's id for the comment, review or commit behind it.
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

/// What the log has on a pull request, which outlives pruning: each delta's kind and cause, in order.
#[derive(Clone, Debug, Default)]
pub struct Logged(pub Vec<(Kind, Option<String>)>);

impl Logged {
    pub fn state(&self) -> Option<State> {
        self.0.iter().rev().find_map(|(kind, _)| kind.state())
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
    /// Leads to the comment or review where there is one.
    pub fn url(&self) -> String {
        self.key.url_of(self.anchor.as_deref())
    }
}

/// A pull request whose logged state is merged or closed.
#[derive(Clone, Debug)]
pub struct Finished {
    pub key: Key,
    pub title: String,
    pub outcome: State,
    pub opened_at: Timestamp,
    pub finished_at: Timestamp,
}
