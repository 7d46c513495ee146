//! Who said what on an open pull request, which reviews stand, and what you have answered.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use crate::pull::{
    ActorRole, ActorRoles, Event, EventKind, NodeId, Opinion, Purpose, ReviewDecision, Thread,
    Timeline, Timestamp,
};

/// Events are compared by their position, since timestamps tie within a second.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub event: &'a Event,
    pub role: ActorRole,
    position: usize,
}

pub(super) struct Conversation<'a> {
    entries: Vec<Entry<'a>>,
    last_answer: Option<usize>,
    /// Each reviewer's latest approval or request for changes, even if that was dismissed.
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
        is_answer && self.role == ActorRole::You
    }

    /// Returns whether this is another person's comment or review, and not hidden.
    fn is_response(&self) -> bool {
        self.role == ActorRole::OtherPerson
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

    fn has_write_access(&self) -> bool {
        self.event.review().is_some_and(|review| review.has_write_access)
    }
}

impl<'a> Conversation<'a> {
    pub fn new(timeline: &'a Timeline, roles: &ActorRoles) -> Self {
        // A push stays an answer after a later push has replaced its commit.
        let counted = timeline.events.iter().filter(|event| !event.is_gone || event.is_push());
        let mut entries = Vec::new();
        let mut latest = BTreeMap::new();
        for (position, event) in counted.enumerate() {
            let entry = Entry { event, role: roles.role(&event.by), position };
            entries.push(entry);
            if event.review().is_some_and(|review| review.opinion != Some(Opinion::Comment)) {
                latest.insert(event.by.id.as_ref().map_or(&event.by.login, |id| &id.0), entry);
            }
        }
        let mut opinions = Vec::from_iter(latest.into_values());
        opinions.sort_by_key(|entry| entry.position);
        Self { last_answer: entries.iter().rposition(Entry::is_answer), entries, opinions }
    }

    /// Returns the latest event whose kind passes the test.
    pub fn last(&self, test: impl Fn(&EventKind) -> bool) -> Option<&'a Event> {
        self.entries.iter().map(|entry| entry.event).rfind(|event| test(&event.kind))
    }

    /// Returns the events since your last answer.
    pub fn unanswered(&self) -> &[Entry<'a>] {
        &self.entries[self.last_answer.map_or(0, |position| position + 1)..]
    }

    pub fn has_answered(&self, event: &Event) -> bool {
        !self.unanswered().iter().any(|entry| entry.event.id == event.id)
    }

    pub fn standing_requests(&self) -> impl Iterator<Item = Entry<'a>> {
        self.standing(Opinion::ChangeRequest)
    }

    fn standing(&self, opinion: Opinion) -> impl Iterator<Item = Entry<'a>> {
        self.opinions.iter().copied().filter(move |entry| entry.opinion() == Some(opinion))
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
        self.standing(Opinion::Approval).filter(|approval| !self.is_asked_again(approval))
    }

    fn is_asked_again(&self, approval: &Entry) -> bool {
        self.entries[approval.position..].iter().any(|later| match &later.event.kind {
            EventKind::ReviewRequested(asked) => {
                later.role == ActorRole::You && asked.as_actor().is(&approval.event.by)
            }
            _ => false,
        })
    }

    /// Returns whether someone with write access still wants changes.
    pub fn is_vetoed(&self) -> bool {
        self.standing_requests().any(|request| request.has_write_access())
    }

    /// Returns the approval that made the pull request approved, if one did.
    pub fn decisive_approval(&self, decision: Option<ReviewDecision>) -> Option<Entry<'a>> {
        let mut approvals = self.counting_approvals();
        match decision {
            _ if self.is_vetoed() => None,
            // The base may require several approvals.
            Some(ReviewDecision::Approved) => approvals.last(),
            Some(ReviewDecision::ChangesRequested | ReviewDecision::ReviewRequired) => None,
            None => approvals.find(|it| it.role != ActorRole::Bot && it.has_write_access()),
        }
    }

    /// Returns when you last commented or replied.
    pub fn your_last_comment(&self) -> Option<Timestamp> {
        let mut remarks = self.entries.iter().filter(|entry| entry.event.remark().is_some());
        Some(remarks.rfind(|entry| entry.role == ActorRole::You)?.event.at)
    }

    /// Returns whether the thread's last word is neither yours nor settled by its writer's approval.
    pub fn is_loose(&self, thread: &Thread) -> bool {
        let Some(latest) = &thread.latest else { return false };
        if thread.is_outdated {
            return false;
        }
        let Some(last) = self.entries.iter().find(|entry| entry.event.id == *latest) else {
            return true;
        };
        let mut later = self.entries[last.position + 1..].iter().map(|entry| entry.event);
        last.role != ActorRole::You && !later.any(|it| it.is_approval() && it.by.is(&last.event.by))
    }

    /// Returns the comments that await your answer, oldest first.
    pub fn open_questions<'t>(
        &self,
        open_threads: impl Iterator<Item = &'t Thread>,
    ) -> Vec<Entry<'a>> {
        let in_open_threads: BTreeSet<&NodeId> =
            open_threads.flat_map(|thread| &thread.reviews).collect();
        let approvals = Vec::from_iter(self.counting_approvals());
        // A person's approval settles what came before it, and not its own line comments.
        let settled = approvals.iter().rfind(|approval| approval.role != ActorRole::Bot);
        let mut questions = Vec::new();
        for entry in self.unanswered().iter().filter(|entry| entry.is_response()) {
            let event = entry.event;
            let needs_answer =
                match event.review().map_or(Some(Opinion::Comment), |review| review.opinion) {
                    Some(Opinion::ChangeRequest) | None => false,
                    _ if in_open_threads.contains(&event.id) => true,
                    Some(Opinion::Approval) => false,
                    Some(Opinion::Comment) => {
                        asks_something(event)
                            && !approvals.iter().any(|approval| approval.event.by.is(&event.by))
                    }
                };
            if needs_answer && settled.is_none_or(|approval| entry.position >= approval.position) {
                questions.push(*entry);
            }
        }
        questions
    }

    /// Returns when you last answered or another person last responded.
    pub fn last_exchange(&self) -> Option<Timestamp> {
        let last = self.entries.iter().rfind(|entry| entry.is_answer() || entry.is_response())?;
        Some(last.event.at)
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

/// Returns whether what a comment or review says outside the threads calls for an answer.
fn asks_something(event: &Event) -> bool {
    let class = event.remark().and_then(|remark| remark.class);
    match class.filter(|class| class.purpose != Purpose::Empty) {
        Some(class) => class.purpose != Purpose::Agreement && !class.is_for_others(),
        None => event.review().is_none_or(|review| review.line_comments == 0),
    }
}

/// Returns each request for changes that stands and each approval that counts, oldest first.
pub fn standing_reviews<'a>(timeline: &'a Timeline, roles: &ActorRoles) -> Vec<&'a Event> {
    let talk = Conversation::new(timeline, roles);
    let mut standing: Vec<_> = talk.standing_requests().chain(talk.counting_approvals()).collect();
    standing.sort_by_key(|entry| entry.position);
    standing.into_iter().map(|entry| entry.event).collect()
}

/// Returns each actor's name once, in order of appearance.
pub(super) fn names<'a>(entries: impl IntoIterator<Item = Entry<'a>>) -> Vec<String> {
    entries.into_iter().map(|entry| entry.event.by.name()).unique().collect()
}
