//! Making the system run checks in the background.
//!
//! Each scheduler has a file that writes its entry, installs it and removes it. All of them are
//! compiled everywhere, so that all are tested everywhere.

mod cron;
mod entry;
mod files;
mod launchd;
pub mod record;
mod systemd;
mod task_scheduler;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use super::{complaint, run_tool};
use crate::child::{ChildError, Exited};
use crate::error::{Error, Exit, Result};
use crate::query::{Interval, Schedule, Scheduler};

pub use entry::{Entry, READER, own_path};

/// The schedulers of this platform, the preferred first.
const SCHEDULERS: &[Scheduler] = if cfg!(target_os = "macos") {
    &[Scheduler::Launchd]
} else if cfg!(windows) {
    &[Scheduler::TaskScheduler]
} else {
    &[Scheduler::Systemd, Scheduler::Cron]
};

trait Backend {
    fn is_available(&self, machine: &Machine) -> bool;

    /// Returns the text of prwatch's entry, if there is one.
    fn read(&self, machine: &Machine) -> Result<Option<String>>;

    /// Adds the entry, in place of any earlier entry of prwatch's.
    fn install(&self, entry: &Entry, machine: &Machine) -> Result<()>;

    fn remove(&self, machine: &Machine) -> Result<()>;
}

type Run<'a> = &'a dyn Fn(&str, &[&str], Vec<u8>) -> Result<Exited, ChildError>;

/// Where the entries go, and how the schedulers' tools are run.
pub struct Machine<'a> {
    home: PathBuf,
    config_folder: PathBuf,
    run: Run<'a>,
}

fn backend(scheduler: Scheduler) -> &'static dyn Backend {
    match scheduler {
        Scheduler::Systemd => &systemd::Systemd,
        Scheduler::Cron => &cron::Cron,
        Scheduler::Launchd => &launchd::Launchd,
        Scheduler::TaskScheduler => &task_scheduler::TaskScheduler,
    }
}

impl Machine<'_> {
    pub fn this() -> Result<Self> {
        let (home, config_folder) =
            dirs::home_dir().zip(dirs::config_dir()).ok_or(Error::System {
                cause: "the home folder is unknown".into(),
                hint: "Set HOME, and try again.",
            })?;
        Ok(Self { home, config_folder, run: &run_tool })
    }

    pub fn turn_on(&self, entry: &Entry) -> Result<Schedule> {
        let scheduler = self.preferred().ok_or(Error::System {
            cause: "no scheduler was found".into(),
            hint: "On Linux, prwatch needs a systemd user session or the `crontab` command.",
        })?;
        backend(scheduler).install(entry, self)?;
        for other in
            SCHEDULERS.iter().filter(|other| **other != scheduler).map(|other| backend(*other))
        {
            // A scheduler that cannot be read was never written to either.
            if other.read(self).is_ok_and(|entry| entry.is_some()) {
                other.remove(self)?;
            }
        }
        Ok(Schedule { scheduler, every: entry.every })
    }

    pub fn run_task(&self) -> Result<Exit> {
        task_scheduler::run(self)
    }

    pub fn turn_off(&self) -> Result<()> {
        self.installed()?.into_iter().try_for_each(|(scheduler, _)| backend(scheduler).remove(self))
    }

    pub fn schedule(&self) -> Result<Option<Schedule>> {
        let schedule = |(scheduler, text): (_, String)| {
            Some(Schedule { scheduler, every: interval_in(&text)? })
        };
        Ok(self.installed()?.into_iter().find_map(schedule))
    }

    fn preferred(&self) -> Option<Scheduler> {
        SCHEDULERS.iter().copied().find(|scheduler| backend(*scheduler).is_available(self))
    }

    /// Returns each entry of prwatch's. A scheduler that fails matters only if it is the
    /// one in use.
    fn installed(&self) -> Result<Vec<(Scheduler, String)>> {
        let mut entries = Vec::new();
        for scheduler in SCHEDULERS.iter().copied() {
            match backend(scheduler).read(self) {
                Ok(entry) => entries.extend(entry.map(|entry| (scheduler, entry))),
                Err(_) if self.preferred() != Some(scheduler) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(entries)
    }

    /// Returns whether systemd ends the user's timers at logout, as it does without lingering.
    pub fn stops_at_logout(&self, schedule: &Schedule) -> bool {
        let linger = || {
            self.call("loginctl", &["show-user", &self.user_id()?, "--property=Linger"], Vec::new())
        };
        schedule.scheduler == Scheduler::Systemd
            && !linger().is_ok_and(|answer| answer.trim_ascii().ends_with(b"yes"))
    }

    fn user_id(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.call("id", &["-u"], Vec::new())?).trim().into())
    }

    fn succeeds(&self, program: &str, args: &[&str]) -> bool {
        (self.run)(program, args, Vec::new()).is_ok_and(|exited| exited.status.success())
    }

    /// Runs a tool that must succeed, and returns its output.
    fn call(&self, program: &str, args: &[&str], input: Vec<u8>) -> Result<Vec<u8>> {
        match (self.run)(program, args, input) {
            Ok(exited) if exited.status.success() => Ok(exited.stdout),
            Ok(exited) => Err(tool_failed(program, args, &complaint(&exited))),
            Err(error) => Err(tool_failed(program, args, &error.to_string())),
        }
    }
}

fn tool_failed(program: &str, args: &[&str], problem: &str) -> Error {
    Error::System {
        cause: format!("`{program} {}` failed: {problem}", args.join(" ")),
        hint: "See that this command works by itself, and try again.",
    }
}

/// Every entry has this phrase in a comment, so that the interval is read back in one way.
fn description(every: Interval) -> String {
    format!("prwatch checks every {} min", every.minutes())
}

fn interval_in(entry: &str) -> Option<Interval> {
    let (_, rest) = entry.split_once("prwatch checks every ")?;
    Interval::from_minutes(rest.split(' ').next()?.parse().ok()?)
}
