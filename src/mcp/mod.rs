//! A Model Context Protocol server on standard input and output.
//!
//! One thread reads, so that a ping or a cancellation gets through during a call. Another runs the
//! calls, in order. It is written here, and not on an SDK, because the reader's place may move only
//! once the reply is flushed.

mod fit;
mod framing;
mod message;
mod schema;
mod tools;

use std::collections::HashMap;
use std::io::{self, BufRead};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use self::framing::Frames;
use self::message::{Id, Message, RpcError};
use self::tools::{Call, Tools};
use crate::cancel::{self, Cancel};
use crate::cli::Files;
use crate::error::Result;
use crate::model::Reader;
use crate::system::output::{advise, print_json};

/// Newest first.
const VERSIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

/// How long the calls under way may take once the input has closed.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Default)]
struct Server {
    /// The calls that have arrived and are not yet answered.
    pending: Mutex<HashMap<Id, Cancel>>,
    is_closing: AtomicBool,
}

struct Job {
    id: Id,
    call: Call,
    cancel: Cancel,
}

pub fn serve(files: Files, reader: Reader) -> Result<()> {
    let server = Arc::new(Server::default());
    let (jobs, queue) = mpsc::channel();
    let (finished, on_finish) = mpsc::channel::<()>();
    // After a failed write it is left behind, since it may still be waiting for input.
    let listener = thread::spawn({
        let server = Arc::clone(&server);
        move || {
            let listened = server.listen(io::stdin().lock(), jobs);
            server.is_closing.store(true, SeqCst);
            let _ = on_finish.recv_timeout(GRACE);
            server.pending().values().for_each(Cancel::cancel);
            listened
        }
    });
    server.work(&queue, &Tools { files, reader })?;
    drop(finished);
    Ok(listener.join().unwrap_or(Ok(()))?)
}

impl Server {
    fn pending(&self) -> MutexGuard<'_, HashMap<Id, Cancel>> {
        self.pending.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Answers what takes no time, and queues the calls, until the input ends.
    fn listen(&self, input: impl BufRead, jobs: Sender<Job>) -> io::Result<()> {
        let mut frames = Frames::new(input);
        while let Some(frame) = frames.next()? {
            let (id, method, params) = match Message::parse(&frame) {
                Message::Request { id, method, params } => (id, method, params),
                Message::Cancellation(id) => {
                    self.pending().get(&id).inspect(|cancel| cancel.cancel());
                    continue;
                }
                Message::Invalid(id, error) => {
                    print_json(&message::reply(id.as_ref(), Err(error)))?;
                    continue;
                }
                Message::Other => continue,
            };
            let result = match method.as_str() {
                "initialize" => Ok(initialize(&params)),
                "ping" => Ok(json!({})),
                "tools/list" => Ok(schema::tools()),
                "tools/call" => match Call::parse(&params) {
                    Ok(call) => {
                        let cancel = Cancel::default();
                        self.pending().insert(id.clone(), cancel.clone());
                        // The worker is gone only if the output is.
                        let _ = jobs.send(Job { id, call, cancel });
                        continue;
                    }
                    Err(error) => Err(error),
                },
                _ => Err(RpcError::UnknownMethod),
            };
            print_json(&message::reply(Some(&id), result))?;
        }
        Ok(())
    }

    fn work(&self, queue: &Receiver<Job>, tools: &Tools) -> io::Result<()> {
        for Job { id, call, cancel } in queue {
            let mut answer = tools.call(call, &cancel);
            if cancel.check().is_err() {
                // Nobody reads a reply now, and a warning must not vanish with it.
                advise(&answer.warnings);
                cancel::resume_signal();
            } else {
                // A client that has closed the input may not read the reply either.
                let is_heard = !self.is_closing.load(SeqCst);
                print_json(&message::reply(Some(&id), Ok(answer.result.take())))?;
                // Writing can block, and the call may have been cancelled meanwhile.
                if is_heard
                    && cancel.check().is_ok()
                    && let Err(error) = answer.mark_shown()
                {
                    advise(&error.advice());
                }
            }
            // A client may already have used the id again.
            self.pending().retain(|_, pending| !pending.is(&cancel));
        }
        Ok(())
    }
}

/// Agrees to the client's version, or else offers the newest.
fn initialize(params: &Value) -> Value {
    let agreed = VERSIONS.into_iter().find(|version| params["protocolVersion"] == *version);
    json!({
        "protocolVersion": agreed.unwrap_or(VERSIONS[0]),
        "capabilities": { "tools": {} },
        "serverInfo": { "name": "prwatch", "version": env!("CARGO_PKG_VERSION") },
    })
}
