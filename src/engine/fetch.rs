//! The requests that follow the lists, and applying the rules to all that they bring.

use std::collections::BTreeMap;

use log::debug;

use crate::diff::plan::{self, Priority, Reread};
use crate::diff::{self, Account, Context, Record, Stored, coverage};
use crate::error::Result;
use crate::github::{Failure, Listed, Partial, Source, Unread};
use crate::pull::{
    Fetched, Lookup, NodeId, Omission, QueryVersion, Repository, Role, Timestamp, WantedRuns,
};
use crate::store::{Store, Writer, Written};
use crate::turn::Settings;
use crate::warning::Warnings;

/// How often GitHub is asked again about `UNKNOWN`.
const TIMES_TO_ASK_AGAIN: usize = 2;

/// What one account has to record.
pub(super) struct Update {
    pub account: Account,
    pub now: Timestamp,
    pub records: Vec<Record>,
    pub repositories: Vec<Repository>,
}

impl Update {
    pub fn write(&self, writer: &Writer) -> Written {
        writer.apply(&self.account, &self.records, self.now)?;
        writer.refresh_repositories(&self.repositories)
    }
}

/// The requests for one account, and all that they have brought so far.
pub(super) struct Fetch<'a> {
    source: &'a mut dyn Source,
    store: &'a Store,
    account: &'a Account,
    settings: &'a Settings,
    now: Timestamp,
    pub stored: Stored,
    pub fetched: Fetched,
    unread_details: BTreeMap<NodeId, Unread>,
    unread_runs: BTreeMap<NodeId, Unread>,
    unprobed: BTreeMap<NodeId, Unread>,
    failures: Vec<Failure>,
}

impl<'a> Fetch<'a> {
    pub fn new(
        source: &'a mut dyn Source,
        store: &'a Store,
        account: &'a Account,
        settings: &'a Settings,
        now: Timestamp,
    ) -> Self {
        Self {
            source,
            store,
            account,
            settings,
            now,
            stored: Stored::default(),
            fetched: Fetched::default(),
            unread_details: BTreeMap::new(),
            unread_runs: BTreeMap::new(),
            unprobed: BTreeMap::new(),
            failures: Vec::new(),
        }
    }

    /// Completes the check of an account whose lists have been read.
    pub fn check(mut self, listed: Listed, warnings: &mut Warnings) -> Result<Update> {
        let (account, Listed { mut discovery, holes, .. }) = (self.account, listed);
        for (via, failure) in holes {
            // A review whose own hit fails is out of sight, and says nothing about the others.
            let leaves_doubt =
                via.role() == Role::Author || matches!(failure, Failure::SearchFailed(_));
            let omission = if failure.is_hiding() { Omission::Hidden } else { Omission::Failed };
            if warnings.note(Some(&account.host), [failure]) && leaves_doubt {
                discovery.omissions.insert((via, omission));
            }
        }
        self.stored.snapshots = self.store.watched(account)?;
        self.stored.follows = self.store.follows(account)?;
        let met = discovery.summaries.keys().chain(discovery.sightings.keys());
        let unwatched = met.filter(|id| !self.stored.snapshots.contains_key(id));
        self.stored.log = self.store.logged(account, unwatched)?;
        self.load(&Vec::from_iter(self.stored.active_ids().cloned()))?;
        self.fetched.discovery = discovery;

        if plan::runs_go_first(&self.context()) {
            self.details(Priority::Outcome)?;
            self.runs(Reread::Daily, |wanted| account.leftovers.runs.contains_key(&wanted.id));
        }
        self.details(Priority::OwnDaily)?;
        self.probe();
        self.details(Priority::OthersDaily)?;
        self.runs(Reread::Daily, |_| true);
        self.ask_again();

        let cx = self.context();
        let mut after = coverage::after_check(&cx);
        for (leftovers, unread) in [
            (&mut after.leftovers.details, &self.unread_details),
            (&mut after.leftovers.runs, &self.unread_runs),
        ] {
            let unread = unread.iter().map(|(id, unread)| (id.clone(), unread.failures));
            *leftovers = coverage::leftovers(leftovers, unread, &cx);
        }
        self.finish(after, warnings)
    }

