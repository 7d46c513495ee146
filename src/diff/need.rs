//! Whether a pull request's stored facts must be fetched again, and why.

use chrono::TimeDelta;

use super::{Context, Snapshot, watching};
use crate::pull::{
    CheckSight, Facts, LastFetch, NodeId, Role, Sighting, State, Summary, UPDATE_LAG,
};

/// A change that leaves no trace in the lists is seen within this time.
pub(super) const REFRESH_AFTER: TimeDelta = TimeDelta::days(1);

/// Why a pull request is fetched. `--verbose` prints the message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Need {
    #[strum(to_string = "its details were never read")]
    Unread,
    #[strum(to_string = "it changed")]
    Changed,
    #[strum(to_string = "the queries now see more")]
    SeesMore,
    #[strum(to_string = "it was last read a day ago")]
    Daily,
    #[strum(to_string = "the last check left it over")]
    Leftover,
    #[strum(to_string = "no list has it")]
    Unlisted,
}

impl Need {
    /// Returns whether the stored facts are known to be out of date.
    pub fn is_change(self) -> bool {
        matches!(self, Self::Unread | Self::Changed | Self::SeesMore)
    }
}

/// Goes by the most that has been seen of the pull request: a summary, a hit, or nothing.
pub(super) fn need(id: &NodeId, cx: &Context) -> Option<Need> {
    if let Some(summary) = cx.fetched.summary(id) {
        return if watching::takes_in(&summary.pull, cx) { of_summary(summary, cx) } else { None };
    }
    let is_open = cx.snapshot(id).is_some_and(|snapshot| snapshot.pull.is_open());
    match (cx.role(id), cx.fetched.discovery.sightings.get(id)) {
        (Role::Author, _) if is_open || cx.is_leftover(id) => Some(Need::Unlisted),
        _ if cx.is_followed(id) && cx.is_watched(id) => Some(Need::Unlisted),
        (_, Some(sighting)) => of_sighting(sighting, cx),
        _ if watching::outlasts_search(cx.snapshot(id)?, cx) => Some(Need::Unlisted),
        _ => None,
    }
}

fn of_sighting(sighting: &Sighting, cx: &Context) -> Option<Need> {
    let Sighting { id, state, finished_at, .. } = sighting;
    let Some(snapshot) = cx.snapshot(id) else {
        let is_wanted = match cx.role(id) {
            Role::Author => watching::admits(id, *state, *finished_at, cx),
            // Search can go on finding a finished pull request for a while.
            Role::Reviewer | Role::Follower => *state == State::Open,
        };
        return if is_wanted { Some(Need::Unread) } else { None };
    };
    match last_fetch(snapshot) {
        Some(_) if snapshot.is_unresolved => Some(Need::Unread),
        None => Some(Need::Unread),
        Some(fetch) if !sighting.matches(&fetch.revision) => Some(Need::Changed),
        Some(_) if snapshot.verdict.listed_review().is_none() => None,
        Some(fetch) if cx.version.shows_more_than(&fetch.version) => Some(Need::SeesMore),
        Some(fetch) => daily(fetch, cx),
    }
}

pub(super) fn of_summary(summary: &Summary, cx: &Context) -> Option<Need> {
    let pull = &summary.pull;
    let Some(snapshot) = cx.snapshot(&pull.id) else {
        let may_have_news = pull.is_open() || pull.updated_at >= cx.baseline() - UPDATE_LAG;
        let is_wanted = may_have_news || watching::needs_actor(pull, cx);
        return if is_wanted { Some(Need::Unread) } else { None };
    };
    match last_fetch(snapshot) {
        None => Some(Need::Unread),
        Some(fetch) if fetch.revision != summary.revision => Some(Need::Changed),
        Some(fetch) if pull.is_open() => while_open(summary, &snapshot.facts, fetch, cx),
        Some(_) => None,
    }
}

/// A fetch from which the gate put something off is as good as none.
fn last_fetch(snapshot: &Snapshot) -> Option<&LastFetch> {
    if snapshot.memory.has_put_off { None } else { snapshot.facts.last_fetch.as_ref() }
}

fn while_open(summary: &Summary, facts: &Facts, fetch: &LastFetch, cx: &Context) -> Option<Need> {
    let (now, then) = (&summary.merge_status, &fetch.merge_status);
    if facts.requirements.is_none() {
        Some(Need::Unread)
    } else if cx.version.shows_more_than(&fetch.version) {
        Some(Need::SeesMore)
    } else if (now.decision, now.is_queued, &now.base, now.parent)
        != (then.decision, then.is_queued, &then.base, then.parent)
    {
        Some(Need::Changed)
    } else if summary.is_archived {
        None
    } else if cx.is_leftover(&summary.pull.id) {
        Some(Need::Leftover)
    } else {
        daily(fetch, cx)
    }
}

fn daily(fetch: &LastFetch, cx: &Context) -> Option<Need> {
    if cx.now - fetch.at >= REFRESH_AFTER { Some(Need::Daily) } else { None }
}

pub(super) fn have_checks_changed(summary: &Summary, facts: Option<&Facts>) -> bool {
    let counts = match &summary.checks {
        CheckSight::Unknown => return true,
        CheckSight::Counted(counts) if !counts.is_empty() => counts,
        CheckSight::Counted(_) | CheckSight::Forbidden => return false,
    };
    let Some(kept) = facts.and_then(|facts| facts.checks.as_ref()) else { return true };
    let have_suites_changed = kept.latest.is_some()
        && summary.suites.as_ref().is_some_and(|suites| *suites != kept.suites);
    kept.commit != summary.revision.head
        || kept.counts.as_ref() != Some(counts)
        || have_suites_changed
}
