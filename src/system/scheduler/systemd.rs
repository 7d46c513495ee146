//! A user timer and its service.

use std::path::PathBuf;

use itertools::Itertools;

use super::{Backend, Entry, Machine, description, files};
use crate::error::Result;
use crate::system::SESSION_BUS;

const SERVICE: &str = "prwatch-schedule.service";
const TIMER: &str = "prwatch-schedule.timer";
const NOTICE: &str = "# `prwatch schedule` rewrites this file.";

pub(super) struct Systemd;

impl Backend for Systemd {
    fn is_available(&self, machine: &Machine) -> bool {
        machine.succeeds("systemctl", &["--user", "list-timers"])
    }

    fn read(&self, machine: &Machine) -> Result<Option<String>> {
        files::read(&unit(machine, TIMER))
    }

    fn install(&self, entry: &Entry, machine: &Machine) -> Result<()> {
        let units =
            [(unit(machine, SERVICE), service(entry)), (unit(machine, TIMER), timer(entry))];
        let reload = || systemctl(machine, &["daemon-reload"]);
        let installed = files::replace(&units, || {
            reload().and_then(|()| systemctl(machine, &["enable", "--now", TIMER]))
        });
        if installed.is_err() {
            // The first failure is the one to report.
            if !unit(machine, TIMER).exists() {
                let _ = remove_units(machine);
            }
            let _ = reload();
        }
        installed
    }

    fn remove(&self, machine: &Machine) -> Result<()> {
        if !self.is_available(machine) {
            return remove_units(machine);
        }
        systemctl(machine, &["disable", "--now", TIMER])?;
        remove_units(machine)?;
        systemctl(machine, &["daemon-reload"])
    }
}

fn systemctl(machine: &Machine, args: &[&str]) -> Result<()> {
    machine.call("systemctl", &[&["--user"], args].concat(), Vec::new()).map(drop)
}

/// The user manager need not have the shell's `XDG_CONFIG_HOME`, so it is asked where it looks.
fn unit(machine: &Machine, name: &str) -> PathBuf {
    let [usual, chosen] = [&machine.home.join(".config"), &machine.config_folder]
        .map(|folder| folder.join("systemd").join("user"));
    let is_searched = || {
        let paths =
            machine.call("systemctl", &["--user", "show", "--property=UnitPath"], Vec::new());
        String::from_utf8_lossy(&paths.unwrap_or_default()).contains(&*chosen.to_string_lossy())
    };
    if chosen != usual && is_searched() { chosen.join(name) } else { usual.join(name) }
}

fn remove_units(machine: &Machine) -> Result<()> {
    let link = format!("timers.target.wants/{TIMER}");
    [&link, TIMER, SERVICE].into_iter().try_for_each(|name| files::remove(&unit(machine, name)))
}

fn service(entry: &Entry) -> String {
    // systemd has a session bus of its own to hand on, which outlives the one of this login.
    let environment = entry.environment.iter().filter(|(name, _)| *name != SESSION_BUS);
    let environment: String = environment
        .map(|(name, value)| format!("Environment={}\n", quote(&format!("{name}={value}"))))
        .collect();
    // systemd refuses these characters in a program's path, and takes them in an argument.
    let is_odd = entry.command[0].contains(['"', '\'', '\\', '$']);
    let launcher = if is_odd { "\"/usr/bin/env\" " } else { "" };
    let command = entry.command.iter().map(|word| quote(word).replace('$', "$$")).join(" ");
    format!(
        "{NOTICE}\n[Unit]\nDescription=Check pull requests with prwatch\n\n\
         [Service]\nType=oneshot\n{environment}ExecStart={launcher}{command}\n\
         SuccessExitStatus=3\nStandardOutput=null\nStandardError=null\n"
    )
}

fn timer(entry: &Entry) -> String {
    let minutes: Vec<_> = entry.minutes().map(|minute| format!("{minute:02}")).collect();
    format!(
        "{NOTICE}\n[Unit]\nDescription={}\n\n[Timer]\nOnCalendar=*:{}\nPersistent=true\n\n\
         [Install]\nWantedBy=timers.target\n",
        description(entry.every),
        minutes.join(",")
    )
}

fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"))
}
