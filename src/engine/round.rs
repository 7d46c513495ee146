//! A round is a check of one pull request. It leaves the account's marks and leftovers alone.

use std::slice;

use log::debug;

use super::Engine;
use super::fetch::Fetch;
use crate::args::PullName;
use crate::diff::plan::{self, Reread};
use crate::diff::{self, Account, Snapshot, Stored, watching};
use crate::error::{Error, Result};
use crate::github::{Failure, Partial, Source};
use crate::pull::{Fetched, Runs, Scope, SizeHint, State, Texts, Timestamp, Wanted, WantedProbe};
use crate::query::Target;
use crate::store::{Selection, Store};
use crate::warning::Warning;

#[derive(Default)]
pub(super) struct Round {
    /// When GitHub answered, if it did.
    pub at: Option<Timestamp>,
    /// GitHub says that the pull request does not exist or may not be read.
    pub is_absent: bool,
    pub texts: Option<Texts>,
    /// The checks of the head commit, if they were read.
    pub runs: Option<Runs>,
    pub warnings: Vec<Warning>,
}

impl Round {
    /// Says why GitHub did not answer.
    pub fn into_error(self) -> Error {
        Error::GitHub(self.warnings.iter().filter_map(Warning::cause).cloned().collect())
    }
}

impl Engine<'_> {
    /// Runs a round on what `name` was found to mean. If `gh` has switched accounts since the last
    /// check, the name may mean another pull request, or the same one in another role.
    pub(super) fn first_round(
        &self,
        mut target: Target,
        name: &PullName,
        scope: Scope,
    ) -> Result<(Target, Round)> {
        let mut round = self.round(&mut self.client(), &target, scope)?;
        let mut failures = round.warnings.iter().filter_map(Warning::failure);
        if failures.any(|failure| matches!(failure, Failure::OtherAccount(_))) {
            target = self.find_after_check(name)?;
            round = self.round(&mut self.client(), &target, scope)?;
        }
        Ok((target, round))
    }
    /// Returns a round that found nothing changed, or that failed. It takes one request and no
    /// lock. If anything differs from what is stored, it returns `None` and a full round must
    /// follow.
    pub(super) fn quiet_round(&self, target: &Target) -> Result<Option<Round>> {
        let Some(store) = self.open_to_read()? else { return Ok(None) };
        let (account, mut stored) = surroundings(&store, target)?;
        stored.parents = store.on_branches(&account, &stored.bases(&Fetched::default()))?;
        drop(store);
        let Some(watched) = stored.snapshots.get(target.id()).filter(|it| !it.is_unresolved) else {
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
        probed.discovery.named = Some(target.id().clone());
        probed.add_probe(probe);
        let cx = self.context(&account, &stored, &probed, viewer.now);
        let is_quiet = account.is(&viewer)
            && open_parents == usize::from(parent.is_some())
            && diff::is_quiet(&cx);
        Ok(is_quiet.then(|| Round { at: Some(viewer.now), ..Round::default() }))
    }

    /// Reads all of the pull request afresh, and its parent.
    pub(super) fn round(
        &self,
        client: &mut dyn Source,
        target: &Target,
        scope: Scope,
    ) -> Result<Round> {
        let lock = self.lock()?;
        let mut store = Store::open(&lock)?;
        let (account, stored) = surroundings(&store, target)?;
        let account = &account;
        let id = target.id();
        client.turn_to(Some(&account.host), slice::from_ref(account));
        let mut warnings = self.warnings();
        debug!("{}: fetching the details: it was asked for", target.standing.pull.key);
        let size_hint = if scope.texts { SizeHint::LONG } else { SizeHint::default() };
        let wanted = Wanted { id: id.clone(), scope, size_hint, failures: 0 };
        let details = client.details(&[wanted], &stored.timelines);
        let viewer = client.viewer();
        if viewer.as_ref().is_some_and(|viewer| !account.is(viewer)) {
            warnings.note(Some(&account.host), [Failure::OtherAccount(account.login.clone())]);
            return Ok(Round { warnings: warnings.list, ..Round::default() });
        }
        let Some(viewer) = viewer.filter(|_| details.found.contains_key(id)) else {
            self.cancel.check()?;
            warnings.note(Some(&account.host), details.failures);
            let key = target.standing.pull.key.to_string();
            warnings.note_unread(&account.host, details.unread.iter(), |_| Some(key.clone()));
            return Ok(Round { warnings: warnings.list, ..Round::default() });
        };

        let settings = &self.setup.config.settings;
        let mut fetch = Fetch::new(client, &store, account, settings, viewer.now);
        fetch.stored = stored;
        fetch.fetched.discovery.named = Some(id.clone());
        fetch.add_details(details);
        if account.first_checked_at.is_some() {
            fetch_parent(&mut fetch, target)?;
        }
        fetch.probe();
        fetch.runs(Reread::All, |_| true);
        fetch.ask_again();
        self.cancel.check()?;
        let update = fetch.finish(account.clone(), &mut warnings)?;
        let is_absent = fetch.fetched.absence(id).is_some();
        let texts = fetch.fetched.details(id).map(|details| details.texts.clone());
        let runs = fetch.fetched.runs.remove(id);
        store.write(|writer| update.write(writer))?;
        Ok(Round { at: Some(viewer.now), is_absent, texts, runs, warnings: warnings.list })
    }
}

/// Returns the account as it is now, and what it has stored on the pull request and its neighbours.
fn surroundings(store: &Store, target: &Target) -> Result<(Account, Stored)> {
    let known = store.accounts()?.into_iter().find(|account| account.is_same(&target.account));
    let account = known.unwrap_or_else(|| target.account.clone());
    let id = target.id();
    let mut stored = Stored {
        follows: store.follows(&account)?,
        snapshots: store.snapshots(&account, Selection::Around(id))?,
        log: store.logged(&account, [id])?,
        timelines: store.timelines(&account, [id])?,
        ..Stored::default()
    };
    if !stored.snapshots.contains_key(id) {
        let standing = target.reload(store)?;
        let blank = watching::resume(&standing.pull, standing.role, &[], Timestamp::MIN);
        stored.snapshots.insert(id.clone(), Snapshot { is_watched: false, ..blank });
    }
    Ok((account, stored))
}

fn fetch_parent(fetch: &mut Fetch, child: &Target) -> Result<()> {
    let base = fetch.fetched.details(child.id()).map(|details| &details.profile.base);
    let Some(parent) = base.and_then(|base| fetch.stored.parent(&child.standing.pull, base)) else {
        return Ok(());
    };
    debug!("{}: fetching the details: it is the parent", parent.pull.key);
    let id = parent.pull.id.clone();
    let scope = Scope::for_rules(State::Open);
    fetch.look_up(&[Wanted { id, scope, size_hint: SizeHint::default(), failures: 0 }])
}
