//! The work that joins GitHub, the rules and the store. Nothing here prints.

pub mod backfill;
mod check;
mod fetch;
mod find;
mod import;
pub mod read;
mod reader;
mod recover;
mod round;
mod show;
mod snooze;
mod wait;

pub use check::Checked;
pub use find::Target;
pub use reader::Audience;
pub use show::Shown;
pub use wait::Wait;

use crate::cancel::{Cancel, POLL};
use crate::config::Setup;
use crate::error::Result;
use crate::github::{Client, Transport};
use crate::model::progress::{Progress, Stage};
use crate::model::{Failure, Host, HostFailure, Warning};
use crate::store::Lock;

#[derive(Clone, Copy)]
pub struct Engine<'a> {
    pub setup: &'a Setup,
    pub transport: &'a dyn Transport,
    pub progress: &'a dyn Progress,
    pub cancel: &'a Cancel,
}

impl<'a> Engine<'a> {
    fn client(&self) -> Client<'a> {
        Client::new(self.transport, self.progress)
    }

    fn lock(&self) -> Result<Lock> {
        Lock::acquire(&self.setup.database, || self.wait_for_lock())
    }

    fn wait_for_lock(&self) -> Result<()> {
        self.progress.report(Stage::WaitingForLock);
        Ok(self.cancel.sleep(POLL)?)
    }

    fn warnings(&self) -> Warnings {
        Warnings { accepts_hidden: self.setup.config.rules.accept_hidden, list: Vec::new() }
    }
}

/// Returns the hosts to ask. `None` is the host that `gh` itself would use.
pub fn targets(hosts: &[Host]) -> Vec<Option<&Host>> {
    let mut targets = Vec::new();
    for host in hosts.iter().map(Some) {
        if !targets.contains(&host) {
            targets.push(host);
        }
    }
    if targets.is_empty() { vec![None] } else { targets }
}

/// What went wrong so far, with each kind of failure once per host.
struct Warnings {
    accepts_hidden: bool,
    list: Vec<Warning>,
}

impl Warnings {
    /// Notes the failures that are not accepted, and returns whether there were any.
    fn note(&mut self, host: Option<&Host>, failures: impl IntoIterator<Item = Failure>) -> bool {
        let mut has_any = false;
        for failure in failures {
            if !(self.accepts_hidden && failure.is_hiding()) {
                has_any = true;
                self.add(Warning::Failed(HostFailure { host: host.cloned(), failure }));
            }
        }
        has_any
    }

    fn add(&mut self, warning: Warning) {
        if !self.list.iter().any(|known| known.code() == warning.code()) {
            self.list.push(warning);
        }
    }
}
