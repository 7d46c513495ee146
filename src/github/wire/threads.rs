//! The `Threads` fragment.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::{Nodes, WireActor, actor_or_ghost, anchor, items};
use crate::pull::{
    CommentClass, Details, Discussion, Event, EventKind, LineComment, List, NodeId, Purpose,
    Thread, Timestamp,
};

const FEWEST_CODE_LINES: usize = 4;
const MOST_CODE_LINES: usize = 12;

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
    start_line: Option<u32>,
    original_start_line: Option<u32>,
    #[serde(default)]
    is_outdated: bool,
    code: Option<Nodes<Hunk>>,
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
    state: String,
    viewer_did_author: bool,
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

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Hunk {
    diff_hunk: String,
}

impl Hunk {
    /// The hunk ends at the line that the thread is about.
    fn last_lines(&self, commented: usize) -> Option<String> {
        let lines: Vec<_> = self.diff_hunk.lines().filter(|line| !line.starts_with("@@")).collect();
        let shown = &lines
            [lines.len().saturating_sub(commented.clamp(FEWEST_CODE_LINES, MOST_CODE_LINES))..];
        Some(shown.join("\n")).filter(|code| !code.is_empty())
    }
}

impl WireThread {
    /// Returns the comments that were fetched, oldest first, and the thread without them.
    fn split(self) -> (Vec<WireLineComment>, Discussion) {
        let mut comments: Vec<_> =
            items(self.head).chain(self.tail.nodes.into_iter().flatten()).collect();
        // The head and the tail of a short thread overlap.
        let mut met = BTreeSet::new();
        comments.retain(|comment| met.insert(comment.id.clone()));
        let (start_line, line) = match self.line {
            Some(_) => (self.start_line, self.line),
            None => (self.original_start_line, self.original_line),
        };
        let lines =
            line.zip(start_line).map_or(1, |(end, start)| end.saturating_sub(start) as usize + 1);
        let discussion = Discussion {
            id: self.id,
            path: self.path,
            line,
            start_line,
            is_outdated: self.is_outdated,
            code: items(self.code).next().and_then(|hunk| hunk.last_lines(lines)),
            comments: Vec::new(),
        };
        (comments, discussion)
    }
}

impl WireLineComment {
    fn review(&self) -> Option<NodeId> {
        self.pull_request_review.as_ref().map(|review| review.id.clone())
    }

    fn class(&self, you: &str) -> Option<CommentClass> {
        Some(CommentClass::of(self.body.as_deref()?, you))
    }

    fn is_unsent(&self) -> bool {
        self.state == "PENDING"
    }

    /// Returns `None` unless the texts were asked for.
    fn into_text(self) -> Option<LineComment> {
        Some(LineComment {
            review: self.review(),
            is_unsent: self.is_unsent(),
            by: actor_or_ghost(self.author),
            at: self.created_at?,
            anchor: anchor(&self.url?),
            text: self.body?,
        })
    }
}

/// Adds the threads, oldest first, to the details.
pub(super) fn add(threads: Vec<WireThread>, you: &str, details: &mut Details) {
    let mut addressed = Addressed::default();
    for wire in threads {
        let id = Some(wire.id.clone());
        let is_open = !wire.is_resolved;
        let has_first = wire.head.is_some() || wire.tail.total_count <= wire.tail.nodes.len();
        let (mut comments, mut discussion) = wire.split();
        let opener = comments.first().filter(|_| has_first).and_then(WireLineComment::review);
        details.thread_openers.extend(opener.clone());
        comments.retain(|comment| !comment.is_minimized);

        addressed.note(&comments, you);
        let is_sent = !comments.first().is_some_and(WireLineComment::is_unsent);
        if is_open
            && is_sent
            && let Some(requirements) = &mut details.requirements
        {
            let spoken = comments.iter().filter(|comment| {
                comment.class(you).is_none_or(|class| class.purpose != Purpose::Commands)
            });
            let reviews = spoken.filter_map(WireLineComment::review).collect();
            requirements.open_threads.push(Thread { id, opener, reviews });
        }
        discussion.comments.extend(comments.into_iter().filter_map(WireLineComment::into_text));
        if !is_open {
            for LineComment { review, text, .. } in discussion.comments {
                if let Some(review) = review {
                    details.texts.resolved.entry(review).or_default().push(text);
                }
            }
        } else if !discussion.comments.is_empty() {
            details.texts.open_threads.push(discussion);
        }
    }
    addressed.mark(&mut details.windows[List::Reviews as usize].events);
}

/// The reviews whose line comments speak to you.
#[derive(Default)]
struct Addressed {
    by_mention: BTreeSet<NodeId>,
    by_reply: BTreeSet<NodeId>,
}

impl Addressed {
    fn note(&mut self, thread: &[WireLineComment], you: &str) {
        let mut has_you = false;
        for comment in thread {
            if comment.class(you).is_some_and(|class| class.mentions_you) {
                self.by_mention.extend(comment.review());
            }
            if has_you {
                self.by_reply.extend(comment.review());
            }
            has_you |= comment.viewer_did_author && !comment.is_unsent();
        }
    }

    fn mark(&self, reviews: &mut [Event]) {
        for Event { id, kind, .. } in reviews {
            let EventKind::Reviewed(review) = kind else { continue };
            review.replies_to_you = self.by_reply.contains(id);
            if let Some(class) = &mut review.remark.class {
                class.mentions_you |= self.by_mention.contains(id);
            }
        }
    }
}
