//! `prwatch schedule`.

use clap::{Args, Subcommand};

use crate::args::Reader;
use crate::cancel::Cancel;
use crate::config::{Paths, Setup, variable};
use crate::error::Result;
use crate::github::{Gh, TOKEN_VARIABLES};
use crate::pull::{Host, Timestamp};
use crate::query::{Interval, LastRun};
use crate::render::{Tone, schedule};
use crate::store::Store;
use crate::system::output::{error_screen, print, print_aside, screen};
use crate::system::scheduler::{self, Entry, Machine};
use crate::system::signals;

#[derive(Args)]
#[command(after_help = examples!(
    "prwatch schedule on",
    "prwatch schedule on --every 30m",
    "prwatch schedule off";
    "Without a command, it says what is set and when it last ran."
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
}

pub fn run(flags: Flags, paths: &Paths) -> Result<()> {
    signals::watch();
    let machine = Machine::this()?;
    let text = match flags.switch {
        Some(Switch::On { every }) => {
            let setup = Setup::load(paths)?;
            let set = machine.turn_on(&Entry::new(&setup, paths, every)?)?;
            if has_only_a_token(&setup.config.hosts) {
                print_aside(
                    &error_screen().paragraph(("Warning: ", Tone::Caution), schedule::ONLY_A_TOKEN),
                );
            }
            schedule::turned_on(&set)
        }
        Some(Switch::Off) => machine.turn_off().map(|()| schedule::TURNED_OFF.into())?,
        None => {
            let store = Store::open_to_read(&Setup::load(paths)?.database)?;
            let last = store.as_ref().map_or(Ok(None), last_run)?;
            schedule::state(machine.schedule()?.as_ref(), last, Timestamp::now())
        }
    };
    print(screen().prose(&text))
}

pub(super) fn last_run(store: &Store) -> Result<Option<LastRun>> {
    let reader = store.reader(&Reader::builtin(scheduler::READER))?;
    Ok(reader.ran_at.map(|at| LastRun { at, failing_since: reader.failing_since }))
}

/// Returns whether a token is set, and a host that is to be checked has no stored login.
fn has_only_a_token(configured: &[Host]) -> bool {
    if TOKEN_VARIABLES.iter().all(|name| variable(name).is_none()) {
        return false;
    }
    let chosen = variable("GH_HOST").and_then(|host| host.to_str()?.parse().ok());
    let hosts = if configured.is_empty() { chosen.as_slice() } else { configured };
    Gh::new(Cancel::default())
        .stored_hosts()
        .is_ok_and(|stored| stored.is_empty() || hosts.iter().any(|host| !stored.contains(host)))
}
