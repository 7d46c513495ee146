//! One check: lock, load, fetch, diff, one transaction, and at last the reader's place.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;

use super::{Observer, Troubles, status, targets};
use crate::diff::{self, Context, Diff, Prior, Rules, coverage};
use crate::error::{Error, Exit, Result};
use crate::github::{HostFailure, Partial, Source};
use crate::model::filter::Ignore;
use crate::model::{
    Account, DeltaId, Host, Listing, Lookup, News, Reader, Repository, Timestamp, Viewer,
};
use crate::store::{Lock, Store};

pub struct Options {
    pub database: PathBuf,
    pub hosts: Vec<Host>,
    pub rules: Rules,
    pub ignore: Ignore,
    pub reader: Reader,
}

/// A check that is recorded but not yet shown. It holds the lock, and dropping it leaves the
/// reader's place where it was.
pub struct Checked {
    pub news: News,
    pub exit: Exit,
    /// Whether it warns of something that the previous check did not.
    pub has_new_warning: bool,
    /// The warning that a corrupt database was set aside. No later check repeats it.
    pub set_aside: Option<String>,
    reader: Reader,
    store: Store,
    // Last, so that it is released after the database is closed.
    _lock: Rc<Lock>,
}

impl Checked {
    /// Moves the reader's place past the first `count` deltas. Call it once they are flushed.
    pub fn mark_shown(mut self, count: usize) -> Result<()> {
        let place: DeltaId = match self.news.deltas.get(count) {
            Some(first_unshown) => first_unshown.id - 1,
            None => self.store.end_of_log()?,
        };
        Ok(self.store.move_place(&self.reader, place)?)
    }
}

pub fn check(source: &mut dyn Source, options: &Options, observer: Observer) -> Result<Checked> {
    let lock = Rc::new(super::lock(&options.database, observer)?);
    match attempt(&lock, source, options, observer, None) {
        Err(error) if error.is_corruption() => {
            let warning = format!(
                "The database was corrupt. It is kept as {}, and a new one was started.",
                lock.set_aside()?.display()
            );
            attempt(&lock, source, options, observer, Some(warning.clone()))
                .map_err(|error| error.after(Some(&warning)))
        }
        result => result,
    }
}

/// What one host's account has to record.
struct Update {
    account: Account,
    now: Timestamp,
    diff: Diff,
    repositories: Vec<Repository>,
}

fn attempt(
    lock: &Rc<Lock>,
    source: &mut dyn Source,
    options: &Options,
    observer: Observer,
    set_aside: Option<String>,
) -> Result<Checked> {
    let mut store = Store::open(lock)?;
    // Before fetching, so that a first call that fails or is cancelled still has its start.
    store.enrol(&options.reader)?;

    let known = store.accounts()?;
    let horizon = |viewer: &Viewer| coverage::horizon(&Account::of(viewer, &known), viewer.now);
    let (mut updates, mut troubles) = (Vec::<Update>::new(), Troubles::default());
    for host in targets(&options.hosts) {
        match source.list(host, &horizon) {
            // Two names can lead to one host.
            Ok(listed) if updates.iter().any(|it| it.account.is(&listed.value.viewer)) => {}
            Ok(listed) => {
                let account = Account::of(&listed.value.viewer, &known);
                let rules = &options.rules;
                updates.push(compare(&store, source, &account, listed, rules, &mut troubles)?);
            }
            Err(failure) => troubles.note(host, [failure]),
        }
        observer.cancel.check()?;
    }
    let Some(checked_at) = updates.iter().map(|update| update.now).max() else {
        return Err(Error::GitHub(troubles.0));
    };

    let warnings: Vec<_> = set_aside.iter().cloned().chain(troubles.warnings()).collect();
    let codes: BTreeSet<_> = troubles.0.iter().map(HostFailure::code).collect();
    let has_new_warning = set_aside.is_some() || !codes.is_subset(&store.previous_warning_codes()?);
    store.write(|writer| {
        for Update { account, now, diff, repositories } in &updates {
            let row = writer.save_account(account)?;
            writer.update_snapshot(row, &diff.updated, &diff.pruned)?;
            writer.append(row, &diff.changes, *now)?;
            writer.refresh_repositories(repositories)?;
        }
        let warning = (!warnings.is_empty()).then(|| warnings.join("\n"));
        writer.add_check(checked_at, warning.as_deref(), &codes)
    })?;

    let mut deltas = Vec::new();
    status::each_unseen(&store, &options.reader, &options.ignore, |delta| deltas.push(delta))?;
    let accounts = updates.iter().map(|update| &update.account);
    let overview = status::overview(&store, accounts, &options.ignore)?;
    Ok(Checked {
        news: News { checked_at, warnings, deltas, overview },
        exit: if codes.is_empty() { Exit::Complete } else { Exit::Incomplete },
        has_new_warning,
        set_aside,
        reader: options.reader.clone(),
        store,
        _lock: Rc::clone(lock),
    })
}

/// Looks up what the listing leaves in doubt, and applies the rules.
fn compare(
    store: &Store,
    source: &mut dyn Source,
    account: &Account,
    listed: Partial<Listing>,
    rules: &Rules,
    troubles: &mut Troubles,
) -> Result<Update> {
    let Partial { value: listing, mut failures } = listed;
    let now = listing.viewer.now;
    let cx = Context { now, account, rules };
    let prior = load_prior(store, account, &listing)?;
    let Partial { value: lookups, failures: later } =
        source.look_up(&diff::wanted(&prior, &listing, &cx));
    failures.extend(later);

    let looked_up = lookups.values().filter_map(|lookup| match lookup {
        Lookup::Found(summary, _) => Some(&**summary),
        Lookup::Absent(_) => None,
    });
    let summaries = listing.summaries.values().chain(looked_up);
    let update = Update {
        account: coverage::after_check(account, now, failures.is_empty()),
        now,
        diff: diff::diff(&prior, &listing, &lookups, &cx),
        repositories: summaries.map(|it| Repository::clone(&it.pull.key.repository)).collect(),
    };
    troubles.note(Some(&account.host), failures);
    Ok(update)
}

fn load_prior(store: &Store, account: &Account, listing: &Listing) -> Result<Prior> {
    let by_id = store.snapshot(account)?.into_iter().map(|it| (it.pull.id.clone(), it));
    let mut prior = Prior { snapshot: by_id.collect(), ..Prior::default() };
    let listed = listing.summaries.keys().chain(listing.hits.iter().map(|hit| &hit.id));
    let untracked: BTreeSet<_> = listed.filter(|id| !prior.snapshot.contains_key(id)).collect();
    prior.log = store.logged(account, untracked)?;
    Ok(prior)
}
