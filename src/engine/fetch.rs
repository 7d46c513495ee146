//! The requests that follow the lists, and applying the rules to all that they bring.

use std::collections::BTreeMap;

use crate::diff::plan::Reread;
use crate::diff::{self, Account, Context, Diff, LeftoverMap, Stored, coverage, plan};
use crate::error::Result;
use crate::github::{Failure, Partial, Source, Unread};
use crate::pull::{
    Fetched, NodeId, QueryVersion, Repository, Role, Timestamp, Wanted, WantedProbe, WantedRuns,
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
    pub diff: Diff,
    pub reviews: Diff,
    pub repositories: Vec<Repository>,
}

impl Update {
    pub fn write(&self, writer: &Writer) -> Written {
        let account = writer.save_account(&self.account)?;
        // A pull request that turns out to be your own leaves the reviews before it joins those.
        for diff in [&self.reviews, &self.diff] {
            writer.apply(account, diff, self.now)?;
        }
        writer.refresh_repositories(&self.repositories)
    }
}

/// The requests that follow the lists, and all that they have brought so far.
pub(super) struct Fetch<'a> {
    pub source: &'a mut dyn Source,
    pub account: &'a Account,
    your_role: Role,
    pub settings: &'a Settings,
    pub now: Timestamp,
    pub stored: Stored,
    pub fetched: Fetched,
    pub unread_details: BTreeMap<NodeId, Unread>,
    pub unread_runs: BTreeMap<NodeId, Unread>,
    unprobed: BTreeMap<NodeId, Unread>,
    failures: Vec<Failure>,
}

impl<'a> Fetch<'a> {
    pub fn new(
        source: &'a mut dyn Source,
        account: &'a Account,
        your_role: Role,
        settings: &'a Settings,
        stored: Stored,
    ) -> Self {
        Self {
            source,
            account,
            your_role,
            settings,
            now: Timestamp::MIN,
            stored,
            fetched: Fetched::default(),
            unread_details: BTreeMap::new(),
            unread_runs: BTreeMap::new(),
            unprobed: BTreeMap::new(),
            failures: Vec::new(),
        }
    }

    /// Any request may find that the host lacks something, so the context is made anew each time.
    pub fn context(&self) -> Context<'a> {
        let version = QueryVersion::lacking(&self.source.missing().lacks);
        Context {
            now: self.now,
            account: self.account,
            settings: self.settings,
            version,
            your_role: self.your_role,
        }
    }

    pub fn details(&mut self, wanted: &[Wanted]) {
        let Partial { found, unread, failures } =
            self.source.details(wanted, &self.stored.timelines);
        self.fetched.lookups.extend(found);
        self.unread_details.extend(unread);
        self.failures.extend(failures);
    }

    pub fn probe(&mut self, wanted: &[WantedProbe]) {
        let Partial { found, unread, failures } = self.source.probe(wanted);
        for probe in found.into_values() {
            self.fetched.add_probe(probe);
        }
        self.unprobed.extend(unread);
        self.failures.extend(failures);
    }

    /// Reads the checks that have changed or are to be reread, as far as they are `chosen`.
    pub fn runs(&mut self, reread: Reread, chosen: impl Fn(&WantedRuns) -> bool) {
        let mut wanted = plan::runs(&self.stored, &self.fetched, reread, &self.context());
        wanted.retain(|wanted| chosen(wanted) && !self.unread_runs.contains_key(&wanted.id));
        let Partial { found, unread, failures } = self.source.runs(&wanted);
        self.fetched.runs.extend(found);
        self.unread_runs.extend(unread);
        self.failures.extend(failures);
    }

    pub fn ask_again(&mut self) {
        for _ in 0..TIMES_TO_ASK_AGAIN {
            let unknown = plan::unknown(&self.stored, &self.fetched, &self.context());
            let Partial { found, failures, .. } = self.source.ask_again(&unknown);
            self.fetched.merge_answers.extend(found);
            self.failures.extend(failures);
        }
    }

    pub fn leftovers(
        &self,
        before: &LeftoverMap,
        unread: &BTreeMap<NodeId, Unread>,
    ) -> LeftoverMap {
        let unread = unread.iter().map(|(id, unread)| (id.clone(), unread.failures));
        coverage::leftovers(before, unread, self.account, self.now)
    }

    pub fn warn(&self, warnings: &mut Warnings) {
        let host = &self.account.host;
        warnings.note(Some(host), self.failures.clone());
        let key = |id: &NodeId| match self.fetched.summary(id) {
            Some(summary) => Some(summary.pull.key.to_string()),
            None => self.stored.name_of(id, &self.fetched.listing),
        };
        warnings.note_unread(
            host,
            self.unread_details.iter().chain(&self.unread_runs).chain(&self.unprobed),
            key,
        );
    }

    /// Applies the rules. `after` is the account as it is to be saved.
    pub fn finish(&mut self, store: &Store, after: Account) -> Result<Update> {
        self.stored.finished_parents =
            store.finished_on(self.account, self.stored.passing_bases(&self.fetched))?;
        let repositories =
            self.fetched.summaries().map(|summary| Repository::clone(&summary.pull.key.repository));
        Ok(Update {
            account: Account { missing: self.source.missing(), ..after },
            now: self.now,
            diff: diff::diff(&self.stored, &self.fetched, &self.context()),
            reviews: Diff::default(),
            repositories: repositories.collect(),
        })
    }
}
