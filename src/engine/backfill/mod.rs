//! Adding the past to the log and the archive.
//!
//! A backfill fetches without the lock, so checks run meanwhile. It takes the lock for each write,
//! and under the lock decides again what is still to be written.

mod details;
mod outcomes;
mod period;

pub use self::period::{Detailed, Needs, Refreshed};

use super::check::back_up_if_due;
use super::{Engine, targets};
use crate::diff::{Account, Stored, Viewer, coverage, past};
use crate::error::{Error, Result};
use crate::github::{Client, HostFailure, Lists, Source};
use crate::progress::{Progress, Stage};
use crate::pull::{Details, Fetched, Horizon, ReviewedPull, Summary, Timestamp};
use crate::store::Store;
use crate::warning::{Warning, Warnings};

/// The backfill of one account.
struct Backfill<'a, 'client> {
    engine: Engine<'a>,
    client: &'a mut Client<'client>,
    viewer: Viewer,
    since: Timestamp,
    total: &'a mut Backfilled,
    warnings: &'a mut Warnings,
}

impl Engine<'_> {
    pub fn backfill(&self, since: Timestamp, with_details: bool) -> Result<Backfilled> {
        let known = {
            let lock = self.lock()?;
            let store = Store::open(&lock)?;
            store.verify_if_worthwhile()?;
            store.accounts()?
        };
        let progress = WithoutBatches(self.progress);
        let mut client = Client::new(self.transport, &progress);
        let mut total = Backfilled::default();
        let mut warnings = self.warnings();
        let mut failures = Vec::new();
        let hosts = targets(&self.setup.config.hosts);
        for host in hosts.iter().copied() {
            client.turn_to(host, &known);
            let mut lists = Lists::finished_only();
            match client.page(&mut lists, &|_| Horizon::at(since)) {
                Ok(page) => {
                    let viewer = page.viewer.clone();
                    let mut backfill = Backfill {
                        engine: *self,
                        client: &mut client,
                        viewer,
                        since,
                        total: &mut total,
                        warnings: &mut warnings,
                    };
                    backfill.log_outcomes(page, lists)?;
                    if with_details {
                        backfill.fetch_details(|_| true)?;
                        backfill.fetch_reviews(None)?;
                    }
                }
                Err(failure) => failures.push(HostFailure { host: host.cloned(), failure }),
            }
            self.cancel.check()?;
        }
        if failures.len() == hosts.len() {
            return Err(Error::GitHub(failures));
        }
        for failure in failures {
            warnings.add(Warning::Failed(failure));
        }
        let lock = self.lock()?;
        back_up_if_due(&mut Store::open(&lock)?, &mut warnings)?;
        Ok(Backfilled { warnings: warnings.list, ..total })
    }

    /// Gives the demo's account a past, as `backfill --details` would.
    pub fn import(
        &self,
        viewer: &Viewer,
        career: &[(Summary, Details)],
        reviewed: &[ReviewedPull],
    ) -> Result<()> {
        let lock = self.lock()?;
        let mut store = Store::open(&lock)?;
        let account = Account::of(viewer, &store.accounts()?);
        let (stored, fetched) = (Stored::default(), Fetched::default());
        let cx = self.context(&account, &stored, &fetched, viewer.now);
        let records: Vec<_> = (career.iter())
            .filter_map(|(summary, details)| past::record(summary, Some(details), &cx))
            .collect();
        let account = coverage::after_backfill(&account, viewer.now, Timestamp::MIN);
        store.write(|writer| writer.apply(&account, &records, viewer.now))?;
        Ok(store.write(|writer| writer.add_reviews(&account, reviewed))?)
    }
}

impl Backfill<'_, '_> {
    /// Runs `work` under the lock, with the account as it is at that moment.
    fn locked<T>(&self, work: impl FnOnce(&mut Store, Account) -> Result<T>) -> Result<T> {
        let lock = self.engine.lock()?;
        let mut store = Store::open(&lock)?;
        let account = Account::of(&self.viewer, &store.accounts()?);
        work(&mut store, account)
    }
}

/// Hides the progress within a batch, since a backfill reports its own.
struct WithoutBatches<'a>(&'a dyn Progress);

impl Progress for WithoutBatches<'_> {
    fn report(&self, stage: Stage) {
        if !matches!(stage, Stage::ReadingDetails { .. }) {
            self.0.report(stage);
        }
    }
}

/// What a backfill added.
#[derive(Debug, Default)]
pub struct Backfilled {
    pub merged: usize,
    /// The closes, landed or not.
    pub closed: usize,
    pub landed: usize,
    pub detailed: usize,
    /// On how many pull requests your reviews were fetched.
    pub reviewed: usize,
    /// How many pull requests have no details because GitHub no longer shows them.
    pub gone: usize,
    pub warnings: Vec<Warning>,
}
