//! Making what was salvaged from a damaged database fit for the next check.

use super::Engine;
use crate::diff::{coverage, restore};
use crate::error::Result;
use crate::model::{Account, Change, Record, Timestamp};
use crate::store::{ArchiveQuery, Lock, Rebuilt, Selection};

impl Engine<'_> {
    pub(super) fn recover(&self, lock: &Lock) -> Result<()> {
        let mut rebuilt = Rebuilt::salvage(lock)?;
        for account in rebuilt.store.accounts()? {
            self.reconcile(&mut rebuilt, account)?;
        }
        Ok(rebuilt.install(lock)?)
    }

    /// Makes the account's log, snapshot and archive agree again, each from what the others have.
    fn reconcile(&self, rebuilt: &mut Rebuilt, mut account: Account) -> Result<()> {
        let has_lost_deltas = rebuilt.has_lost_deltas();
        let store = &mut rebuilt.store;
        let snapshot = store.snapshot(&account, Selection::All)?;
        let records: Vec<_> = snapshot.values().map(|tracked| Record::of(&tracked.pull)).collect();
        store.write(|writer| writer.archive(writer.save_account(&account)?, &records))?;

        let checked_at = account.checked_at;
        let mut changes = Vec::new();
        let mut rows = Vec::new();
        for archived in store.archived(&account, ArchiveQuery::All)? {
            let id = &archived.pull.id;
            let tracked = snapshot.get(id);
            let pull = tracked.map_or(&archived.pull, |tracked| &tracked.pull);
            let logged = store.logged(&account, [id])?.remove(id).unwrap_or_default();
            let timeline = || {
                store
                    .timelines(&account, [id])
                    .map(|mut found| found.remove(id).unwrap_or_default())
            };
            if has_lost_deltas && (logged.state() != Some(pull.state) || archived.has_landed) {
                let lost = restore::lost_findings(pull, archived.has_landed, &logged, &timeline()?);
                changes
                    .extend(lost.into_iter().map(|finding| Change { pull: pull.clone(), finding }));
            }
            let was_pruned =
                |at| checked_at.is_none_or(|now| now - at > self.setup.config.rules.prune_after);
            match tracked {
                // Without its last fetch, the pull request's timeline is fetched again.
                Some(tracked)
                    if rebuilt.has_lost_facts && pull.is_open() && timeline()?.totals.is_none() =>
                {
                    let mut tracked = tracked.clone();
                    tracked.facts.last_fetch = None;
                    rows.push(tracked);
                }
                None if rebuilt.has_lost_facts
                    && checked_at.is_some()
                    && !pull.finished_at.is_some_and(was_pruned) =>
                {
                    rows.push(restore::rebuild(pull, &logged, checked_at));
                }
                _ => {}
            }
        }

        if has_lost_deltas || rebuilt.has_lost_facts {
            account = coverage::after_damage(&account, has_lost_deltas && rebuilt.has_lost_facts);
        }
        Ok(store.write(|writer| {
            let row = writer.save_account(&account)?;
            writer.update_snapshot(row, &rows, &[])?;
            writer.append(row, &changes, checked_at.unwrap_or_else(Timestamp::now))
        })?)
    }
}
