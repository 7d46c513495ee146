//! `prwatch schedule`.

use clap::{Args, Subcommand};

use crate::config::{Paths, Setup, variable};
use crate::error::{Exit, Result};
use crate::github::{Gh, TOKEN_VARIABLES};
use crate::pull::{Host, Timestamp};
use crate::query::{Interval, ScheduleRecord};
use crate::render::{Tone, notification, schedule};
use crate::system::output::{error_screen, print, print_aside, screen};
use crate::system::scheduler::{self, Entry, Machine, record};
use crate::system::{notify, signals};

#[derive(Args)]
#[command(after_help = examples!(
    "prwatch schedule on",
    "prwatch schedule on --every 30m",
    "prwatch schedule off";
    "Without a command, it says what is set, when it last ran, and why if it does not work."
))]
pub struct Flags {
    #[command(subcommand)]
    switch: Option<Switch>,
}

#[derive(Subcommand)]
enum Switch {
    /// Make the system run a check at an interval
    On {
        /// The interval, in minutes that divide an hour
        #[arg(long, value_name = "DURATION", default_value = "10m")]
        every: Interval,
    },
    /// Remove prwatch's entry from the system's scheduler
    Off,
    /// Run the entry that `on` saved for the Task Scheduler, which cannot set variables
    #[command(hide = true)]
    Run,
}

pub fn run(flags: Flags, paths: &Paths) -> Result<Exit> {
    signals::watch();
    let machine = Machine::this()?;
    match flags.switch {
        Some(Switch::On { every }) => turn_on(&machine, every, paths)?,
        Some(Switch::Off) => {
            machine.turn_off()?;
            record::remove()?;
            print(screen().prose(schedule::TURNED_OFF))?;
        }
        Some(Switch::Run) => return machine.run_task(),
        None => return tell_state(&machine),
    }
    Ok(Exit::Complete)
}

fn turn_on(machine: &Machine, every: Interval, paths: &Paths) -> Result<()> {
    let setup = Setup::load(paths)?;
    let entry = Entry::new(&setup, paths, every)?;
    let set = machine.turn_on(&entry)?;
    record::write(&ScheduleRecord {
        program: scheduler::own_path()?,
        database: setup.database.clone(),
        minutes: every.minutes(),
        since: Timestamp::now(),
        last_run_at: None,
        failure: None,
    })?;
    let mut warnings: Vec<_> = entry.withheld.iter().map(|name| schedule::withheld(name)).collect();
    if has_only_a_token(&setup.config.hosts) {
        warnings.push(schedule::ONLY_A_TOKEN.into());
    }
    if machine.stops_at_logout(&set) {
        warnings.push(schedule::STOPS_AT_LOGOUT.into());
    }
    // A database that cannot be read is for the first run to mend or report.
    let unchecked = super::online(&setup, |engine| engine.unchecked_accounts());
    warnings.extend(unchecked.iter().flatten().map(schedule::unchecked));
    let mut text = screen().prose(&schedule::turned_on(&set));
    if setup.config.notify_command.is_empty() {
        match notify::send(notification::first(), &[], Gh::default().timeout) {
            Ok(()) => text += &screen().prose(schedule::IF_NONE_APPEARED),
            Err(error) => warnings.push(schedule::first_notification_failed(&error.to_string())),
        }
    }
    for warning in warnings {
        print_aside(&error_screen().paragraph(("Warning: ", Tone::Caution), &warning));
    }
    print(text)
}

fn tell_state(machine: &Machine) -> Result<Exit> {
    let now = Timestamp::now();
    let set = machine.schedule()?;
    if set.is_none() {
        // The entry may have been removed by hand, and its record must not go on raising alarms.
        record::remove()?;
    }
    let record = record::read();
    let last_run_at = record.as_ref().and_then(|record| record.last_run_at);
    print(screen().prose(&schedule::state(set.as_ref(), last_run_at, now)))?;
    let Some(trouble) = record.and_then(|record| record::trouble(&record, now)) else {
        return Ok(Exit::Complete);
    };
    print(screen().paragraph(("❗ ", Tone::Bad), &schedule::trouble(&trouble, now)))?;
    Ok(Exit::Failed)
}

/// Returns whether a token is set, and a host that is to be checked has no stored login.
fn has_only_a_token(configured: &[Host]) -> bool {
    if TOKEN_VARIABLES.iter().all(|name| variable(name).is_none()) {
        return false;
    }
    let chosen = variable("GH_HOST").and_then(|host| host.to_str()?.parse().ok());
    let hosts = if configured.is_empty() { chosen.as_slice() } else { configured };
    let Ok(stored) = Gh::default().stored_hosts() else { return false };
    stored.is_empty() || hosts.iter().any(|host| !stored.contains(host))
}
