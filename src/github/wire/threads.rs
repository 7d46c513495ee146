//! The `Threads` fragment.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::{Nodes, WireActor, actor_or_ghost, anchor, items};
use crate::pull::{
    CommentClass, Details, Discussion, LineComment, NodeId, Purpose, Thread, Timestamp,
};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WireThread {
    id: NodeId,
    is_resolved: bool,
    tail: Tail,
    // The rest is asked for only when the texts are to be shown.
    #[serde(default)]
    path: String,
    line: Option<u32>,
    original_line: Option<u32>,
    head: Option<Nodes<WireLineComment>>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Tail {
    total_count: usize,
    nodes: Vec<Option<WireLineComment>>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireLineComment {
    id: NodeId,
    is_minimized: bool,
    pull_request_review: Option<ReviewId>,
    body: Option<String>,
    // The rest is asked for only when the texts are to be shown.
    url: Option<String>,
    created_at: Option<Timestamp>,
    author: Option<WireActor>,
}

#[derive(Debug, Deserialize)]
struct ReviewId {
    id: NodeId,
}

impl WireThread {
    /// Returns the comments that were fetched, oldest first, and the thread without them.
    fn split(self) -> (Vec<WireLineComment>, Discussion) {
        let mut comments: Vec<_> =
            items(self.head).chain(self.tail.nodes.into_iter().flatten()).collect();
        // The head and the tail of a short thread overlap.
        let mut met = BTreeSet::new();
        comments.retain(|comment| met.insert(comment.id.clone()));
        let line = self.line.or(self.original_line);
        (comments, Discussion { path: self.path, line, comments: Vec::new() })
    }
}

impl WireLineComment {
    fn review(&self) -> Option<NodeId> {
        self.pull_request_review.as_ref().map(|review| review.id.clone())
    }

    fn class(&self, you: &str) -> Option<CommentClass> {
        Some(CommentClass::of(self.body.as_deref()?, you))
    }

    /// Returns `None` unless the texts were asked for.
    fn into_text(self) -> Option<LineComment> {
        Some(LineComment {
            by: actor_or_ghost(self.author),
            at: self.created_at?,
            anchor: anchor(&self.url?),
            text: self.body?,
        })
    }
}

/// Adds the threads, oldest first, to the details.
pub(super) fn add(threads: Vec<WireThread>, you: &str, details: &mut Details) {
    let mut texts_by_review = BTreeMap::<NodeId, Vec<String>>::new();
    for wire in threads {
        let id = Some(wire.id.clone());
        let is_open = !wire.is_resolved;
        let has_first = wire.head.is_some() || wire.tail.total_count <= wire.tail.nodes.len();
        let (mut comments, mut discussion) = wire.split();
        let opener = comments.first().filter(|_| has_first).and_then(WireLineComment::review);
        details.thread_openers.extend(opener.clone());
        comments.retain(|comment| !comment.is_minimized);

        if is_open && let Some(requirements) = &mut details.requirements {
            let spoken = comments.iter().filter(|comment| {
                comment.class(you).is_none_or(|class| class.purpose != Purpose::Commands)
            });
            let reviews = spoken.filter_map(WireLineComment::review).collect();
            requirements.open_threads.push(Thread { id, opener, reviews });
        }
        for comment in comments {
            let review = comment.review();
            let Some(comment) = comment.into_text() else { continue };
            if let Some(review) = review {
                texts_by_review.entry(review).or_default().push(comment.text.clone());
            }
            discussion.comments.push(comment);
        }
        if is_open && !discussion.comments.is_empty() {
            details.texts.open_threads.push(discussion);
        }
    }
    // A review without a text of its own says what its line comments say.
    for (review, texts) in texts_by_review {
        details.texts.remarks.entry(review).or_insert_with(|| texts.join("\n\n"));
    }
}
