//! Whose move it is on a pull request of your own, and what it waits for.

mod reasons;

use std::collections::BTreeSet;

use chrono::TimeDelta;

use crate::pull::{
    ActorRoles, Event, EventKind, Facts, Feature, MergeRequirements, MergeState, Permission,
    PullRequest, Reviewer, Timeline, Timestamp,
};
use crate::turn::conversation::{Conversation, names};
use crate::turn::follower::common_details;
use crate::turn::{
    ChecksState, Situation, Turn, Verdict, VerdictDetails, WaitingFor, milestones, signals,
};

/// A bot that was asked to review and has been silent for this long is not coming.
const WAIT_FOR_BOT: TimeDelta = TimeDelta::hours(1);

pub fn author_verdict(situation: &Situation, checks: &ChecksState) -> Verdict {
    let Situation { pull, facts, timeline, roles, lacks, .. } = situation;
    let unread = MergeRequirements::default();
    let case = Case {
        pull,
        facts,
        requirements: facts.requirements.as_ref().unwrap_or(&unread),
        timeline,
        talk: Conversation::new(timeline, roles),
        roles,
        checks,
        is_in_own_repository: pull.key.repository.owner().eq_ignore_ascii_case(situation.login),
        now: situation.now,
        lacks,
        is_outdated: situation.are_details_outdated || checks.is_outdated,
    };
    let reasons = case.reasons();
    let (turn, waiting_for) = if case.facts.is_archived {
        (Turn::Nobody, None)
    } else if case.is_in_queue() {
        (Turn::Them, Some(WaitingFor::Queue))
    } else if case.is_with_agent() {
        (Turn::Them, Some(WaitingFor::Agent))
    } else if !reasons.is_empty() {
        (Turn::You, None)
    } else if let Some(awaited) = case.awaited() {
        (Turn::Them, Some(awaited))
    } else {
        (Turn::Merge, None)
    };
    let reasons = if turn == Turn::You { reasons } else { Vec::new() };
    let oldest_reason = reasons.iter().map(|(_, since)| *since).min();
    Verdict {
        turn,
        waiting_for,
        since: oldest_reason.unwrap_or_else(|| case.start_of(waiting_for)),
        reasons: reasons.into_iter().map(|(reason, _)| reason).collect(),
        ci: case.checks.ci,
        details: case.details(waiting_for, common_details(situation, checks, &case.talk)),
    }
}

/// All that is known about one open pull request.
struct Case<'a> {
    pull: &'a PullRequest,
    facts: &'a Facts,
    requirements: &'a MergeRequirements,
    timeline: &'a Timeline,
    talk: Conversation<'a>,
    roles: &'a ActorRoles<'a>,
    checks: &'a ChecksState,
    is_in_own_repository: bool,
    now: Timestamp,
    lacks: &'a BTreeSet<Feature>,
    /// Something changed that could not be fetched.
    is_outdated: bool,
}

/// What a pull request can wait for.
impl Case<'_> {
    fn awaited(&self) -> Option<WaitingFor> {
        let parent = self.facts.merge_status.parent;
        let waits = [
            (WaitingFor::Hold, self.is_on_hold()),
            (WaitingFor::WorkflowApproval, self.checks.awaits_approval),
            (WaitingFor::Review, !self.is_approved() || self.is_a_bot_reviewing()),
            (WaitingFor::Checks, self.awaits_checks()),
            (WaitingFor::Parent, parent.is_some_and(|parent| parent.finished_at.is_none())),
            (WaitingFor::Rule, self.is_blocked() || self.is_unconfirmed()),
            (WaitingFor::AutoMerge, self.requirements.has_auto_merge),
        ];
        waits.into_iter().find(|(_, applies)| *applies).map(|(awaited, _)| awaited)
    }

    fn is_on_hold(&self) -> bool {
        signals::hold(&self.pull.title, &self.requirements.labels).is_some()
    }

    fn is_a_bot_reviewing(&self) -> bool {
        for reviewer in self.requirements.reviewers.iter().filter(|it| !it.is_team()) {
            let asked_at = self.last_or_opening(&EventKind::ReviewRequested(reviewer.clone()));
            if !self.roles.is_person(&reviewer.as_actor()) && self.now - asked_at < WAIT_FOR_BOT {
                return true;
            }
        }
        false
    }

    fn awaits_checks(&self) -> bool {
        let is_unstable = matches!(self.facts.merge_state, Some((MergeState::Unstable, _)));
        self.checks.is_pending || (self.checks.is_forbidden && is_unstable)
    }

    fn is_in_queue(&self) -> bool {
        let last_move = self.last_move_in_queue();
        let was_queued = last_move.is_some_and(|event| event.kind == EventKind::Queued);
        self.facts.merge_status.is_queued.unwrap_or(was_queued)
            || last_move.is_some_and(signals::leaves_to_be_merged)
    }

    fn is_with_agent(&self) -> bool {
        self.roles.has_agent()
            && self.pull.is_draft
            && self.request_for_your_review().is_none()
            && self.needs_your_review().is_none()
    }

    fn is_blocked(&self) -> bool {
        let is_refused = self.facts.merge_state.is_some_and(|(state, _)| !state.allows_merge());
        is_refused || self.checks.blocks_merge
    }

    /// Returns whether GitHub has yet to say that the pull request, as it is now, can be merged.
    fn is_unconfirmed(&self) -> bool {
        let can_tell = !self.lacks.contains(&Feature::MergeState);
        let has_base_moved = self.facts.was_fetched_on_another_base(&self.facts.merge_status);
        self.is_outdated
            || self.facts.merge_status.mergeability.is_none()
            || (can_tell && (self.facts.merge_state.is_none() || has_base_moved))
    }
}

