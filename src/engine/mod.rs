//! The work that joins GitHub, the rules and the store. Nothing here prints.

mod aftermath;
mod backfill;
mod check;
mod ending;
mod explain;
mod fetch;
mod find;
mod follow;
mod quotes;
mod reader;
mod recover;
mod round;
mod show;
mod wait;

pub use backfill::{Backfilled, Detailed, Needs, Refreshed};
pub use check::{Checked, News};
pub use ending::{Ending, WaitResult, Waited};
pub use follow::Followed;
pub use reader::ReaderSession;
pub use show::Shown;
pub use wait::Wait;

use std::slice;

use itertools::Itertools;

use crate::warning::Warnings;

use crate::cancel::{Cancel, POLL};
use crate::config::Setup;
use crate::diff::{Account, Context, Stored};
use crate::error::Result;
use crate::github::{Client, Source, Transport};
use crate::progress::{Progress, Stage};
use crate::pull::{Fetched, Host, QueryVersion, Timestamp};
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

    /// Returns a client of the account's host, which assumes what the account was last found to lack.
    fn client_for(&self, account: &Account) -> Client<'a> {
        let mut client = self.client();
        client.turn_to(Some(&account.host), slice::from_ref(account));
        client
    }

    fn lock(&self) -> Result<Lock> {
        Lock::acquire(&self.setup.database, || self.wait_for_lock())
    }

    fn wait_for_lock(&self) -> Result<()> {
        self.progress.report(Stage::WaitingForLock);
        Ok(self.cancel.sleep(POLL)?)
    }

    fn context<'b>(
        &'b self,
        account: &'b Account,
        stored: &'b Stored,
        fetched: &'b Fetched,
        now: Timestamp,
    ) -> Context<'b> {
        let version = QueryVersion::lacking(&account.missing.lacks);
        Context { now, account, settings: &self.setup.config.settings, version, stored, fetched }
    }

    /// Returns the accounts in the database that a check would not fetch, as far as `gh` tells.
    pub fn unchecked_accounts(&self) -> Result<Vec<Account>> {
        let Some(store) = self.open_to_read()? else { return Ok(Vec::new()) };
        let mut accounts = store.accounts()?;
        drop(store);
        let mut client = self.client();
        for host in targets(&self.setup.config.hosts) {
            client.turn_to(host, &[]);
            match client.login() {
                Ok((viewer, _)) => accounts.retain(|account| !account.is(&viewer)),
                Err(_) => accounts.retain(|account| host.is_some_and(|host| *host != account.host)),
            }
        }
        Ok(accounts)
    }

    fn warnings(&self) -> Warnings {
        Warnings { accepts_hidden: self.setup.config.settings.accept_hidden, list: Vec::new() }
    }
}

/// Returns the hosts to ask. `None` is the host that `gh` itself would use.
pub fn targets(hosts: &[Host]) -> Vec<Option<&Host>> {
    if hosts.is_empty() { vec![None] } else { hosts.iter().unique().map(Some).collect() }
}
