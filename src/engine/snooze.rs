//! Putting a pull request aside, and taking it back.

use super::Engine;
use crate::args::PullName;
use crate::error::{Error, Result};
use crate::pull::{Key, Timestamp};
use crate::store::{Store, Writer, Written};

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
