//! Logging the outcomes from before the first check, a page to a transaction.
//!
//! A sweep reads the finished pull requests from the latest update down. One that is touched
//! meanwhile jumps to the top, behind the cursor, so a second pass reads the top again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Observer, Troubles, targets};
use crate::diff::{coverage, lifecycle};
use crate::error::{Error, Result};
use crate::github::{Client, Cursors, Failure, Page, Source};
use crate::model::{
    Account, Change, Depth, Details, Host, Kind, Lookup, NodeId, State, Summary, Timestamp, Viewer,
    Wanted,
};
use crate::store::Store;

/// Lookups wait until there are this many, so that few requests are made for them.
const LOOKUP_BATCH: usize = 50;

#[derive(Debug, Default)]
pub struct Backfilled {
    pub merged: usize,
    pub closed: usize,
    /// Why it is incomplete, if it is.
    pub warnings: Vec<String>,
}

/// How far a sweep has come. It is saved with each page, for the next run to go on from.
#[derive(Serialize, Deserialize)]
struct Place {
    since: Timestamp,
    cursors: Cursors,
    /// The latest update when the sweep began, where the second pass can stop.
    top: Option<Timestamp>,
    is_second_pass: bool,
    /// Those that need a lookup: to learn who closed them, or because only search found them.
    pending: BTreeSet<NodeId>,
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
        let saved = self.store.backfill_place::<Place>(&self.account)?;
        let mut place = match saved.filter(|saved| saved.since <= self.since) {
            // The top has had time to change again.
            Some(saved) if saved.is_second_pass => Place { since: self.since, cursors, ..saved },
            Some(saved) => Place { since: self.since, ..saved },
            None => Place {
                since: self.since,
                // With a single page, nothing can have slipped behind the cursor.
                is_second_pass: cursors.is_at_end(),
                cursors,
                top: page.summaries.first().map(|summary| summary.pull.updated_at),
                pending: BTreeSet::new(),
            },
        };
        loop {
            if place.cursors.is_at_end() && !place.is_second_pass {
                (place.cursors, place.is_second_pass) = (Cursors::finished_only(), true);
            }
            self.record(page, &mut place)?;
            if place.cursors.is_at_end() || !self.failures.iter().all(Failure::is_local) {
                return Ok(self.failures);
            }
            let horizon = match place.top {
                Some(top) if place.is_second_pass => top.next().max(self.since),
                _ => self.since,
            };
            page = match self.client.page(&mut place.cursors, &|_| horizon) {
                Ok(page) => page,
                Err(failure) => return self.give_up(failure),
            };
        }
    }

    /// Logs what the page holds, and saves the place in the same transaction.
    fn record(&mut self, page: Page, place: &mut Place) -> Result<()> {
        self.failures.extend(page.failures);
        for hit in page.hits.into_iter().filter(|hit| !hit.is_own) {
            if self.is_wanted(&hit.id, hit.state, hit.finished_at)? {
                place.pending.insert(hit.id);
            }
        }
        // By id, since one that was closed on an earlier page may be merged on this one.
        let mut changes = BTreeMap::new();
        for summary in &page.summaries {
            match self.change(summary, None)? {
                Some(it) if it.finding.kind == Kind::Closed => _ = place.pending.insert(it.pull.id),
                change => changes.extend(change.map(|it| (it.pull.id.clone(), it))),
            }
        }

        let waiting =
            if place.cursors.is_at_end() { 0 } else { place.pending.len() % LOOKUP_BATCH };
        let due = (waiting..place.pending.len()).filter_map(|_| place.pending.pop_first());
        let due: Vec<_> = due.map(|id| Wanted { id, depth: Depth::Outcome }).collect();
        let found = self.client.look_up(&due);
        self.failures.extend(found.failures);
        for lookup in found.value.values() {
            if let Lookup::Found(summary, details) = lookup {
                changes.extend(
                    self.change(summary, Some(details))?.map(|it| (it.pull.id.clone(), it)),
                );
            }
        }
        self.save(changes.into_values().collect(), &page.summaries, place)
    }

    fn save(&mut self, mut changes: Vec<Change>, seen: &[Summary], place: &Place) -> Result<()> {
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
                writer.save_backfill_place(writer.save_account(&self.account)?, None::<&Place>)
            })?;
        }
        self.failures.push(failure);
        Ok(self.failures)
    }

    fn change(&self, summary: &Summary, details: Option<&Details>) -> Result<Option<Change>> {
        let pull = &summary.pull;
        let is_wanted = self.is_wanted(&pull.id, pull.state, pull.finished_at)?;
        let outcome = lifecycle::outcome(summary, details).filter(|_| is_wanted);
        Ok(outcome.map(|finding| Change { pull: pull.clone(), finding }))
    }

    fn is_wanted(&self, id: &NodeId, state: State, finished_at: Option<Timestamp>) -> Result<bool> {
        let logged = self.store.logged(&self.account, [id])?.remove(id).and_then(|it| it.state);
        Ok(lifecycle::is_for_backfill(state, finished_at, logged, &self.account, self.since))
    }
}
