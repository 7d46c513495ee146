//! The `Threads` fragment.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::{Nodes, WireActor, actor_or_ghost, anchor, items};
use crate::model::{Details, Discussion, LineComment, NodeId, Thread, Timestamp};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WireThread {
    is_resolved: bool,
    path: String,
    line: Option<u32>,
    original_line: Option<u32>,
    head: Nodes<WireLineComment>,
    tail: Nodes<WireLineComment>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireLineComment {
    id: NodeId,
    is_minimized: bool,
    pull_request_review: Option<ReviewId>,
    // The rest is asked for only when the texts are to be shown.
    url: Option<String>,
    created_at: Option<Timestamp>,
    body: Option<String>,
    author: Option<WireActor>,
}

#[derive(Debug, Deserialize)]
struct ReviewId {
    id: NodeId,
}

/// Adds the threads, oldest first, to the details.
pub(super) fn add(threads: Vec<WireThread>, details: &mut Details) {
    let mut texts_by_review = BTreeMap::<NodeId, Vec<String>>::new();
    for wire in threads {
        let mut thread = Thread::default();
        let mut discussion = Discussion {
            path: wire.path,
            line: wire.line.or(wire.original_line),
            comments: Vec::new(),
        };
        // The head and the tail of a short thread overlap.
        let mut met = BTreeSet::new();
        let comments = items(Some(wire.head)).chain(items(Some(wire.tail)));
        for (index, comment) in
            comments.filter(|comment| met.insert(comment.id.clone())).enumerate()
        {
            let review = comment.pull_request_review.map(|review| review.id);
            if index == 0 {
                thread.opener.clone_from(&review);
            }
            if comment.is_minimized {
                continue;
            }
            thread.reviews.extend(review.clone());
            if let (Some(url), Some(at), Some(text)) =
                (comment.url, comment.created_at, comment.body)
            {
                review.into_iter().for_each(|review| {
                    texts_by_review.entry(review).or_default().push(text.clone())
                });
                discussion.comments.push(LineComment {
                    by: actor_or_ghost(comment.author),
                    at,
                    anchor: anchor(&url),
                    text,
                });
            }
        }
        details.thread_openers.extend(thread.opener.clone());
        if !wire.is_resolved {
            details
                .texts
                .open_threads
                .extend((!discussion.comments.is_empty()).then_some(discussion));
            details
                .merge_box
                .iter_mut()
                .for_each(|merge_box| merge_box.open_threads.push(thread.clone()));
        }
    }
    // A review without a text of its own says what its line comments say.
    for (review, texts) in texts_by_review {
        details.texts.remarks.entry(review).or_insert_with(|| texts.join("\n\n"));
    }
}
