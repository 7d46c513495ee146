//! Stopping work early, for Ctrl-C or a cancelled tool call.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// How long a wait may go without noticing that it was cancelled.
pub const POLL: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

/// Shared by the work and whoever may cancel it. A deferred signal cancels all work.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, SeqCst);
    }

    /// Whether the two are handles of the same work.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn check(&self) -> Result<(), Cancelled> {
        if self.0.load(SeqCst) || CAUGHT.load(SeqCst) != 0 { Err(Cancelled) } else { Ok(()) }
    }

    pub fn sleep(&self, duration: Duration) -> Result<(), Cancelled> {
        let start = Instant::now();
        while let Some(left) = duration.checked_sub(start.elapsed()) {
            self.check()?;
            thread::sleep(left.min(POLL));
        }
        self.check()
    }
}

/// The number of the signal that arrived, or zero.
static CAUGHT: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// While it is set, a signal ends the process at once, as if there were no handler.
static IS_IMMEDIATE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let is_immediate = Arc::new(AtomicBool::new(true));
    for signal in [SIGINT, SIGTERM] {
        // Without the handlers a signal ends the process at once, which loses nothing either.
        let _ = flag::register_conditional_default(signal, Arc::clone(&is_immediate))
            .and_then(|_| flag::register_usize(signal, Arc::clone(&CAUGHT), signal as usize));
    }
    is_immediate
});

/// Runs `work` so that Ctrl-C or SIGTERM cancels it, and it can clean up. See [`resume_signal`].
pub fn deferring_signals<T>(work: impl FnOnce() -> T) -> T {
    IS_IMMEDIATE.store(false, SeqCst);
    let result = work();
    IS_IMMEDIATE.store(true, SeqCst);
    result
}

/// Dies of the signal that was deferred, if any. That, unlike an exit, stops a calling shell's loop.
pub fn resume_signal() {
    if let Ok(signal @ 1..) = i32::try_from(CAUGHT.load(SeqCst)) {
        let _ = low_level::emulate_default_handler(signal);
    }
}
