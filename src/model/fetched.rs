//! What GitHub said.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Ci, NodeId, PullRequest, State, Timestamp, Viewer};

/// One account's open and lately finished pull requests. Absence from it proves nothing.
#[derive(Clone, Debug)]
pub struct Listing {
    pub viewer: Viewer,
    pub summaries: BTreeMap<NodeId, Summary>,
    /// What search found, which includes those that a coding agent opened.
    pub hits: Vec<Hit>,
}

/// The fields that are cheap enough to list.
#[derive(Clone, Debug)]
pub struct Summary {
    pub pull: PullRequest,
    pub revision: Revision,
    pub merged_by: Option<Actor>,
    pub is_archived: bool,
    pub mergeability: Mergeability,
    pub rollup: Option<Rollup>,
}

/// Differs whenever the details may: `updatedAt` has whole seconds and can trail a review.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revision {
    pub updated_at: Timestamp,
    pub state: State,
    pub comments: u32,
    pub reviews: u32,
    pub head: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Mergeability {
    Mergeable,
    Conflicting,
    #[default]
    #[serde(other)]
    Unknown,
}

/// GitHub's verdict on the head commit's checks. A failure may be that of a superseded run.
#[derive(Clone, Debug)]
pub struct Rollup {
    pub commit: String,
    pub state: Ci,
}

/// Enough of a pull request to tell whether it is worth looking up.
#[derive(Clone, Debug)]
pub struct Hit {
    pub id: NodeId,
    pub state: State,
    pub updated_at: Timestamp,
    pub finished_at: Option<Timestamp>,
    pub is_own: bool,
}

/// A pull request to look up by id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wanted {
    pub id: NodeId,
    pub depth: Depth,
}

/// How much of it matters. Each level includes the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// Who closed it.
    Outcome,
    /// All its comments and reviews.
    Remarks,
    /// Its timeline, commits and checks, which matter only while it is open.
    Activity,
}

/// One that is wanted but not in here could not be fetched this time.
pub type Lookups = BTreeMap<NodeId, Lookup>;

#[derive(Clone, Debug)]
pub enum Lookup {
    Found(Box<Summary>, Details),
    Absent(Absence),
}

/// GitHub's definite answer that there is nothing to see, as opposed to a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absence {
    NotFound,
    Forbidden,
}

/// What happened in a pull request. Each list is oldest first.
#[derive(Clone, Debug, Default)]
pub struct Details {
    pub author: Option<Actor>,
    pub remarks: Vec<Remark>,
    pub events: Vec<Event>,
    /// The latest few, ending with the head.
    pub commits: Vec<Commit>,
    /// Every run on the head commit, or `None` where the token may not read them all.
    pub runs: Option<Vec<CheckRun>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Actor {
    /// Only a user's is fetched.
    pub id: Option<NodeId>,
    /// Without `[bot]`.
    pub login: String,
    pub is_app: bool,
}

impl Actor {
    /// A deleted account.
    pub fn ghost() -> Self {
        Self { id: None, login: "ghost".into(), is_app: false }
    }

    pub fn name(&self) -> String {
        if self.is_app { format!("{}[bot]", self.login) } else { self.login.clone() }
    }
}

/// A comment or a submitted review, without its text.
#[derive(Clone, Debug)]
pub struct Remark {
    pub id: NodeId,
    pub kind: RemarkKind,
    pub by: Actor,
    pub at: Timestamp,
    /// What follows the pull request's address in its own: `#issuecomment-1`.
    pub anchor: String,
    /// The commit that a review was made on.
    pub commit: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RemarkKind {
    Comment,
    /// A reply in a thread is one of these too.
    CommentingReview,
    Approval,
    ChangeRequest,
    DismissedReview,
}

#[derive(Clone, Debug)]
pub struct Event {
    pub kind: EventKind,
    pub by: Actor,
    pub at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EventKind {
    Closed {
        by_commit: Option<String>,
    },
    Reopened,
    RemarkEdited,
    /// A label, a new title, a request for review and the like.
    Other,
}

#[derive(Clone, Debug)]
pub struct Commit {
    /// By the committer's clock, and no later than the push.
    pub committed_at: Timestamp,
    /// Its author and committer, as far as their addresses belong to accounts.
    pub by: Vec<Actor>,
}

/// One run of a check, or a commit status.
#[derive(Clone, Debug)]
pub struct CheckRun {
    pub name: String,
    /// Tells apart checks of one name, such as the `build` jobs of two workflows.
    pub suite: String,
    /// A later run of a check has a higher one.
    pub sequence: u64,
    pub result: Ci,
}
