//! The text of `schedule`.

use super::words;
use crate::diff::Account;
use crate::pull::Timestamp;
use crate::query::{Schedule, Scheduler, Trouble};

pub const TURNED_OFF: &str = "The schedule is off.";
pub const ONLY_A_TOKEN: &str = "A host's only login is a token in the environment, which the \
                                schedule does not get. Unset it and run `gh auth login`.";

pub const STOPS_AT_LOGOUT: &str = "systemd stops the timer when you log out. To keep it running, \
                                   run `loginctl enable-linger`.";

/// On macOS, sending succeeds and shows nothing until Script Editor may notify.
pub const IF_NONE_APPEARED: &str = if cfg!(target_os = "macos") {
    "A first notification was sent. If none appeared, run `display notification \"Hello\"` once \
     in Script Editor, and allow its notifications."
} else {
    "A first notification was sent. If none appeared, allow notifications in your desktop's \
     settings, or set `notify_command` in the config."
};

pub fn first_notification_failed(cause: &str) -> String {
    format!(
        "{cause}. No news will reach you until that works, or `notify_command` is set in the config."
    )
}

pub fn unchecked(Account { login, host, .. }: &Account) -> String {
    format!(
        "The schedule will not check {login} on {host}. It checks the account that `gh` uses now, \
         on each of the config's `hosts`."
    )
}

pub fn turned_on(schedule: &Schedule) -> String {
    format!("{} News comes as a notification. `prwatch schedule off` ends it.", is_on(schedule))
}

pub fn withheld(variable: &str) -> String {
    format!(
        "{variable} may hold a password, so the schedule does not get it. \
         Its checks will fail unless GitHub can be reached without that."
    )
}

/// Says what is set, and when it last ran.
pub fn state(
    schedule: Option<&Schedule>,
    last_run_at: Option<Timestamp>,
    now: Timestamp,
) -> String {
    match (schedule, last_run_at) {
        (None, _) => format!("{TURNED_OFF} `prwatch schedule on` checks in the background."),
        (Some(schedule), None) => format!("{} No run is on record yet.", is_on(schedule)),
        (Some(schedule), Some(at)) => {
            format!("{} It last ran {}.", is_on(schedule), words::ago(at, now))
        }
    }
}

/// Gives the cause and the next step.
pub fn trouble(trouble: &Trouble, now: Timestamp) -> String {
    match trouble {
        Trouble::ProgramGone(program) => format!(
            "The schedule's program, {}, is gone. Run `prwatch schedule on` again.",
            program.display()
        ),
        Trouble::NotRunSince(at) => format!(
            "The schedule has not run for {}. Unless the machine was asleep, see that \
             its scheduler is running, and run `prwatch schedule on` again.",
            words::duration(now - *at)
        ),
        Trouble::Failed(failure) => format!(
            "The schedule's last run failed: {failure} If `prwatch check --notify` works here, \
             run `prwatch schedule on` again to renew its paths and variables."
        ),
    }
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
