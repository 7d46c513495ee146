//! How far back a check must look, and how far back the log is then complete.

use chrono::TimeDelta;
use strum::VariantArray;

use super::{Account, Context, Leftover, LeftoverMap, Skim, Topic};
use crate::pull::{
    Feature, Horizon, NodeId, Omission, Period, PullRequest, Role, State, Stretch, Timestamp, Via,
};

/// How much of the past a first check logs.
const FIRST_CHECK_REACH: TimeDelta = TimeDelta::days(90);

/// Allows for changes that GitHub stamped before a check but showed only after it.
const OVERLAP: TimeDelta = TimeDelta::hours(1);

const SWEEP_AFTER: TimeDelta = TimeDelta::days(1);
/// Search may find a review this late.
const SEARCH_LAG: TimeDelta = TimeDelta::weeks(1);

/// Returns the time before which outcomes are left to `backfill`.
pub fn earliest_outcome(account: &Account, now: Timestamp) -> Timestamp {
    account.first_checked_at.unwrap_or(now) - FIRST_CHECK_REACH
}

pub fn horizon(account: &Account, now: Timestamp) -> Horizon {
    let back_to =
        |mark: Option<Timestamp>| mark.map_or(earliest_outcome(account, now), |at| at - OVERLAP);
    let skim = match account.skim {
        Some(skim) if now - skim.swept_at < SWEEP_AFTER => skim.read_at - OVERLAP,
        _ => Timestamp::MIN,
    };
    Horizon { list: back_to(account.listed_at), search: back_to(account.searched_at), skim }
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
        after.covered_since = Some(extended(account, reach, adjoins));
        after.first_checked_at = Some(now);
    }
    after.checked_at = Some(now);
    if cx.fetched.discovery.is_whole(Via::OwnList) {
        after.listed_at = Some(now);
    }
    if cx.fetched.discovery.is_whole(Via::AuthorSearch) {
        after.searched_at = Some(now);
    }
    after.skim = skim_after_check(cx);
    after
}

fn skim_after_check(cx: &Context) -> Option<Skim> {
    let omissions = cx.fetched.discovery.omissions.iter();
    let of_your_own = omissions.filter(|(via, _)| via.role() == Role::Author);
    match of_your_own.map(|(_, omission)| omission).max()? {
        Omission::Hidden => Some(Skim { read_at: cx.now, swept_at: cx.now }),
        Omission::Skipped => Some(Skim { read_at: cx.now, ..cx.account.skim? }),
        Omission::Failed => cx.account.skim,
    }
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
    let adjoins =
        account.first_checked_at.is_some() || account.backfilled_at.is_some_and(|at| at >= since);
    let covered_since = Some(extended(account, since, adjoins));
    Account { backfilled_at: Some(now), covered_since, ..account.clone() }
}

/// Returns since when the log is whole, once it has all from `since` on.
fn extended(account: &Account, since: Timestamp, adjoins: bool) -> Timestamp {
    match account.covered_since {
        Some(covered) if adjoins => covered.min(since),
        _ => since,
    }
}

/// Returns the stretch whose merges and closes are all in the log.
pub fn of_outcomes(account: &Account) -> Option<Stretch> {
    let until = match account.checked_at {
        Some(_) => account.listed_at?.min(account.searched_at.unwrap_or(Timestamp::MAX)),
        None => account.backfilled_at?,
    };
    Some(Stretch { since: account.covered_since?, until })
}

/// Returns when the pull requests were last updated that must be searched for all your reviews
/// from `since` on.
pub fn review_searches(covered: Option<Stretch>, since: Timestamp) -> Vec<Period> {
    let Some(covered) = covered.filter(|covered| covered.until >= since) else {
        return vec![Period { since: Some(since), until: None }];
    };
    let recent = (covered.until - SEARCH_LAG).max(covered.since);
    let mut searches = vec![Period { since: Some(recent), until: None }];
    if since < covered.since {
        searches.push(Period { since: Some(since), until: Some(covered.since) });
    }
    searches
}

/// Returns the stretch that is covered once those searches have been read.
pub fn after_review_searches(covered: Option<Stretch>, searched: Stretch) -> Stretch {
    match covered {
        Some(covered) if covered.until >= searched.since => {
            Stretch { since: searched.since.min(covered.since), ..searched }
        }
        _ => searched,
    }
}

/// Returns the account once `backfill` has met `pull`. If the pull request finished after the first
/// check and no check has logged that, GitHub left it out silently. The next check must then look
/// back that far.
pub fn after_meeting(account: &Account, pull: &PullRequest, logged: Option<State>) -> Account {
    let is_news =
        account.first_checked_at.zip(pull.finished_at).is_some_and(|(first, end)| end >= first);
    let mut after = account.clone();
    if is_news && logged != Some(pull.state) {
        after.listed_at = account.listed_at.min(Some(pull.updated_at));
    }
    after
}
