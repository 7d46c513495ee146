//! The events of a pull request's timeline.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Actor, CommentClass, NodeId, Timestamp};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// GitHub's id. A push has its commit's hash, and what GitHub gives no id has a made-up one.
    pub id: NodeId,
    pub at: Timestamp,
    pub by: Actor,
    pub kind: EventKind,
    /// GitHub no longer shows the event. The archive keeps it, and it may return.
    pub is_gone: bool,
    /// A check has decided whether the event is news. `backfill` and `show` archive without that.
    pub is_judged: bool,
}

/// What happened. It is stored as JSON, so no variant or field may be renamed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    Opened,
    Pushed {
        merges_base: bool,
    },
    /// The commits that a forced push brings are `Pushed` events of their own.
    ForcePushed {
        commit: Option<String>,
    },
    Commented(Remark),
    Reviewed(Review),
    Dismissed {
        review: Option<NodeId>,
        reviewer: String,
        was: Option<Opinion>,
    },
    ReviewRequested(Reviewer),
    /// An event from before format 5 does not say whose request it was.
    ReviewRequestRemoved(Option<Reviewer>),
    Labeled(String),
    Unlabeled(String),
    Retitled {
        says_merged: bool,
    },
    ReadyForReview,
    ConvertedToDraft,
    Queued,
    Dequeued {
        reason: Option<String>,
        /// The queue's own commit, on which it ran the checks.
        commit: Option<String>,
    },
    Closed {
        by_commit: Option<String>,
    },
    Reopened,
    Merged,
    /// An edit, an assignment or the like, which matters only as activity.
    Other,
}

/// A remark is a comment or a review. Its text is never kept.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    /// What follows the pull request's address in the remark's own, such as `#issuecomment-1`.
    pub anchor: String,
    pub is_hidden: bool,
    /// This is `None` while the text has not been read.
    #[serde(flatten)]
    pub class: Option<CommentClass>,
}

/// A reply in a thread is a review too, with one line comment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Review {
    pub remark: Remark,
    /// This is `None` for a dismissed review until its dismissal tells what it was.
    pub opinion: Option<Opinion>,
    pub is_dismissed: bool,
    pub has_write_access: bool,
    pub line_comments: u32,
    /// The head that was reviewed. GitHub can move an approval to a later one.
    pub commit: Option<String>,
    /// The review is no more than a reply in a thread.
    #[serde(default)]
    pub is_reply: bool,
    /// The threads in which the review replies, each by the id of its first comment.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub replies_in: BTreeSet<NodeId>,
    /// The review speaks in a thread that you wrote in, and not only to a bot or to someone else.
    #[serde(default)]
    pub replies_to_you: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Opinion {
    Comment,
    Approval,
    ChangeRequest,
}

/// Someone who is asked to review.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reviewer {
    /// Only a user's id is fetched.
    pub id: Option<NodeId>,
    /// A login or `org/team`.
    pub name: String,
}

impl Reviewer {
    /// The name of a team that the token may not read.
    pub const UNNAMED_TEAM: &str = "a team";

    pub fn is_team(&self) -> bool {
        self.name.contains('/') || self.name == Self::UNNAMED_TEAM
    }

    pub fn as_actor(&self) -> Actor {
        Actor { id: self.id.clone(), ..Actor::named(&self.name) }
    }
}

/// The `type` of the `timeline` view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum EventType {
    Opened,
    Pushed,
    Commented,
    Approved,
    ChangesRequested,
    Dismissed,
    ReviewRequested,
    Labeled,
    Unlabeled,
    ReadyForReview,
    ConvertedToDraft,
    Queued,
    Dequeued,
    Closed,
    Reopened,
    Merged,
}

serde_as_text!(EventType);

impl EventKind {
    pub fn is_push(&self) -> bool {
        matches!(self, Self::Pushed { .. })
    }
}

impl Event {
    pub fn new(id: NodeId, at: Timestamp, by: Actor, kind: EventKind) -> Self {
        Self { id, at, by, kind, is_gone: false, is_judged: false }
    }

    pub fn opening(at: Timestamp, by: Actor) -> Self {
        Self::new(NodeId("opened".into()), at, by, EventKind::Opened)
    }

    /// Returns the push of a commit that is not known to merge the base.
    pub fn push(commit: String, at: Timestamp, by: Actor) -> Self {
        Self::new(NodeId(commit), at, by, EventKind::Pushed { merges_base: false })
    }

    pub fn remark(&self) -> Option<&Remark> {
        match &self.kind {
            EventKind::Commented(remark) | EventKind::Reviewed(Review { remark, .. }) => {
                Some(remark)
            }
            _ => None,
        }
    }

    /// Returns whether this is a comment or review that is neither hidden nor deleted.
    pub fn is_readable(&self) -> bool {
        !self.is_gone && self.remark().is_some_and(|remark| !remark.is_hidden)
    }

    pub fn review(&self) -> Option<&Review> {
        match &self.kind {
            EventKind::Reviewed(review) => Some(review),
            _ => None,
        }
    }

    /// Returns whether this is an approving review, even one that was later dismissed.
    pub fn is_approval(&self) -> bool {
        self.review().is_some_and(|review| review.opinion == Some(Opinion::Approval))
    }

    pub fn is_push(&self) -> bool {
        self.kind.is_push()
    }

    pub fn anchor(&self) -> Option<&str> {
        self.remark().map(|remark| remark.anchor.as_str())
    }

    /// Returns the type under which people see the event. Only the rules see the others.
    pub fn public_type(&self) -> Option<EventType> {
        Some(match &self.kind {
            EventKind::Opened => EventType::Opened,
            EventKind::Pushed { .. } => EventType::Pushed,
            EventKind::Commented(_) => EventType::Commented,
            EventKind::Reviewed(review) => match review.opinion {
                Some(Opinion::Approval) => EventType::Approved,
                Some(Opinion::ChangeRequest) => EventType::ChangesRequested,
                Some(Opinion::Comment) | None => EventType::Commented,
            },
            EventKind::Dismissed { .. } => EventType::Dismissed,
            EventKind::ReviewRequested(_) => EventType::ReviewRequested,
            EventKind::Labeled(_) => EventType::Labeled,
            EventKind::Unlabeled(_) => EventType::Unlabeled,
            EventKind::ReadyForReview => EventType::ReadyForReview,
            EventKind::ConvertedToDraft => EventType::ConvertedToDraft,
            EventKind::Queued => EventType::Queued,
            EventKind::Dequeued { .. } => EventType::Dequeued,
            EventKind::Closed { .. } => EventType::Closed,
            EventKind::Reopened => EventType::Reopened,
            EventKind::Merged => EventType::Merged,
            EventKind::ForcePushed { .. }
            | EventKind::ReviewRequestRemoved(_)
            | EventKind::Retitled { .. }
            | EventKind::Other => return None,
        })
    }

    /// Returns the `detail` of the `timeline` view.
    pub fn detail(&self) -> Option<&str> {
        match &self.kind {
            EventKind::Pushed { .. } => Some(self.id.0.get(..7).unwrap_or(&self.id.0)),
            EventKind::Dismissed { reviewer, .. } => Some(reviewer),
            EventKind::ReviewRequested(reviewer) => Some(&reviewer.name),
            EventKind::ReviewRequestRemoved(reviewer) => {
                Some(reviewer.as_ref().map_or("", |it| &it.name))
            }
            EventKind::Labeled(label) | EventKind::Unlabeled(label) => Some(label),
            EventKind::Dequeued { reason, .. } => reason.as_deref(),
            _ => None,
        }
    }
}
