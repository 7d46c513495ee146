//! What `check` and `status` have to show, less what is ignored.

use super::{Account, Delta, Timestamp, Tracked};

#[derive(Clone, Debug)]
pub struct News {
    pub checked_at: Timestamp,
    pub warnings: Vec<String>,
    /// What the reader has not seen, lowest id first.
    pub deltas: Vec<Delta>,
    pub overview: Overview,
}

#[derive(Clone, Debug, Default)]
pub struct Overview {
    /// By key.
    pub open: Vec<Tracked>,
    pub unresolved: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Status {
    /// Those that have been checked.
    pub accounts: Vec<Account>,
    pub overview: Overview,
    /// How much news awaits the person at the terminal.
    pub unseen: usize,
}

impl Status {
    /// By whose move it is, then the longest wait first.
    pub fn by_turn(&self) -> Vec<&Tracked> {
        let mut open: Vec<_> = self.overview.open.iter().collect();
        open.sort_by_key(|tracked| (tracked.turn, tracked.last_activity_at));
        open
    }
}
