//! The work that joins GitHub, the rules and the store. Nothing here prints.

pub mod backfill;
mod check;
mod status;

use std::path::Path;

pub use check::{Checked, Options, check};
pub use status::status;

use crate::cancel::{self, Cancel, POLL};
use crate::error::{Error, Result};
use crate::github::{Client, Failure, Gh, HostFailure};
use crate::model::Host;
use crate::store::Lock;
use crate::system::progress::Progress;

/// Whoever waits for the work: they may be told how it goes, and may call it off.
#[derive(Clone, Copy)]
pub struct Observer<'a> {
    pub progress: &'a Progress,
    pub cancel: &'a Cancel,
}

/// Runs `work` against GitHub. Ctrl-C stops it with no `gh` left running and the progress erased.
pub fn online<T>(gh: &Gh, progress: Progress, work: impl FnOnce(&mut Client, Observer) -> T) -> T {
    cancel::deferring_signals(move || {
        let observer = Observer { progress: &progress, cancel: &gh.cancel };
        work(&mut Client::new(gh, &progress), observer)
    })
}

fn lock(database: &Path, observer: Observer) -> Result<Lock> {
    Lock::acquire(database, || {
        observer.progress.say("Waiting for another prwatch to finish");
        observer.cancel.sleep(POLL).map_err(Error::from)
    })
}

/// The hosts to ask. `None` is the one that `gh` itself would use.
pub fn targets(hosts: &[Host]) -> Vec<Option<&Host>> {
    let mut targets = Vec::new();
    for host in hosts.iter().map(Some) {
        if !targets.contains(&host) {
            targets.push(host);
        }
    }
    if targets.is_empty() { vec![None] } else { targets }
}

/// What went wrong so far: each kind of failure once per host.
#[derive(Default)]
struct Troubles(Vec<HostFailure>);

impl Troubles {
    fn note(&mut self, host: Option<&Host>, failures: impl IntoIterator<Item = Failure>) {
        for failure in failures {
            let trouble = HostFailure { host: host.cloned(), failure };
            if !self.0.iter().any(|known| known.code() == trouble.code()) {
                self.0.push(trouble);
            }
        }
    }

    fn warnings(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|trouble| format!("{trouble}. {}", trouble.hint()))
    }
}
