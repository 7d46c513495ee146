//! Following a pull request, putting one aside, and ending either.

use super::Engine;
use super::check::back_up_if_due;
use super::round::Round;
use crate::args::PullName;
use crate::error::{Error, Result};
use crate::github::Source;
use crate::pull::{Key, Role, Scope, Timestamp};
use crate::query::Target;
use crate::store::{Standing, Store, Writer, Written};
use crate::warning::Warning;

pub struct Followed {
    /// Your own pull request is returned as it is, and is not followed.
    pub standing: Standing,
    pub warnings: Vec<Warning>,
}

impl Engine<'_> {
    pub fn follow(&self, name: &PullName, note: Option<&str>) -> Result<Followed> {
        let target = self.find(name)?;
        if target.standing.role == Role::Author {
            return Ok(Followed { standing: target.standing, warnings: Vec::new() });
        }
        let (target, mut round) = self.first_round(target, name, Scope::WHOLE)?;
        self.follow_after(&mut round, &target, note)?;
        self.add_look_after(&mut round, &target)?;
        let standing = self.open_to_read()?.map(|store| target.reload(&store)).transpose()?;
        Ok(Followed { standing: standing.unwrap_or(target.standing), warnings: round.warnings })
    }

    /// Follows a pull request of the demo's.
    pub fn follow_from(&self, source: &mut dyn Source, target: &Target, note: &str) -> Result<()> {
        self.follow_after(&mut self.round(source, target, Scope::WHOLE)?, target, Some(note))
    }

    /// What is news depends on how the pull request stands now, so the round must have seen that.
    fn follow_after(&self, round: &mut Round, target: &Target, note: Option<&str>) -> Result<()> {
        let Some(now) = round.at else { return Err(round.error()) };
        let lock = self.lock()?;
        let mut store = Store::open(&lock)?;
        let standing = target.reload(&store)?;
        if round.is_absent && !standing.is_followed {
            return Err(Error::BadInput {
                cause: format!("GitHub no longer shows {}", standing.pull.key),
                hint: "See whether it opens in a browser, and what `gh auth status` says.",
            });
        }
        let mut warnings = self.warnings();
        if standing.role != Role::Author {
            let note = note.map(str::trim);
            store.write(|writer| writer.follow(&target.account, target.id(), note, now))?;
            back_up_if_due(&mut store, &mut warnings)?;
        }
        round.warnings.append(&mut warnings.list);
        Ok(())
    }

    pub fn unfollow(&self, name: &PullName) -> Result<Key> {
        let fits = Target::best_fits(self.open_to_read()?.as_ref(), name, |it| it.is_followed)?;
        if fits.is_empty() {
            return Err(Error::BadInput {
                cause: format!("no pull request that you follow matches {name}"),
                hint: "`prwatch status --all` lists the open ones, and the view `followed_prs` all.",
            });
        }
        let target = Target::only(fits, name)?;
        self.write_beside_checks(|writer| writer.unfollow(&target.account, target.id()))?;
        Ok(target.standing.pull.key)
    }
}

impl Engine<'_> {
    pub fn snooze(&self, name: &PullName, until: Option<Timestamp>) -> Result<Key> {
        let target = self.find_known(name)?;
        let pull = &target.standing.pull;
        if !pull.is_open() && !target.standing.is_followed {
            let cause = format!("{} is {}", pull.key, pull.state);
            return Err(Error::BadInput {
                cause,
                hint: "Only an open or followed pull request can be snoozed.",
            });
        }
        self.write_beside_checks(|writer| writer.snooze(&target.account, target.id(), until))?;
        Ok(pull.key.clone())
    }

    pub fn wake(&self, name: &PullName) -> Result<Key> {
        let target = self.find_known(name)?;
        self.write_beside_checks(|writer| writer.wake(&target.account, target.id()))?;
        Ok(target.standing.pull.key)
    }

    /// Takes the lock only if the database needs migrating, which no running check would have left.
    pub(super) fn write_beside_checks(&self, write: impl FnOnce(&Writer) -> Written) -> Result<()> {
        match Store::open_without_lock(&self.setup.database)? {
            Some(mut store) => store.write(write)?,
            None => Store::open(&self.lock()?)?.write(write)?,
        }
        Ok(())
    }
}
