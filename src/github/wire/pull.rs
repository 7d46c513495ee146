//! A pull request as the `Details` query returns it, and the joining of its pages.

use serde::Deserialize;

use super::runs::Runs;
use super::{CommitNode, Connection, PageInfo, WireActor, WireSummary, actor_or_ghost};
use crate::model::{
    Actor, Ci, Commit, Details, Event, EventKind, Host, Lookup, NodeId, Remark, RemarkKind,
    Timestamp,
};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WirePull {
    #[serde(flatten)]
    summary: WireSummary,
    author: Option<WireActor>,
    comments: Connection<WireRemark>,
    reviews: Option<Connection<WireRemark>>,
    closing: Connection<WireEvent>,
    // The rest is asked for only where it may be open.
    last_edited_at: Option<Timestamp>,
    editor: Option<WireActor>,
    recent: Option<Connection<CommitNode<WireCommit>>>,
    #[serde(default)]
    runs: Runs,
    events: Option<Connection<WireEvent>>,
}

/// A comment has `createdAt`; a review has a state and, once submitted, `submittedAt`.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireRemark {
    id: NodeId,
    url: String,
    state: Option<ReviewState>,
    #[serde(alias = "submittedAt")]
    created_at: Option<Timestamp>,
    author: Option<WireActor>,
    last_edited_at: Option<Timestamp>,
    editor: Option<WireActor>,
    commit: Option<Oid>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum ReviewState {
    Commented,
    Approved,
    ChangesRequested,
    Dismissed,
    #[serde(other)]
    Pending,
}

/// The `oid` is absent where a union holds something else than a commit.
#[derive(Debug, Deserialize)]
struct Oid {
    oid: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireEvent {
    #[serde(rename = "__typename")]
    r#type: EventType,
    created_at: Option<Timestamp>,
    actor: Option<WireActor>,
    closer: Option<Oid>,
}

#[derive(Debug, Deserialize)]
enum EventType {
    ClosedEvent,
    ReopenedEvent,
    #[serde(other)]
    Other,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireCommit {
    committed_date: Timestamp,
    author: Option<GitActor>,
    committer: Option<GitActor>,
}

#[derive(Debug, Deserialize)]
struct GitActor {
    user: Option<WireActor>,
}

impl WirePull {
    pub fn id(&self) -> &NodeId {
        &self.summary.id
    }

    pub fn has_more(&self) -> bool {
        self.pages().any(|(_, page)| page.has_next_page)
    }

    /// The variables that continue each list.
    pub fn cursors(&self) -> Vec<(&'static str, Option<String>)> {
        self.pages().map(|(name, page)| (name, page.end_cursor.clone())).collect()
    }

    fn pages(&self) -> impl Iterator<Item = (&'static str, &PageInfo)> {
        let is_failing = self.summary.rollup().is_some_and(|rollup| rollup.state == Ci::Failing);
        [
            ("commentsAfter", Some(&self.comments.page_info)),
            ("reviewsAfter", self.reviews.as_ref().map(|it| &it.page_info)),
            ("eventsAfter", self.events.as_ref().map(|it| &it.page_info)),
            // Only a failure needs the runs to explain it.
            ("runsAfter", self.runs.page_info().filter(|_| is_failing)),
        ]
        .into_iter()
        .filter_map(|(name, page)| Some((name, page?)))
    }

    /// Adds the next page of each list. The summary stays the first page's, so whatever happened
    /// in between makes the next check read it again.
    pub fn append(&mut self, next: Self) {
        self.comments.append(next.comments);
        if let (Some(reviews), Some(next)) = (&mut self.reviews, next.reviews) {
            reviews.append(next);
        }
        if let (Some(events), Some(next)) = (&mut self.events, next.events) {
            events.append(next);
        }
        self.runs.append(next.runs);
    }

    /// `None` if it was fetched as a finished one and has just been reopened.
    pub fn into_lookup(self, host: &Host) -> Option<Lookup> {
        let summary = self.summary.into_summary(host);
        if summary.pull.is_open() && self.events.is_none() {
            return None;
        }
        let timeline = self.events.into_iter().chain([self.closing]);
        let mut events: Vec<_> =
            timeline.flat_map(Connection::into_items).filter_map(WireEvent::into_event).collect();
        events.extend(edit(EventKind::Other, self.last_edited_at, self.editor));

        let mut remarks = Vec::new();
        let lists = self.reviews.into_iter().chain([self.comments]);
        for mut remark in lists.flat_map(Connection::into_items) {
            let editor = remark.editor.take();
            events.extend(edit(EventKind::RemarkEdited, remark.last_edited_at, editor));
            remarks.extend(remark.into_remark());
        }
        events.sort_by_key(|event| event.at);
        remarks.sort_by_key(|remark| remark.at);

        let commits = self.recent.into_iter().flat_map(Connection::into_items);
        let details = Details {
            author: self.author.map(Actor::from),
            remarks,
            events,
            commits: commits.map(|node| node.commit.into()).collect(),
            runs: self.runs.into_complete_list(),
        };
        Some(Lookup::Found(Box::new(summary), details))
    }
}

/// An edit leaves nothing on the timeline.
fn edit(kind: EventKind, at: Option<Timestamp>, editor: Option<WireActor>) -> Option<Event> {
    Some(Event { kind, at: at?, by: actor_or_ghost(editor) })
}

impl WireRemark {
    fn into_remark(self) -> Option<Remark> {
        let kind = match self.state {
            None => RemarkKind::Comment,
            Some(ReviewState::Commented) => RemarkKind::CommentingReview,
            Some(ReviewState::Approved) => RemarkKind::Approval,
            Some(ReviewState::ChangesRequested) => RemarkKind::ChangeRequest,
            Some(ReviewState::Dismissed) => RemarkKind::DismissedReview,
            Some(ReviewState::Pending) => return None,
        };
        Some(Remark {
            id: self.id,
            kind,
            by: actor_or_ghost(self.author),
            at: self.created_at?,
            anchor: self.url.find('#').map(|start| self.url[start..].into()).unwrap_or_default(),
            commit: self.commit.and_then(|commit| commit.oid),
        })
    }
}

impl WireEvent {
    fn into_event(self) -> Option<Event> {
        let kind = match self.r#type {
            EventType::ClosedEvent => {
                EventKind::Closed { by_commit: self.closer.and_then(|closer| closer.oid) }
            }
            EventType::ReopenedEvent => EventKind::Reopened,
            EventType::Other => EventKind::Other,
        };
        Some(Event { kind, by: actor_or_ghost(self.actor), at: self.created_at? })
    }
}

impl From<WireCommit> for Commit {
    fn from(commit: WireCommit) -> Self {
        let users = [commit.author, commit.committer].into_iter().filter_map(|it| it?.user);
        Self { committed_at: commit.committed_date, by: users.map(Actor::from).collect() }
    }
}
