//! Recovering from damage: the backup, with the later deltas replayed onto it.
//!
//! The next check then finds whatever else happened since the backup, through the ordinary gate.

use log::debug;

use super::Engine;
use crate::diff::{Account, Logged, Origin, Record, Snapshot, Watch, watching};
use crate::error::Result;
use crate::pull::{Role, State, Timestamp};
use crate::store::{Lock, Rebuilt, Standing, Store, Which};

impl Engine<'_> {
    pub(super) fn recover(&self, lock: &Lock) -> Result<()> {
        let mut rebuilt = Rebuilt::new(lock)?;
        debug!("recovering from damage; the backup ends at delta {}", rebuilt.backup_end);
        for account in rebuilt.store.accounts()? {
            let mut records = Vec::new();
            for snapshot in self.replayed(&rebuilt, &account)? {
                let record = Record::of(&snapshot.pull, snapshot.role);
                records.push(Record { watch: Watch::Set(snapshot.into()), ..record });
            }
            rebuilt.store.write(|writer| writer.apply(&account, &records, Timestamp::now()))?;
        }
        rebuilt.install(lock)?;
        // The backup must have the jump in the ids before any of them is given out. If it fails,
        // it stays due, and the check that follows warns of that.
        let _ = Store::open(lock)?.back_up(Timestamp::now());
        Ok(())
    }

    /// Returns the watch on each pull request that has deltas which the backup lacks.
    fn replayed(&self, rebuilt: &Rebuilt, account: &Account) -> Result<Vec<Snapshot>> {
        let Rebuilt { store, backup_end, .. } = rebuilt;
        let Some(checked_at) = account.checked_at else { return Ok(Vec::new()) };
        let mut in_backup = store.watched(account)?;
        let mut updated = Vec::new();
        for Standing { pull, role, .. } in
            store.standings(account, Which::LoggedAfter(*backup_end))?
        {
            let Logged(log) = store.log_of(account, &pull.id)?;
            let later = &log[log.partition_point(|delta| delta.id <= *backup_end)..];
            if let Some(mut watched) = in_backup.remove(&pull.id) {
                watching::replay(&mut watched, later);
                updated.push(watched);
            } else if role == Role::Author
                && let Some(news) = later.iter().find(|delta| delta.finding.origin == Origin::Check)
                && !watching::is_past_pruning(&pull, &self.setup.config.settings, checked_at)
            {
                updated.push(watching::resume(&pull, Role::Author, &log, news.noticed_at));
            }
        }
        // The backup may be from before you followed a pull request.
        for Standing { pull, is_watched, .. } in store.standings(account, Which::Followed)? {
            if !is_watched && pull.state != State::Merged {
                let Logged(log) = store.log_of(account, &pull.id)?;
                updated.push(watching::resume(&pull, Role::Follower, &log, checked_at));
            }
        }
        Ok(updated)
    }
}
