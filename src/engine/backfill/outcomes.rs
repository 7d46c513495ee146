//! Logging the outcomes from before the first check, a page at a time.
//!
//! A sweep reads the finished pull requests from the latest update down. A pull request that is
//! touched meanwhile jumps to the top, behind the cursor, so a second pass reads the top again.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use serde::{Deserialize, Serialize};

use super::Backfill;
use crate::diff::{Account, Change, Diff, Kind, Stored, coverage, past};
use crate::error::Result;
use crate::github::{Cursors, Failure, Page, Source};
use crate::progress::Stage;
use crate::pull::{
    BATCH, Details, Horizon, Key, Lookup, NodeId, Paging, Role, Scope, SizeHint, State, Summary,
    Timelines, Timestamp, Wanted,
};
use crate::store::{Selection, Store};

/// How far a sweep has come. It is saved with each page, for the next run to go on from.
#[derive(Serialize, Deserialize)]
struct Checkpoint {
    since: Timestamp,
    cursors: Cursors,
    /// The latest update when the sweep began, where the second pass can stop.
    top: Option<Timestamp>,
    pass: Pass,
    /// The pull requests that need a lookup, because they were closed or only search found them.
    pending: BTreeSet<NodeId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Pass {
    Down,
    TopAgain,
}

struct Sweep {
    checkpoint: Checkpoint,
    /// The lists have left something out, so the saved checkpoint stays before that.
    has_holes: bool,
    /// The pending pull requests whose lookup has failed in this run.
    failed: BTreeSet<NodeId>,
    keys: BTreeMap<NodeId, Key>,
}

impl Backfill<'_, '_> {
    pub(super) fn log_outcomes(&mut self, mut page: Page, cursors: Cursors) -> Result<()> {
        let checkpoint = self.starting_point(&page, cursors)?;
        // With a single page, nothing can have slipped behind the cursor.
        let mut needs_second_pass =
            checkpoint.pass == Pass::Down && !checkpoint.cursors.is_at_end();
        let mut sweep =
            Sweep { checkpoint, has_holes: false, failed: BTreeSet::new(), keys: BTreeMap::new() };
        loop {
            if sweep.checkpoint.cursors.is_at_end() {
                sweep.checkpoint.pass = Pass::TopAgain;
                if mem::take(&mut needs_second_pass) {
                    sweep.checkpoint.cursors = Cursors::finished_only();
                }
            }
            self.take_page(page, &mut sweep)?;
            let checkpoint = &mut sweep.checkpoint;
            if checkpoint.cursors.is_at_end() || self.client.is_halted() {
                return Ok(());
            }
            let back_to = match (checkpoint.pass, checkpoint.top) {
                (Pass::TopAgain, Some(top)) => top.next().max(self.since),
                _ => self.since,
            };
            page = match self
                .client
                .page(&mut checkpoint.cursors, &|_| Horizon { list: back_to, search: back_to })
            {
                Ok(page) => page,
                Err(failure) => return self.give_up(failure),
            };
        }
    }

