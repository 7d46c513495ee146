//! What a row of a list says about a pull request.

use serde::{Deserialize, Serialize};

use super::{Actor, CheckSight, MergeStatus, PullRequest, State, SuiteStates, Timestamp};

/// The fields that are cheap enough to list.
#[derive(Clone, Debug)]
pub struct Summary {
    pub pull: PullRequest,
    pub revision: Revision,
    /// How many of the revision's comments are in review threads.
    pub line_comments: u32,
    pub merged_by: Option<Actor>,
    pub is_archived: bool,
    pub merge_status: MergeStatus,
    pub checks: CheckSight,
    /// Only a probe tells these.
    pub suites: Option<SuiteStates>,
}

/// A revision differs whenever the timeline may. `updatedAt` alone has whole seconds and can trail.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revision {
    pub updated_at: Timestamp,
    pub state: State,
    pub comments: u32,
    pub reviews: u32,
    #[serde(default)]
    pub dismissals: u32,
    pub head: String,
}
