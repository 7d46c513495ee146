//! A Model Context Protocol server on standard input and output.
//!
//! One thread reads, so that a ping or a cancellation gets through at any time, and each call has a
//! thread of its own.
//!
//! The official SDK, `rmcp` 3.17, has no batches, answers no malformed line, and does not tell a
//! tool when its reply was flushed. A transport that added those would keep all of this folder but
//! `protocol`, and bring an async runtime and some twenty crates.

mod calls;
mod fit;
mod framing;
mod message;
mod protocol;
mod schema;
mod tools;

use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use serde_json::Value;

use self::calls::{Calls, Ticket};
use self::framing::Frames;
use self::message::{Id, Incoming, Message, RpcError};
use self::protocol::Revision;
use self::tools::{Answer, Call, Tools};
use crate::args::Reader;
use crate::config::Paths;
use crate::error::{Error, Result};
use crate::system::output::{print_error, print_json};
use crate::system::signals;

/// How long the calls under way may take once the input has closed.
const GRACE: Duration = Duration::from_secs(2);

/// What is owed for one message.
enum Task {
    Reply(Value),
    Call { id: Id, revision: Revision, call: Call, ticket: Ticket },
}

pub fn serve(paths: Paths, reader: Reader) -> Result<()> {
    signals::watch();
    let tools = Arc::new(Tools { paths, reader });
    let calls = Arc::new(Calls::default());
    // After a failed write the listener is left behind, since it may still be waiting for input.
    thread::spawn({
        let calls = Arc::clone(&calls);
        move || calls.close(listen(&tools, &calls).err())
    });
    calls.wait_for_close(GRACE).map_or(Ok(()), |error| Err(Error::Output(error)))
}

/// Answers what takes no time, and starts the calls, until the input ends.
fn listen(tools: &Arc<Tools>, calls: &Arc<Calls>) -> io::Result<()> {
    let mut frames = Frames::new(io::stdin().lock());
    let mut has_null_ids = false;
    // Input that cannot be read has ended.
    while let Ok(Some(frame)) = frames.next() {
        let Incoming { messages, is_batch } = Incoming::parse(&frame);
        let mut tasks: Vec<_> = messages
            .into_iter()
            .filter_map(|message| task(message, calls, &mut has_null_ids))
            .collect();
        if tasks.iter().all(|task| matches!(task, Task::Reply(_))) {
            perform(tasks, is_batch, tools, calls)?;
            continue;
        }
        // A call that holds the reader's news goes last in a batch, so that it holds it briefly.
        tasks.sort_by_key(|task| matches!(task, Task::Call { call, .. } if call.takes_news()));
        let slot = calls.wait_for_room();
        let tools = Arc::clone(tools);
        let calls = Arc::clone(calls);
        thread::spawn(move || {
            if let Err(error) = perform(tasks, is_batch, &tools, &calls) {
                calls.close(Some(error));
            }
            drop(slot);
        });
    }
    Ok(())
}

fn task(message: Message, calls: &Arc<Calls>, has_null_ids: &mut bool) -> Option<Task> {
    let (id, method, params) = match message {
        Message::Request { id, method, params } => (id, method, params),
        Message::Cancellation(id) => {
            calls.cancel(&id);
            return None;
        }
        Message::Invalid(id, error) => {
            let mut reply = message::reply(id.as_ref(), Err(error));
            if id.is_none() && *has_null_ids {
                reply["id"] = Value::Null;
            }
            return Some(Task::Reply(reply));
        }
        Message::Other => return None,
    };
    if method == "initialize" {
        *has_null_ids = protocol::wants_null_ids(&params);
    }
    let result = Revision::of(&params).and_then(|revision| match method.as_str() {
        "tools/call" => {
            let call = Call::parse(params)?;
            let ticket = calls.admit(&id, call.waits()).ok_or(RpcError::TooManyWaits)?;
            Ok(Task::Call { id: id.clone(), revision, call, ticket })
        }
        _ => {
            Ok(Task::Reply(message::reply(Some(&id), protocol::answer(&method, &params, revision))))
        }
    });
    Some(result.unwrap_or_else(|error| Task::Reply(message::reply(Some(&id), Err(error)))))
}

/// Runs the tasks, writes their replies, and only then moves the reader's place.
fn perform(tasks: Vec<Task>, is_batch: bool, tools: &Tools, calls: &Calls) -> io::Result<()> {
    let mut replies = Vec::new();
    let mut taken = None;
    for task in tasks {
        let (id, revision, call, ticket) = match task {
            Task::Reply(reply) => {
                replies.push(reply);
                continue;
            }
            Task::Call { id, revision, call, ticket } => (id, revision, call, ticket),
        };
        if call.takes_news() && taken.is_some() {
            replies.push(message::reply(Some(&id), Err(RpcError::NewsTwice)));
            continue;
        }
        let Answer { result, news } = tools.call(call, ticket.cancel());
        if ticket.cancel().check().is_ok() {
            replies.push(message::reply(Some(&id), Ok(revision.complete(result))));
            taken = news.map(|news| (news, ticket)).or(taken);
        }
    }

    // A client that has closed the input may not read the reply either.
    let is_heard = !calls.is_closing();
    let written = match &replies[..] {
        [] => Ok(()),
        [reply] if !is_batch => print_json(reply),
        replies => print_json(&replies),
    };
    if let Err(Error::Output(error)) = written {
        return Err(error);
    }
    // Writing can block, and the call may have been cancelled meanwhile.
    if let Some((news, _)) = taken.filter(|(_, ticket)| is_heard && ticket.cancel().check().is_ok())
        && let Err(error) = news.mark_shown()
    {
        print_error(&error);
    }
    Ok(())
}
