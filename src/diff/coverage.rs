//! How far back a check must look, and how far back the log is then complete.

use chrono::TimeDelta;

use crate::model::{Account, PullRequest, State, Timestamp};

/// How much of the past a first check logs.
const FIRST_CHECK_REACH: TimeDelta = TimeDelta::days(90);

/// Allows for changes that GitHub stamped before a check but showed only after it.
const OVERLAP: TimeDelta = TimeDelta::hours(1);

/// Outcomes older than this are left to `backfill`.
pub fn earliest_outcome(account: &Account, now: Timestamp) -> Timestamp {
    account.first_checked_at.unwrap_or(now) - FIRST_CHECK_REACH
}

/// A check lists the finished pull requests that were updated since this time.
pub fn horizon(account: &Account, now: Timestamp) -> Timestamp {
    match account.completely_checked_at {
        Some(began) => began - OVERLAP,
        None => earliest_outcome(account, now),
    }
}

/// The account after a check that began at `now`.
pub fn after_check(account: &Account, now: Timestamp, is_complete: bool) -> Account {
    let mut after = account.clone();
    if account.first_checked_at.is_none() {
        let reach = earliest_outcome(account, now);
        // A backfill from before this check's reach leaves a gap between the two.
        let adjoins = account.backfilled_at.is_some_and(|at| at >= reach);
        let backfilled = account.covered_since.filter(|_| adjoins);
        after.covered_since = Some(backfilled.map_or(reach, |since| since.min(reach)));
        after.first_checked_at = Some(now);
    }
    after.checked_at = Some(now);
    if is_complete {
        after.completely_checked_at = Some(now);
    }
    after
}

/// The account after a whole backfill of what finished since `since`.
pub fn after_backfill(account: &Account, now: Timestamp, since: Timestamp) -> Account {
    let adjoins = account.first_checked_at.is_some() || account.backfilled_at >= Some(since);
    let covered = account.covered_since.filter(|_| adjoins);
    Account {
        backfilled_at: Some(now),
        covered_since: Some(covered.map_or(since, |covered| covered.min(since))),
        ..account.clone()
    }
}

/// The accounts whose outcomes have not all been fetched back to `since`.
pub fn short_of(accounts: &[Account], since: Timestamp) -> impl Iterator<Item = &Account> {
    accounts.iter().filter(move |account| account.covered_since.is_none_or(|from| since < from))
}

/// The account once `backfill` has met `pull`. If it finished after the first check and no check
/// has logged that, GitHub left it out silently, so the next check must look back that far.
pub fn after_meeting(account: &Account, pull: &PullRequest, logged: Option<State>) -> Account {
    let is_news = account.first_checked_at.is_some_and(|first| pull.finished_at >= Some(first));
    let mut after = account.clone();
    if is_news && logged != Some(pull.state) {
        after.completely_checked_at = account.completely_checked_at.min(Some(pull.updated_at));
    }
    after
}
