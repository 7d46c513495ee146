//! A task of Windows' Task Scheduler. A task cannot set variables, so it runs a batch file.

use std::path::PathBuf;

use super::{Backend, Entry, Machine, description, files};
use crate::error::Result;

const TASK: &str = "prwatch schedule";
const SCRIPT: &str = "schedule.cmd";

pub(super) struct TaskScheduler;

impl Backend for TaskScheduler {
    fn is_available(&self, _: &Machine) -> bool {
        true
    }

    fn read(&self, machine: &Machine) -> Result<Option<String>> {
        let script = files::read(&folder(machine).join(SCRIPT))?;
        Ok(script.filter(|_| machine.succeeds("schtasks", &["/Query", "/TN", TASK])))
    }

    fn install(&self, entry: &Entry, machine: &Machine) -> Result<()> {
        let folder = folder(machine);
        let definition = folder.join("schedule.xml");
        let both = [
            (folder.join(SCRIPT), script(entry)),
            (definition.clone(), task(entry, &folder.to_string_lossy())),
        ];
        let create = ["/Create", "/F", "/TN", TASK, "/XML", &definition.to_string_lossy()];
        files::replace(&both, || machine.call("schtasks", &create, Vec::new()).map(drop))?;
        files::remove(&definition)
    }

    fn remove(&self, machine: &Machine) -> Result<()> {
        machine.call("schtasks", &["/Delete", "/F", "/TN", TASK], Vec::new())?;
        files::remove(&folder(machine).join(SCRIPT))
    }
}

fn folder(machine: &Machine) -> PathBuf {
    machine.config_folder.join("prwatch")
}

/// No path on Windows holds a double quote, so only `%` needs escaping inside quotes.
fn script(entry: &Entry) -> String {
    let escape = |text: &str| text.replace('%', "%%");
    let set = |(name, value): &(&str, String)| match *name {
        "PATH" => format!("set \"PATH={};%PATH%\"", escape(value)),
        _ => format!("set \"{name}={}\"", escape(value)),
    };
    let command: Vec<_> =
        entry.command.iter().map(|word| format!("\"{}\"", escape(word))).collect();
    // The code page makes cmd read the rest of the file as UTF-8.
    let head =
        ["@echo off".into(), format!("rem {}", description(entry.every)), "chcp 65001 >nul".into()];
    let lines =
        head.into_iter().chain(entry.environment.iter().map(set)).chain([command.join(" ")]);
    lines.map(|line| line + "\r\n").collect()
}

/// `conhost --headless` keeps a window from opening at every run.
fn task(entry: &Entry, folder: &str) -> String {
    // Character references keep the file ASCII, whatever encoding `schtasks` assumes.
    let reference = |c: char| {
        if c.is_ascii_alphanumeric() || r"\/: ._-".contains(c) {
            c.into()
        } else {
            format!("&#{};", u32::from(c))
        }
    };
    let folder: String = folder.chars().map(reference).collect();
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
<Arguments>--headless cmd.exe /d /c .\{SCRIPT}</Arguments>
<WorkingDirectory>{folder}</WorkingDirectory>
</Exec></Actions>
</Task>
"#,
        minute = entry.first_minute,
        every = entry.every.minutes(),
    )
}