    /// Any request may find that the host lacks something, so the context is made anew each time.
    pub fn context(&self) -> Context<'_> {
        Context {
            now: self.now,
            account: self.account,
            settings: self.settings,
            version: QueryVersion::lacking(&self.source.missing().lacks),
            stored: &self.stored,
            fetched: &self.fetched,
        }
    }

    /// Reads what the database has on the pull requests, for the rules to go by.
    fn load(&mut self, ids: &[NodeId]) -> Result<()> {
        let ids = Vec::from_iter(ids.iter().filter(|id| !self.stored.timelines.contains_key(id)));
        self.stored.log.extend(self.store.logged(self.account, ids.iter().copied())?);
        self.stored.timelines.extend(self.store.timelines(self.account, ids)?);
        Ok(())
    }

    /// Fetches the details that are needed and have not been tried, down to that priority.
    fn details(&mut self, lowest: Priority) -> Result<()> {
        let cx = self.context();
        let mut wanted = Vec::new();
        for entry in plan::details(&cx) {
            let id = &entry.wanted.id;
            if entry.priority <= lowest && !self.unread_details.contains_key(id) {
                let name = cx.name_of(id).unwrap_or_else(|| id.0.clone());
                debug!("{name}: fetching the details: {}", entry.need);
                wanted.push(entry.wanted);
            }
        }
        self.load(&Vec::from_iter(wanted.iter().map(|wanted| wanted.id.clone())))?;
        let partial = self.source.details(&wanted, &self.stored.timelines);
        self.add_details(partial);
        Ok(())
    }

    pub fn add_details(&mut self, Partial { found, unread, failures }: Partial<Lookup>) {
        self.unprobed.retain(|id, _| !found.contains_key(id));
        self.fetched.lookups.extend(found);
        self.unread_details.extend(unread);
        self.failures.extend(failures);
    }

    pub fn probe(&mut self) {
        let wanted = plan::probes(&self.context());
        let Partial { found, unread, failures } = self.source.probe(&wanted);
        for probe in found.into_values() {
            self.fetched.add_probe(probe);
        }
        self.unprobed.extend(unread);
        self.failures.extend(failures);
    }

    /// Reads the checks that have changed or are to be reread, as far as they are `chosen`.
    pub fn runs(&mut self, reread: Reread, chosen: impl Fn(&WantedRuns) -> bool) {
        let mut wanted = plan::runs(reread, &self.context());
        wanted.retain(|wanted| chosen(wanted) && !self.unread_runs.contains_key(&wanted.id));
        let Partial { found, unread, failures } = self.source.runs(&wanted);
        self.fetched.runs.extend(found);
        self.unread_runs.extend(unread);
        self.failures.extend(failures);
    }

    pub fn ask_again(&mut self) {
        for _ in 0..TIMES_TO_ASK_AGAIN {
            let unknown = plan::unknown(&self.context());
            let Partial { found, failures, .. } = self.source.ask_again(&unknown);
            self.fetched.merge_answers.extend(found);
            self.failures.extend(failures);
        }
    }

    pub fn warn(&self, warnings: &mut Warnings) {
        let (host, cx) = (&self.account.host, self.context());
        warnings.note(Some(host), self.failures.clone());
        let unread = self.unread_details.iter().chain(&self.unread_runs).chain(&self.unprobed);
        warnings.note_unread(host, unread, |id| cx.name_of(id));
    }

    /// Applies the rules. `after` is the account as it is to be saved.
    pub fn finish(&mut self, after: Account, warnings: &mut Warnings) -> Result<Update> {
        self.warn(warnings);
        let seen = self.fetched.summaries().map(|summary| &*summary.pull.key.repository);
        Ok(Update {
            account: Account { missing: self.source.missing(), ..after },
            now: self.now,
            records: diff::diff(&self.context()),
            repositories: seen.cloned().collect(),
        })
    }
}
