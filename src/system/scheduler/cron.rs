//! A marked region in the user's crontab.

use itertools::Itertools;

use super::{Backend, Entry, Machine, complaint, description, tool_failed};
use crate::child::ChildError;
use crate::error::{Error, Result};
use crate::render::shell_word;

const BEGIN: &str = "# BEGIN PRWATCH";
const END: &str = "# END PRWATCH";

/// Some crons silently cut a longer command.
const MAX_COMMAND_BYTES: usize = 990;

pub(super) struct Cron;

impl Backend for Cron {
    fn is_available(&self, machine: &Machine) -> bool {
        !matches!((machine.run)("crontab", &["-l"], Vec::new()), Err(ChildError::NotFound))
    }

    fn read(&self, machine: &Machine) -> Result<Option<String>> {
        let (_, ours) = split(&crontab(machine)?)?;
        Ok(if ours.is_empty() { None } else { Some(String::from_utf8_lossy(&ours).into()) })
    }

    fn install(&self, entry: &Entry, machine: &Machine) -> Result<()> {
        let (mut table, _) = split(&crontab(machine)?)?;
        if table.last().is_some_and(|last| *last != b'\n') {
            table.push(b'\n');
        }
        table.extend(region(entry)?.bytes());
        machine.call("crontab", &["-"], table).map(drop)
    }

    fn remove(&self, machine: &Machine) -> Result<()> {
        machine.call("crontab", &["-"], split(&crontab(machine)?)?.0).map(drop)
    }
}

/// Taking any other failure for an empty table would wipe the user's own entries.
fn crontab(machine: &Machine) -> Result<Vec<u8>> {
    match (machine.run)("crontab", &["-l"], Vec::new()) {
        Ok(exited) if exited.status.success() => Ok(exited.stdout),
        Ok(exited) if says_empty(&exited.stderr) => Ok(Vec::new()),
        Ok(exited) => Err(tool_failed("crontab", &["-l"], &complaint(&exited))),
        Err(ChildError::NotFound) => Ok(Vec::new()),
        Err(error) => Err(tool_failed("crontab", &["-l"], &error.to_string())),
    }
}

/// The second wording is that of BusyBox.
fn says_empty(complaint: &str) -> bool {
    complaint.contains("no crontab")
        || (complaint.contains("can't open") && complaint.contains("No such file"))
}

/// Returns the user's own lines, and prwatch's.
fn split(table: &[u8]) -> Result<(Vec<u8>, Vec<u8>)> {
    let mut theirs = Vec::new();
    let mut ours = Vec::new();
    let mut is_inside = false;
    for line in table.split_inclusive(|byte| *byte == b'\n') {
        is_inside |= line.starts_with(BEGIN.as_bytes());
        if is_inside { &mut ours } else { &mut theirs }.extend(line);
        is_inside &= !line.starts_with(END.as_bytes());
    }
    if is_inside {
        let cause = format!("the crontab has the line `{BEGIN}`, and no `{END}` after it");
        return Err(Error::System {
            cause,
            hint: "Remove prwatch's lines with `crontab -e`, and try again.",
        });
    }
    Ok((theirs, ours))
}

fn region(entry: &Entry) -> Result<String> {
    let variables = entry.environment.iter().map(|(name, value)| format!("{name}={}", word(value)));
    let mut command = variables.chain(entry.command.iter().map(|argument| word(argument)));
    // Cron would mail the output, and the notification has already told it.
    let command = command.join(" ") + " >/dev/null 2>&1";
    if command.len() > MAX_COMMAND_BYTES {
        let cause = format!("the command for cron is over its limit of {MAX_COMMAND_BYTES} bytes");
        return Err(Error::BadInput {
            cause,
            hint: "Use shorter paths for the database and the config.",
        });
    }
    let minutes = format!("{}-59/{}", entry.first_minute, entry.every.minutes());
    let minutes =
        if entry.minutes().count() == 1 { entry.first_minute.to_string() } else { minutes };
    Ok(format!(
        "{BEGIN}: {}. `prwatch schedule` rewrites these lines.\n\
         {minutes} * * * * {command}\n{END}\n",
        description(entry.every)
    ))
}

/// Most crons read `%` as the end of the command, even inside quotes, unless a backslash escapes
/// it. BusyBox leaves that backslash in, so it must stand outside the quotes, where the shell drops
/// it. A backslash of the text would escape what follows, so it is followed by a pair of quotes.
pub(super) fn word(text: &str) -> String {
    let quoted = |part: &str| part.split_inclusive('\\').map(shell_word).collect::<String>();
    text.split('%').map(quoted).join(r"\%")
}
