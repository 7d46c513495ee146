//! Giving the demo's account a past, as `backfill --details` would.

use super::Engine;
use crate::diff::{Account, Change, Viewer, archive, coverage, lifecycle};
use crate::error::Result;
use crate::pull::{Details, Summary, Timeline, Timestamp};
use crate::store::Store;

impl Engine<'_> {
    /// Logs and archives finished pull requests that the database does not have.
    pub fn import(&self, viewer: &Viewer, career: &[(Summary, Details)]) -> Result<()> {
        let lock = self.lock()?;
        let mut store = Store::open(&lock)?;
        let account = coverage::after_backfill(
            &Account::of(viewer, &store.accounts()?),
            viewer.now,
            Timestamp::MIN,
        );
        let blank = Timeline::default();
        let mut records = Vec::new();
        let mut changes = Vec::new();
        for (summary, details) in career {
            let pull = &summary.pull;
            let outcome = lifecycle::outcome(
                pull,
                summary.merged_by.as_ref(),
                &archive::merge(&blank, pull, details, None),
            );
            changes.extend(outcome.map(|finding| Change { pull: pull.clone(), finding }));
            records.push(archive::record(
                &blank,
                summary,
                details,
                &account.id,
                &self.setup.config.settings.bots,
            ));
        }
        Ok(store.write(|writer| {
            let row = writer.save_account(&account)?;
            writer.archive(row, &records)?;
            writer.append(row, &changes, viewer.now)
        })?)
    }
}
