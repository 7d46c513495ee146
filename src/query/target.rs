//! Finding the known pull request that a name means.

use crate::args::PullName;
use crate::diff::Account;
use crate::error::{Error, Result};
use crate::pull::{NodeId, Role};
use crate::store::{Standing, Store, Which};

/// One pull request of one account.
#[derive(Clone, Debug)]
pub struct Target {
    pub account: Account,
    pub standing: Standing,
}

impl Target {
    pub fn id(&self) -> &NodeId {
        &self.standing.pull.id
    }

    /// Returns the one known pull request that fits the name best.
    pub fn find(store: Option<&Store>, name: &PullName) -> Result<Self> {
        Self::only(Self::best_fits(store, name, |_| true)?, name)
    }

    /// Returns those that fit best among the wanted. The account that was last checked on a host
    /// is taken to be the one that is logged in, and goes first.
    pub fn best_fits(
        store: Option<&Store>,
        name: &PullName,
        is_wanted: impl Fn(&Standing) -> bool,
    ) -> Result<Vec<Self>> {
        let Some(store) = store else { return Ok(Vec::new()) };
        let mut searches = Vec::from_iter(name.number().map(Which::Number));
        searches.extend(name.head().map(Which::OpenAt));
        searches.extend(name.branches().into_iter().map(Which::Branch));
        let mut fits: Vec<(_, Self)> = Vec::new();
        let accounts = store.accounts()?;
        for account in &accounts {
            let is_left = !account.is_latest_of(&accounts);
            for search in &searches {
                for standing in store.standings(account, *search)? {
                    let Some(fit) = name.rank(&standing.pull, standing.profile.as_ref()) else {
                        continue;
                    };
                    let rank = (is_left, Closeness::of(&standing), fit);
                    let target = Self { account: account.clone(), standing };
                    let is_repeated = fits.iter().any(|(_, known)| {
                        known.id() == target.id() && known.account.is_same(account)
                    });
                    if is_wanted(&target.standing)
                        && !is_repeated
                        && !target.is_former_use_of_branch(store, name)?
                    {
                        fits.push((rank, target));
                    }
                }
            }
        }
        fits.sort_by(|(a, ours), (b, theirs)| {
            (a, &ours.standing.pull.key).cmp(&(b, &theirs.standing.pull.key))
        });
        let best = fits.iter().take_while(|(rank, _)| *rank == fits[0].0).count();
        Ok(fits.into_iter().take(best).map(|(_, target)| target).collect())
    }

    /// Branch names get reused, so `.` means a finished pull request only if that has its commit.
    fn is_former_use_of_branch(&self, store: &Store, name: &PullName) -> Result<bool> {
        let Standing { pull, profile, .. } = &self.standing;
        match name.pushed(pull, profile.as_ref()) {
            Some(pushed) if !pull.is_open() => Ok(!self.has_commit(store, &pushed.commit)?),
            _ => Ok(false),
        }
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
            let matches = fits.into_iter().map(|target| target.standing.pull).collect();
            return Err(Error::Ambiguous { name: name.to_string(), matches });
        }
        fits.pop().ok_or_else(|| Error::NoMatch(name.to_string()))
    }

    /// Reads the account again.
    pub fn current_account(&self, store: &Store) -> Result<Account> {
        let known = store.accounts()?.into_iter().find(|account| account.is_same(&self.account));
        Ok(known.unwrap_or_else(|| self.account.clone()))
    }

    /// Reads the pull request again.
    pub fn reload(&self, store: &Store) -> Result<Standing> {
        Ok(store.standing(&self.account, self.id())?.unwrap_or_else(|| self.standing.clone()))
    }
}

/// A short name means the closest of the pull requests that it fits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Closeness {
    OwnAndOpen,
    OwnAndFinished,
    WatchedOrFollowed,
    OnceSeen,
}

impl Closeness {
    fn of(standing: &Standing) -> Self {
        match standing.role {
            Role::Author if standing.pull.is_open() => Self::OwnAndOpen,
            Role::Author => Self::OwnAndFinished,
            _ if standing.is_watched || standing.is_followed => Self::WatchedOrFollowed,
            _ => Self::OnceSeen,
        }
    }
}
