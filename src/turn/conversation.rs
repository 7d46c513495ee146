//! Who said what on an open pull request, which reviews stand, and what you have answered.

use std::collections::{BTreeMap, BTreeSet};

use crate::pull::{
    Actor, CommentClass, Event, EventKind, NodeId, Opinion, Role, Roles, Thread, Timeline,
};

/// Events are compared by their position, since timestamps tie within a second.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub event: &'a Event,
    pub role: Role,
    position: usize,
}

pub(super) struct Conversation<'a> {
    entries: Vec<Entry<'a>>,
    last_answer: Option<usize>,
    /// Each reviewer's latest approval or request for changes, unless that was dismissed.
    opinions: Vec<Entry<'a>>,
}

impl Entry<'_> {
    fn is_answer(&self) -> bool {
        let is_answer = matches!(
            self.event.kind,
            EventKind::Commented(_)
                | EventKind::Reviewed(_)
                | EventKind::ReviewRequested(_)
                | EventKind::ForcePushed { .. }
                | EventKind::Pushed { merges_base: false }
        );
        is_answer && self.role == Role::You
    }

    /// Returns whether this is another person's comment or review, and not hidden.
    fn is_response(&self) -> bool {
        self.role == Role::OtherPerson
            && self.event.remark().is_some_and(|remark| !remark.is_hidden)
    }

    /// Returns the opinion of a comment or review that has not been dismissed.
    fn opinion(&self) -> Option<Opinion> {
        match &self.event.kind {
            EventKind::Commented(_) => Some(Opinion::Comment),
            EventKind::Reviewed(review) if !review.is_dismissed => review.opinion,
            _ => None,
        }
    }

    pub fn has_write_access(&self) -> bool {
        self.event.review().is_some_and(|review| review.has_write_access)
    }
}

impl<'a> Conversation<'a> {
    pub fn new(timeline: &'a Timeline, roles: &Roles) -> Self {
        // A push stays an answer after a later push has replaced its commit.
        let counts = |event: &&Event| !event.is_gone || event.is_push();
        let entries: Vec<_> = (timeline.events.iter().filter(counts).enumerate())
            .map(|(position, event)| Entry { event, role: roles.role(&event.by), position })
            .collect();
        let is_opinion = |entry: &&Entry| {
            entry.event.review().is_some_and(|review| review.opinion != Some(Opinion::Comment))
        };
        let reviewer = |by: &'a Actor| by.id.as_ref().map_or(&by.login, |id| &id.0);
        let latest: BTreeMap<_, _> = entries
            .iter()
            .filter(is_opinion)
            .map(|entry| (reviewer(&entry.event.by), *entry))
            .collect();
        let mut opinions: Vec<_> =
            latest.into_values().filter(|entry| entry.opinion().is_some()).collect();
        opinions.sort_by_key(|entry| entry.position);
        Self { last_answer: entries.iter().rposition(Entry::is_answer), entries, opinions }
    }

    /// Returns the latest event whose act passes the test.
    pub fn last(&self, test: impl Fn(&EventKind) -> bool) -> Option<Entry<'a>> {
        self.entries.iter().rfind(|entry| test(&entry.event.kind)).copied()
    }

    /// Returns the events since your last answer.
    pub fn unanswered(&self) -> &[Entry<'a>] {
        &self.entries[self.last_answer.map_or(0, |position| position + 1)..]
    }

    pub fn has_answered(&self, event: &Event) -> bool {
        !self.unanswered().iter().any(|entry| entry.event.id == event.id)
    }

    pub fn standing_requests(&self) -> impl Iterator<Item = Entry<'a>> {
        self.opinions
            .iter()
            .copied()
            .filter(|entry| entry.opinion() == Some(Opinion::ChangeRequest))
    }

    /// Returns the requests for changes since your last answer by those who still want changes.
    pub fn unanswered_requests(&self) -> impl Iterator<Item = &Entry<'a>> {
        self.unanswered().iter().filter(|entry| {
            entry.opinion() == Some(Opinion::ChangeRequest)
                && self.standing_requests().any(|standing| standing.event.by.is(&entry.event.by))
        })
    }

    /// Returns the approvals that stand, less those of reviewers whom you have asked again.
    pub fn counting_approvals(&self) -> impl Iterator<Item = Entry<'a>> {
        let is_asked_again = |approval: &Entry| {
            self.entries[approval.position..].iter().any(|later| match &later.event.kind {
                EventKind::ReviewRequested(asked) => {
                    later.role == Role::You && asked.as_actor().is(&approval.event.by)
                }
                _ => false,
            })
        };
        let approvals = self
            .opinions
            .iter()
            .copied()
            .filter(|entry| entry.opinion() == Some(Opinion::Approval));
        approvals.filter(move |approval| !is_asked_again(approval))
    }

    /// Returns the comments that await your answer, oldest first.
    pub fn open_questions(&self, open_threads: &[Thread]) -> Vec<Entry<'a>> {
        let in_open_threads: BTreeSet<&NodeId> =
            open_threads.iter().flat_map(|thread| &thread.reviews).collect();
        let approvers: Vec<_> =
            self.counting_approvals().map(|approval| &approval.event.by).collect();
        let needs_answer = |entry: &&Entry| {
            let event = entry.event;
            let has_line_comments = event.review().is_some_and(|review| review.line_comments > 0);
            let speaks_outside_threads = match event.remark().and_then(|remark| remark.class) {
                Some(CommentClass::Commands) => false,
                Some(CommentClass::Empty) | None => !has_line_comments,
                Some(_) => true,
            };
            let is_by_approver = approvers.iter().any(|approver| approver.is(&event.by));
            in_open_threads.contains(&event.id) || (speaks_outside_threads && !is_by_approver)
        };
        let is_approval =
            |entry: &Entry| entry.role != Role::Bot && entry.opinion() == Some(Opinion::Approval);
        let since_approval = self.unanswered().rsplit(is_approval).next().unwrap_or_default();
        let comments = since_approval
            .iter()
            .filter(|entry| entry.is_response() && entry.opinion() == Some(Opinion::Comment));
        comments.filter(needs_answer).copied().collect()
    }

    /// Returns the comments and reviews of other people, newest first.
    pub fn responses(&self) -> impl Iterator<Item = Entry<'a>> {
        self.entries.iter().rev().copied().filter(Entry::is_response)
    }

    /// Returns your first answer after the last response, or else that response.
    pub fn start_of_wait(&self) -> Option<&'a Event> {
        let response = self.responses().next()?;
        let answer = self.entries[response.position..].iter().find(|entry| entry.is_answer());
        Some(answer.unwrap_or(&response).event)
    }
}
