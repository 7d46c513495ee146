//! A verdict says whose move it is on an open pull request, and why.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use crate::pull::{NodeId, Parent, Timestamp};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub turn: Turn,
    /// Only `Turn::You` has reasons.
    pub reasons: Vec<Reason>,
    /// Only `Turn::Them` waits for something.
    pub waiting_for: Option<WaitingFor>,
    /// When the wait began.
    pub since: Timestamp,
    pub ci: Option<Ci>,
    pub details: VerdictDetails,
}

impl Verdict {
    /// Returns the verdict on an open pull request that has yet to be fetched.
    pub fn unknown(since: Timestamp) -> Self {
        Self {
            turn: Turn::Them,
            waiting_for: Some(WaitingFor::Rule),
            details: VerdictDetails { is_unconfirmed: true, ..VerdictDetails::default() },
            ..Self::nobody(since)
        }
    }

    pub fn listed_review(&self) -> Option<&ReviewDetails> {
        self.details.review.as_ref().filter(|review| review.is_listed)
    }

    /// Returns whether this is a review that is your move, and is not dormant.
    pub fn is_to_review(&self) -> bool {
        self.turn == Turn::You && self.listed_review().is_some_and(|review| !review.is_dormant)
    }

    /// Returns the verdict without all that is only a reviewer's concern.
    pub fn for_follower(self, since: Timestamp) -> Self {
        let details = VerdictDetails { review: None, ..self.details };
        Self { ci: self.ci, details, ..Self::nobody(since) }
    }

    /// Returns the verdict on a pull request that nobody can move.
    pub fn nobody(since: Timestamp) -> Self {
        Self {
            turn: Turn::Nobody,
            reasons: Vec::new(),
            waiting_for: None,
            since,
            ci: None,
            details: VerdictDetails::default(),
        }
    }
}

/// The names behind a verdict, for its wording. They are stored as JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct VerdictDetails {
    /// The commit that was judged.
    pub head: Option<String>,
    /// The repository is archived.
    pub is_archived: bool,
    pub is_approved: bool,
    pub is_queued: bool,
    pub has_conflict: bool,
    /// Who is asked to review.
    pub reviewers: Vec<String>,
    /// Whose approval counts.
    pub approvers: Vec<String>,
    /// Whose request for changes stands.
    pub objectors: Vec<String>,
    /// The other people who have commented or reviewed, the latest first.
    pub responders: Vec<String>,
    /// Whose comment awaits your answer.
    pub askers: Vec<String>,
    /// The checks that do not pass, the failing ones first.
    pub checks: Vec<CheckLine>,
    /// The token may not read the checks.
    pub are_checks_forbidden: bool,
    pub awaits_workflow_approval: bool,
    /// A conflict keeps the workflows from starting.
    pub is_stalled_by_conflict: bool,
    pub open_threads: usize,
    pub stale_label: Option<String>,
    pub dequeue_reason: Option<String>,
    pub hold: Option<Hold>,
    /// The label that says that the pull request waits for its author.
    pub waiting_label: Option<String>,
    pub parent: Option<Parent>,
    pub lacks_right_to_merge: bool,
    /// GitHub has not said whether the pull request can be merged as it is now.
    pub is_unconfirmed: bool,
    /// No other person has responded since the pull request was ready.
    pub awaits_first_response: bool,
    /// When you last commented on a pull request of your own.
    pub commented_at: Option<Timestamp>,
    /// Who last mentioned you since your last word, on another's pull request.
    pub mentioner: Option<String>,
    /// Only the verdict of a reviewer has this.
    pub review: Option<ReviewDetails>,
}

/// What says that a pull request is not to be merged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hold {
    Label(String),
    Title,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReviewDetails {
    /// A review that is not on the list is still remembered while search finds it.
    pub is_listed: bool,
    pub is_dormant: bool,
    pub has_reviewed: bool,
    pub is_asked_by_name: bool,
    /// Who made the request that stands.
    pub requester: Option<String>,
    /// Who gave the latest answer to your last word.
    pub answerer: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckLine {
    /// GitHub's id of the job or status.
    pub id: Option<NodeId>,
    pub name: String,
    pub state: Ci,
    /// The base requires some checks, and not this job or status.
    pub is_optional: bool,
    #[serde(default)]
    pub is_required: bool,
    #[serde(default)]
    pub is_workflow: bool,
    pub is_cancelled: bool,
    /// When the check came to its result.
    pub at: Option<Timestamp>,
    pub url: Option<String>,
}

/// Returns whether only optional checks fail, while a required one has yet to finish.
pub fn is_failure_early(lines: &[CheckLine]) -> bool {
    lines.iter().all(|line| line.state != Ci::Failing || line.is_optional)
        && lines.iter().any(|line| line.state == Ci::Pending && line.is_required)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Ci {
    Failing,
    Pending,
    Passing,
}

/// Whose move it is, in display order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Turn {
    You,
    Merge,
    Them,
    Nobody,
    /// Any member of a team of yours could review it, or only a bot asked you.
    Anyone,
}

/// Why it is your move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Reason {
    Conflict,
    CiFailed,
    Dequeued,
    ChangesRequested,
    Unanswered,
    Threads,
    WaitingOnAuthor,
    Behind,
    MarkedStale,
    NeedsYourReview,
    WorkflowApproval,
    Retarget,
    NoReviewer,
    Draft,
    // The rest are the reasons of a reviewer.
    Requested,
    Answered,
    Dismissed,
    Unsent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum WaitingFor {
    Queue,
    Agent,
    Hold,
    WorkflowApproval,
    Review,
    Checks,
    Parent,
    Rule,
    AutoMerge,
}

serde_as_text!(Ci, Turn, Reason, WaitingFor);
