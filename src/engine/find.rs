//! Finding the pull request that a name means.

use std::collections::BTreeSet;

use super::Engine;
use crate::error::{Error, Result};
use crate::model::naming::PullName;
use crate::model::{Account, Archived, NodeId};
use crate::store::{ArchiveQuery, Store};

/// One pull request of one account.
#[derive(Clone, Debug)]
pub struct Target {
    pub account: Account,
    pub archived: Archived,
}

impl Target {
    pub fn id(&self) -> &NodeId {
        &self.archived.pull.id
    }

    /// Returns the one known pull request that fits the name best.
    pub fn find(store: Option<&Store>, name: &PullName) -> Result<Self> {
        Self::only(Self::best_fits(store, name)?, name)
    }

    fn best_fits(store: Option<&Store>, name: &PullName) -> Result<Vec<Self>> {
        let Some(store) = store else { return Ok(Vec::new()) };
        let branches: BTreeSet<_> =
            name.destinations().iter().map(|destination| destination.branch.as_str()).collect();
        let searches: Vec<_> = name
            .number()
            .map(ArchiveQuery::Number)
            .into_iter()
            .chain(branches.into_iter().map(ArchiveQuery::Branch))
            .collect();
        let mut fits = Vec::new();
        for account in store.accounts()? {
            for search in &searches {
                let found = store.archived(&account, *search)?.into_iter();
                fits.extend(found.filter_map(|archived| {
                    Some((name.rank(&archived)?, Self { account: account.clone(), archived }))
                }));
            }
        }
        fits.sort_by(|(a, ours), (b, theirs)| {
            (a, &ours.archived.pull.key).cmp(&(b, &theirs.archived.pull.key))
        });
        let best = fits.iter().take_while(|(rank, _)| *rank == fits[0].0).count();
        Ok(fits.into_iter().take(best).map(|(_, target)| target).collect())
    }

    fn only(mut fits: Vec<Self>, name: &PullName) -> Result<Self> {
        if fits.len() > 1 {
            let matches = fits.into_iter().map(|target| target.archived.pull).collect();
            return Err(Error::Ambiguous { name: name.to_string(), matches });
        }
        fits.pop().ok_or_else(|| Error::NoMatch(name.to_string()))
    }

    /// Reads the pull request again.
    pub(super) fn reload(&self, store: &Store) -> Result<Archived> {
        Ok(store
            .archived(&self.account, ArchiveQuery::Id(self.id()))?
            .pop()
            .unwrap_or_else(|| self.archived.clone()))
    }
}

impl Engine<'_> {
    pub(super) fn open_to_read(&self) -> Result<Option<Store>> {
        Ok(Store::open_to_read(&self.setup.database)?)
    }

    pub fn find_known(&self, name: &PullName) -> Result<Target> {
        Target::find(self.open_to_read()?.as_ref(), name)
    }

    /// Finds the pull request. Unless the name fits an open one or is exact, a check runs first,
    /// since the pull request may be new and a branch's name may have been used before.
    pub fn find(&self, name: &PullName) -> Result<Target> {
        let fits = Target::best_fits(self.open_to_read()?.as_ref(), name)?;
        if fits.first().is_some_and(|best| best.archived.pull.is_open() || name.key().is_some()) {
            return Target::only(fits, name);
        }
        let mut warnings = self.refresh()?;
        warnings.sort_by_key(|warning| !warning.may_hide_an_arrival());
        // What the check could not read may be why nothing matches.
        self.find_known(name).map_err(|error| error.after(warnings.into_iter().next()))
    }
}
