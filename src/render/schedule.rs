//! The text of `schedule`.

use super::words;
use crate::pull::Timestamp;
use crate::query::{LastRun, Schedule, Scheduler};

pub const TURNED_OFF: &str = "The schedule is off.";
pub const ONLY_A_TOKEN: &str = "A host's only login is a token in the environment, which the \
                                schedule does not get. Unset it and run `gh auth login`.";

pub fn turned_on(schedule: &Schedule) -> String {
    format!("{} News comes as a notification. `prwatch schedule off` ends it.", is_on(schedule))
}

/// Says what is set, and when it last ran.
pub fn state(schedule: Option<&Schedule>, last: Option<LastRun>, now: Timestamp) -> String {
    let Some(schedule) = schedule else {
        return format!("{TURNED_OFF} `prwatch schedule on` checks in the background.");
    };
    let last = match last {
        None => "It has not run yet.".into(),
        Some(LastRun { at, failing_since: None }) => {
            format!("It last ran {}.", words::ago(at, now))
        }
        Some(LastRun { at, failing_since: Some(since) }) => format!(
            "It last ran {}, and has failed since {}. `prwatch check --peek` may tell why.",
            words::ago(at, now),
            words::day(since)
        ),
    };
    format!("{} {last}", is_on(schedule))
}

fn is_on(Schedule { scheduler, every }: &Schedule) -> String {
    let name = match scheduler {
        Scheduler::Systemd => "a systemd timer",
        Scheduler::Cron => "cron",
        Scheduler::Launchd => "launchd",
        Scheduler::TaskScheduler => "the Task Scheduler",
    };
    let interval = match every.minutes() {
        1 => "minute".into(),
        minutes => format!("{minutes} minutes"),
    };
    format!("The schedule is on: {name} runs a check every {interval}.")
}
