//! A task of Windows' Task Scheduler.
//!
//! A task cannot set variables, and endpoint security raises an alert for a hidden `cmd.exe`. So
//! the entry is saved in a file, and the task has prwatch itself run that.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use serde::{Deserialize, Serialize};

use super::{Backend, Entry, Machine, description, files};
use crate::error::{Exit, Result};

const TASK: &str = "prwatch schedule";
const SAVED: &str = "schedule-task.json";

#[derive(Serialize, Deserialize)]
struct Saved {
    description: String,
    program: String,
    arguments: Vec<String>,
    environment: Vec<(String, String)>,
}

pub(super) struct TaskScheduler;

impl Backend for TaskScheduler {
    fn is_available(&self, _: &Machine) -> bool {
        true
    }

    fn read(&self, machine: &Machine) -> Result<Option<String>> {
        match files::read(&folder(machine).join(SAVED))? {
            Some(saved) if machine.succeeds("schtasks", &["/Query", "/TN", TASK]) => {
                Ok(Some(saved))
            }
            _ => Ok(None),
        }
    }

    fn install(&self, entry: &Entry, machine: &Machine) -> Result<()> {
        let folder = folder(machine);
        let definition = folder.join("schedule.xml");
        let saved = Saved {
            description: description(entry.every),
            program: entry.command[0].clone(),
            arguments: entry.command[1..].into(),
            environment: entry
                .environment
                .iter()
                .map(|(name, value)| ((*name).into(), value.clone()))
                .collect(),
        };
        let both = [
            (folder.join(SAVED), serde_json::json!(saved).to_string()),
            (definition.clone(), task(entry)),
        ];
        let create = ["/Create", "/F", "/TN", TASK, "/XML", &definition.to_string_lossy()];
        files::replace(&both, || machine.call("schtasks", &create, Vec::new()).map(drop))?;
        files::remove(&definition)
    }

    fn remove(&self, machine: &Machine) -> Result<()> {
        machine.call("schtasks", &["/Delete", "/F", "/TN", TASK], Vec::new())?;
        files::remove(&folder(machine).join(SAVED))
    }
}

fn folder(machine: &Machine) -> PathBuf {
    machine.config_folder.join("prwatch")
}

/// Runs the saved entry. Its folders go before those of the task's own `PATH`.
pub(super) fn run(machine: &Machine) -> Result<Exit> {
    let path = folder(machine).join(SAVED);
    let saved = files::read(&path)?.unwrap_or_default();
    let saved: Saved =
        serde_json::from_str(&saved).map_err(|error| files::failed(&path, &error.into()))?;
    let mut command = Command::new(&saved.program);
    for (name, value) in saved.environment {
        match env::var(&name) {
            Ok(own) if name == "PATH" => command.env(name, format!("{value};{own}")),
            _ => command.env(name, value),
        };
    }
    let status = command.args(saved.arguments).status();
    let status = status.map_err(|error| files::failed(saved.program.as_ref(), &error))?;
    Ok(if status.success() { Exit::Complete } else { Exit::Failed })
}

/// `conhost --headless` keeps a window from opening at every run.
fn task(entry: &Entry) -> String {
    // Character references keep the file ASCII, whatever encoding `schtasks` assumes.
    let reference = |c: char| {
        if c.is_ascii_alphanumeric() || r"\/: ._-".contains(c) {
            c.into()
        } else {
            format!("&#{};", u32::from(c))
        }
    };
    let program: String = entry.command[0].chars().map(reference).collect();
    format!(
        r#"<?xml version="1.0" ?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
<Triggers><TimeTrigger>
<StartBoundary>2020-01-01T00:{minute:02}:00</StartBoundary>
<Repetition><Interval>PT{every}M</Interval></Repetition>
</TimeTrigger></Triggers>
<Principals><Principal id="Author"><LogonType>InteractiveToken</LogonType></Principal></Principals>
<Settings>
<MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
<DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
<StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
</Settings>
<Actions Context="Author"><Exec>
<Command>conhost.exe</Command>
<Arguments>--headless "{program}" schedule run</Arguments>
</Exec></Actions>
</Task>
"#,
        minute = entry.first_minute,
        every = entry.every.minutes(),
    )
}
