//! Logging the outcomes from before the first check, a page to a transaction.
//!
//! A sweep reads the finished pull requests from the latest update down. One that is touched
//! meanwhile jumps to the top, behind the cursor, so a second pass reads the top again.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Observer, Troubles, targets};
use crate::diff::{coverage, lifecycle};
use crate::error::{Error, Result};
use crate::github::{Client, Cursors, FINISHED_BATCH, Failure, Page, Source};
use crate::model::{
    Account, Change, Depth, Details, Host, Kind, Logged, Lookup, NodeId, State, Summary, Timestamp,
    Viewer, Wanted,
};
use crate::store::Store;

#[derive(Debug, Default)]
pub struct Backfilled {
    pub merged: usize,
    pub closed: usize,
    /// Why it is incomplete, if it is.
    pub warnings: Vec<String>,
}

/// How far a sweep has come. It is saved with each page, for the next run to go on from.
#[derive(Serialize, Deserialize)]
struct Checkpoint {
    since: Timestamp,
    cursors: Cursors,
    /// The latest update when the sweep began, where the second pass can stop.
    top: Option<Timestamp>,
    pass: Pass,
    /// Those that need a lookup: to learn who closed them, or because only search found them.
    pending: BTreeSet<NodeId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Pass {
    Down,
    TopAgain,
}

pub fn backfill(
    client: &mut Client,
    database: &Path,
    hosts: &[Host],
    since: Timestamp,
    observer: Observer,
) -> Result<Backfilled> {
    let lock = super::lock(database, observer)?;
    let mut store = Store::open(&lock)?;
    let (mut total, mut troubles, mut any_worked) =
        (Backfilled::default(), Troubles::default(), false);
    for host in targets(hosts) {
        client.turn_to(host);
        let mut cursors = Cursors::finished_only();
        match client.page(&mut cursors, &|_| since) {
            Ok(page) => {
                any_worked = true;
                let account = Account::of(&page.viewer, &store.accounts()?);
                let sweep = Sweep {
                    viewer: page.viewer.clone(),
                    account,
                    since,
                    client,
                    store: &mut store,
                    total: &mut total,
                    observer,
                    failures: Vec::new(),
                };
                let host = sweep.viewer.host.clone();
                troubles.note(Some(&host), sweep.run(page, cursors)?);
            }
            Err(failure) => troubles.note(host, [failure]),
        }
        observer.cancel.check()?;
    }
    if !any_worked {
        return Err(Error::GitHub(troubles.0));
    }
    Ok(Backfilled { warnings: troubles.warnings().collect(), ..total })
}

struct Sweep<'a, 'client> {
    viewer: Viewer,
    account: Account,
    since: Timestamp,
    client: &'a mut Client<'client>,
    store: &'a mut Store,
    total: &'a mut Backfilled,
    observer: Observer<'a>,
    failures: Vec<Failure>,
}

impl Sweep<'_, '_> {
    fn run(mut self, mut page: Page, cursors: Cursors) -> Result<Vec<Failure>> {
        let mut place = self.starting_place(&page, cursors)?;
        // With a single page, nothing can have slipped behind the cursor.
        let mut needs_second_pass = place.pass == Pass::Down && !place.cursors.is_at_end();
        loop {
            if place.cursors.is_at_end() && mem::take(&mut needs_second_pass) {
                (place.cursors, place.pass) = (Cursors::finished_only(), Pass::TopAgain);
            }
            self.record(page, &mut place)?;
            if place.cursors.is_at_end() || !self.failures.iter().all(Failure::is_local) {
                return Ok(self.failures);
            }
            let horizon = match (place.pass, place.top) {
                (Pass::TopAgain, Some(top)) => top.next().max(self.since),
                _ => self.since,
            };
            page = match self.client.page(&mut place.cursors, &|_| horizon) {
                Ok(page) => page,
                Err(failure) => return self.give_up(failure),
            };
        }
    }

    /// Where to go on after the `first` page, which ends at `cursors`.
    fn starting_place(&self, first: &Page, cursors: Cursors) -> Result<Checkpoint> {
        let since = self.since;
        let saved = self.store.backfill_place::<Checkpoint>(&self.account)?;
        Ok(match saved.filter(|saved| saved.since <= since) {
            Some(saved @ Checkpoint { pass: Pass::Down, .. }) => Checkpoint { since, ..saved },
            // The top has had time to change again.
            Some(saved) => Checkpoint { since, cursors, ..saved },
            None => {
                let top = first.summaries.first().map(|summary| summary.pull.updated_at);
                Checkpoint { since, cursors, top, pass: Pass::Down, pending: BTreeSet::new() }
            }
        })
    }

