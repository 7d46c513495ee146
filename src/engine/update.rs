//! The order in which one account's pull requests are fetched, once its lists have been read.

use std::collections::{BTreeMap, BTreeSet};

use super::fetch::{Fetch, Update};
use crate::diff::plan::Reread;
use crate::diff::{Account, Stored, coverage, plan};
use crate::error::Result;
use crate::github::{Listed, Source};
use crate::pull::{Listing, NodeId, ReviewHit, Role};
use crate::store::{Selection, Store};
use crate::turn::Settings;
use crate::warning::Warnings;

/// Completes the check of an account whose lists have been read.
pub(super) fn of_account(
    store: &Store,
    source: &mut dyn Source,
    account: &Account,
    listed: Listed,
    settings: &Settings,
    warnings: &mut Warnings,
) -> Result<Update> {
    let Listed { viewer, mut listing, holes } = listed;
    let review_hits = listing.reviews.take();
    let is_listed = !warnings.note(Some(&account.host), holes.list);
    let is_searched = !warnings.note(Some(&account.host), holes.search);

    let mut stored = Stored {
        watched: store.watched(account, Selection::All(Role::Author))?,
        ..Stored::default()
    };
    let met = listing.summaries.keys().chain(listing.hits.iter().map(|hit| &hit.id));
    let unwatched: BTreeSet<_> = met.filter(|id| !stored.watched.contains_key(id)).collect();
    stored.log = store.logged(account, unwatched)?;

    let mut fetch = Fetch::new(source, account, Role::Author, settings, stored);
    fetch.now = viewer.now;
    fetch.fetched.listing = Listing { has_holes: !(is_listed && is_searched), ..listing };
    let plan = plan::details(&fetch.stored, &fetch.fetched.listing, &fetch.context());
    let wanted = plan.wanted.iter().map(|wanted| &wanted.id);
    let judged: BTreeSet<_> = wanted.chain(fetch.stored.open_ids()).cloned().collect();
    fetch.stored.timelines = store.timelines(account, &judged)?;
    fetch.stored.log.extend(store.logged(account, &judged)?);

    if plan::runs_go_first(&fetch.context()) {
        let (outcomes, others) = plan.wanted.split_at(plan.outcomes);
        fetch.details(outcomes);
        fetch.runs(Reread::Daily, |wanted| account.leftovers.runs.contains_key(&wanted.id));
        fetch.details(others);
    } else {
        fetch.details(&plan.wanted);
    }
    fetch.probe(&plan::probes(&fetch.stored, &fetch.fetched, &fetch.context()));
    fetch.runs(Reread::Daily, |_| true);
    fetch.ask_again();

    let mut after = coverage::after_check(&fetch.context(), is_listed, is_searched);

    after.leftovers.details = fetch.leftovers(&account.leftovers.details, &fetch.unread_details);
    after.leftovers.runs = fetch.leftovers(&account.leftovers.runs, &fetch.unread_runs);
    fetch.warn(warnings);
    let mut update = fetch.finish(store, after)?;
    add_reviews(&mut update, fetch, review_hits, store, warnings)?;
    Ok(update)
}

/// The reviews come last, so that no failure of theirs holds up the news of your own pull requests.
fn add_reviews(
    update: &mut Update,
    own: Fetch,
    mut hits: Option<BTreeMap<NodeId, ReviewHit>>,
    store: &Store,
    warnings: &mut Warnings,
) -> Result<()> {
    let Fetch { source, account, settings, now, stored, fetched, .. } = own;
    let is_own = |id: &NodeId| stored.watched.contains_key(id) || fetched.summary(id).is_some();
    let mut watched = store.watched(account, Selection::All(Role::Reviewer))?;
    let dropped = watched.extract_if(.., |id, _| !settings.watches_reviews || is_own(id));
    let dropped: Vec<_> = dropped.map(|(id, _)| id).collect();
    if let Some(hits) = &mut hits {
        hits.retain(|id, _| !is_own(id));
    }

    let mut fetch = Fetch::new(
        source,
        account,
        Role::Reviewer,
        settings,
        Stored { watched, ..Stored::default() },
    );
    fetch.now = now;
    fetch.fetched.listing.reviews = hits;
    let wanted = plan::reviews(&fetch.stored, &fetch.fetched.listing, &fetch.context());
    let ids = wanted.iter().map(|wanted| &wanted.id);
    fetch.stored.log = store.logged(account, ids.clone())?;
    fetch.stored.timelines = store
        .timelines(account, ids.chain(fetch.stored.watched.keys()).collect::<BTreeSet<_>>())?;
    fetch.details(&wanted);
    fetch.warn(warnings);

    update.account.leftovers.reviews =
        fetch.leftovers(&account.leftovers.reviews, &fetch.unread_details);
    let Update { account, diff, repositories, .. } = fetch.finish(store, update.account.clone())?;
    update.account = account;
    update.repositories.extend(repositories);
    update.reviews = diff;
    update.reviews.pruned.extend(dropped);
    Ok(())
}