    /// Returns where to go on after the `first` page, which ends at `cursors`.
    fn starting_point(&self, first: &Page, cursors: Cursors) -> Result<Checkpoint> {
        let since = self.since;
        let saved = self.locked(|store, account| Ok(store.checkpoint::<Checkpoint>(&account)?))?;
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

    /// Logs the page's merges, and then whatever has been waiting for a lookup.
    fn take_page(&mut self, page: Page, sweep: &mut Sweep) -> Result<()> {
        let host = self.viewer.host.clone();
        sweep.has_holes |=
            self.warnings.note(Some(&host), page.holes.list.into_iter().chain(page.holes.search));
        let merges = page.summaries.iter().filter(|summary| summary.pull.state == State::Merged);
        let logged = self.locked(|store, mut account| {
            let own = page
                .summaries
                .iter()
                .map(|summary| &summary.pull)
                .filter(|pull| pull.state == State::Closed);
            let by_agents = page.hits.iter().filter(|hit| !hit.is_own);
            let candidates = (own.map(|pull| (&pull.id, pull.state, pull.finished_at)))
                .chain(by_agents.map(|hit| (&hit.id, hit.state, hit.finished_at)));
            for (id, state, finished_at) in candidates {
                if finished_at >= Some(self.since)
                    && needs_lookup(store, &account, id, state, finished_at)?
                {
                    sweep.checkpoint.pending.insert(id.clone());
                }
            }
            for summary in &page.summaries {
                let logged = store.log_of(&account, &summary.pull.id)?.state();
                account = coverage::after_meeting(&account, &summary.pull, logged);
                if sweep.checkpoint.pending.contains(&summary.pull.id) {
                    sweep.keys.insert(summary.pull.id.clone(), summary.pull.key.clone());
                }
            }
            self.save(store, account, merges.map(|merge| (merge, None)), &page.summaries, sweep)
        })?;
        self.count(&logged, page.summaries.last());

        let mut due: Vec<_> = sweep.checkpoint.pending.difference(&sweep.failed).cloned().collect();
        if !sweep.checkpoint.cursors.is_at_end() {
            due.truncate(due.len() / BATCH * BATCH);
        }
        if due.is_empty() { Ok(()) } else { self.look_up(due, sweep) }
    }

    fn look_up(&mut self, due: Vec<NodeId>, sweep: &mut Sweep) -> Result<()> {
        // The newest window tells who closed a pull request, and whether it landed.
        let scope = Scope { paging: Paging::Never, ..Scope::for_rules(State::Closed) };
        let wanted: Vec<_> = due
            .into_iter()
            .map(|id| Wanted { id, scope, size_hint: SizeHint::default(), failures: 0 })
            .collect();
        let partial = self.client.details(&wanted, &Timelines::new());
        let host = &self.viewer.host;
        self.warnings.note(Some(host), partial.failures);
        self.warnings
            .note_unread(host, partial.unread.iter(), |id| sweep.keys.get(id).map(Key::to_string));
        sweep.failed.extend(partial.unread.into_keys());
        sweep.checkpoint.pending.retain(|id| !partial.found.contains_key(id));

        let found = partial.found.values().filter_map(|lookup| match lookup {
            Lookup::Found(summary, details) => Some((&**summary, Some(&**details))),
            Lookup::Absent(_) => None,
        });
        let logged = self.locked(|store, account| self.save(store, account, found, &[], sweep))?;
        self.count(&logged, None);
        Ok(())
    }

    /// Logs what is for a backfill to log, and saves the checkpoint in the same transaction.
    fn save<'a>(
        &self,
        store: &mut Store,
        mut account: Account,
        finished: impl Iterator<Item = (&'a Summary, Option<&'a Details>)>,
        seen: &[Summary],
        sweep: &Sweep,
    ) -> Result<Vec<Change>> {
        let finished: Vec<_> =
            finished.filter(|(summary, _)| summary.pull.finished_at >= Some(self.since)).collect();
        let ids = finished.iter().map(|(summary, _)| &summary.pull.id);
        let mut stored = Stored { log: store.logged(&account, ids.clone())?, ..Stored::default() };
        if finished.iter().any(|(_, details)| details.is_some()) {
            stored.watched = store.watched(&account, Selection::All(Role::Author))?;
            stored.timelines = store.timelines(&account, ids)?;
        }
        let mut diff = Diff::default();
        for (summary, details) in finished {
            past::add(
                &mut diff,
                summary,
                details,
                &stored,
                &self.engine.context(&account, &self.viewer),
            );
        }
        diff.changes.sort_by_key(|change| change.finding.occurred_at);

        let checkpoint = &sweep.checkpoint;
        let is_done = checkpoint.cursors.is_at_end() && checkpoint.pending.is_empty();
        if is_done && !sweep.has_holes {
            account = coverage::after_backfill(&account, self.viewer.now, self.since);
        }
        account.missing = self.client.missing();
        store.write(|writer| {
            let row = writer.save_account(&account)?;
            writer.apply(row, &diff, self.viewer.now)?;
            writer
                .refresh_repositories(seen.iter().map(|summary| &*summary.pull.key.repository))?;
            if sweep.has_holes {
                Ok(())
            } else {
                writer.save_checkpoint(row, Some(checkpoint).filter(|_| !is_done))
            }
        })?;
        Ok(diff.changes)
    }

    fn count(&mut self, logged: &[Change], oldest: Option<&Summary>) {
        let count = |kind| logged.iter().filter(|change| change.finding.kind == kind).count();
        self.total.merged += count(Kind::Merged);
        self.total.closed += count(Kind::Closed);
        self.total.landed += count(Kind::Landed);
        if let Some(oldest) = oldest {
            let outcomes = self.total.merged + self.total.closed;
            self.engine
                .progress
                .report(Stage::Backfilled { outcomes, back_to: oldest.pull.updated_at });
        }
    }

    fn give_up(&mut self, failure: Failure) -> Result<()> {
        // A saved cursor that GitHub no longer accepts would fail every later run.
        if matches!(failure, Failure::Refused(_)) {
            self.locked(|store, account| {
                Ok(store.write(|writer| {
                    writer.save_checkpoint(writer.save_account(&account)?, None::<&Checkpoint>)
                })?)
            })?;
        }
        self.client.halt(failure.clone());
        self.warnings.note(Some(&self.viewer.host), [failure]);
        Ok(())
    }
}

fn needs_lookup(
    store: &Store,
    account: &Account,
    id: &NodeId,
    state: State,
    finished_at: Option<Timestamp>,
) -> Result<bool> {
    let logged = store.log_of(account, id)?;
    Ok(past::lacks_outcome(state, finished_at, logged.state(), account)
        || (past::may_lack_landing(state, &logged) && !store.is_examined(account, id)?))
}
