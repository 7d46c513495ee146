//! The kinds that say that a condition has begun or ended. A rule that cannot tell returns `None`.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::Candidate;
use crate::diff::{FailureCause, Finding, Kind, Topic};
use crate::pull::{Absence, EventKind, Mergeability, Timestamp};
use crate::turn::{ChecksState, Ci, Situation, Turn, Verdict, last_activity};

/// What a rule sees of its condition.
pub enum Reading {
    Found(Candidate),
    /// The condition does not hold, and no kind says so.
    Lapsed(Topic),
    /// The condition was observed, and has neither begun nor ended.
    Unchanged(Topic),
}

/// Returns the readings of a pull request that is open.
pub fn readings(situation: &Situation, checks: &ChecksState, verdict: &Verdict) -> Vec<Reading> {
    let readings = [
        conflict(situation),
        failure(situation, checks),
        Some(archived(situation)),
        stale(situation),
        ready(situation, checks, verdict),
        Some(Reading::Lapsed(Topic::Unresolved)),
    ];
    readings.into_iter().flatten().collect()
}

pub fn unresolved(absence: Absence, now: Timestamp) -> Reading {
    let detail = match absence {
        Absence::NotFound => "does not exist",
        Absence::Forbidden => "may not be read",
    };
    found(Finding { detail: Some(detail.into()), ..Finding::new(Kind::Unresolved, now) }, now)
}

fn found(finding: Finding, evidence_at: Timestamp) -> Reading {
    Reading::Found(Candidate { evidence_at, ..Candidate::of(finding) })
}

/// GitHub gives a conflict no time, so it is as old as the head.
fn conflict(situation: &Situation) -> Option<Reading> {
    let now = situation.now;
    Some(match situation.facts.merge_status.mergeability? {
        Mergeability::Conflicting => found(Finding::new(Kind::Conflict, now), head_time(situation)),
        Mergeability::Mergeable => found(Finding::new(Kind::ConflictResolved, now), now),
    })
}

pub fn failure(situation: &Situation, checks: &ChecksState) -> Option<Reading> {
    let now = situation.now;
    if checks.is_outdated || checks.is_forbidden {
        return None;
    }
    match checks.ci {
        Some(Ci::Pending) | None => Some(Reading::Unchanged(Topic::Checks)),
        Some(Ci::Passing) => Some(found(
            Finding::new(Kind::CiRecovered, now),
            checks.latest_result_at.unwrap_or(now),
        )),
        Some(Ci::Failing) => {
            let names: BTreeSet<_> = checks.failing().map(|line| line.name.clone()).collect();
            let detail = names.iter().join(", ");
            let cause = FailureCause { commit: situation.facts.head.clone()?, names };
            let finding = Finding {
                detail: Some(detail),
                cause: Some(cause.to_string()),
                ..Finding::new(Kind::CiFailed, now)
            };
            let failed_at = checks.failing().filter_map(|line| line.at).max();
            Some(found(finding, failed_at.unwrap_or_else(|| head_time(situation))))
        }
    }
}

/// A pull request cannot be opened in an archived repository, so the archiving came later.
fn archived(situation: &Situation) -> Reading {
    if situation.facts.is_archived {
        found(Finding::new(Kind::Archived, situation.now), situation.pull.opened_at)
    } else {
        Reading::Lapsed(Topic::Archived)
    }
}

fn stale(situation: &Situation) -> Option<Reading> {
    // Details that are still unread may hold the activity that ends the spell.
    if situation.are_details_outdated {
        return None;
    }
    let active_at = last_activity(situation);
    let stale_at = active_at + situation.settings.stale_after;
    if stale_at > situation.now || situation.facts.is_archived {
        return Some(Reading::Lapsed(Topic::Stale));
    }
    let finding =
        Finding { idle_since: Some(active_at), ..Finding::new(Kind::Stale, situation.now) };
    Some(found(finding, stale_at))
}

fn ready(situation: &Situation, checks: &ChecksState, verdict: &Verdict) -> Option<Reading> {
    if verdict.turn != Turn::Merge {
        // A verdict that only awaits GitHub's word is not known to have changed.
        let awaits_checks = checks.ci == Some(Ci::Pending) && !checks.is_outdated;
        let is_certain = awaits_checks || !verdict.details.is_unconfirmed;
        return if is_certain { Some(Reading::Lapsed(Topic::Ready)) } else { None };
    }
    let let_go = situation.timeline.last(|kind| {
        use EventKind::{ReadyForReview, Retitled, Reviewed, Unlabeled};
        matches!(kind, ReadyForReview | Retitled { .. } | Reviewed(_) | Unlabeled(_))
    });
    let latest = let_go.map(|event| event.at).max(checks.latest_result_at);
    let finding =
        Finding { cause: situation.facts.head.clone(), ..Finding::new(Kind::Ready, situation.now) };
    Some(found(finding, head_time(situation).max(latest.unwrap_or(Timestamp::MIN))))
}

/// Returns when the pull request was last pushed to, opened or reopened.
fn head_time(Situation { pull, facts, timeline, .. }: &Situation) -> Timestamp {
    let event = timeline.last(|kind| kind.is_push() || *kind == EventKind::Reopened);
    let change = facts.head_change.as_ref().map(|change| change.pushed_by);
    event.map(|event| event.at).max(change).map_or(pull.opened_at, |at| at.max(pull.opened_at))
}
