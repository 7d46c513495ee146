//! A launch agent.

use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use itertools::Itertools;

use super::{Backend, Entry, Machine, description, files};
use crate::error::Result;
use crate::render::markup;

const LABEL: &str = "prwatch.schedule";
const PAUSES_IN_MILLISECONDS: [u64; 4] = [100, 300, 600, 1000];

pub(super) struct Launchd;

impl Backend for Launchd {
    fn is_available(&self, _: &Machine) -> bool {
        true
    }

    fn read(&self, machine: &Machine) -> Result<Option<String>> {
        files::read(&file(machine))
    }

    fn install(&self, entry: &Entry, machine: &Machine) -> Result<()> {
        let installed =
            files::replace(&[(file(machine), property_list(entry))], || reload(machine));
        if installed.is_err() && file(machine).exists() {
            // The earlier agent was unloaded for the new one, and may yet load again.
            let _ = reload(machine);
        }
        installed
    }

    fn remove(&self, machine: &Machine) -> Result<()> {
        unload(machine)?;
        files::remove(&file(machine))
    }
}

fn file(machine: &Machine) -> PathBuf {
    machine.home.join("Library").join("LaunchAgents").join(format!("{LABEL}.plist"))
}

fn domain(machine: &Machine) -> Result<String> {
    Ok(format!("gui/{}", machine.user_id()?))
}

fn unload(machine: &Machine) -> Result<()> {
    // This fails if the agent is not loaded, which is as good.
    machine.succeeds("launchctl", &["bootout", &format!("{}/{LABEL}", domain(machine)?)]);
    Ok(())
}

/// `bootout` returns before the agent is gone, and until then `bootstrap` fails.
fn reload(machine: &Machine) -> Result<()> {
    unload(machine)?;
    let (domain, file) = (domain(machine)?, file(machine));
    let args = ["bootstrap", &domain, &file.to_string_lossy()];
    for pause in PAUSES_IN_MILLISECONDS {
        if machine.succeeds("launchctl", &args) {
            return Ok(());
        }
        thread::sleep(Duration::from_millis(pause));
    }
    machine.call("launchctl", &args, Vec::new()).map(drop)
}

fn property_list(entry: &Entry) -> String {
    let string = |text: &str| format!("<string>{}</string>\n", markup(text));
    let arguments: String = entry.command.iter().map(|word| string(word)).collect();
    let variables = entry.environment.iter();
    let environment =
        variables.map(|(name, it)| format!("<key>{name}</key>{}", string(it))).join("");
    let minute = |at| format!("<dict><key>Minute</key><integer>{at}</integer></dict>\n");
    let minutes = entry.minutes().map(minute).join("");
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- {} -->\n<plist version=\"1.0\">\n<dict>\n\
         <key>Label</key><string>{LABEL}</string>\n\
         <key>ProgramArguments</key>\n<array>\n{arguments}</array>\n\
         <key>EnvironmentVariables</key>\n<dict>\n{environment}</dict>\n\
         <key>StartCalendarInterval</key>\n<array>\n{minutes}</array>\n</dict>\n</plist>\n",
        description(entry.every)
    )
}
