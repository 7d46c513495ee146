//! How often, and by what, checks are run in the background.

use std::str::FromStr;

use crate::args::when;
use crate::pull::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Schedule {
    pub scheduler: Scheduler,
    pub every: Interval,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheduler {
    Systemd,
    Cron,
    Launchd,
    TaskScheduler,
}

/// The latest check that the schedule ran.
#[derive(Clone, Copy, Debug)]
pub struct LastRun {
    pub at: Timestamp,
    /// Since when every check has failed.
    pub failing_since: Option<Timestamp>,
}

/// A number of minutes that divides an hour, so that every scheduler keeps an even pace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval(u32);

impl Interval {
    pub fn from_minutes(minutes: u32) -> Option<Self> {
        60u32.is_multiple_of(minutes).then_some(Self(minutes))
    }

    pub fn minutes(self) -> u32 {
        self.0
    }
}

impl FromStr for Interval {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let seconds = when::duration(text).ok().and_then(|span| u32::try_from(span.as_secs()).ok());
        let interval = seconds
            .filter(|seconds| seconds.is_multiple_of(60))
            .and_then(|seconds| Self::from_minutes(seconds / 60));
        interval.ok_or("expected minutes that divide an hour, such as 5m, 10m, 15m, 30m or 1h")
    }
}
