//! Fetching what one account's lists leave in doubt, and applying the rules to all of it.

use std::collections::{BTreeMap, BTreeSet};

use super::{Warning, Warnings};
use crate::diff::plan::Reread;
use crate::diff::{self, Account, Context, Diff, LeftoverMap, Stored, coverage, plan};
use crate::error::Result;
use crate::github::{Failure, HostFailure, Listed, Partial, Source, Unread};
use crate::pull::{
    Fetched, Host, Key, Listing, NodeId, QueryVersion, Repository, ReviewHit, Timestamp, Wanted,
    WantedProbe, WantedRuns, YourRole,
};
use crate::store::{Selection, Store, Writer, Written};
use crate::turn::Settings;

/// How often GitHub is asked again about `UNKNOWN`.
const TIMES_TO_ASK_AGAIN: usize = 2;

/// What one account has to record.
pub(super) struct Update {
    pub account: Account,
    pub now: Timestamp,
    pub diff: Diff,
    reviews: Diff,
    repositories: Vec<Repository>,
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

/// Completes the check of an account whose lists have been read.
pub(super) fn all(
    store: &Store,
    source: &mut dyn Source,
    account: &Account,
    listed: Listed,
    settings: &Settings,
    warnings: &mut Warnings,
) -> Result<Update> {
    let Listed { viewer, mut listing, holes } = listed;
    let review_hits = listing.reviews.take();
    let is_listed = !warnings.note(Some(&account.host), holes.list);
    let is_searched = !warnings.note(Some(&account.host), holes.search);

    let mut stored = Stored {
        watched: store.watched(account, Selection::All(YourRole::Author))?,
        ..Stored::default()
    };
    let met = listing.summaries.keys().chain(listing.hits.iter().map(|hit| &hit.id));
    let unwatched: BTreeSet<_> = met.filter(|id| !stored.watched.contains_key(id)).collect();
    stored.log = store.logged(account, unwatched)?;

    let mut fetch = Fetch::new(source, account, YourRole::Author, settings, stored);
    fetch.now = viewer.now;
    fetch.fetched.listing = Listing { has_holes: !(is_listed && is_searched), ..listing };
    let plan = plan::details(&fetch.stored, &fetch.fetched.listing, &fetch.context());
    let wanted = plan.wanted.iter().map(|wanted| &wanted.id);
    let judged: BTreeSet<_> = wanted.chain(fetch.stored.open_ids()).cloned().collect();
    fetch.stored.timelines = store.timelines(account, &judged)?;
    fetch.stored.log.extend(store.logged(account, &judged)?);

    if plan::runs_go_first(&fetch.context()) {
        let (outcomes, others) = plan.wanted.split_at(plan.outcomes);
        fetch.details(outcomes);
        fetch.runs(Reread::Daily, |wanted| account.leftovers.runs.contains_key(&wanted.id));
        fetch.details(others);
    } else {
        fetch.details(&plan.wanted);
    }
    fetch.probe(&plan::probes(&fetch.stored, &fetch.fetched, &fetch.context()));
    fetch.runs(Reread::Daily, |_| true);
    fetch.ask_again();

    let mut after = coverage::after_check(&fetch.context(), is_listed, is_searched);

    after.leftovers.details = fetch.leftovers(&account.leftovers.details, &fetch.unread_details);
    after.leftovers.runs = fetch.leftovers(&account.leftovers.runs, &fetch.unread_runs);
    fetch.warn(warnings);
    let mut update = fetch.finish(store, after)?;
    add_reviews(&mut update, fetch, review_hits, store, warnings)?;
    Ok(update)
}

/// The reviews come last, so that no failure of theirs holds up the news of your own pull requests.
fn add_reviews(
    update: &mut Update,
    own: Fetch,
    mut hits: Option<BTreeMap<NodeId, ReviewHit>>,
    store: &Store,
    warnings: &mut Warnings,
) -> Result<()> {
    let Fetch { source, account, settings, now, stored, fetched, .. } = own;
    let is_own = |id: &NodeId| stored.watched.contains_key(id) || fetched.summary(id).is_some();
    let mut watched = store.watched(account, Selection::All(YourRole::Reviewer))?;
    let dropped = watched.extract_if(.., |id, _| !settings.watches_reviews || is_own(id));
    let dropped: Vec<_> = dropped.map(|(id, _)| id).collect();
    if let Some(hits) = &mut hits {
        hits.retain(|id, _| !is_own(id));
    }

    let mut fetch = Fetch::new(
        source,
        account,
        YourRole::Reviewer,
        settings,
        Stored { watched, ..Stored::default() },
    );
    fetch.now = now;
    fetch.fetched.listing.reviews = hits;
    let wanted = plan::reviews(&fetch.stored, &fetch.fetched.listing, &fetch.context());
    let ids = wanted.iter().map(|wanted| &wanted.id);
    fetch.stored.log = store.logged(account, ids.clone())?;
    fetch.stored.timelines = store
        .timelines(account, ids.chain(fetch.stored.watched.keys()).collect::<BTreeSet<_>>())?;
    fetch.details(&wanted);
    fetch.warn(warnings);

    update.account.leftovers.reviews =
        fetch.leftovers(&account.leftovers.reviews, &fetch.unread_details);
    let Update { account, diff, repositories, .. } = fetch.finish(store, update.account.clone())?;
    update.account = account;
    update.repositories.extend(repositories);
    update.reviews = diff;
    update.reviews.pruned.extend(dropped);
    Ok(())
}

/// The requests that follow the lists, and all that they have brought so far.
pub(super) struct Fetch<'a> {
    pub source: &'a mut dyn Source,
    account: &'a Account,
    your_role: YourRole,
    settings: &'a Settings,
    pub now: Timestamp,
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
        account: &'a Account,
        your_role: YourRole,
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

    fn leftovers(&self, before: &LeftoverMap, unread: &BTreeMap<NodeId, Unread>) -> LeftoverMap {
        let unread = unread.iter().map(|(id, unread)| (id.clone(), unread.failures));
        coverage::leftovers(before, unread, self.account, self.now)
    }

    pub fn warn(&self, warnings: &mut Warnings) {
        let host = &self.account.host;
        warnings.note(Some(host), self.failures.clone());
        let key = |id: &NodeId| {
            let known = || self.stored.watched.get(id).map(|watched| &watched.pull);
            Some(self.fetched.summary(id).map(|summary| &summary.pull).or_else(known)?.key.clone())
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

impl Warnings {
    /// Names the pull requests whose own requests failed.
    pub(super) fn note_unread<'a>(
        &mut self,
        host: &Host,
        unread: impl Iterator<Item = (&'a NodeId, &'a Unread)>,
        key: impl Fn(&NodeId) -> Option<Key>,
    ) {
        let failed: BTreeMap<_, _> =
            unread.filter_map(|(id, unread)| Some((id, unread.cause.as_ref()?))).collect();
        let Some(failure) = failed.values().next().copied().cloned() else { return };
        let mut keys: Vec<_> = failed.keys().filter_map(|id| key(id)).collect();
        keys.sort();
        let cause = HostFailure { host: Some(host.clone()), failure };
        self.add(Warning::Unread { cause, unnamed: failed.len() - keys.len(), keys });
    }
}
