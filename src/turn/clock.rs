//! A clock that runs only while a pull request is open and no draft.

use chrono::TimeDelta;

use crate::pull::{EventType, PullRequest, Stretch, Timestamp};

/// How a pull request stands at the end of its timeline.
#[derive(Clone, Copy, Default)]
pub struct Finale {
    pub is_draft: bool,
    pub finished_at: Option<Timestamp>,
}

impl From<&PullRequest> for Finale {
    fn from(pull: &PullRequest) -> Self {
        Self { is_draft: pull.is_draft, finished_at: pull.finished_at }
    }
}

pub struct Clock {
    drafts: Vec<Stretch>,
    /// The times for which the pull request was closed or merged.
    closures: Vec<Stretch>,
}

impl Clock {
    /// `events` are in order.
    pub fn new(events: &[(Timestamp, EventType)], finale: Finale) -> Self {
        use EventType::{Closed, ConvertedToDraft, ReadyForReview, Reopened};
        let mut drafts = spells(events, ConvertedToDraft, ReadyForReview);
        let first_switch =
            events.iter().find(|(_, it)| [ConvertedToDraft, ReadyForReview].contains(it));
        match first_switch {
            Some((at, ReadyForReview)) => {
                drafts.insert(0, Stretch { since: Timestamp::MIN, until: *at })
            }
            None if finale.is_draft => drafts.push(from(Timestamp::MIN)),
            _ => {}
        }
        let mut closures = spells(events, Closed, Reopened);
        // A merge has no such event, and a close can lack it.
        closures.retain(|closure| closure.until < Timestamp::MAX);
        closures.extend(finale.finished_at.map(from));
        Self { drafts, closures }
    }

    /// Returns when a pull request that was opened at this time was first no draft.
    pub fn first_ready(&self, opened_at: Timestamp) -> Option<Timestamp> {
        let Some(draft) = self.drafts.first().filter(|draft| draft.since == Timestamp::MIN) else {
            return Some(opened_at);
        };
        if draft.until == Timestamp::MAX { None } else { Some(draft.until) }
    }

    pub fn running_time(&self, from: Timestamp, to: Timestamp) -> TimeDelta {
        let mut pauses = Vec::from_iter(self.drafts.iter().chain(&self.closures));
        pauses.sort_by_key(|pause| pause.since);
        let mut total = TimeDelta::zero();
        let mut reached = from;
        for pause in pauses {
            total += (pause.since.min(to) - reached).max(TimeDelta::zero());
            reached = reached.max(pause.until);
        }
        total + (to - reached).max(TimeDelta::zero())
    }

    /// Returns how long a review took, unless it came while the pull request was finished.
    pub fn time_to_review(&self, asked_at: Timestamp, given_at: Timestamp) -> Option<TimeDelta> {
        if self.closures.iter().any(|it| it.since < given_at && given_at < it.until) {
            return None;
        }
        // Somebody who is asked to review a draft, and does, was waited for all the same.
        if self.drafts.iter().any(|it| it.since <= asked_at && given_at <= it.until) {
            return Some(given_at - asked_at);
        }
        Some(self.running_time(asked_at, given_at))
    }
}

fn from(since: Timestamp) -> Stretch {
    Stretch { since, until: Timestamp::MAX }
}

fn spells(events: &[(Timestamp, EventType)], start: EventType, end: EventType) -> Vec<Stretch> {
    let mut spells = Vec::new();
    let mut began_at = None;
    for (at, event) in events.iter().copied() {
        if event == start {
            began_at.get_or_insert(at);
        } else if event == end
            && let Some(since) = began_at.take()
        {
            spells.push(Stretch { since, until: at });
        }
    }
    spells.extend(began_at.map(from));
    spells
}
