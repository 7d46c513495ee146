//! A round is a check of one pull request. It leaves the account's marks and leftovers alone.

use super::fetch::Fetch;
use super::{Engine, Warning};
use crate::diff::plan::Reread;
use crate::diff::{Diff, Stored, ingest};
use crate::error::Result;
use crate::github::{Failure, Source};
use crate::pull::{Lookup, Scope, SizeHint, Texts, Timestamp, Wanted};
use crate::query::Target;
use crate::store::{Selection, Store};

pub(super) struct Round {
    /// When GitHub answered, if it did.
    pub at: Option<Timestamp>,
    pub texts: Option<Texts>,
    pub warnings: Vec<Warning>,
}

impl Engine<'_> {
    pub(super) fn round(&self, target: &Target, scope: Scope, reread: Reread) -> Result<Round> {
        let lock = self.lock()?;
        let mut store = Store::open(&lock)?;
        let known = store.accounts()?;
        let account = known
            .iter()
            .find(|account| account.is_same(&target.account))
            .unwrap_or(&target.account);
        let id = target.id();
        let stored = Stored {
            watched: store.watched(account, Selection::Around(id))?,
            log: store.logged(account, [id])?,
            timelines: store.timelines(account, [id])?,
        };

        let mut client = self.client();
        client.turn_to(Some(&account.host), std::slice::from_ref(account));
        let mut warnings = self.warnings();
        let mut fetch = Fetch::new(&mut client, account, &self.setup.config.settings, stored);
        log::debug!("{}: fetching the details: it was asked for", target.archived.pull.key);
        let load = SizeHint { longest: u32::MAX, ..SizeHint::default() };
        fetch.details(&[Wanted { id: id.clone(), scope, load, failures: 0 }]);
        let viewer = fetch.source.viewer();
        if viewer.as_ref().is_some_and(|viewer| !account.is(viewer)) {
            warnings.note(Some(&account.host), [Failure::OtherAccount(account.login.clone())]);
            return Ok(Round { at: None, texts: None, warnings: warnings.list });
        }
        let Some(viewer) = viewer.filter(|_| fetch.fetched.lookups.contains_key(id)) else {
            self.cancel.check()?;
            fetch.warn(&mut warnings);
            return Ok(Round { at: None, texts: None, warnings: warnings.list });
        };

        fetch.now = viewer.now;
        let is_watched = account.first_checked_at.is_some();
        if is_watched {
            fetch.runs(reread, |_| true);
            fetch.ask_again();
        }
        self.cancel.check()?;
        fetch.warn(&mut warnings);

        let mut update = fetch.finish(account.clone());
        if !is_watched {
            update.diff = Diff::default();
        }
        // The archive takes the facts even of a pull request that is not watched.
        if update.diff.records.is_empty()
            && let Some(Lookup::Found(summary, details)) = fetch.fetched.lookups.get(id)
        {
            let known = fetch.stored.timeline_of(id);
            update.diff.records.push(ingest::record(known, summary, details, &fetch.context()));
        }
        store.write(|writer| update.write(writer))?;
        let texts = fetch.fetched.details(id).map(|details| details.texts.clone());
        Ok(Round { at: Some(viewer.now), texts, warnings: warnings.list })
    }
}
