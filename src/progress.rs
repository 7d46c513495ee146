//! How long work says what it is doing.

use std::time::Duration;

use crate::args::Goal;
use crate::pull::{Host, Timestamp};

pub trait Progress {
    fn report(&self, stage: Stage);
}

/// Reports to nobody.
pub struct Silent;

impl Progress for Silent {
    fn report(&self, _: Stage) {}
}

#[derive(Clone, Debug)]
pub enum Stage {
    WaitingForLock,
    Asking(Option<Host>),
    Listed(usize),
    ReadingDetails { done: usize, total: usize },
    ReadingChecks { done: usize, total: usize },
    ReadingLogs,
    AskingAboutReleases,
    Retrying,
    Throttled(Duration),
    Backfilled { outcomes: usize, back_to: Timestamp },
    Reviewed(usize),
    Waiting(Goal),
    Detailed { done: usize, total: usize, time_left: Option<Duration> },
}
