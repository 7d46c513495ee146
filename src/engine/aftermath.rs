//! Asking about releases and reverts: once a day about all, and at once about one that is named.

use std::collections::BTreeMap;

use super::Engine;
use super::fetch::Update;
use crate::diff::{Account, Asking, Inquiry, Kind, Record, Shipment, Stored};
use crate::error::Result;
use crate::github::{Failure, Partial, Source};
use crate::pull::{AWAIT_RELEASE, Fetched, NodeId, Role, Timestamp};
use crate::query::Target;
use crate::store::{Standing, Store, Which};
use crate::warning::{Warning, Warnings};

/// Up to which request each step of an inquiry may go. Each leaves some to the next, so that every
/// check finishes some pull requests.
struct Budget {
    arrivals: usize,
    tags: usize,
    comparisons: usize,
}

impl Budget {
    const DAILY: Self = Self { arrivals: 14, tags: 17, comparisons: 20 };
    /// This tells only whether there is a release to await.
    const WITHOUT_COMPARING: Self = Self { comparisons: 0, ..Self::DAILY };
    /// This reaches as far as a release is ever named.
    const FOR_ONE: Self = Self { arrivals: 1, tags: 13, comparisons: 200 };
}

impl Engine<'_> {
    /// Adds to a check what became of the pull requests that went in, if it is time to ask.
    /// `account` is as it was before the check.
    pub(super) fn add_aftermath(
        &self,
        update: &mut Update,
        account: &Account,
        (source, store): (&mut dyn Source, &Store),
        warnings: &mut Warnings,
    ) -> Result<()> {
        let (now, day) = (update.now, Asking::due(account.asking, update.now));
        let mut shipments = BTreeMap::new();
        if day.is_some() {
            for standing in store.standings(account, Which::WentInSince(now - AWAIT_RELEASE))? {
                shipments.insert(standing.pull.id.clone(), shipment(standing, account, store)?);
            }
        }
        for Record { pull, role, findings, .. } in &update.records {
            let Some(last) = findings.iter().rfind(|it| it.kind.is_outcome()) else { continue };
            shipments.remove(&pull.id);
            // Whether a followed pull request stays on the list cannot wait for the next day.
            let is_wanted = day.is_some() || last.role == Role::Follower;
            if is_wanted && matches!(last.kind, Kind::Merged | Kind::Landed) {
                let aftermath = store.standing(account, &pull.id)?.map(|it| it.aftermath);
                let (aftermath, watcher) = (aftermath.unwrap_or_default(), Some(last.role));
                let shipment = Shipment { pull: pull.clone(), role: *role, watcher, aftermath };
                shipments.insert(pull.id.clone(), shipment);
            }
        }
        shipments.retain(|_, it| it.pull.finished_at.is_some_and(|at| now - at <= AWAIT_RELEASE));

        let mut inquiry = Inquiry::new(shipments.into_values().collect(), day, now);
        let budget = if day.is_some() { Budget::DAILY } else { Budget::WITHOUT_COMPARING };
        inquire(&mut inquiry, source, budget, account, warnings);
        if let Some(began_at) = day {
            update.account.asking = Some(Asking { began_at, is_done: inquiry.is_done() });
        }
        update.records.extend(self.records_of(&inquiry, account, store, now)?);
        update.repositories.append(&mut inquiry.repositories);
        Ok(())
    }

    /// Asks about one pull request, if it has gone in. Only a change takes the lock.
    pub(super) fn look_after(&self, target: &Target, now: Timestamp) -> Result<Vec<Warning>> {
        let Some(store) = self.open_to_read()? else { return Ok(Vec::new()) };
        let (account, standing) = (target.current_account(&store)?, target.reload(&store)?);
        if !standing.has_gone_in() {
            return Ok(Vec::new());
        }
        let before = standing.aftermath.clone();
        let mut inquiry = Inquiry::new(vec![shipment(standing, &account, &store)?], None, now);
        drop(store);
        let (mut client, mut warnings) = (self.client_for(&account), self.warnings());
        inquire(&mut inquiry, &mut client, Budget::FOR_ONE, &account, &mut warnings);
        self.cancel.check()?;

        let Some(store) = self.open_to_read()? else { return Ok(warnings.list) };
        if self.records_of(&inquiry, &account, &store, now)?.is_empty() {
            return Ok(warnings.list);
        }
        drop(store);
        let lock = self.lock()?;
        let mut store = Store::open(&lock)?;
        // Another process may have learned more meanwhile, and has then logged it too.
        let known = target.reload(&store)?.aftermath;
        if (known.release, known.revert) == (before.release, before.revert) {
            let account = target.current_account(&store)?;
            let records = self.records_of(&inquiry, &account, &store, now)?;
            store.write(|writer| writer.apply(&account, &records, now))?;
        }
        Ok(warnings.list)
    }

    fn records_of(
        &self,
        inquiry: &Inquiry,
        account: &Account,
        store: &Store,
        now: Timestamp,
    ) -> Result<Vec<Record>> {
        let log = store.logged(account, inquiry.with_findings())?;
        let stored = Stored { log, follows: store.follows(account)?, ..Stored::default() };
        Ok(inquiry.records(&self.context(account, &stored, &Fetched::default(), now)))
    }
}

/// The log has no release of a pull request of your own before it has the merge.
fn shipment(standing: Standing, account: &Account, store: &Store) -> Result<Shipment> {
    let Standing { pull, role, aftermath, is_followed, .. } = standing;
    let watcher = if is_followed {
        Some(Role::Follower)
    } else if store.log_of(account, &pull.id)?.of_author().state == Some(pull.state) {
        Some(Role::Author)
    } else {
        None
    };
    Ok(Shipment { pull, role, watcher, aftermath })
}

fn inquire(
    inquiry: &mut Inquiry,
    source: &mut dyn Source,
    budget: Budget,
    account: &Account,
    warnings: &mut Warnings,
) {
    for request in 0..budget.comparisons.max(budget.tags) {
        let mut failures = Vec::new();
        if request < budget.arrivals
            && let wanted @ [_, ..] = &inquiry.wanted_arrivals()[..]
        {
            take(source.arrivals(wanted), inquiry, Inquiry::add_arrival, &mut failures);
        } else if request < budget.tags
            && let wanted @ [_, ..] = &inquiry.wanted_tags()[..]
        {
            take(source.tags(wanted), inquiry, Inquiry::add_tags, &mut failures);
        } else if request < budget.comparisons
            && let wanted @ [_, ..] = &inquiry.wanted_comparisons()[..]
        {
            take(source.compare(wanted), inquiry, Inquiry::add_comparisons, &mut failures);
        } else {
            return;
        }
        warnings.note(Some(&account.host), failures);
    }
}

fn take<T>(
    partial: Partial<T>,
    inquiry: &mut Inquiry,
    add: fn(&mut Inquiry, &NodeId, T),
    failures: &mut Vec<Failure>,
) {
    for (id, answer) in partial.found {
        add(inquiry, &id, answer);
    }
    for (id, unread) in partial.unread {
        inquiry.put_off(&id);
        failures.extend(unread.cause);
    }
    failures.extend(partial.failures);
}
