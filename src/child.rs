//! Running another program: no shell, a time limit, a cap on its output, and no process
//! left behind.
//!
//! This is written by hand because the crates that limit a child's time cannot cancel the wait.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::cancel::{Cancel, POLL};

const MAX_STDERR_BYTES: u64 = 64 << 10;

/// The ids of the children that are running. Each leads a process group of its own.
static RUNNING: Mutex<Vec<u32>> = Mutex::new(Vec::new());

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
    command: &mut Command,
    input: Vec<u8>,
    limits: Limits,
    cancel: &Cancel,
) -> Result<Exited, ChildError> {
    cancel.check().map_err(|_| ChildError::Cancelled)?;
    let stdout = if limits.output_bytes.is_some() { Stdio::piped() } else { Stdio::null() };
    let mut process =
        Process::spawn(command.stdin(Stdio::piped()).stdout(stdout).stderr(Stdio::piped()))?;

    // The threads are never joined, since a grandchild could hold a pipe open for ever.
    if let Some(mut stdin) = process.child.stdin.take() {
        // If the child exits without reading, its exit code says why.
        thread::spawn(move || stdin.write_all(&input));
    }
    let max_bytes = limits.output_bytes.unwrap_or(0);
    let stdout = collect(process.child.stdout.take(), max_bytes + 1);
    let stderr = collect(process.child.stderr.take(), MAX_STDERR_BYTES);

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
        match process.child.try_wait().map_err(ChildError::Io)? {
            Some(status) => break status,
            None => keep_waiting()?,
        }
        thread::sleep(pause);
        pause = POLL.min(pause * 2);
    };
    process.has_finished = true;
    let stderr = stderr.recv_timeout(POLL * 5).ok().and_then(Result::ok).unwrap_or_default();
    Ok(Exited { status, stdout, stderr: String::from_utf8_lossy(&stderr).into_owned() })
}

/// Ends every child, and lets no other start or return while the guard stats_rows.
#[cfg(unix)]
pub fn end_all() -> impl Sized {
    let running = running();
    running.iter().copied().for_each(end_group);
    running
}

fn running() -> MutexGuard<'static, Vec<u32>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A wrapper script's children share its process group, so they end with it.
#[cfg(unix)]
fn end_group(leader: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(leader) = Pid::from_raw(leader.cast_signed()) {
        // This fails only if the group has already ended.
        let _ = kill_process_group(leader, Signal::KILL);
    }
}

/// A child that is ended however its owner returns.
struct Process {
    child: Child,
    has_finished: bool,
}

impl Process {
    fn spawn(command: &mut Command) -> Result<Self, ChildError> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let mut running = running();
        let child = command.spawn().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => ChildError::NotFound,
            _ => ChildError::Io(error),
        })?;
        running.push(child.id());
        Ok(Self { child, has_finished: false })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !self.has_finished {
            #[cfg(unix)]
            end_group(self.child.id());
            // Neither call can fail in a way that leaves the child running.
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
        running().retain(|id| *id != self.child.id());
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
        let process = Process::spawn(&mut shell).unwrap();
        reader.read_exact(&mut [0; 8]).unwrap();
        drop((process, shell));
        assert_eq!(reader.read(&mut [0]).unwrap(), 0);
    }
}
