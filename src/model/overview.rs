//! What the commands have to show, less what is ignored.

use std::collections::BTreeMap;

use super::filter::MissingHost;
use super::{
    Account, Archived, Delta, DeltaId, Discussion, Event, Key, Kind, PullRequest, Texts, Timestamp,
    Turn, Verdict, Warning,
};

#[derive(Clone, Debug)]
pub struct News {
    pub checked_at: Timestamp,
    pub warnings: Vec<Warning>,
    pub unseen: Unseen,
    pub overview: Overview,
    /// Whether this was the first check of an account.
    pub is_first: bool,
}

/// The news past a place in the log.
#[derive(Clone, Debug, Default)]
pub struct Unseen {
    /// The deltas, lowest id first.
    pub deltas: Vec<Delta>,
    /// How many more deltas there are than these.
    pub remaining: usize,
    /// The place that lies past these deltas, and before any that remain.
    pub end: DeltaId,
    /// How each pull request ended that has a comment among the deltas and is finished.
    pub outcomes: BTreeMap<Key, Kind>,
}

impl Unseen {
    /// Keeps the first deltas, and leaves the rest for later.
    pub fn truncate(&mut self, count: usize) {
        if let Some(first_left) = self.deltas.get(count) {
            self.end = first_left.id - 1;
            self.remaining += self.deltas.len() - count;
            self.deltas.truncate(count);
        }
    }
}

/// An open pull request as of its account's last check.
#[derive(Clone, Debug)]
pub struct Open {
    pub pull: PullRequest,
    pub last_activity_at: Timestamp,
    pub checked_at: Option<Timestamp>,
    pub verdict: Verdict,
    pub is_unresolved: bool,
    pub is_overdue: bool,
    pub is_snoozed: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Overview {
    /// The open pull requests by key, without the unresolved.
    pub open: Vec<Open>,
    pub unresolved: usize,
}

impl Overview {
    pub fn of(all: Vec<Open>) -> Self {
        let (unresolved, mut open): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|open| open.is_unresolved);
        open.sort_by(|a, b| a.pull.key.cmp(&b.pull.key));
        Self { open, unresolved: unresolved.len() }
    }

    /// Returns the pull requests by whose move it is, and then the longest wait first.
    pub fn by_turn(&self) -> Vec<&Open> {
        let mut open: Vec<_> = self.open.iter().collect();
        open.sort_by_key(|open| (open.verdict.turn, open.verdict.since));
        open
    }

    /// Counts the pull requests with this turn that are not snoozed.
    pub fn count(&self, turn: Turn) -> usize {
        self.open.iter().filter(|open| open.verdict.turn == turn && !open.is_snoozed).count()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Status {
    /// The accounts that have been checked.
    pub accounts: Vec<Account>,
    pub overview: Overview,
    /// Whether a filter may have left pull requests out.
    pub is_narrowed: bool,
    /// How much news awaits the person at the terminal.
    pub unseen: usize,
}

/// All that is known about one pull request.
#[derive(Clone, Debug)]
pub struct Story {
    pub archived: Archived,
    /// This is `None` once the pull request has finished.
    pub open: Option<Open>,
    /// The events that people see, oldest first.
    pub timeline: Vec<Event>,
    /// This is `None` unless GitHub was just asked.
    pub texts: Option<Texts>,
    /// The end of the log when the story was read.
    pub cursor: DeltaId,
}

impl Story {
    /// Returns the open threads with their texts, or none if GitHub was not just asked.
    pub fn open_threads(&self) -> &[Discussion] {
        self.texts.as_ref().map_or(&[], |texts| &texts.open_threads)
    }
}

/// What a backfill added.
#[derive(Debug, Default)]
pub struct Backfilled {
    pub merged: usize,
    /// The closes, landed or not.
    pub closed: usize,
    pub landed: usize,
    pub detailed: usize,
    /// How many pull requests have no details because GitHub no longer shows them.
    pub gone: usize,
    pub warnings: Vec<Warning>,
}

/// Why an answer from the database may be short.
#[derive(Clone, Debug)]
pub enum Caveat {
    NoDatabase,
    /// The period reaches back past what has been fetched for the account.
    ShortCoverage(Box<Account>),
    LacksHost(MissingHost),
    WithoutDetails(usize),
}
