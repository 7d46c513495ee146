//! The `Threads` fragment.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::Deserialize;

use super::{Id, Nodes, WireActor, actor_or_ghost, anchor, items};
use crate::pull::{
    CommentClass, Details, Discussion, Event, EventKind, LineComment, List, NodeId, Purpose,
    Thread, Timeline, Timestamp,
};

const FEWEST_CODE_LINES: usize = 4;
const MOST_CODE_LINES: usize = 12;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WireThread {
    id: NodeId,
    is_resolved: bool,
    is_outdated: bool,
    tail: Tail,
    // The rest is asked for only when the texts are to be shown.
    #[serde(default)]
    path: String,
    line: Option<u32>,
    original_line: Option<u32>,
    start_line: Option<u32>,
    original_start_line: Option<u32>,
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
    pull_request_review: Option<Id>,
    reply_to: Option<FirstComment>,
    body: Option<String>,
    // The rest is asked for only when the texts are to be shown.
    url: Option<String>,
    created_at: Option<Timestamp>,
    author: Option<WireActor>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct FirstComment {
    id: NodeId,
    viewer_did_author: bool,
    pull_request_review: Option<Id>,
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
        let comments = items(self.head).chain(self.tail.nodes.into_iter().flatten());
        // The head and the tail of a short thread overlap.
        let comments = Vec::from_iter(comments.unique_by(|comment| comment.id.clone()));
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
            left_out: self.tail.total_count.saturating_sub(comments.len()),
        };
        (comments, discussion)
    }
}

impl WireLineComment {
    fn review(&self) -> Option<NodeId> {
        self.pull_request_review.as_ref().map(|review| review.id.clone())
    }

    /// Returns the id of the thread's first comment, its review, and whether you wrote it.
    fn first_of_thread(&self) -> (NodeId, Option<NodeId>, bool) {
        match &self.reply_to {
            Some(FirstComment { id, viewer_did_author, pull_request_review: review }) => {
                (id.clone(), review.as_ref().map(|review| review.id.clone()), *viewer_did_author)
            }
            None => (self.id.clone(), self.review(), self.viewer_did_author),
        }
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
pub(super) fn add(threads: Vec<WireThread>, you: &str, known: &Timeline, details: &mut Details) {
    let replies =
        replies_by_thread(known.shown().chain(&details.window(List::Reviews).events), you);
    let mut addressed = Addressed::default();
    for wire in threads {
        let is_open = !wire.is_resolved;
        let (mut comments, mut discussion) = wire.split();
        let Some(first) = comments.first() else { continue };
        let (first_id, opener, is_yours) = first.first_of_thread();
        let is_sent = first.reply_to.is_some() || !first.is_unsent();
        details.thread_openers.extend(opener.clone());

        // Of a long thread's earlier comments, only the reviews tell.
        let mut unread = replies.get(&first_id).cloned().unwrap_or_default();
        unread.extend(opener.clone().map(|review| (review, is_yours)));
        for review in comments.iter().filter_map(WireLineComment::review) {
            unread.remove(&review);
        }
        if discussion.left_out == 0 {
            unread.clear();
        }
        comments.retain(|comment| !comment.is_minimized);
        let sent = Vec::from_iter(comments.iter().filter(|comment| !comment.is_unsent()));
        addressed.note(&sent, &unread, you);
        if is_sent && let Some(requirements) = &mut details.requirements {
            let spoken = sent.iter().filter(|comment| {
                comment.class(you).is_none_or(|class| class.purpose != Purpose::Commands)
            });
            requirements.threads.push(Thread {
                id: Some(discussion.id.clone()),
                is_resolved: !is_open,
                is_outdated: discussion.is_outdated,
                opener,
                latest: sent.last().and_then(|comment| comment.review()),
                reviews: spoken.filter_map(|it| it.review()).chain(unread.into_keys()).collect(),
            });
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

/// Some reviews, each with whether it is yours.
type Reviews = BTreeMap<NodeId, bool>;

/// Returns the reviews that reply in each thread, by the id of its first comment.
fn replies_by_thread<'a>(
    events: impl Iterator<Item = &'a Event>,
    you: &str,
) -> BTreeMap<NodeId, Reviews> {
    let mut replies = BTreeMap::<_, Reviews>::new();
    for event in events {
        for first in event.review().iter().flat_map(|review| &review.replies_in) {
            let reviews = replies.entry(first.clone()).or_default();
            reviews.insert(event.id.clone(), event.by.login == you);
        }
    }
    replies
}

/// The reviews whose line comments speak to you.
#[derive(Default)]
struct Addressed {
    by_mention: BTreeSet<NodeId>,
    by_reply: BTreeSet<NodeId>,
}

impl Addressed {
    fn note(&mut self, read: &[&WireLineComment], unread: &Reviews, you: &str) {
        let has_you = unread.values().any(|is_yours| *is_yours)
            || read.iter().any(|comment| comment.viewer_did_author);
        if has_you {
            self.by_reply.extend(unread.keys().cloned());
        }
        for comment in read {
            let class = comment.class(you);
            if class.is_some_and(|class| class.mentions_you) {
                self.by_mention.extend(comment.review());
            }
            if has_you && !class.is_some_and(CommentClass::is_for_others) {
                self.by_reply.extend(comment.review());
            }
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
