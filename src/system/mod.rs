//! What touches the machine, besides `gh` and the database.

pub mod browser;
pub mod git;
pub mod notify;
pub mod output;
pub mod progress;
pub mod scheduler;
pub mod signals;
pub mod verbose;

use std::process::Command;
use std::time::Duration;

use crate::cancel::Cancel;
use crate::child::{self, ChildError, Exited, Limits};
use crate::render::words;

/// This variable tells how to reach the desktop on Linux.
const SESSION_BUS: &str = "DBUS_SESSION_BUS_ADDRESS";

/// Runs one of the system's own tools, which answer at once or not at all.
fn run_tool(program: &str, args: &[&str], input: Vec<u8>) -> Result<Exited, ChildError> {
    let limits = Limits { time: Duration::from_secs(30), output_bytes: Some(16 << 20) };
    // prwatch reads a few of their messages, so those must not be translated.
    let mut command = Command::new(program);
    command.args(args).env("LC_ALL", "C");
    // Asked for a commit that a partial clone lacks, git would fetch it.
    command.env("GIT_NO_LAZY_FETCH", "1");
    child::run(command, input, limits, &Cancel::default())
}

/// Says why a program did not succeed, in its own words if it gave any.
fn complaint(exited: &Exited) -> String {
    match exited.stderr.lines().map(str::trim).find(|line| !line.is_empty()) {
        Some(line) => words::cut(line.trim_end_matches('.'), 200),
        None => format!("it ended with {}", exited.status),
    }
}
