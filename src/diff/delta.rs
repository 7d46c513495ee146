//! Changes: as the rules find them, and as the log holds them.

use std::collections::BTreeSet;
use std::fmt;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Account, Kind};
use crate::pull::{Key, NodeId, Role, State, Timestamp};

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
    /// The role in which you watch this kind. The gate sets it, as it does the origin.
    pub role: Role,
    pub origin: Origin,
    pub occurred_at: Timestamp,
    pub actor: Option<String>,
    pub detail: Option<String>,
    /// GitHub's id for the event or commit behind the finding, or a [`FailureCause`].
    pub cause: Option<String>,
    /// Where the finding's address leads, as [`Key::url_of`] takes it.
    pub anchor: Option<String>,
    /// For `stale`, the last activity.
    pub idle_since: Option<Timestamp>,
}

impl Finding {
    pub fn new(kind: Kind, occurred_at: Timestamp) -> Self {
        Self {
            kind,
            role: Role::Author,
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

/// The cause of a `ci_failed`. The log holds it as JSON, since a name may have a comma.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FailureCause {
    pub commit: String,
    /// A row from before format 4 has only the commit, and covers all of its checks.
    pub names: BTreeSet<String>,
}

impl FailureCause {
    pub fn of(finding: &Finding) -> Self {
        let cause = finding.cause.clone().unwrap_or_default();
        serde_json::from_str(&cause).unwrap_or(Self { commit: cause, names: BTreeSet::new() })
    }

    pub fn covers(&self, other: &Self) -> bool {
        let shares_a_check = self.names.is_empty() || !self.names.is_disjoint(&other.names);
        self.commit == other.commit && shares_a_check
    }
}

impl fmt::Display for FailureCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

/// What the log has on a pull request, in order. It outlives pruning.
#[derive(Clone, Debug, Default)]
pub struct Logged(pub Vec<LoggedDelta>);

/// A delta as far as the gate needs it, without its actor, detail and anchor.
#[derive(Clone, Debug)]
pub struct LoggedDelta {
    pub id: DeltaId,
    pub noticed_at: Timestamp,
    pub finding: Finding,
}

/// A state as the log has it, and whether a landing was logged since.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LoggedState {
    pub state: Option<State>,
    pub has_landed: bool,
}

impl Logged {
    pub(super) fn has(&self, kind: Kind) -> bool {
        self.0.iter().any(|delta| delta.finding.kind == kind)
    }

    /// Returns what the log last says of a pull request of your own.
    pub fn of_author(&self) -> LoggedState {
        self.replay(LoggedState::default(), Role::Author, 0)
    }

    /// Returns what `start` has become through the deltas of one role that are past `after`.
    pub(super) fn replay(&self, start: LoggedState, role: Role, after: DeltaId) -> LoggedState {
        let mut logged = start;
        for delta in self.0.iter().filter(|delta| delta.id > after && delta.finding.role == role) {
            match delta.finding.kind.state() {
                None => logged.has_landed |= delta.finding.kind == Kind::Landed,
                state => logged = LoggedState { state, has_landed: false },
            }
        }
        logged
    }
}

/// A row of the log, under its repository's latest known name.
#[derive(Clone, Debug)]
pub struct Delta {
    pub id: DeltaId,
    pub kind: Kind,
    pub origin: Origin,
    pub role: Role,
    pub account: Rc<Account>,
    pub pull_id: NodeId,
    pub key: Key,
    pub title: String,
    /// Who opened the pull request, if it is not your own.
    pub author: Option<String>,
    /// Your note, if the delta is a follower's and you still follow the pull request.
    pub note: Option<String>,
    pub cause: Option<String>,
    pub anchor: Option<String>,
    pub updated_at: Timestamp,
    pub occurred_at: Timestamp,
    pub noticed_at: Timestamp,
    pub actor: Option<String>,
    pub detail: Option<String>,
    pub idle_since: Option<Timestamp>,
}

impl Delta {
    pub fn is_about_a_remark(&self) -> bool {
        self.anchor.as_ref().is_some_and(|anchor| !anchor.starts_with('/'))
    }
    /// Returns the address of the comment, review, tag or revert, or else of the pull request.
    pub fn url(&self) -> String {
        self.key.url_of(self.anchor.as_deref())
    }
}
