//! The items of the `Timeline` fragment's four lists.

use serde::Deserialize;

use super::requirements::{WireReviewer, reviewer};
use super::{Count, Id, Label, Oid, WireActor, actor_or_ghost, anchor};
use crate::pull::{
    Actor, CommentClass, Details, Event, EventKind, NodeId, Opinion, Purpose, Remark, Review,
    Timestamp, title_says_merged,
};

/// A comment has `createdAt`. A review has a state and `submittedAt`.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WireRemark {
    id: NodeId,
    url: String,
    #[serde(alias = "submittedAt")]
    created_at: Option<Timestamp>,
    author: Option<WireActor>,
    last_edited_at: Option<Timestamp>,
    editor: Option<WireActor>,
    #[serde(default)]
    is_minimized: bool,
    body: Option<String>,
    state: Option<ReviewState>,
    #[serde(default)]
    author_can_push_to_repository: bool,
    commit: Option<Oid>,
    comments: Option<LineComments>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LineComments {
    total_count: u32,
    nodes: Vec<Option<LineComment>>,
}

impl LineComments {
    pub fn are_all_replies(&self) -> bool {
        self.total_count > 0
            && self.nodes.iter().flatten().all(|comment| comment.reply_to.is_some())
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct LineComment {
    reply_to: Option<Id>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum ReviewState {
    Approved,
    ChangesRequested,
    Dismissed,
    #[serde(other)]
    Commented,
}

impl ReviewState {
    fn opinion(self) -> Option<Opinion> {
        match self {
            Self::Approved => Some(Opinion::Approval),
            Self::ChangesRequested => Some(Opinion::ChangeRequest),
            Self::Commented => Some(Opinion::Comment),
            Self::Dismissed => None,
        }
    }
}

impl WireRemark {
    /// Returns the remark's event, and adds its edit to the details, and its text if that
    /// is wanted.
    pub fn into_event(self, details: &mut Details, you: &str, keeps_text: bool) -> Option<Event> {
        details.unlisted.extend(edit(&self.id, self.last_edited_at, self.editor));
        let class = self.body.as_deref().map(|text| CommentClass::of(text, you));
        let line_comments = self.comments.iter().flat_map(|list| &list.nodes).flatten();
        let replies_in =
            line_comments.filter_map(|it| Some(it.reply_to.as_ref()?.id.clone())).collect();
        let is_reply = self.state == Some(ReviewState::Commented)
            && class.is_none_or(|class| class.purpose == Purpose::Empty)
            && self.comments.as_ref().is_some_and(LineComments::are_all_replies);
        let remark = Remark { anchor: anchor(&self.url), is_hidden: self.is_minimized, class };
        if let Some(text) =
            self.body.filter(|text| keeps_text && !remark.is_hidden && !text.trim().is_empty())
        {
            details.texts.remarks.insert(self.id.clone(), text);
        }
        let kind = match self.state {
            None => EventKind::Commented(remark),
            Some(state) => EventKind::Reviewed(Review {
                remark,
                opinion: state.opinion(),
                is_dismissed: state == ReviewState::Dismissed,
                has_write_access: self.author_can_push_to_repository,
                line_comments: self.comments.map_or(0, |list| list.total_count),
                commit: self.commit.and_then(|commit| commit.oid),
                is_reply,
                replies_in,
                replies_to_you: false,
            }),
        };
        Some(Event::new(self.id, self.created_at?, actor_or_ghost(self.author), kind))
    }
}

/// An edit leaves nothing on the timeline, so its event gets a made-up id.
pub(super) fn edit(of: &NodeId, at: Option<Timestamp>, editor: Option<WireActor>) -> Option<Event> {
    let id = NodeId(format!("{} edited {}", of.0, at?));
    Some(Event::new(id, at?, actor_or_ghost(editor), EventKind::Other))
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WireCommit {
    oid: String,
    committed_date: Timestamp,
    message_headline: String,
    parents: Count,
    author: Option<GitActor>,
    committer: Option<GitActor>,
}

#[derive(Debug, Deserialize)]
struct GitActor {
    user: Option<WireActor>,
}

impl WireCommit {
    /// A commit counts as pushed by the pull request's author unless it is visibly another's.
    pub fn into_event(self, base: &str, owner: &Actor) -> Event {
        let users = [self.author, self.committer].into_iter().filter_map(|actor| actor?.user);
        let users: Vec<_> = users.map(Actor::from).collect();
        let is_owners = users.is_empty() || users.iter().any(|user| user.is(owner));
        let by = if is_owners { owner } else { &users[0] }.clone();
        let merges_base =
            self.parents.total_count > 1 && merges_branch(&self.message_headline, base);
        Event::new(NodeId(self.oid), self.committed_date, by, EventKind::Pushed { merges_base })
    }
}

/// Returns whether a merge's headline names the branch, as `'main'` or `'upstream/main'`.
fn merges_branch(headline: &str, branch: &str) -> bool {
    let source = headline.split(" into ").next().unwrap_or_default();
    let mut words = source.split([' ', '\'', '"']);
    words.any(|word| {
        word.strip_suffix(branch).is_some_and(|remote| remote.is_empty() || remote.ends_with('/'))
    })
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WireEvent {
    id: NodeId,
    created_at: Timestamp,
    actor: Option<WireActor>,
    #[serde(flatten)]
    kind: WireEventKind,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "__typename", rename_all_fields = "camelCase")]
enum WireEventKind {
    AddedToMergeQueueEvent,
    ClosedEvent {
        closer: Option<Oid>,
    },
    ConvertToDraftEvent,
    HeadRefForcePushedEvent {
        after_commit: Option<Oid>,
    },
    LabeledEvent {
        label: Label,
    },
    ReadyForReviewEvent,
    RemovedFromMergeQueueEvent {
        reason: Option<String>,
        before_commit: Option<Oid>,
    },
    RenamedTitleEvent {
        current_title: String,
    },
    ReopenedEvent,
    ReviewDismissedEvent {
        previous_review_state: ReviewState,
        review: Option<DismissedReview>,
    },
    ReviewRequestRemovedEvent {
        requested_reviewer: Option<WireReviewer>,
    },
    ReviewRequestedEvent {
        requested_reviewer: Option<WireReviewer>,
    },
    UnlabeledEvent {
        label: Label,
    },
    #[serde(other)]
    Other,
}

#[derive(Debug, Deserialize)]
struct DismissedReview {
    id: NodeId,
    author: Option<WireActor>,
}

impl From<WireEvent> for Event {
    fn from(wire: WireEvent) -> Self {
        let kind = match wire.kind {
            WireEventKind::AddedToMergeQueueEvent => EventKind::Queued,
            WireEventKind::ClosedEvent { closer } => {
                EventKind::Closed { by_commit: closer.and_then(|closer| closer.oid) }
            }
            WireEventKind::ConvertToDraftEvent => EventKind::ConvertedToDraft,
            WireEventKind::HeadRefForcePushedEvent { after_commit } => {
                EventKind::ForcePushed { commit: after_commit.and_then(|commit| commit.oid) }
            }
            WireEventKind::LabeledEvent { label } => EventKind::Labeled(label.name),
            WireEventKind::ReadyForReviewEvent => EventKind::ReadyForReview,
            WireEventKind::RemovedFromMergeQueueEvent { reason, before_commit } => {
                EventKind::Dequeued { reason, commit: before_commit.and_then(|commit| commit.oid) }
            }
            WireEventKind::RenamedTitleEvent { current_title } => {
                EventKind::Retitled { says_merged: title_says_merged(&current_title) }
            }
            WireEventKind::ReopenedEvent => EventKind::Reopened,
            WireEventKind::ReviewDismissedEvent { previous_review_state, review } => {
                let (review, author) = review.map(|review| (review.id, review.author)).unzip();
                let reviewer = actor_or_ghost(author.flatten()).name();
                EventKind::Dismissed { review, reviewer, was: previous_review_state.opinion() }
            }
            WireEventKind::ReviewRequestedEvent { requested_reviewer } => {
                EventKind::ReviewRequested(reviewer(requested_reviewer))
            }
            WireEventKind::ReviewRequestRemovedEvent { requested_reviewer } => {
                EventKind::ReviewRequestRemoved(Some(reviewer(requested_reviewer)))
            }
            WireEventKind::UnlabeledEvent { label } => EventKind::Unlabeled(label.name),
            WireEventKind::Other => EventKind::Other,
        };
        Self::new(wire.id, wire.created_at, actor_or_ghost(wire.actor), kind)
    }
}
