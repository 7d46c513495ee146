//! One check: lock, fetch, apply the rules, and record it all in one transaction.

use std::collections::BTreeSet;

use super::fetch::{Fetch, Update};
use super::{Engine, ReaderSession, targets};
use crate::diff::{Account, Viewer, coverage, ingest};
use crate::error::{Error, Result};
use crate::github::{HostFailure, Source};
use crate::pull::Timestamp;
use crate::query::{Overview, Unseen, read};
use crate::store::{Lock, Store};
use crate::warning::{Warning, Warnings};

/// A check that is recorded and not yet shown. The reader's place is where it was.
pub struct Checked {
    pub news: News,
    /// The warnings that the reader's previous check did not give.
    pub new_warnings: Vec<Warning>,
}

/// What a check has written.
pub struct Recorded {
    pub checked_at: Timestamp,
    /// The accounts that were checked.
    pub accounts: Vec<Account>,
    pub is_first: bool,
    pub warnings: Vec<Warning>,
}

impl Engine<'_> {
    /// Checks, and returns up to `limit` of the deltas that the session has not seen.
    pub fn check(&self, session: &ReaderSession, limit: usize) -> Result<Checked> {
        self.check_from(&mut self.client(), session, limit)
    }

    pub fn check_from(
        &self,
        source: &mut dyn Source,
        session: &ReaderSession,
        limit: usize,
    ) -> Result<Checked> {
        let lock = self.lock()?;
        match self.attempt(&lock, source, session, limit) {
            Err(error) if error.is_damage() => {
                self.recover(&lock)?;
                self.attempt(&lock, source, session, limit)
            }
            result => result,
        }
    }

    /// Checks for no reader.
    pub fn refresh(&self) -> Result<Recorded> {
        let lock = self.lock()?;
        self.record(&mut Store::open(&lock)?, &mut self.client(), None)
    }

    fn attempt(
        &self,
        lock: &Lock,
        source: &mut dyn Source,
        session: &ReaderSession,
        limit: usize,
    ) -> Result<Checked> {
        let mut store = Store::open(lock)?;
        let recovery = store.recovery()?.map(Warning::Recovered);
        let recorded = match self.record(&mut store, source, Some(session)) {
            Err(error) if !error.is_damage() => return Err(error.after(recovery)),
            result => result?,
        };
        let Recorded { checked_at, accounts, is_first, warnings } = recorded;
        let warnings: Vec<_> = recovery.into_iter().chain(warnings).collect();

        let ignore = &self.setup.config.ignore;
        let reader = store.reader(session.reader())?;
        let mut unseen = read::unseen(&store, reader.place, None, ignore, limit)?;
        unseen.settled = read::settled_reviews(&store, &unseen.deltas)?;
        let is_new = |warning: &&Warning| !reader.warning_codes.contains(&warning.code());
        Ok(Checked {
            new_warnings: warnings.iter().filter(is_new).cloned().collect(),
            news: News {
                checked_at,
                warnings,
                unseen,
                overview: read::overview(&store, &accounts, ignore, checked_at)?,
                is_first,
            },
        })
    }

    fn record(
        &self,
        store: &mut Store,
        source: &mut dyn Source,
        session: Option<&ReaderSession>,
    ) -> Result<Recorded> {
        store.verify_if_worthwhile()?;
        if let Some(session) = session {
            // This precedes the fetch, so a reader whose first check fails still has its start.
            store.write(|writer| writer.enrol(session.reader()))?;
        }

        let known = store.accounts()?;
        let mut warnings = self.warnings();
        let mut failures = Vec::new();
        let updates = self.fetch_hosts(store, source, &known, &mut warnings, &mut failures)?;
        let checked_at = updates.iter().map(|update| update.now).max();
        if let Some(checked_at) = checked_at {
            let codes: BTreeSet<_> = warnings.list.iter().map(Warning::code).collect();
            let bots = &self.setup.config.settings.bots;
            store.write(|writer| {
                writer.apply_bots(bots, |you, timeline, finale| {
                    ingest::reassign(you, timeline, finale, bots)
                })?;
                updates.iter().try_for_each(|update| update.write(writer))?;
                writer.add_check(checked_at, &codes)
            })?;
        }
        if checked_at.is_some() || !known.is_empty() {
            back_up_if_due(store, &mut warnings)?;
        }

        let accounts = Vec::from_iter(updates.into_iter().map(|update| update.account));
        let checked_before = Vec::from_iter(known.iter().filter(|it| it.checked_at.is_some()));
        Ok(Recorded {
            checked_at: checked_at.ok_or(Error::GitHub(failures))?,
            is_first: accounts.iter().any(|now| !checked_before.iter().any(|it| it.is_same(now))),
            accounts,
            warnings: warnings.list,
        })
    }

    /// Returns an update for each host whose lists could be read, and adds a failure for
    /// each other.
    fn fetch_hosts(
        &self,
        store: &Store,
        source: &mut dyn Source,
        known: &[Account],
        warnings: &mut Warnings,
        failures: &mut Vec<HostFailure>,
    ) -> Result<Vec<Update>> {
        let config = &self.setup.config;
        let horizon = |viewer: &Viewer| coverage::horizon(&Account::of(viewer, known), viewer.now);
        let mut updates = Vec::<Update>::new();
        for host in targets(&config.hosts) {
            source.turn_to(host, known);
            match source.list(&horizon, config.settings.watches_reviews) {
                // Two names can lead to one host.
                Ok(listed) if updates.iter().any(|update| update.account.is(&listed.viewer)) => {}
                Ok(listed) => {
                    let account = Account::of(&listed.viewer, known);
                    let now = listed.viewer.now;
                    let fetch = Fetch::new(source, store, &account, &config.settings, now);
                    let mut update = fetch.check(listed, warnings)?;
                    self.add_aftermath(&mut update, &account, (source, store), warnings)?;
                    updates.push(update);
                }
                Err(failure) => {
                    let failure = HostFailure { host: host.cloned(), failure };
                    warnings.add(Warning::Failed(failure.clone()));
                    failures.push(failure);
                }
            }
            self.cancel.check()?;
        }
        Ok(updates)
    }
}

#[derive(Clone, Debug)]
pub struct News {
    pub checked_at: Timestamp,
    pub warnings: Vec<Warning>,
    pub unseen: Unseen,
    pub overview: Overview,
    /// Whether this was the first check of an account.
    pub is_first: bool,
}

/// What was recorded stands even if the backup fails.
pub(super) fn back_up_if_due(store: &mut Store, warnings: &mut Warnings) -> Result<()> {
    let clock = Timestamp::now();
    if store.is_backup_due(clock)? {
        match store.back_up(clock) {
            Err(error) if error.problem.is_damage() => return Err(error.into()),
            Err(error) => warnings.add(Warning::NoBackup(error.problem.to_string())),
            Ok(()) => {}
        }
    }
    Ok(())
}
