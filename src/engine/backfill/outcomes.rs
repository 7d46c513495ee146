//! Logging the outcomes from before the first check, a page at a time.
//!
//! A sweep reads the finished pull requests from the latest update down. A pull request that is
//! touched meanwhile jumps to the top, behind the cursor, so a second pass reads the top again.
//! A sweep that is cut short starts over, which repeats only the cheap lists.

use std::collections::BTreeMap;

use super::Backfill;
use crate::diff::{Account, Kind, Stored, coverage, past};
use crate::error::Result;
use crate::github::{Lists, Page, Source};
use crate::progress::Stage;
use crate::pull::{
    BATCH, Details, Fetched, Horizon, Lookup, NodeId, Paging, Role, Scope, State, Summary,
    Timelines, Timestamp, Wanted,
};
use crate::store::Store;

#[derive(Default)]
struct Sweep {
    /// The names of those that need a lookup, because they were closed or only search found them.
    pending: BTreeMap<NodeId, String>,
    /// The lists have left something out, or a lookup has failed.
    is_short: bool,
}

impl Backfill<'_, '_> {
    pub(super) fn log_outcomes(&mut self, mut page: Page, mut lists: Lists) -> Result<()> {
        let top = page.summaries.first().map_or(self.since, |first| first.pull.updated_at.next());
        // With a single page, nothing can have slipped behind the cursor.
        let mut needs_second_pass = !lists.is_at_end();
        let mut back_to = self.since;
        let mut sweep = Sweep::default();
        loop {
            if lists.is_at_end() && needs_second_pass {
                (lists, back_to, needs_second_pass) =
                    (Lists::finished_only(), top.max(back_to), false);
            }
            self.take_page(page, &mut sweep)?;
            while sweep.pending.len() >= if lists.is_at_end() { 1 } else { BATCH } {
                self.look_up(&mut sweep)?;
            }
            if lists.is_at_end() || self.client.is_halted() {
                break;
            }
            let Some(next) = self.next_page(&mut lists, back_to) else { return Ok(()) };
            page = next;
        }
        if sweep.is_short || !lists.is_at_end() {
            return Ok(());
        }
        self.locked(|store, account| {
            let account = coverage::after_backfill(&account, self.viewer.now, self.since);
            Ok(store.write(|writer| writer.apply(&account, &[], self.viewer.now))?)
        })
    }

    pub(super) fn next_page(&mut self, lists: &mut Lists, back_to: Timestamp) -> Option<Page> {
        let page = self.client.page(lists, &|_| Horizon::at(back_to));
        if let Err(failure) = &page {
            self.client.halt(failure.clone());
            self.warnings.note(Some(&self.viewer.host), [failure.clone()]);
        }
        page.ok()
    }

    /// Logs the page's merges, and notes what needs a lookup.
    fn take_page(&mut self, page: Page, sweep: &mut Sweep) -> Result<()> {
        let holes = page.holes.into_iter().map(|(_, failure)| failure);
        sweep.is_short |= self.warnings.note(Some(&self.viewer.host), holes);
        let logged = self.locked(|store, mut account| {
            for Summary { pull, .. } in &page.summaries {
                if pull.state == State::Closed
                    && self.needs_lookup(store, &account, &pull.id, pull.state, pull.finished_at)?
                {
                    sweep.pending.insert(pull.id.clone(), pull.key.to_string());
                }
                let logged = store.log_of(&account, &pull.id)?.of_author().state;
                account = coverage::after_meeting(&account, pull, logged);
            }
            for hit in page.sightings.iter().filter(|hit| !hit.is_in_own_list) {
                if self.needs_lookup(store, &account, &hit.id, hit.state, hit.finished_at)? {
                    sweep.pending.insert(hit.id.clone(), hit.name.clone());
                }
            }
            let merges = page.summaries.iter().filter(|it| it.pull.state == State::Merged);
            let logged = self.save(store, account, merges.map(|merge| (merge, None)).collect())?;
            let seen = page.summaries.iter().map(|summary| &*summary.pull.key.repository);
            store.write(|writer| writer.refresh_repositories(seen))?;
            Ok(logged)
        })?;
        self.count(&logged);
        if let Some(oldest) = page.summaries.last() {
            let outcomes = self.total.merged + self.total.closed;
            let back_to = oldest.pull.updated_at;
            self.engine.progress.report(Stage::Backfilled { outcomes, back_to });
        }
        Ok(())
    }

    fn needs_lookup(
        &self,
        store: &Store,
        account: &Account,
        id: &NodeId,
        state: State,
        finished_at: Option<Timestamp>,
    ) -> Result<bool> {
        if finished_at.is_none_or(|at| at < self.since) {
            return Ok(false);
        }
        let logged = store.log_of(account, id)?.of_author();
        Ok(past::lacks_outcome(state, finished_at, logged.state, account)
            || (past::may_lack_landing(state, logged) && !store.is_examined(account, id)?))
    }

    /// Looks up one batch of the pending pull requests, and logs their outcomes.
    fn look_up(&mut self, sweep: &mut Sweep) -> Result<()> {
        let due: BTreeMap<_, _> = (0..BATCH).filter_map(|_| sweep.pending.pop_first()).collect();
        // The newest window tells who closed a pull request, and whether it landed.
        let scope = Scope { paging: Paging::Never, ..Scope::for_rules(State::Closed) };
        let wanted = Vec::from_iter(due.keys().map(|id| Wanted::new(id, scope)));
        let partial = self.client.details(&wanted, &Timelines::new());
        let host = &self.viewer.host;
        self.warnings.note(Some(host), partial.failures);
        self.warnings.note_unread(host, partial.unread.iter(), |id| due.get(id).cloned());
        sweep.is_short |= !partial.unread.is_empty();

        let found = partial.found.values().filter_map(|lookup| match lookup {
            Lookup::Found(summary, details) => Some((&**summary, Some(&**details))),
            Lookup::Absent(_) => None,
        });
        let logged = self.locked(|store, account| self.save(store, account, found.collect()))?;
        self.count(&logged);
        Ok(())
    }

    /// Logs what is for a backfill to log, and returns its kinds.
    fn save(
        &self,
        store: &mut Store,
        mut account: Account,
        mut finished: Vec<(&Summary, Option<&Details>)>,
    ) -> Result<Vec<Kind>> {
        finished.retain(|(summary, _)| summary.pull.finished_at.is_some_and(|at| at >= self.since));
        finished.sort_by_key(|(summary, _)| summary.pull.finished_at);
        let ids = finished.iter().map(|(summary, _)| &summary.pull.id);
        let mut stored = Stored { log: store.logged(&account, ids.clone())?, ..Stored::default() };
        if finished.iter().any(|(_, details)| details.is_some()) {
            stored.snapshots = store.watched(&account)?;
            stored.snapshots.retain(|_, snapshot| snapshot.role == Role::Author);
            stored.timelines = store.timelines(&account, ids)?;
        }
        account.missing = self.client.missing();
        let fetched = Fetched::default();
        let cx = self.engine.context(&account, &stored, &fetched, self.viewer.now);
        let records: Vec<_> = (finished.into_iter())
            .filter_map(|(summary, details)| past::record(summary, details, &cx))
            .collect();
        store.write(|writer| writer.apply(&account, &records, self.viewer.now))?;
        Ok(records.iter().flat_map(|record| &record.findings).map(|it| it.kind).collect())
    }

    fn count(&mut self, logged: &[Kind]) {
        for kind in logged {
            match kind {
                Kind::Merged => self.total.merged += 1,
                Kind::Landed => self.total.landed += 1,
                _ => self.total.closed += 1,
            }
        }
    }
}
