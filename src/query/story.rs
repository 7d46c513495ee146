//! All that is known about one pull request.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::{Target, read};
use crate::config::Config;
use crate::diff::DeltaId;
use crate::error::Result;
use crate::pull::{
    ActorRole, ActorRoles, ChangedFile, Check, Discussion, Event, EventKind, EventType,
    Explanation, NodeId, Role, Surroundings, Texts, Timestamp, markdown,
};
use crate::store::{Standing, Store};
use crate::turn::{self, CheckLine, SinceReview};

pub struct Story {
    pub standing: Standing,
    /// The checks that do not pass, those most worth explaining first.
    pub checks: Vec<ShownCheck>,
    /// The approvals and requests for changes that stand, oldest first.
    pub reviews: Vec<Event>,
    pub since_your_review: Option<SinceReview>,
    /// The events that people see, oldest first.
    pub timeline: Vec<Event>,
    by_bots: BTreeSet<NodeId>,
    /// On how many commits in this repository each check has failed and then passed.
    flaky: BTreeMap<String, u32>,
    pub base_tip: Option<String>,
    /// These two are `None` unless GitHub was just asked.
    pub texts: Option<Texts>,
    pub surroundings: Option<Surroundings>,
    /// The end of the log when the story was read.
    pub cursor: DeltaId,
}

pub struct ShownCheck {
    pub line: CheckLine,
    /// The check ran on the merge queue's commit, and not on the head.
    pub is_in_queue: bool,
    pub why: Explanation,
    pub failure_on_base: Option<Check>,
    pub times_flaky: u32,
}

impl Story {
    /// Returns what the database has, which is everything but the texts.
    pub fn read(store: &Store, target: &Target, config: &Config) -> Result<Self> {
        let (account, bots) = (&target.account, &config.settings.bots);
        let timeline = store.timeline(account, target.id())?;
        let standing = read::standing(store, target, &config.ignore, Timestamp::now())?;
        let roles = ActorRoles::new(&account.id, standing.role, timeline.author(), bots);
        let by_bots = timeline.events.iter().filter(|it| roles.role(&it.by) == ActorRole::Bot);
        let head = standing.profile.as_ref().map_or("", |profile| &profile.commit);
        let snapshot = store.snapshot(&target.account, target.id())?;
        let mut story = Self {
            checks: Vec::new(),
            flaky: store.flaky_checks(&standing.pull.key.repository)?,
            base_tip: snapshot.and_then(|snapshot| snapshot.facts.merge_status.base_tip),
            since_your_review: match standing.role {
                Role::Reviewer => turn::since_your_review(&timeline, &roles, head),
                Role::Author | Role::Follower => None,
            },
            reviews: turn::standing_reviews(&timeline, &roles).into_iter().cloned().collect(),
            by_bots: by_bots.map(|event| event.id.clone()).collect(),
            timeline: timeline.events,
            texts: None,
            surroundings: None,
            cursor: store.end_of_log()?,
            standing,
        };
        story.timeline.retain(|event| event.public_type().is_some());
        story.add_checks(story.standing.verdict.details.checks.clone(), false);
        Ok(story)
    }

    pub fn add_checks(&mut self, lines: Vec<CheckLine>, is_in_queue: bool) {
        for line in lines {
            self.checks.push(ShownCheck {
                times_flaky: self.flaky.get(&line.name).copied().unwrap_or(0),
                line,
                is_in_queue,
                why: Explanation::default(),
                failure_on_base: None,
            });
        }
        // A cancelled job is mostly the victim of one that failed.
        self.checks.sort_by_key(|it| (it.line.state, it.line.is_cancelled, it.line.is_optional));
    }

    /// Returns the labels that GitHub just showed, or else those that the timeline leaves on.
    pub fn labels(&self) -> Vec<&String> {
        if let Some(texts) = &self.texts {
            return texts.labels.iter().collect();
        }
        let mut labels = BTreeSet::new();
        for event in &self.timeline {
            match &event.kind {
                EventKind::Labeled(label) => _ = labels.insert(label),
                EventKind::Unlabeled(label) => _ = labels.remove(label),
                _ => {}
            }
        }
        labels.into_iter().collect()
    }

    pub fn description(&self) -> Option<&str> {
        Some(&self.texts.as_ref()?.description)
    }

    pub fn files(&self) -> &[ChangedFile] {
        self.surroundings.as_ref().map_or(&[], |surroundings| &surroundings.files)
    }

    pub fn file_count(&self) -> usize {
        self.surroundings.as_ref().map_or(0, |surroundings| surroundings.file_count)
    }

    /// Returns where the pull request stands, unless it has finished or was never assessed.
    pub fn open(&self) -> Option<&Standing> {
        self.standing.if_open()
    }

    pub fn is_bots_comment(&self, event: &Event) -> bool {
        event.public_type() == Some(EventType::Commented) && self.by_bots.contains(&event.id)
    }

    /// Returns each bot's latest review and latest comment among those that have a text to show.
    pub fn bots_last_words(&self) -> Vec<&Event> {
        self.latest_of_bots(|event| self.own_text(event).is_some_and(markdown::is_visible))
    }

    /// Returns each bot's latest review and latest comment among the wanted, oldest first.
    pub fn latest_of_bots(&self, is_wanted: impl Fn(&Event) -> bool) -> Vec<&Event> {
        let newest_first =
            self.timeline.iter().rev().filter(|it| self.by_bots.contains(&it.id) && is_wanted(it));
        let mut latest =
            Vec::from_iter(newest_first.unique_by(|it| (&it.by.login, it.review().is_some())));
        latest.reverse();
        latest
    }

    /// Returns the end of the timeline that has so many entries, not counting bots' comments.
    pub fn latest(&self, entries: usize) -> &[Event] {
        let mut counted = self.timeline.iter().positions(|event| !self.is_bots_comment(event));
        let left_out = counted.nth_back(entries).map_or(0, |index| index + 1);
        &self.timeline[left_out..]
    }

    /// Returns so many of the latest entries, and so many of the bots' comments. What each bot last
    /// said goes before its other comments, however old it is.
    pub fn entries(&self, entries: usize, by_bots: usize) -> Vec<&Event> {
        let latest = self.latest(entries).iter().rev();
        let (comments, others): (Vec<_>, Vec<_>) = latest.partition(|it| self.is_bots_comment(it));
        let of_bots = self.bots_last_words().into_iter().rev().chain(comments);
        let mut kept = BTreeSet::from_iter(of_bots.map(|event| &event.id).unique().take(by_bots));
        kept.extend(others.into_iter().map(|event| &event.id));
        self.timeline.iter().filter(|event| kept.contains(&event.id)).collect()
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
        let resolved = self.texts.as_ref().and_then(|texts| texts.resolved.get(&review.id));
        resolved.map_or(&[], Vec::as_slice)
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
