//! Finding the pull request that a name means, by a check if need be.

use super::Engine;
use crate::args::PullName;
use crate::error::Result;
use crate::pull::Role;
use crate::query::Target;
use crate::store::Store;

impl Engine<'_> {
    pub(super) fn open_to_read(&self) -> Result<Option<Store>> {
        Ok(Store::open_to_read(&self.setup.database)?)
    }

    pub fn find_known(&self, name: &PullName) -> Result<Target> {
        Target::only(self.best_fits(name)?, name)
    }

    fn best_fits(&self, name: &PullName) -> Result<Vec<Target>> {
        let mut fits = Target::best_fits(self.open_to_read()?.as_ref(), name)?;
        if !self.setup.config.settings.watches_reviews {
            fits.retain(|target| target.archived.your_role == Role::Author);
        }
        Ok(fits)
    }

    /// Finds the pull request. Unless the name fits an open one or is exact, a check runs first,
    /// since the pull request may be new and a branch's name may have been used before.
    pub fn find(&self, name: &PullName) -> Result<Target> {
        let fits = self.best_fits(name)?;
        if fits.first().is_some_and(|best| {
            best.archived.pull.is_open()
                || name.key().is_some_and(|key| key.matches(&best.archived.pull.key))
        }) {
            return Target::only(fits, name);
        }
        let mut warnings = self.refresh()?;
        warnings.sort_by_key(|warning| !warning.may_hide_an_arrival());
        // What the check could not read may be why nothing matches.
        self.find_known(name).map_err(|error| error.after(warnings.into_iter().next()))
    }
}
