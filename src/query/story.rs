//! All that is known about one pull request.

use std::collections::BTreeSet;

use super::{Target, read};
use crate::config::Config;
use crate::diff::DeltaId;
use crate::error::Result;
use crate::pull::{
    ActorRole, ActorRoles, Discussion, Event, EventKind, EventType, Explanation, NodeId, Role,
    Texts, Timestamp,
};
use crate::store::{Standing, Store};
use crate::turn::{self, CheckLine, SinceReview};

pub struct Story {
    pub standing: Standing,
    /// The checks that do not pass, the failing ones first.
    pub checks: Vec<ShownCheck>,
    /// The approvals and requests for changes that stand, oldest first.
    pub reviews: Vec<Event>,
    pub since_your_review: Option<SinceReview>,
    /// The events that people see, oldest first.
    pub timeline: Vec<Event>,
    bots_comments: BTreeSet<NodeId>,
    /// This is `None` unless GitHub was just asked.
    pub texts: Option<Texts>,
    /// The end of the log when the story was read.
    pub cursor: DeltaId,
}

pub struct ShownCheck {
    pub line: CheckLine,
    /// The check ran on the merge queue's commit, and not on the head.
    pub is_in_queue: bool,
    pub why: Explanation,
}

impl Story {
    /// Returns what the database has, which is everything but the texts.
    pub fn read(store: &Store, target: &Target, config: &Config) -> Result<Self> {
        let timeline = store.timeline(&target.account, target.id())?;
        let standing = read::standing(store, target, &config.ignore, Timestamp::now())?;
        let roles = ActorRoles::new(
            &target.account.id,
            standing.role,
            timeline.author(),
            &config.settings.bots,
        );
        let is_bots_comment = |event: &&Event| {
            event.public_type() == Some(EventType::Commented)
                && roles.role(&event.by) == ActorRole::Bot
        };
        let head = standing.profile.as_ref().map_or("", |profile| &profile.commit);
        let lines = standing.verdict.details.checks.iter().cloned();
        Ok(Self {
            checks: lines
                .map(|line| ShownCheck { line, is_in_queue: false, why: Explanation::default() })
                .collect(),
            since_your_review: match standing.role {
                Role::Reviewer => turn::since_your_review(&timeline, &roles, head),
                Role::Author | Role::Follower => None,
            },
            reviews: turn::standing_reviews(&timeline, &roles).into_iter().cloned().collect(),
            bots_comments: timeline
                .events
                .iter()
                .filter(is_bots_comment)
                .map(|event| event.id.clone())
                .collect(),
            timeline: timeline
                .events
                .into_iter()
                .filter(|event| event.public_type().is_some())
                .collect(),
            texts: None,
            cursor: store.end_of_log()?,
            standing,
        })
    }

    /// Returns where the pull request stands, unless it has finished or was never assessed.
    pub fn open(&self) -> Option<&Standing> {
        self.standing.if_open()
    }

    pub fn is_bots_comment(&self, event: &Event) -> bool {
        self.bots_comments.contains(&event.id)
    }

    /// Returns the end of the timeline that has so many entries, not counting bots' comments.
    pub fn latest(&self, entries: usize) -> &[Event] {
        let mut counted = self
            .timeline
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, event)| !self.is_bots_comment(event));
        let left_out = counted.nth(entries).map_or(0, |(index, _)| index + 1);
        &self.timeline[left_out..]
    }

    /// Returns the open threads with their texts, or none if GitHub was not just asked.
    pub fn open_threads(&self) -> &[Discussion] {
        self.texts.as_ref().map_or(&[], |texts| &texts.open_threads)
    }

    /// Returns what a comment or review says outside the threads.
    pub fn own_text(&self, event: &Event) -> Option<&str> {
        self.texts.as_ref()?.remarks.get(&event.id).map(String::as_str)
    }

    /// Returns a review's line comments in the threads that are resolved.
    pub fn resolved_texts(&self, review: &Event) -> &[String] {
        self.texts
            .as_ref()
            .and_then(|texts| texts.resolved.get(&review.id))
            .map_or(&[], Vec::as_slice)
    }

    /// Returns the commit on which the merge queue ran its checks, if it threw the pull request
    /// out.
    pub fn queue_commit(&self) -> Option<&str> {
        self.open()?.verdict.details.dequeue_reason.as_ref()?;
        let last = self.timeline.iter().rev().find_map(|event| match &event.kind {
            EventKind::Dequeued { commit, .. } => Some(commit),
            _ => None,
        });
        last?.as_deref()
    }
}
