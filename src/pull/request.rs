//! What GitHub is to be asked.

use super::{CheckCounts, NodeId, State, Timestamp};

/// So many pull requests fit in one request.
pub const BATCH: usize = 25;
/// `nodes(ids:)` takes no more than this.
pub const MAX_IDS: usize = 100;

/// How far back the finished pull requests are read, by the time of their last update.
#[derive(Clone, Copy, Debug)]
pub struct Horizon {
    pub list: Timestamp,
    pub search: Timestamp,
    /// No further page is asked for once this time is passed, even short of the other two.
    pub skim: Timestamp,
}

impl Horizon {
    pub fn at(time: Timestamp) -> Self {
        Self { list: time, search: time, skim: Timestamp::MIN }
    }
}

/// A pull request to look up by id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wanted {
    pub id: NodeId,
    pub scope: Scope,
    pub size_hint: SizeHint,
    /// How many requests that held the pull request have failed.
    pub failures: u32,
}

impl Wanted {
    pub fn new(id: &NodeId, scope: Scope) -> Self {
        Self { id: id.clone(), scope, size_hint: SizeHint::default(), failures: 0 }
    }
}

/// How much of a pull request to fetch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    /// Fetch the [`MergeStatus`] and the [`MergeRequirements`], which only an open pull request
    /// has.
    pub requirements: bool,
    /// Fetch the [`StandIns`](super::StandIns), which matter only soon after a push.
    pub stand_ins: bool,
    /// Read the texts of the remarks for their classes.
    pub classes: bool,
    /// Return the [`Texts`], for showing.
    pub texts: bool,
    pub paging: Paging,
}

impl Scope {
    /// All that the rules could need of one pull request.
    pub const WHOLE: Self = Self {
        requirements: true,
        stand_ins: true,
        classes: true,
        texts: false,
        paging: Paging::UntilKnown,
    };

    /// Returns what the rules usually need of a pull request in this state.
    pub fn for_rules(state: State) -> Self {
        Self {
            requirements: state == State::Open,
            classes: state != State::Merged,
            ..Self::default()
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Paging {
    /// Fetch only the newest window of each list.
    Never,
    /// Page back until nothing older can be unknown.
    #[default]
    UntilKnown,
    ToTheStart,
}

/// What is known of the length of a pull request's lists, for sizing a request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SizeHint {
    pub comments: u32,
    pub reviews: u32,
    pub line_comments: u32,
    /// How many items the longest list is expected to need.
    pub longest: u32,
}

impl SizeHint {
    /// The usual length of a window. Few pull requests have more comments or reviews than this.
    pub const WINDOW: u32 = 25;
    /// Asks for the longest windows.
    pub const LONG: Self =
        Self { comments: 0, reviews: 0, line_comments: u32::MAX, longest: u32::MAX };
}

/// A commit whose checks are to be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WantedRuns {
    pub id: NodeId,
    pub commit: String,
    pub counts: Option<CheckCounts>,
    /// Also read the jobs of the events that a pull request does not show, such as `schedule`.
    pub with_hidden: bool,
    /// How many requests that held the pull request have failed.
    pub failures: u32,
}

impl WantedRuns {
    pub fn new(id: &NodeId, commit: &str) -> Self {
        Self {
            id: id.clone(),
            commit: commit.into(),
            counts: None,
            with_hidden: false,
            failures: 0,
        }
    }
}

/// The log of a job.
pub struct WantedLog {
    /// The path in the REST API.
    pub path: String,
    pub failed_step_at: Option<Timestamp>,
}

/// A pull request to probe.
#[derive(Clone, Debug)]
pub struct WantedProbe {
    pub id: NodeId,
    pub commit: String,
    pub threads: Vec<NodeId>,
}
