//! A round is a check of one pull request. It leaves the account's marks and leftovers alone.

use std::slice;

use log::debug;

use super::Engine;
use super::fetch::Fetch;
use crate::diff::plan::{self, Reread};
use crate::diff::{self, Account, Context, Diff, Stored, ingest};
use crate::error::Result;
use crate::github::{Failure, Partial, Source};
use crate::pull::{
    Fetched, Lookup, Runs, Scope, SizeHint, State, Texts, Timestamp, Wanted, WantedProbe,
};
use crate::query::Target;
use crate::store::{Selection, Store};
use crate::warning::Warning;

#[derive(Default)]
pub(super) struct Round {
    /// When GitHub answered, if it did.
    pub at: Option<Timestamp>,
    pub texts: Option<Texts>,
    /// The checks of the head commit, if they were read.
    pub runs: Option<Runs>,
    pub warnings: Vec<Warning>,
}

impl Engine<'_> {
    /// Returns a round that found nothing changed, or that failed. It takes one request and no
    /// lock. If anything differs from what is stored, it returns `None` and a full round must
    /// follow.
    pub(super) fn quiet_round(&self, target: &Target) -> Result<Option<Round>> {
        let Some(store) = self.open_to_read()? else { return Ok(None) };
        let (account, mut stored) = surroundings(&store, target)?;
        stored.finished_parents =
            store.finished_on(&account, stored.passing_bases(&Fetched::default()))?;
        drop(store);
        let Some(watched) = stored.watched.get(target.id()).filter(|it| !it.is_unresolved) else {
            return Ok(None);
        };
        let parent = watched.facts.base().and_then(|base| stored.parent(&watched.pull, base));
        let mut wanted = vec![plan::probe_of(watched)];
        wanted.extend(
            parent.map(|parent| WantedProbe { open_threads: Vec::new(), ..plan::probe_of(parent) }),
        );

        let mut client = self.client();
        client.turn_to(Some(&account.host), slice::from_ref(&account));
        let Partial { mut found, failures, .. } = client.probe(&wanted);
        self.cancel.check()?;
        if !failures.is_empty() {
            let mut warnings = self.warnings();
            warnings.note(Some(&account.host), failures);
            return Ok(Some(Round { warnings: warnings.list, ..Round::default() }));
        }
        let (Some(viewer), Some(probe)) = (client.viewer(), found.remove(target.id())) else {
            return Ok(None);
        };
        let open_parents = found.values().filter(|parent| parent.summary.pull.is_open()).count();
        let mut probed = Fetched::default();
        probed.add_probe(probe);
        let cx =
            Context { your_role: target.archived.your_role, ..self.context(&account, &viewer) };
        let is_quiet = account.is(&viewer)
            && open_parents == usize::from(parent.is_some())
            && diff::is_quiet(&stored, &probed, &cx);
        Ok(is_quiet.then(|| Round { at: Some(viewer.now), ..Round::default() }))
    }

    /// Reads all of the pull request afresh, and its parent.
    pub(super) fn round(&self, target: &Target, scope: Scope) -> Result<Round> {
        let lock = self.lock()?;
        let mut store = Store::open(&lock)?;
        let (account, stored) = surroundings(&store, target)?;
        let account = &account;
        let id = target.id();
        let mut client = self.client();
        client.turn_to(Some(&account.host), slice::from_ref(account));
        let mut warnings = self.warnings();
        let mut fetch = Fetch::new(
            &mut client,
            account,
            target.archived.your_role,
            &self.setup.config.settings,
            stored,
        );
        debug!("{}: fetching the details: it was asked for", target.archived.pull.key);
        let size_hint = if scope.texts { SizeHint::LONG } else { SizeHint::default() };
        fetch.details(&[Wanted { id: id.clone(), scope, size_hint, failures: 0 }]);

        let viewer = fetch.source.viewer();
        if viewer.as_ref().is_some_and(|viewer| !account.is(viewer)) {
            warnings.note(Some(&account.host), [Failure::OtherAccount(account.login.clone())]);
            return Ok(Round { warnings: warnings.list, ..Round::default() });
        }
        let Some(viewer) = viewer.filter(|_| fetch.fetched.lookups.contains_key(id)) else {
            self.cancel.check()?;
            fetch.warn(&mut warnings);
            return Ok(Round { warnings: warnings.list, ..Round::default() });
        };

        fetch.now = viewer.now;
        let is_watched = account.first_checked_at.is_some();
        if is_watched {
            fetch_parent(&mut fetch, &store, account, target)?;
            fetch.probe(&plan::probes(&fetch.stored, &fetch.fetched, &fetch.context()));
            fetch.runs(Reread::All, |_| true);
            fetch.ask_again();
        }
        self.cancel.check()?;
        fetch.warn(&mut warnings);

        let mut update = fetch.finish(&store, account.clone())?;
        if !is_watched {
            update.diff = Diff::default();
        }
        // The archive takes the facts even of a pull request that is not watched.
        if update.diff.records.iter().all(|record| record.pull.id != *id)
            && let Some(Lookup::Found(summary, details)) = fetch.fetched.lookups.get(id)
        {
            let known = fetch.stored.timeline_of(id);
            update.diff.records.push(ingest::record(known, summary, details, &fetch.context()));
        }
        store.write(|writer| update.write(writer))?;
        let texts = fetch.fetched.details(id).map(|details| details.texts.clone());
        Ok(Round {
            at: Some(viewer.now),
            texts,
            runs: fetch.fetched.runs.remove(id),
            warnings: warnings.list,
        })
    }
}

/// Returns the account as it is now, and what it has stored on the pull request and its neighbours.
fn surroundings(store: &Store, target: &Target) -> Result<(Account, Stored)> {
    let known = store.accounts()?.into_iter().find(|account| account.is_same(&target.account));
    let account = known.unwrap_or_else(|| target.account.clone());
    let id = target.id();
    let stored = Stored {
        watched: store.watched(&account, Selection::Around(id, target.archived.your_role))?,
        log: store.logged(&account, [id])?,
        timelines: store.timelines(&account, [id])?,
        ..Stored::default()
    };
    Ok((account, stored))
}

fn fetch_parent(fetch: &mut Fetch, store: &Store, account: &Account, child: &Target) -> Result<()> {
    let base = fetch.fetched.details(child.id()).map(|details| &details.profile.base);
    let Some(parent) = base.and_then(|base| fetch.stored.parent(&child.archived.pull, base)) else {
        return Ok(());
    };
    debug!("{}: fetching the details: it is the parent", parent.pull.key);
    let id = parent.pull.id.clone();
    fetch.stored.log.extend(store.logged(account, [&id])?);
    fetch.stored.timelines.extend(store.timelines(account, [&id])?);
    let scope = Scope::for_rules(State::Open);
    fetch.details(&[Wanted { id, scope, size_hint: SizeHint::default(), failures: 0 }]);
    Ok(())
}
