//! Running another program: no shell, a time limit, a cap on its output, and no process
//! left behind.
//!
//! The time limit is written by hand, because the crates that set one cannot cancel the wait.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

use crate::cancel::{Cancel, POLL};

const MAX_STDERR_BYTES: u64 = 64 << 10;

/// The children that are running, by their ids.
static RUNNING: Mutex<BTreeMap<u32, Box<dyn ChildWrapper>>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    /// Without a limit on the output, the output is discarded.
    pub output_bytes: Option<u64>,
}

pub struct Exited {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

#[derive(Debug, thiserror::Error)]
pub enum ChildError {
    #[error("it was not found")]
    NotFound,
    #[error("{0}")]
    Io(io::Error),
    #[error("it did not finish in {} s", .0.as_secs())]
    TimedOut(Duration),
    #[error("it printed too much")]
    TooLarge,
    #[error("it was cancelled")]
    Cancelled,
}

pub fn run(
    mut command: Command,
    input: Vec<u8>,
    limits: Limits,
    cancel: &Cancel,
) -> Result<Exited, ChildError> {
    cancel.check().map_err(|_| ChildError::Cancelled)?;
    let stdout = if limits.output_bytes.is_some() { Stdio::piped() } else { Stdio::null() };
    command.stdin(Stdio::piped()).stdout(stdout).stderr(Stdio::piped());
    let mut process = Process::spawn(command)?;

    // The threads are never joined, since a grandchild could hold a pipe open for ever.
    if let Some(mut stdin) = process.stdin.take() {
        // If the child exits without reading, its exit code says why.
        thread::spawn(move || stdin.write_all(&input));
    }
    let max_bytes = limits.output_bytes.unwrap_or(0);
    let stdout = collect(process.stdout.take(), max_bytes + 1);
    let stderr = collect(process.stderr.take(), MAX_STDERR_BYTES);

    let start = Instant::now();
    let keep_waiting = || match cancel.check() {
        Err(_) => Err(ChildError::Cancelled),
        Ok(()) if start.elapsed() >= limits.time => Err(ChildError::TimedOut(limits.time)),
        Ok(()) => Ok(()),
    };
    let stdout = loop {
        match stdout.recv_timeout(POLL) {
            Ok(read) => break read.map_err(ChildError::Io)?,
            Err(RecvTimeoutError::Disconnected) => break Vec::new(),
            Err(RecvTimeoutError::Timeout) => keep_waiting()?,
        }
    };
    if stdout.len() as u64 > max_bytes {
        return Err(ChildError::TooLarge);
    }
    let mut pause = Duration::from_micros(100);
    let status = loop {
        match process.try_wait().map_err(ChildError::Io)? {
            Some(status) => break status,
            None => keep_waiting()?,
        }
        thread::sleep(pause);
        pause = POLL.min(pause * 2);
    };
    let stderr = stderr.recv_timeout(POLL * 5).ok().and_then(Result::ok).unwrap_or_default();
    Ok(Exited { status, stdout, stderr: String::from_utf8_lossy(&stderr).into_owned() })
}

/// Ends every child, and lets no other start or return while the guard lives.
#[cfg(unix)]
pub fn end_all() -> impl Sized {
    let mut running = running();
    for child in running.values_mut() {
        let _ = child.start_kill();
    }
    running
}

fn running() -> MutexGuard<'static, BTreeMap<u32, Box<dyn ChildWrapper>>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A child that is ended however its owner returns. A wrapper script's own children end with it.
struct Process {
    id: u32,
    stdin: Option<ChildStdin>,
    stdout: Option<ChildStdout>,
    stderr: Option<ChildStderr>,
}

impl Process {
    fn spawn(command: Command) -> Result<Self, ChildError> {
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let mut running = running();
        let mut child = command.spawn().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => ChildError::NotFound,
            _ => ChildError::Io(error),
        })?;
        let (stdin, stdout, stderr) =
            (child.stdin().take(), child.stdout().take(), child.stderr().take());
        let id = child.id();
        running.insert(id, child);
        Ok(Self { id, stdin, stdout, stderr })
    }

    /// Returns the exit status once the child has ended by itself.
    fn try_wait(&self) -> io::Result<Option<ExitStatus>> {
        let mut running = running();
        let status = running.get_mut(&self.id).map_or(Ok(None), |child| child.try_wait())?;
        if status.is_some() {
            running.remove(&self.id);
        }
        Ok(status)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Some(mut child) = running().remove(&self.id) {
            // This fails only if the child has already ended.
            let _ = child.kill();
        }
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
                // A full pipe would block the child.
                let _ = io::copy(&mut pipe, &mut io::sink());
            }
        });
    }
    receiver
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_child_that_is_given_up_is_ended_with_its_own_children() {
        // The pipe has no more writers once the shell and its child have both ended.
        let (mut reader, writer) = io::pipe().unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", "sleep 600 & echo started; wait"]).stdout(writer);
        let process = Process::spawn(shell).unwrap();
        reader.read_exact(&mut [0; 8]).unwrap();
        drop(process);
        assert_eq!(reader.read(&mut [0]).unwrap(), 0);
    }
}
