//! Finding the pull request that a name means, by asking GitHub if need be.

use super::Engine;
use super::check::Recorded;
use crate::args::{KeyPattern, PullName};
use crate::error::{Error, Result};
use crate::github::Source;
use crate::pull::{Host, Role};
use crate::query::Target;
use crate::store::{Standing, Store};
use crate::warning::Warning;

impl Engine<'_> {
    pub(super) fn open_to_read(&self) -> Result<Option<Store>> {
        Ok(Store::open_to_read(&self.setup.database)?)
    }

    pub fn find_known(&self, name: &PullName) -> Result<Target> {
        Target::find(self.open_to_read()?.as_ref(), name)
    }

    /// Finds the pull request. Unless the name fits an open one of your own or is exact, a check
    /// runs first, since the pull request may be new and a branch's name may have been used before.
    pub fn find(&self, name: &PullName) -> Result<Target> {
        let fits = Target::best_fits(self.open_to_read()?.as_ref(), name, |_| true)?;
        let is_sure = fits.first().is_some_and(|Target { standing, .. }| {
            (standing.role == Role::Author && standing.pull.is_open())
                || name.key().is_some_and(|key| key.matches(&standing.pull.key))
        });
        if is_sure { Target::only(fits, name) } else { self.find_after_check(name) }
    }

    pub(super) fn find_after_check(&self, name: &PullName) -> Result<Target> {
        let hosts = &self.setup.config.hosts;
        let place = name.key().and_then(KeyPattern::place);
        if let Some((host, _)) = &place
            && !hosts.is_empty()
            && !hosts.contains(host)
        {
            return Err(unchecked(host));
        }
        let mut checked = self.refresh()?;
        let found = self.find_known(name);
        let is_logged_in = |target: &Target| {
            checked.accounts.iter().any(|account| account.is_same(&target.account))
        };
        match found {
            Ok(target) if place.is_none() || is_logged_in(&target) => return Ok(target),
            Ok(_) | Err(Error::NoMatch(_)) if place.is_some() => {
                if let Some(target) = self.ask_for(name, &checked)? {
                    return Ok(target);
                }
            }
            _ => {}
        }
        // What the check could not read may be why nothing matches.
        checked.warnings.sort_by_key(|warning| !warning.may_hide_an_arrival());
        found.map_err(|error| error.after(checked.warnings.into_iter().next()))
    }

    /// Asks GitHub for anyone's pull request by its key. `gh` would send a token to any host, so
    /// only one that was just checked is asked.
    fn ask_for(&self, name: &PullName, checked: &Recorded) -> Result<Option<Target>> {
        let Some(key) = name.key() else { return Ok(None) };
        let Some((host, repository)) = key.place() else { return Ok(None) };
        let Some(account) = checked.accounts.iter().find(|account| account.host == host) else {
            return Err(match checked.warnings.iter().find(|warning| warning.silences(&host)) {
                Some(Warning::Failed(failure)) => Error::GitHub(vec![failure.clone()]),
                _ => unchecked(&host),
            });
        };
        let mut client = self.client();
        client.turn_to(Some(&host), &checked.accounts);
        let found = client.find(repository, key.number);
        self.cancel.check()?;
        let found = found.map_err(|failure| Error::on_host(Some(host), failure))?;
        let Some((pull, role)) = found else {
            return Err(Error::BadInput {
                cause: format!("{name} does not exist, or {} may not see it", account.login),
                hint: "Check its spelling, and that `gh auth status` names the right account.",
            });
        };
        // The name may be one that the repository had before.
        let target = Target { account: account.clone(), standing: Standing::of(pull, role) };
        let Some(store) = self.open_to_read()? else { return Ok(Some(target)) };
        Ok(Some(Target { standing: target.reload(&store)?, ..target }))
    }
}

fn unchecked(host: &Host) -> Error {
    Error::BadInput {
        cause: format!("prwatch does not check {host}, and so asks it nothing"),
        hint: "If you trust it with your token, list it under `hosts` in the config.",
    }
}