    /// Logs what the page holds, and saves the place in the same transaction.
    fn record(&mut self, page: Page, place: &mut Checkpoint) -> Result<()> {
        self.failures.extend(page.failures);
        for hit in page.hits.into_iter().filter(|hit| !hit.is_own) {
            if self.is_wanted(hit.state, hit.finished_at, self.logged(&hit.id)?) {
                place.pending.insert(hit.id);
            }
        }
        // By id, since one that was closed on an earlier page may be merged on this one.
        let mut changes = BTreeMap::new();
        for summary in &page.summaries {
            match self.meet(summary, None)? {
                Some(it) if it.finding.kind == Kind::Closed => _ = place.pending.insert(it.pull.id),
                change => changes.extend(change.map(|it| (it.pull.id.clone(), it))),
            }
        }

        let mut due = Vec::from_iter(mem::take(&mut place.pending));
        if !place.cursors.is_at_end() {
            // The rest waits for later pages, so that few requests are made for them.
            let in_full_batches = due.len() / FINISHED_BATCH * FINISHED_BATCH;
            place.pending.extend(due.split_off(in_full_batches));
        }
        let due: Vec<_> = due.into_iter().map(|id| Wanted { id, depth: Depth::Outcome }).collect();
        let found = self.client.look_up(&due);
        self.failures.extend(found.failures);
        for lookup in found.value.values() {
            if let Lookup::Found(summary, details) = lookup {
                changes
                    .extend(self.meet(summary, Some(details))?.map(|it| (it.pull.id.clone(), it)));
            }
        }
        self.save(changes.into_values().collect(), &page.summaries, place)
    }

    fn save(
        &mut self,
        mut changes: Vec<Change>,
        seen: &[Summary],
        place: &Checkpoint,
    ) -> Result<()> {
        let (is_whole, is_done) = (self.failures.is_empty(), place.cursors.is_at_end());
        if is_whole && is_done {
            self.account = coverage::after_backfill(&self.account, self.viewer.now, self.since);
        }
        changes.sort_by_key(|change| change.finding.occurred_at);
        self.store.write(|writer| {
            let row = writer.save_account(&self.account)?;
            writer.append(row, &changes, self.viewer.now)?;
            writer.refresh_repositories(seen.iter().map(|it| &*it.pull.key.repository))?;
            // After a gap the place stays where it was, so the next run reads that part again.
            if is_whole {
                writer.save_backfill_place(row, Some(place).filter(|_| !is_done))?;
            }
            Ok(())
        })?;

        let merged = changes.iter().filter(|change| change.finding.kind == Kind::Merged).count();
        self.total.merged += merged;
        self.total.closed += changes.len() - merged;
        let Backfilled { merged, closed, .. } = self.total;
        let back_to = seen.last().map(|it| it.pull.updated_at.local().format(", back to %B %Y"));
        let back_to = back_to.map(|text| text.to_string()).unwrap_or_default();
        self.observer.progress.say(format!("Logged {merged} merged and {closed} closed{back_to}"));
        Ok(())
    }

    fn give_up(mut self, failure: Failure) -> Result<Vec<Failure>> {
        // A saved cursor that GitHub no longer accepts would fail every later run.
        if matches!(failure, Failure::Refused(_)) {
            self.store.write(|writer| {
                writer.save_backfill_place(writer.save_account(&self.account)?, None::<&Checkpoint>)
            })?;
        }
        self.failures.push(failure);
        Ok(self.failures)
    }

    /// The outcome to log, if it is for a backfill to log.
    fn meet(&mut self, summary: &Summary, details: Option<&Details>) -> Result<Option<Change>> {
        let (pull, logged) = (&summary.pull, self.logged(&summary.pull.id)?);
        self.account = coverage::after_meeting(&self.account, pull, logged);
        let is_wanted = self.is_wanted(pull.state, pull.finished_at, logged);
        let outcome = lifecycle::outcome(summary, details).filter(|_| is_wanted);
        Ok(outcome.map(|finding| Change { pull: pull.clone(), finding }))
    }

    fn is_wanted(
        &self,
        state: State,
        finished_at: Option<Timestamp>,
        logged: Option<State>,
    ) -> bool {
        lifecycle::is_for_backfill(state, finished_at, logged, &self.account, self.since)
    }

    fn logged(&self, id: &NodeId) -> Result<Option<State>> {
        Ok(self.store.logged(&self.account, [id])?.get(id).and_then(Logged::state))
    }
}
