//! What the commands have to show, less what is ignored.

use std::collections::BTreeMap;

use crate::args::MissingHost;
use crate::diff::{Account, Delta, DeltaId, Kind};
use crate::pull::Key;
use crate::store::Open;
use crate::turn::Turn;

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

/// Why an answer from the database may be short.
#[derive(Clone, Debug)]
pub enum Caveat {
    NoDatabase,
    /// The period reaches back past what has been fetched for the account.
    ShortCoverage(Box<Account>),
    LacksHost(MissingHost),
    WithoutDetails(usize),
}
