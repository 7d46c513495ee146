//! How often and by what checks are run in the background, and whether that works.

use std::path::PathBuf;
use std::str::FromStr;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use crate::args::when;
use crate::pull::Timestamp;

/// A schedule that has missed so many runs has stopped.
const MISSED_RUNS: i64 = 3;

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

/// What is noted of the schedule from when it was turned on. It is stored as JSON.
///
/// The times are by the machine's clock, since a check that fails never learns GitHub's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScheduleRecord {
    pub program: PathBuf,
    pub database: PathBuf,
    pub minutes: u32,
    pub since: Timestamp,
    pub last_run_at: Option<Timestamp>,
    /// The cause and the next step, if the last run failed.
    pub failure: Option<String>,
}

/// Why the schedule does not work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trouble {
    ProgramGone(PathBuf),
    NotRunSince(Timestamp),
    Failed(String),
}

impl ScheduleRecord {
    pub fn trouble(&self, has_program: bool, now: Timestamp) -> Option<Trouble> {
        let silent_since = self.last_run_at.unwrap_or(self.since);
        if !has_program {
            Some(Trouble::ProgramGone(self.program.clone()))
        } else if let Some(failure) = &self.failure {
            Some(Trouble::Failed(failure.clone()))
        } else if now - silent_since > TimeDelta::minutes(MISSED_RUNS * i64::from(self.minutes)) {
            Some(Trouble::NotRunSince(silent_since))
        } else {
            None
        }
    }
}

/// A number of minutes that divides an hour, so that every scheduler keeps an even pace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval(u32);

impl Interval {
    pub fn from_minutes(minutes: u32) -> Option<Self> {
        if 60u32.is_multiple_of(minutes) { Some(Self(minutes)) } else { None }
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
