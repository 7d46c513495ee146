//! Finding the known pull request that a name means.

use std::collections::BTreeSet;

use crate::args::PullName;
use crate::diff::Account;
use crate::error::{Error, Result};
use crate::pull::NodeId;
use crate::store::{ArchiveQuery, Archived, Store};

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

    pub fn best_fits(store: Option<&Store>, name: &PullName) -> Result<Vec<Self>> {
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

    pub fn only(mut fits: Vec<Self>, name: &PullName) -> Result<Self> {
        if fits.len() > 1 {
            let matches = fits.into_iter().map(|target| target.archived.pull).collect();
            return Err(Error::Ambiguous { name: name.to_string(), matches });
        }
        fits.pop().ok_or_else(|| Error::NoMatch(name.to_string()))
    }

    /// Reads the pull request again.
    pub fn reload(&self, store: &Store) -> Result<Archived> {
        Ok(store
            .archived(&self.account, ArchiveQuery::Id(self.id()))?
            .pop()
            .unwrap_or_else(|| self.archived.clone()))
    }
}
