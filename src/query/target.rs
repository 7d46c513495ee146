//! Finding the known pull request that a name means.

use crate::args::PullName;
use crate::diff::Account;
use crate::error::{Error, Result};
use crate::pull::{NodeId, Role};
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
        let mut searches = Vec::from_iter(name.number().map(ArchiveQuery::Number));
        searches.extend(name.head().map(ArchiveQuery::OpenAt));
        searches.extend(name.branches().into_iter().map(ArchiveQuery::Branch));
        let mut fits: Vec<(_, Self)> = Vec::new();
        for account in store.accounts()? {
            for search in &searches {
                for archived in store.archived(&account, *search)? {
                    let Some(rank) = rank(name, &archived) else { continue };
                    let target = Self { account: account.clone(), archived };
                    let is_repeated = fits.iter().any(|(_, known)| {
                        known.id() == target.id() && known.account.is_same(&account)
                    });
                    if !is_repeated && !target.is_former_use_of_branch(store, name)? {
                        fits.push((rank, target));
                    }
                }
            }
        }
        fits.sort_by(|(a, ours), (b, theirs)| {
            (a, &ours.archived.pull.key).cmp(&(b, &theirs.archived.pull.key))
        });
        let best = fits.iter().take_while(|(rank, _)| *rank == fits[0].0).count();
        Ok(fits.into_iter().take(best).map(|(_, target)| target).collect())
    }

    /// Branch names get reused, so `.` means a finished pull request only if that has its commit.
    fn is_former_use_of_branch(&self, store: &Store, name: &PullName) -> Result<bool> {
        match self.pushed_commit(name) {
            Some(commit) if !self.archived.pull.is_open() => Ok(!self.has_commit(store, commit)?),
            _ => Ok(false),
        }
    }

    /// Returns the commit that was last pushed to the pull request, if the name is `.`.
    pub fn pushed_commit<'a>(&self, name: &'a PullName) -> Option<&'a str> {
        name.pushed_commit(&self.archived.pull, self.archived.profile.as_ref())
    }

    /// Returns whether a commit of the pull request has a hash that starts like this.
    pub fn has_commit(&self, store: &Store, prefix: &str) -> Result<bool> {
        let head = self.reload(store)?.profile.map(|profile| profile.commit);
        let timeline = store.timeline(&self.account, self.id())?;
        let mut hashes =
            timeline.shown().filter(|event| event.is_push()).map(|push| &push.id.0).chain(&head);
        Ok(hashes.any(|hash| hash.starts_with(prefix)))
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

/// Your open pull requests fit a name best, then your finished ones, and then the reviews.
fn rank(name: &PullName, candidate: &Archived) -> Option<(Role, bool, usize)> {
    let Archived { pull, profile, your_role, is_watched, .. } = candidate;
    // What became of a review that left the list is not known, so only its key finds it.
    if *your_role == Role::Reviewer && !is_watched && name.key().is_none() {
        return None;
    }
    Some((*your_role, !pull.is_open(), name.rank(pull, profile.as_ref())?))
}
