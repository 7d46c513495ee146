//! The kinds that an event of the timeline causes.

use std::collections::BTreeSet;

use super::{Candidate, NoNews};
use crate::diff::Kind;
use crate::pull::{
    ActorRole, ActorRoles, Details, Event, EventKind, NodeId, Opinion, PullRequest, Remark, Review,
    Timeline,
};
use crate::turn::signals;

pub struct EventRules<'a> {
    is_open: bool,
    roles: ActorRoles<'a>,
    /// The review that opened each thread.
    thread_openers: &'a [NodeId],
    /// The events that put on a stale label which is still there.
    stale_labels: BTreeSet<NodeId>,
}

impl<'a> EventRules<'a> {
    pub fn new(
        pull: &PullRequest,
        timeline: &Timeline,
        details: &'a Details,
        roles: ActorRoles<'a>,
    ) -> Self {
        let stale_labels = signals::stale_labels(timeline, &details.labels, &roles);
        Self {
            is_open: pull.is_open(),
            stale_labels: stale_labels.map(|event| event.id.clone()).collect(),
            thread_openers: &details.thread_openers,
            roles,
        }
    }

    pub fn candidate(&self, event: &Event) -> Result<Candidate, NoNews> {
        let candidate = match &event.kind {
            EventKind::Commented(remark) => return self.on_comment(event, remark),
            EventKind::Reviewed(review) => return self.on_review(event, review),
            EventKind::Dequeued { .. } => {
                let reason = signals::ejection(event, &self.roles).ok_or(NoNews::NoKind)?;
                Candidate::of_event(Kind::Dequeued, event, Some(reason))
            }
            EventKind::Labeled(label) if self.stale_labels.contains(&event.id) => {
                Candidate::of_event(Kind::MarkedStale, event, Some(label.clone()))
            }
            EventKind::Dismissed { review: Some(id), reviewer, was: Some(Opinion::Approval) } => {
                let dismissal = Candidate::of_event(Kind::Dismissed, event, Some(reviewer.clone()));
                Candidate { undoes: Some(id.clone()), ..dismissal }
            }
            EventKind::ReviewRequested(reviewer)
                if self.roles.has_agent() && self.roles.is_you(reviewer) =>
            {
                Candidate::of_event(Kind::NeedsYourReview, event, None)
            }
            _ => return Err(NoNews::NoKind),
        };
        self.while_open(candidate)
    }

    fn on_review(&self, event: &Event, review: &Review) -> Result<Candidate, NoNews> {
        let kind = match review.opinion {
            _ if review.is_dismissed => return Err(NoNews::Dismissed),
            Some(Opinion::Comment) | None => return self.on_comment(event, &review.remark),
            _ if self.roles.role(&event.by) == ActorRole::You => return Err(NoNews::Yours),
            Some(Opinion::Approval) => Kind::Approved,
            Some(Opinion::ChangeRequest) => Kind::ChangesRequested,
        };
        Ok(Candidate::of_event(kind, event, None))
    }

    fn on_comment(&self, event: &Event, remark: &Remark) -> Result<Candidate, NoNews> {
        match self.roles.role(&event.by) {
            ActorRole::You => Err(NoNews::Yours),
            _ if remark.is_hidden => Err(NoNews::Hidden),
            ActorRole::OtherPerson => Ok(Candidate::of_event(Kind::Commented, event, None)),
            ActorRole::Bot => {
                let has_findings =
                    event.review().is_some() && remark.class.is_some_and(|it| it.has_substance);
                let threads = match self.thread_openers.iter().filter(|id| **id == event.id).count()
                {
                    0 if has_findings => None,
                    0 => return Err(NoNews::ByBot),
                    1 => Some("1 thread".into()),
                    count => Some(format!("{count} threads")),
                };
                self.while_open(Candidate::of_event(Kind::BotReview, event, threads))
            }
        }
    }

    fn while_open(&self, candidate: Candidate) -> Result<Candidate, NoNews> {
        if self.is_open { Ok(candidate) } else { Err(NoNews::Finished) }
    }
}
