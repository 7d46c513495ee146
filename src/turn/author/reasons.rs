//! Why it is your move. Each function returns since when its reason applies.

use chrono::TimeDelta;

use super::Case;
use crate::pull::{
    ActorRole, Event, EventKind, MergeState, Permission, ReviewDecision, Thread, Timestamp,
};
use crate::turn::conversation::Entry;
use crate::turn::{Reason, is_failure_early, signals};

/// A reviewer who has not come back for this long is to be asked again.
const ASK_AGAIN_AFTER: TimeDelta = TimeDelta::days(1);

impl Case<'_> {
    pub(super) fn reasons(&self) -> Vec<(Reason, Timestamp)> {
        [
            (Reason::Conflict, self.facts.conflict_since),
            (Reason::CiFailed, self.ci_failed()),
            (Reason::Dequeued, self.ejection().map(|(event, _)| event.at)),
            (Reason::ChangesRequested, self.changes_requested()),
            (Reason::Unanswered, self.open_questions().first().map(|question| question.event.at)),
            (Reason::Threads, self.bot_threads().into_iter().chain(self.blocking_threads()).min()),
            (Reason::WaitingOnAuthor, self.waiting_label().map(|label| self.labeled_at(label))),
            (Reason::Behind, self.behind()),
            (Reason::MarkedStale, self.stale_label().map(|event| event.at)),
            (Reason::NeedsYourReview, self.needs_your_review()),
            (Reason::WorkflowApproval, self.workflow_approval()),
            (Reason::Retarget, self.retarget()),
            (Reason::NoReviewer, self.no_reviewer()),
            (Reason::Draft, self.draft()),
        ]
        .into_iter()
        .filter_map(|(reason, since)| Some((reason, since?)))
        .collect()
    }

    fn ci_failed(&self) -> Option<Timestamp> {
        let is_excused = is_failure_early(&self.checks.lines)
            || (self.is_approved() && self.checks.failing().all(|line| line.is_optional));
        if is_excused {
            return None;
        }
        self.checks.failing().map(|line| line.at.unwrap_or(self.pull.updated_at)).min()
    }

    pub(super) fn ejection(&self) -> Option<(&Event, String)> {
        let event = self.last_move_in_queue()?;
        Some((event, signals::ejection(event, self.roles)?))
    }

    fn changes_requested(&self) -> Option<Timestamp> {
        self.talk.unanswered_requests().next().map(|request| request.event.at)
    }

    pub(super) fn open_questions(&self) -> Vec<Entry<'_>> {
        self.talk.open_questions(self.requirements.open_threads())
    }

    fn bot_threads(&self) -> Option<Timestamp> {
        let opened = self.talk.unanswered().iter().find(|entry| {
            entry.role == ActorRole::Bot
                && opened_any(entry.event, self.requirements.open_threads())
        });
        Some(opened?.event.at)
    }

    fn blocking_threads(&self) -> Option<Timestamp> {
        let approved_at = self.approved_at()?;
        let are_all_blocking = self.requirements.rules.requires_resolved_threads;
        let open = self.requirements.open_threads();
        let blocking = Vec::from_iter(open.filter(|it| are_all_blocking || self.talk.is_loose(it)));
        if blocking.is_empty() {
            return None;
        }
        let oldest =
            self.timeline.events.iter().find(|it| opened_any(it, blocking.iter().copied()));
        Some(oldest.map_or(approved_at, |review| review.at.max(approved_at)))
    }

    pub(super) fn waiting_label(&self) -> Option<&String> {
        self.requirements.labels.iter().find(|label| signals::names_wait_for_author(label))
    }

    fn labeled_at(&self, label: &str) -> Timestamp {
        self.last_or_opening(&EventKind::Labeled(label.into()))
    }

    /// The base is a dead end once its own pull request has finished, unless it is one that lasts.
    fn retarget(&self) -> Option<Timestamp> {
        let finished_at = self.facts.merge_status.parent?.finished_at?;
        let is_protected =
            self.facts.merge_status.decision.is_some() || self.requirements.rules.requires_checks();
        let lives_on = is_protected || self.requirements.base.to_lowercase().starts_with("release");
        let is_in_stack = self.requirements.stack_base.is_some();
        if lives_on || is_in_stack || finished_at < self.pull.opened_at {
            return None;
        }
        Some(finished_at)
    }

    fn behind(&self) -> Option<Timestamp> {
        let (state, since) = self.facts.merge_state?;
        if state != MergeState::Behind || self.is_on_hold() {
            return None;
        }
        Some(self.approved_at()?.max(since))
    }

    pub(super) fn stale_label(&self) -> Option<&Event> {
        let labels = signals::stale_labels(self.timeline, &self.requirements.labels, self.roles);
        labels.filter(|event| !self.talk.has_answered(event)).min_by_key(|event| event.at)
    }

    pub(super) fn needs_your_review(&self) -> Option<Timestamp> {
        if !self.requirements.reviewers.iter().any(|reviewer| self.roles.is_you(reviewer)) {
            return None;
        }
        Some(self.request_for_your_review().map_or(self.pull.opened_at, |request| request.at))
    }

    fn workflow_approval(&self) -> Option<Timestamp> {
        if !self.checks.awaits_approval || self.requirements.permission < Permission::Write {
            return None;
        }
        let pushed_at = self.talk.last(EventKind::is_push).map_or(Timestamp::MIN, |push| push.at);
        Some(pushed_at.max(self.pull.opened_at))
    }

    fn no_reviewer(&self) -> Option<Timestamp> {
        let has_work_first = self.draft().is_some()
            || self.changes_requested().is_some()
            || !self.open_questions().is_empty()
            || self.waiting_label().is_some()
            || self.is_on_hold();
        let may_ask = self.requirements.permission > Permission::Read;
        if has_work_first || !may_ask || !self.requirements.reviewers.is_empty() {
            return None;
        }
        match self.facts.merge_status.decision? {
            ReviewDecision::Approved => None,
            ReviewDecision::ReviewRequired if self.talk.responses().next().is_none() => {
                let withdrawal =
                    self.timeline.last(|kind| matches!(kind, EventKind::ReviewRequestRemoved(_)));
                withdrawal.map(|event| event.at).max(Some(self.start_of_wait()))
            }
            ReviewDecision::ReviewRequired | ReviewDecision::ChangesRequested => {
                let silence = self.now - self.talk.last_exchange().unwrap_or(self.pull.opened_at);
                if silence >= ASK_AGAIN_AFTER { Some(self.start_of_wait()) } else { None }
            }
        }
    }

    fn draft(&self) -> Option<Timestamp> {
        if self.pull.is_draft {
            return Some(self.last_or_opening(&EventKind::ConvertedToDraft));
        }
        if signals::is_titled_work_in_progress(&self.pull.title) {
            return Some(self.last_or_opening(&EventKind::Retitled { says_merged: false }));
        }
        let mut labels = self.requirements.labels.iter();
        Some(self.labeled_at(labels.find(|label| signals::names_work_in_progress(label))?))
    }
}

fn opened_any<'a>(review: &Event, mut threads: impl Iterator<Item = &'a Thread>) -> bool {
    threads.any(|thread| thread.opener.as_ref() == Some(&review.id))
}
