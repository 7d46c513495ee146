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
use crate::pull::{Fetched, Runs, Scope, SizeHint, Texts, Timestamp, Wanted};
use crate::query::Target;
use crate::store::Store;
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
    pub fn error(&self) -> Error {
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
    /// Adds to a round that GitHub answered what became of the pull request, if it has gone in.
    pub(super) fn add_look_after(&self, round: &mut Round, target: &Target) -> Result<()> {
        if let Some(now) = round.at
            && !round.warnings.iter().any(|warning| warning.silences(&target.account.host))
        {
            round.warnings.extend(self.look_after(target, now)?);
        }
        Ok(())
    }

    /// Returns a round that found nothing changed, or that failed. It takes one request and no
    /// lock. If anything differs from what is stored, it returns `None` and a full round must
    /// follow.
    pub(super) fn quiet_round(&self, target: &Target) -> Result<Option<Round>> {
        let Some(store) = self.open_to_read()? else { return Ok(None) };
        let (account, stored) = stored_on(target, &store)?;
        drop(store);
        let Some(watched) = stored.snapshots.get(target.id()).filter(|it| !it.is_unresolved) else {
            return Ok(None);
        };
        let mut client = self.client_for(&account);
        let Partial { mut found, failures, .. } = client.probe(&[plan::probe_of(watched)]);
        self.cancel.check()?;
        if !failures.is_empty() {
            let mut warnings = self.warnings();
            warnings.note(Some(&account.host), failures);
            return Ok(Some(Round { warnings: warnings.list, ..Round::default() }));
        }
        let (Some(viewer), Some(probe)) = (client.viewer(), found.remove(target.id())) else {
            return Ok(None);
        };
        let mut probed = Fetched::default();
        probed.discovery.named = Some(target.id().clone());
        probed.add_probe(probe);
        let cx = self.context(&account, &stored, &probed, viewer.now);
        if !account.is(&viewer) || !diff::is_quiet(&cx) {
            return Ok(None);
        }
        Ok(Some(Round { at: Some(viewer.now), ..Round::default() }))
    }

    /// Reads all of the pull request afresh.
    pub(super) fn round(
        &self,
        client: &mut dyn Source,
        target: &Target,
        scope: Scope,
    ) -> Result<Round> {
        let lock = self.lock()?;
        let mut store = Store::open(&lock)?;
        let (account, stored) = stored_on(target, &store)?;
        let account = &account;
        let id = target.id();
        client.turn_to(Some(&account.host), slice::from_ref(account));
        let mut warnings = self.warnings();
        debug!("{}: fetching the details: it was asked for", target.standing.pull.key);
        let size_hint = if scope.texts { SizeHint::LONG } else { SizeHint::default() };
        let details =
            client.details(&[Wanted { size_hint, ..Wanted::new(id, scope) }], &stored.timelines);
        let viewer = client.viewer();
        if viewer.as_ref().is_some_and(|viewer| !account.is(viewer)) {
            warnings.note(Some(&account.host), [Failure::OtherAccount(account.login.clone())]);
            return Ok(Round { warnings: warnings.list, ..Round::default() });
        }
        let (Some(viewer), true) = (viewer, details.found.contains_key(id)) else {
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

/// Returns the account as it is now, and what it has stored on the pull request.
fn stored_on(target: &Target, store: &Store) -> Result<(Account, Stored)> {
    let account = target.current_account(store)?;
    let id = target.id();
    let snapshot = match store.snapshot(&account, id)? {
        Some(snapshot) => snapshot,
        None => {
            let standing = target.reload(store)?;
            let blank = watching::resume(&standing.pull, standing.role, &[], Timestamp::MIN);
            Snapshot { is_watched: false, ..blank }
        }
    };
    let stored = Stored {
        follows: store.follows(&account)?,
        snapshots: [(id.clone(), snapshot)].into(),
        log: store.logged(&account, [id])?,
        timelines: store.timelines(&account, [id])?,
    };
    Ok((account, stored))
}
