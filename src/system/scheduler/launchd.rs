//! A launch agent.

use std::path::PathBuf;

use super::{Backend, Entry, Machine, description, read_file, remove_file, write_file};
use crate::error::Result;
use crate::render::markup;

const LABEL: &str = "prwatch.schedule";

pub(super) struct Launchd;

impl Backend for Launchd {
    fn is_available(&self, _: &Machine) -> bool {
        true
    }

    fn read(&self, machine: &Machine) -> Result<Option<String>> {
        read_file(&file(machine))
    }

    fn install(&self, entry: &Entry, machine: &Machine) -> Result<()> {
        let domain = domain(machine)?;
        self.remove(machine)?;
        let file = file(machine);
        write_file(&file, &property_list(entry))?;
        let loaded =
            machine.call("launchctl", &["bootstrap", &domain, &file.to_string_lossy()], Vec::new());
        // An agent that launchd has not taken would make the schedule look as if it were on.
        loaded.map(drop).inspect_err(|_| drop(remove_file(&file)))
    }

    fn remove(&self, machine: &Machine) -> Result<()> {
        // This fails if the agent is not loaded, which is as good.
        machine.succeeds("launchctl", &["bootout", &format!("{}/{LABEL}", domain(machine)?)]);
        remove_file(&file(machine))
    }
}

fn file(machine: &Machine) -> PathBuf {
    machine.home.join("Library").join("LaunchAgents").join(format!("{LABEL}.plist"))
}

fn domain(machine: &Machine) -> Result<String> {
    let user = machine.call("id", &["-u"], Vec::new())?;
    Ok(format!("gui/{}", String::from_utf8_lossy(&user).trim()))
}

fn property_list(entry: &Entry) -> String {
    let string = |text: &str| format!("<string>{}</string>\n", markup(text));
    let arguments: String = entry.command.iter().map(|word| string(word)).collect();
    let environment: String = entry
        .environment
        .iter()
        .map(|(name, value)| format!("<key>{name}</key>{}", string(value)))
        .collect();
    let minutes: String = entry
        .minutes()
        .map(|minute| format!("<dict><key>Minute</key><integer>{minute}</integer></dict>\n"))
        .collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- {} -->\n<plist version=\"1.0\">\n<dict>\n\
         <key>Label</key><string>{LABEL}</string>\n\
         <key>ProgramArguments</key>\n<array>\n{arguments}</array>\n\
         <key>EnvironmentVariables</key>\n<dict>\n{environment}</dict>\n\
         <key>StartCalendarInterval</key>\n<array>\n{minutes}</array>\n</dict>\n</plist>\n",
        description(entry.every)
    )
}
