//! What the snapshot holds about a pull request.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{NodeId, PullRequest, Revision, Timestamp};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tracked {
    pub pull: PullRequest,
    pub last_activity_at: Timestamp,
    /// It was open, and GitHub now says that it does not exist or may not be read.
    pub is_unresolved: bool,
    pub ci: Option<Ci>,
    pub turn: Turn,
    pub reasons: Vec<Reason>,
    pub memory: RuleState,
}

/// What the rules carry from one check to the next.
///
/// It is stored as JSON. So here and in what it holds, no field may be renamed, and a new one
/// needs a default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RuleState {
    pub reading: Option<LastFetch>,
    /// Its details were needed and could not be fetched.
    pub is_behind: bool,
    /// Every comment and review that has been judged, news or not.
    pub remarks: BTreeSet<NodeId>,
    pub conversation: Conversation,
    /// The best estimate of when the head commit was pushed.
    pub pushed_at: Option<Timestamp>,
    /// A time by which it had been reopened, so that an earlier close is not logged again.
    pub reopened_by: Option<Timestamp>,
    /// When it was announced as new, until its last activity has been read.
    pub announced_at: Option<Timestamp>,
    /// The last activity before the quiet spell that is known to be stale.
    pub stale_spell: Option<Timestamp>,
    /// The commits whose checks have failed since they last all passed.
    pub failed_commits: Vec<String>,
    /// A commit that GitHub called failing at the first check, whose runs are still unread.
    pub suspect_commit: Option<String>,
    pub has_conflict: bool,
    pub is_archived: bool,
}

/// What the details were last judged at, and by.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LastFetch {
    pub revision: Revision,
    pub bots: BTreeSet<String>,
}

/// Where the reviews and comments stand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conversation {
    pub approval_stands: bool,
    pub request_stands: bool,
    /// A request for changes stands, and you have not pushed or commented since.
    pub request_is_unmet: bool,
    /// The last thing any person did was another's comment.
    pub ends_with_their_comment: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Ci {
    Passing,
    Failing,
    Pending,
}

/// Whose move it is, in display order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Turn {
    You,
    Merge,
    Them,
    Nobody,
}

/// Why it is your move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Reason {
    Conflict,
    CiFailed,
    ChangesRequested,
    Unanswered,
    Draft,
}

serde_as_text!(Ci, Turn, Reason);
