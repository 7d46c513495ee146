//! What the snapshot holds about a pull request.
//!
//! [`Facts`] and [`RuleState`] are stored as JSON. So no field of them, or of what they hold, may
//! be renamed, and a new field needs a default. `None` means "never observed" throughout.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::pull::{
    HeadChecks, MergeRequirements, MergeState, MergeStatus, NodeId, PullRequest, QueryVersion,
    Revision, Timestamp,
};
use crate::turn::Verdict;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tracked {
    pub pull: PullRequest,
    pub last_activity_at: Timestamp,
    /// The pull request was open, and GitHub now says that it does not exist or may not be read.
    pub is_unresolved: bool,
    pub verdict: Verdict,
    pub facts: Facts,
    pub state: RuleState,
}

/// What GitHub last said about the pull request, besides its timeline.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    pub head: Option<String>,
    pub is_archived: bool,
    /// Its mergeability is GitHub's last answer other than `UNKNOWN`.
    pub health: MergeStatus,
    /// GitHub's last answer other than `UNKNOWN`, and since when it has given that answer.
    pub merge_state: Option<(MergeState, Timestamp)>,
    /// GitHub's latest answer was `UNKNOWN`.
    pub is_merge_state_old: bool,
    pub merge_box: Option<MergeRequirements>,
    pub checks: Option<HeadChecks>,
    pub last_fetch: Option<LastFetch>,
}

/// What the list showed when the details were last fetched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LastFetch {
    pub at: Timestamp,
    pub revision: Revision,
    #[serde(default)]
    pub health: MergeStatus,
    #[serde(default)]
    pub fetcher: QueryVersion,
}

/// What the rules carry from one check to the next.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RuleState {
    /// Events up to this time happened while the pull request was not watched, and are no news.
    pub unwatched_until: Option<Timestamp>,
    /// The events that were judged before the archive held them.
    pub judged: BTreeSet<NodeId>,
    /// A time by which the pull request had been reopened, so an earlier close is not logged again.
    pub reopened_by: Option<Timestamp>,
    pub unread_push: Option<UnreadPush>,
    pub activity: ActivityState,
    pub ci: CiState,
    pub conflict: ConflictState,
    pub ready: ReadyState,
}

/// A push that the list has shown and the timeline does not have yet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UnreadPush {
    pub previous_head: Option<String>,
    /// The last check that did not see the push.
    pub not_before: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ActivityState {
    /// GitHub's `updatedAt` when the details were first fetched.
    pub first_update: Option<Timestamp>,
    /// The last activity according to an earlier release. It stands in for `first_update`.
    pub inherited: Option<Timestamp>,
    /// Having been stale at this time is no news. The first judgement clears it.
    pub announced_at: Option<Timestamp>,
    /// The last activity before the quiet spell that is known to be stale.
    pub stale_spell: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CiState {
    /// The checks were not seen up to this time, so a result from before it is no news.
    pub blind_until: Option<Timestamp>,
    /// The commits that failed since the checks last passed, each with the checks that were named.
    pub reported: BTreeMap<String, BTreeSet<String>>,
    /// Failures that are known only from the log: each commit, and its delta's `detail`.
    pub logged: Vec<(String, Option<String>)>,
    /// The checks whose last result was a failure, each with the last commit that it reported on.
    pub last_failed: BTreeMap<String, String>,
    pub head: Option<HeadState>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HeadState {
    /// GitHub's `updatedAt` when this head was first seen. The push was no later.
    pub pushed_by: Timestamp,
    pub previous_had_checks: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ConflictState {
    pub has_conflict: Option<bool>,
    /// When the conflict was noticed.
    pub since: Option<Timestamp>,
    /// GitHub's first answer may be older than the watch, so it is no news.
    pub is_blind: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadyState {
    pub was_ready: Option<bool>,
    /// The commits for which `ready` has been logged.
    pub reported: BTreeSet<String>,
}
