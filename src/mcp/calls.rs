//! Keeping track of the calls under way, and keeping their number bounded.

use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::message::{Id, MAX_WAITS};
use crate::cancel::Cancel;

/// With so many threads at work, the server reads no further until one has finished.
const MAX_THREADS: usize = 24;

#[derive(Default)]
pub(super) struct Calls {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    pending: Vec<Pending>,
    threads: usize,
    is_closing: bool,
    /// Why the output could not be written, if that is what ends the server.
    failure: Option<io::Error>,
}

struct Pending {
    id: Id,
    cancel: Cancel,
    waits: bool,
}

/// A call that has arrived and is not yet done with.
pub(super) struct Ticket(Arc<Calls>, Cancel);

/// The right to run a thread.
pub(super) struct Slot(Arc<Calls>);

impl Calls {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_while(&self, condition: impl FnMut(&mut State) -> bool) -> MutexGuard<'_, State> {
        self.changed.wait_while(self.state(), condition).unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns `None` for a wait when there are too many already.
    pub fn admit(self: &Arc<Self>, id: &Id, waits: bool) -> Option<Ticket> {
        let mut state = self.state();
        let is_waiting = |call: &&Pending| call.waits && call.cancel.check().is_ok();
        if waits && state.pending.iter().filter(is_waiting).count() >= MAX_WAITS {
            return None;
        }
        let cancel = Cancel::default();
        state.pending.push(Pending { id: id.clone(), cancel: cancel.clone(), waits });
        Some(Ticket(Arc::clone(self), cancel))
    }

    pub fn wait_for_room(self: &Arc<Self>) -> Slot {
        self.wait_while(|state| state.threads >= MAX_THREADS).threads += 1;
        Slot(Arc::clone(self))
    }

    pub fn cancel(&self, id: &Id) {
        self.state()
            .pending
            .iter()
            .filter(|call| call.id == *id)
            .for_each(|call| call.cancel.cancel());
    }

    pub fn close(&self, failure: Option<io::Error>) {
        let mut state = self.state();
        state.is_closing = true;
        state.failure = state.failure.take().or(failure);
        self.changed.notify_all();
    }

    pub fn is_closing(&self) -> bool {
        self.state().is_closing
    }

    /// Blocks until the server closes. The calls under way then get `grace`, and are cancelled.
    pub fn wait_for_close(&self, grace: Duration) -> Option<io::Error> {
        let mut state = self.wait_while(|state| !state.is_closing);
        for _ in ["to finish", "to stop"] {
            let waited = self.changed.wait_timeout_while(state, grace, |state| state.threads > 0);
            (state, _) = waited.unwrap_or_else(PoisonError::into_inner);
            state.pending.iter().for_each(|call| call.cancel.cancel());
        }
        state.failure.take()
    }
}

impl Ticket {
    pub fn cancel(&self) -> &Cancel {
        &self.1
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        // A client may already have used the call's id again.
        self.0.state().pending.retain(|call| !call.cancel.is(&self.1));
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.0.state().threads -= 1;
        self.0.changed.notify_all();
    }
}
