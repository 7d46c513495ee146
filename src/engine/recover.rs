//! Making what was salvaged from a damaged database fit for the next check.

use super::Engine;
use crate::diff::{Account, Change, Record, Tracked, coverage, restore};
use crate::error::Result;
use crate::pull::{PullRequest, Timestamp};
use crate::store::{ArchiveQuery, Archived, Lock, Rebuilt, Selection, Store};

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
        let has_lost_facts = rebuilt.has_lost_facts;
        let store = &mut rebuilt.store;
        let snapshot = store.snapshot(&account, Selection::All)?;
        let records: Vec<_> = snapshot.values().map(|tracked| Record::of(&tracked.pull)).collect();
        store.write(|writer| writer.archive(writer.save_account(&account)?, &records))?;

        let checked_at = account.checked_at;
        let mut changes = Vec::new();
        let mut rows = Vec::new();
        for Archived { pull, has_landed, .. } in store.archived(&account, ArchiveQuery::All)? {
            let tracked = snapshot.get(&pull.id);
            let pull = tracked.map_or(&pull, |tracked| &tracked.pull);
            let logged = store.log_of(&account, &pull.id)?;
            if has_lost_deltas && (logged.state() != Some(pull.state) || has_landed) {
                let timeline = store.timeline(&account, &pull.id)?;
                for finding in restore::lost_findings(pull, has_landed, &logged, &timeline) {
                    changes.push(Change { pull: pull.clone(), finding });
                }
            }
            match tracked {
                _ if !has_lost_facts => {}
                Some(tracked) => rows.extend(to_fetch_again(store, &account, tracked)?),
                None if self.was_watched(pull, checked_at) => {
                    rows.push(restore::rebuild(pull, &logged, checked_at));
                }
                None => {}
            }
        }

        if has_lost_deltas || has_lost_facts {
            account = coverage::after_damage(&account, has_lost_deltas && has_lost_facts);
        }
        Ok(store.write(|writer| {
            let row = writer.save_account(&account)?;
            writer.update_snapshot(row, &rows, &[])?;
            writer.append(row, &changes, checked_at.unwrap_or_else(Timestamp::now))
        })?)
    }

    /// Returns whether the last check left the pull request in the snapshot.
    fn was_watched(&self, pull: &PullRequest, checked_at: Option<Timestamp>) -> bool {
        let prune_after = self.setup.config.settings.prune_after;
        checked_at.is_some_and(|now| pull.finished_at.is_none_or(|at| now - at <= prune_after))
    }
}

/// Returns the row without its last fetch, if the timeline of an open pull request was lost.
fn to_fetch_again(store: &Store, account: &Account, tracked: &Tracked) -> Result<Option<Tracked>> {
    if !tracked.pull.is_open() || store.timeline(account, &tracked.pull.id)?.totals.is_some() {
        return Ok(None);
    }
    let mut tracked = tracked.clone();
    tracked.facts.last_fetch = None;
    Ok(Some(tracked))
}
