//! Running `gh`: no shell, a time limit, a cap on its output, and no process left behind.

use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::{Exchange, Failure, Transport};
use crate::cancel::{Cancel, POLL};
use crate::model::Host;

const MAX_REPLY_BYTES: u64 = 64 << 20;
const MAX_STDERR_BYTES: u64 = 64 << 10;

/// Each of these makes `gh` decorate its output, or log the request.
const NOISY_VARIABLES: [&str; 4] = ["GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG"];

pub struct Gh {
    pub timeout: Duration,
    pub cancel: Cancel,
}

impl Gh {
    pub const DEFAULT_TIMEOUT_SECONDS: u32 = 30;

    pub fn new(cancel: Cancel) -> Self {
        Self { timeout: Duration::from_secs(Self::DEFAULT_TIMEOUT_SECONDS.into()), cancel }
    }

    /// The number that `gh --version` prints, such as `2.23.0`.
    pub fn version(&self) -> Result<Option<String>, Failure> {
        let stdout = self.run(&["--version"], String::new())?.stdout;
        let text = String::from_utf8_lossy(&stdout);
        let number = text.strip_prefix("gh version ").and_then(|it| it.split_whitespace().next());
        Ok(number.map(Into::into))
    }

    fn run(&self, args: &[&str], input: String) -> Result<Exchange, Failure> {
        self.cancel.check()?;
        let mut command = Command::new("gh");
        command.args(args).env("NO_COLOR", "1").env("GH_NO_UPDATE_NOTIFIER", "1");
        for variable in NOISY_VARIABLES {
            command.env_remove(variable);
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = Process(command.spawn().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Failure::GhMissing,
            _ => unusable(error),
        })?);
        let child = &mut process.0;

        // The threads are never joined: a child of `gh` could hold a pipe open for ever.
        if let Some(mut stdin) = child.stdin.take() {
            // If `gh` exits without reading, its exit code says why.
            thread::spawn(move || stdin.write_all(input.as_bytes()));
        }
        let stdout = collect(child.stdout.take(), MAX_REPLY_BYTES + 1);
        let stderr = collect(child.stderr.take(), MAX_STDERR_BYTES);

        let start = Instant::now();
        let stdout = self.wait(start, || match stdout.recv_timeout(POLL) {
            Ok(read) => read.map(Some),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(io::ErrorKind::BrokenPipe.into()),
        })?;
        if stdout.len() as u64 > MAX_REPLY_BYTES {
            return Err(Failure::TooLarge);
        }
        let status = self.wait(start, || {
            thread::sleep(Duration::from_micros(200));
            child.try_wait()
        })?;
        // Ctrl-C reaches `gh` too, and its death is then no outage.
        self.cancel.check()?;
        let stderr = stderr.recv_timeout(POLL * 5).ok().and_then(Result::ok).unwrap_or_default();
        let stderr = String::from_utf8_lossy(&stderr).into_owned();
        Ok(Exchange { exit_code: status.code(), stdout, stderr })
    }

    fn wait<T>(
        &self,
        start: Instant,
        mut poll: impl FnMut() -> io::Result<Option<T>>,
    ) -> Result<T, Failure> {
        loop {
            if let Some(value) = poll().map_err(unusable)? {
                return Ok(value);
            }
            self.cancel.check()?;
            if start.elapsed() >= self.timeout {
                return Err(Failure::TimedOut(self.timeout));
            }
        }
    }
}

impl Transport for Gh {
    fn send(&self, host: Option<&Host>, body: String) -> Result<Exchange, Failure> {
        let mut args = vec!["api", "graphql", "--include", "--input", "-"];
        // Node ids have two spellings, and the database must always meet the same one.
        args.extend(["--header", "X-Github-Next-Global-ID: 1"]);
        args.extend(host.iter().flat_map(|host| ["--hostname", host.as_str()]));
        self.run(&args, body)
    }

    fn pause(&self, duration: Duration) -> Result<(), Failure> {
        Ok(self.cancel.sleep(duration)?)
    }
}

/// Ends the process, however its owner returns.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        // Neither can fail in a way that leaves it running.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Reads up to `limit` bytes in the background.
fn collect(pipe: Option<impl Read + Send + 'static>, limit: u64) -> Receiver<io::Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel();
    if let Some(mut pipe) = pipe {
        thread::spawn(move || {
            let mut bytes = Vec::new();
            let read = pipe.by_ref().take(limit).read_to_end(&mut bytes);
            if sender.send(read.map(|_| bytes)).is_ok() {
                // A full pipe would block `gh`.
                let _ = io::copy(&mut pipe, &mut io::sink());
            }
        });
    }
    receiver
}

fn unusable(error: io::Error) -> Failure {
    Failure::GhUnusable(error.to_string())
}
