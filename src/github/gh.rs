//! Running `gh`.

use std::collections::BTreeSet;
use std::process::Command;
use std::time::{Duration, Instant};

use log::debug;

use super::{Exchange, Failure, Transport};
use crate::cancel::Cancel;
use crate::child::{self, ChildError, Limits};
use crate::pull::{Excerpt, Host, WantedLog};

const MAX_REPLY_BYTES: u64 = 64 << 20;

/// Each of these makes `gh` decorate its output, or log the request.
const NOISY_VARIABLES: [&str; 4] = ["GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG"];

/// Without this, a newer `gh` refuses to print a log with colours. An older one refuses the flag.
const ALLOW_ESCAPES: &str = "--allow-escape-sequences";
/// `gh` takes a token from these before it looks for a stored login.
pub const TOKEN_VARIABLES: [&str; 4] =
    ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];

pub struct Gh {
    pub timeout: Duration,
    pub cancel: Cancel,
}

impl Default for Gh {
    fn default() -> Self {
        Self::new(Cancel::default())
    }
}

impl Gh {
    pub const DEFAULT_TIMEOUT_SECONDS: u32 = 30;

    pub fn new(cancel: Cancel) -> Self {
        Self { timeout: Duration::from_secs(Self::DEFAULT_TIMEOUT_SECONDS.into()), cancel }
    }

    /// Returns the number that `gh --version` prints, such as `2.23.0`.
    pub fn version(&self) -> Result<Option<String>, Failure> {
        let stdout = self.run(command(["--version"]), String::new())?.stdout;
        let text = String::from_utf8_lossy(&stdout);
        let number =
            text.strip_prefix("gh version ").and_then(|rest| rest.split_whitespace().next());
        Ok(number.map(Into::into))
    }

    /// Returns the hosts that `gh auth status` lists.
    pub fn hosts(&self) -> Result<BTreeSet<Host>, Failure> {
        self.hosts_of(command(["auth", "status"]))
    }

    /// Returns the hosts that `gh` knows without a token from the environment.
    pub fn stored_hosts(&self) -> Result<BTreeSet<Host>, Failure> {
        let mut status = command(["auth", "status"]);
        for variable in TOKEN_VARIABLES {
            status.env_remove(variable);
        }
        self.hosts_of(status)
    }

    fn hosts_of(&self, status: Command) -> Result<BTreeSet<Host>, Failure> {
        // The versions of `gh` differ in which stream they use. Each host is a line of its own.
        let Exchange { stdout, stderr, .. } = self.run(status, String::new())?;
        let text = format!("{}\n{stderr}", String::from_utf8_lossy(&stdout));
        Ok(text.lines().filter(|line| !line.starts_with(' ')).flat_map(str::parse).collect())
    }

    fn run(&self, command: Command, input: String) -> Result<Exchange, Failure> {
        let limits = Limits { time: self.timeout, output_bytes: Some(MAX_REPLY_BYTES) };
        match child::run(command, input.into(), limits, &self.cancel) {
            Ok(gh) => {
                Ok(Exchange { exit_code: gh.status.code(), stdout: gh.stdout, stderr: gh.stderr })
            }
            Err(ChildError::NotFound) => Err(Failure::GhMissing),
            Err(ChildError::Io(error)) => Err(Failure::GhUnusable(error.to_string())),
            Err(ChildError::TimedOut(limit)) => Err(Failure::TimedOut(limit)),
            Err(ChildError::TooLarge) => Err(Failure::TooLarge),
            Err(ChildError::Cancelled) => Err(Failure::Cancelled),
        }
    }
}

fn command<'a>(args: impl IntoIterator<Item = &'a str>) -> Command {
    let mut command = Command::new("gh");
    // With telemetry on, `gh` starts a detached sender that would outlive it.
    command.args(args).envs([
        ("NO_COLOR", "1"),
        ("GH_NO_UPDATE_NOTIFIER", "1"),
        ("GH_TELEMETRY", "false"),
    ]);
    for variable in NOISY_VARIABLES {
        command.env_remove(variable);
    }
    command
}

impl Transport for Gh {
    fn send(&self, host: Option<&Host>, body: String) -> Result<Exchange, Failure> {
        let mut args = vec!["api", "graphql", "--include", "--input", "-"];
        // Node ids have two spellings, and the database must always meet the same spelling.
        args.extend(["--header", "X-Github-Next-Global-ID: 1"]);
        // Older servers have `mergeStateStatus` only as a preview, and the others ignore this.
        args.extend(["--preview", "merge-info"]);
        args.extend(host.iter().flat_map(|host| ["--hostname", host.as_str()]));
        self.run(command(args), body)
    }

    fn excerpts(&self, host: Option<&Host>, logs: &[WantedLog]) -> Vec<Option<Excerpt>> {
        let deadline = Instant::now() + self.timeout;
        let help = self.run(command(["api", "--help"]), String::new());
        let knows_flag =
            help.is_ok_and(|help| String::from_utf8_lossy(&help.stdout).contains(ALLOW_ESCAPES));
        let mut excerpts = Vec::new();
        for (index, WantedLog { path, failed_step_at }) in logs.iter().enumerate() {
            let mut args = vec!["api", path];
            if knows_flag {
                args.push(ALLOW_ESCAPES);
            }
            args.extend(host.iter().flat_map(|host| ["--hostname", host.as_str()]));
            // The logs share one timeout, and a log that hangs must leave some of it to the others.
            let start = Instant::now();
            let left = deadline.saturating_duration_since(start);
            let timeout = if index + 1 < logs.len() { left / 2 } else { left };
            let log =
                Self { timeout, cancel: self.cancel.clone() }.run(command(args), String::new());
            let outcome = log.as_ref().map(|log| (log.exit_code, log.stdout.len()));
            debug!(
                "request {path}, {} ms: exit code and bytes {outcome:?}",
                start.elapsed().as_millis()
            );
            excerpts.push(match log {
                Ok(log) if log.exit_code == Some(0) => Excerpt::of(&log.stdout, *failed_step_at),
                _ => None,
            });
        }
        excerpts
    }

    fn pause(&self, duration: Duration) -> Result<(), Failure> {
        self.cancel.sleep(duration).map_err(|_| Failure::Cancelled)
    }
}