/// What the reasons and waits have in common.
impl Case<'_> {
    fn is_approved(&self) -> bool {
        self.approved_at().is_some()
    }

    /// Returns the time of the approval that made the pull request approved, if it is.
    fn approved_at(&self) -> Option<Timestamp> {
        match self.talk.decisive_approval(self.facts.merge_status.decision) {
            Some(approval) => Some(approval.event.at),
            None if self.needs_no_approval() && !self.talk.is_vetoed() => Some(self.pull.opened_at),
            None => None,
        }
    }

    fn needs_no_approval(&self) -> bool {
        let is_person = |reviewer: &Reviewer| self.roles.is_person(&reviewer.as_actor());
        let request = self
            .talk
            .last(|kind| matches!(kind, EventKind::ReviewRequested(asked) if is_person(asked)));
        self.is_in_own_repository
            && self.facts.merge_status.decision.is_none()
            && request.is_none()
            && !self.requirements.reviewers.iter().any(is_person)
    }

    /// Returns the last time the pull request entered or left the queue, unless a push followed.
    fn last_move_in_queue(&self) -> Option<&Event> {
        use EventKind::{Dequeued, ForcePushed, Pushed, Queued};
        let last = self.talk.last(|kind| {
            matches!(kind, Pushed { .. } | ForcePushed { .. } | Queued | Dequeued { .. })
        })?;
        if matches!(last.kind, Queued | Dequeued { .. }) { Some(last) } else { None }
    }

    fn request_for_your_review(&self) -> Option<&Event> {
        self.talk.last(
            |kind| matches!(kind, EventKind::ReviewRequested(asked) if self.roles.is_you(asked)),
        )
    }

    fn last_or_opening(&self, kind: &EventKind) -> Timestamp {
        self.talk.last(|other| other == kind).map_or(self.pull.opened_at, |event| event.at)
    }

    fn start_of(&self, waiting_for: Option<WaitingFor>) -> Timestamp {
        match self.talk.last(|kind| *kind == EventKind::Queued) {
            Some(queued) if waiting_for == Some(WaitingFor::Queue) => queued.at,
            _ => self.start_of_wait(),
        }
    }

    fn start_of_wait(&self) -> Timestamp {
        let start = self.talk.start_of_wait();
        start.map_or_else(|| self.last_or_opening(&EventKind::ReadyForReview), |event| event.at)
    }

    fn details(&self, waiting_for: Option<WaitingFor>, common: VerdictDetails) -> VerdictDetails {
        let has_responded =
            milestones(self.timeline, self.pull.into(), self.roles).first_response_at.is_some();
        VerdictDetails {
            is_queued: self.is_in_queue(),
            is_approved: self.is_approved(),
            objectors: names(self.talk.standing_requests()),
            responders: names(self.talk.responses()),
            askers: names(self.open_questions()),
            waiting_label: self.waiting_label().cloned(),
            stale_label: self.stale_label().and_then(Event::detail).map(Into::into),
            dequeue_reason: self.ejection().map(|(_, reason)| reason),
            lacks_right_to_merge: self.requirements.permission < Permission::Write,
            is_unconfirmed: self.is_outdated
                || (waiting_for == Some(WaitingFor::Rule) && !self.is_blocked()),
            awaits_first_response: self.timeline.totals.is_some() && !has_responded,
            commented_at: self.talk.your_last_comment(),
            ..common
        }
    }
}
