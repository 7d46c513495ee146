//! How far back a check must look, and how far back the log is then complete.

use chrono::TimeDelta;
use strum::VariantArray;

use super::{Account, Context, Leftover, LeftoverMap, Topic};
use crate::pull::{Feature, Horizon, NodeId, PullRequest, State, Timestamp, Via};

/// How much of the past a first check logs.
const FIRST_CHECK_REACH: TimeDelta = TimeDelta::days(90);

/// Allows for changes that GitHub stamped before a check but showed only after it.
const OVERLAP: TimeDelta = TimeDelta::hours(1);

/// Returns the time before which outcomes are left to `backfill`.
pub fn earliest_outcome(account: &Account, now: Timestamp) -> Timestamp {
    account.first_checked_at.unwrap_or(now) - FIRST_CHECK_REACH
}

pub fn horizon(account: &Account, now: Timestamp) -> Horizon {
    let back_to =
        |mark: Option<Timestamp>| mark.map_or(earliest_outcome(account, now), |at| at - OVERLAP);
    Horizon { list: back_to(account.listed_at), search: back_to(account.searched_at) }
}

/// Returns the leftovers after a check. `unread` counts the failed requests of each pull request.
pub fn leftovers(
    before: &LeftoverMap,
    unread: impl IntoIterator<Item = (NodeId, u32)>,
    cx: &Context,
) -> LeftoverMap {
    let mut after = LeftoverMap::new();
    for (id, failures) in unread {
        let (since, listed_at) = match before.get(&id) {
            Some(earlier) => (earlier.since, earlier.listed_at),
            None => (cx.now, cx.account.listed_at),
        };
        let role = cx.role(&id);
        after.insert(id, Leftover { role, since, listed_at, failures });
    }
    after
}

/// Returns the account as it is after the check.
pub fn after_check(cx: &Context) -> Account {
    let Context { account, now, .. } = *cx;
    let mut after = account.clone();
    for topic in Topic::VARIANTS.iter().copied() {
        if is_in_sight(topic, cx) {
            after.watched_since.insert(topic, account.watch_time(topic).unwrap_or(now));
        } else {
            after.watched_since.remove(&topic);
        }
    }
    if account.first_checked_at.is_none() {
        let reach = earliest_outcome(account, now);
        // A backfill from before this check's reach leaves a gap between the two.
        let adjoins = account.backfilled_at.is_some_and(|at| at >= reach);
        let backfilled = account.covered_since.filter(|_| adjoins);
        after.covered_since = Some(backfilled.map_or(reach, |since| since.min(reach)));
        after.first_checked_at = Some(now);
    }
    after.checked_at = Some(now);
    let incomplete = &cx.fetched.discovery.incomplete;
    if !incomplete.contains(&Via::OwnList) {
        after.listed_at = Some(now);
    }
    if !incomplete.contains(&Via::AuthorSearch) {
        after.searched_at = Some(now);
    }
    after
}

fn is_in_sight(topic: Topic, cx: &Context) -> bool {
    match topic {
        Topic::Queue => !cx.version.lacks.contains(&Feature::QueueEvents),
        Topic::Reviews => cx.settings.watches_reviews,
        _ => true,
    }
}

/// Returns the account after a whole backfill of what finished since `since`.
pub fn after_backfill(account: &Account, now: Timestamp, since: Timestamp) -> Account {
    let adjoins = account.first_checked_at.is_some() || account.backfilled_at >= Some(since);
    let covered = account.covered_since.filter(|_| adjoins);
    Account {
        backfilled_at: Some(now),
        covered_since: Some(covered.map_or(since, |covered| covered.min(since))),
        ..account.clone()
    }
}

/// Returns the accounts whose outcomes have not all been fetched back to `since`.
pub fn short_of(accounts: &[Account], since: Timestamp) -> impl Iterator<Item = &Account> {
    accounts.iter().filter(move |account| account.covered_since.is_none_or(|from| since < from))
}

/// Returns the account once `backfill` has met `pull`. If the pull request finished after the first
/// check and no check has logged that, GitHub left it out silently. The next check must then look
/// back that far.
pub fn after_meeting(account: &Account, pull: &PullRequest, logged: Option<State>) -> Account {
    let is_news = account.first_checked_at.is_some_and(|first| pull.finished_at >= Some(first));
    let mut after = account.clone();
    if is_news && logged != Some(pull.state) {
        after.listed_at = account.listed_at.min(Some(pull.updated_at));
    }
    after
}
