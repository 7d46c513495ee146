//! Keeping what GitHub just said about a watched pull request, besides its timeline.

use super::Observation;
use crate::diff::{Context, Snapshot, watching};
use crate::pull::{
    CheckSight, Details, Facts, HeadChange, HeadChecks, LastFetch, MergeStatus, Mergeability, Role,
    Runs, Sighting, State, Summary, Timestamp, UnreadPush, Via,
};
use crate::turn::{expected, runs};

/// Notes a reopening and a new head. This precedes the merging of the timeline, to date the push.
pub fn note_head(watched: &mut Snapshot, summary: &Summary, cx: &Context) {
    let logged = watching::compared_state(&summary.pull, cx);
    let facts = &mut watched.facts;
    if logged == Some(State::Closed) && summary.pull.is_open() {
        facts.reopened_by = Some(summary.pull.updated_at);
    }
    let head = &summary.revision.head;
    if facts.head.get_or_insert_with(|| head.clone()) == head {
        return;
    }
    let pushed_at = facts.pushed_at(cx.stored.timeline_of(&summary.pull.id));
    let seen_at = cx.last_saw(facts).unwrap_or(cx.now);
    facts.earlier_checks = expected::of_seen_head(facts, pushed_at, seen_at, cx.settings);
    let previous_head = facts.head.replace(head.clone());
    let fetched_at = facts.last_fetch.as_ref().map(|fetch| fetch.at);
    // Search may have kept a review from the checks since its last fetch.
    let checked_at = if watched.role == Role::Author { cx.account.checked_at } else { None };
    if let Some(not_before) = checked_at.max(fetched_at) {
        facts.unread_push.get_or_insert(UnreadPush { previous_head, not_before });
    }
    facts.head_change = Some(HeadChange { pushed_by: summary.pull.updated_at });
}

pub fn update_facts(facts: &mut Facts, seen: Observation, is_outdated: bool, cx: &Context) {
    let summary = seen.summary;
    let details = seen.complete_details();
    facts.is_archived = summary.is_archived;
    if details.is_some() || (facts.last_fetch.is_none() && !is_outdated) {
        facts.unread_push = None;
        facts.last_fetch = Some(LastFetch {
            at: cx.now,
            revision: summary.revision.clone(),
            merge_status: summary.merge_status.clone(),
            version: cx.version.clone(),
        });
    }
    if !summary.pull.is_open() {
        facts.requirements = None;
        facts.checks = None;
        return;
    }
    if let Some(details) = details {
        facts.requirements.clone_from(&details.requirements);
        facts.first_update.get_or_insert(summary.pull.updated_at);
        expected::add_stand_ins(&mut facts.earlier_checks, &details.stand_ins, cx.settings);
    }
    for thread in facts.requirements.iter_mut().flat_map(|requirements| &mut requirements.threads) {
        if let Some(is_resolved) = thread.id.as_ref().and_then(|id| seen.resolutions.get(id)) {
            thread.is_resolved = *is_resolved;
        }
    }
    update_merge_status(facts, seen, cx.now);
    update_checks(&mut facts.checks, seen, cx.now);
}

/// `UNKNOWN` replaces no earlier answer.
fn update_merge_status(facts: &mut Facts, seen: Observation, now: Timestamp) {
    let answer = seen.merge_answer;
    let listed = &seen.summary.merge_status;
    let said = answer.and_then(|answer| answer.mergeability).or(listed.mergeability);
    let mergeability = said.or(facts.merge_status.mergeability);
    facts.merge_status = MergeStatus { mergeability, ..listed.clone() };
    match said {
        Some(Mergeability::Conflicting) => {
            facts.conflict_since.get_or_insert(now);
            facts.conflicting_head.clone_from(&facts.head);
        }
        Some(Mergeability::Mergeable) => facts.conflict_since = None,
        None => {}
    }

    let details = seen.complete_details();
    if answer.is_none() && details.is_none() {
        return;
    }
    if let Some(fetch) = &mut facts.last_fetch {
        fetch.merge_status.base_tip.clone_from(&listed.base_tip);
    }
    let state =
        answer.and_then(|answer| answer.state).or(details.and_then(|details| details.merge_state));
    facts.is_merge_state_old = state.is_none();
    if let Some(state) = state
        && facts.merge_state.is_none_or(|(last, _)| last != state)
    {
        facts.merge_state = Some((state, now));
    }
}

fn update_checks(kept: &mut Option<HeadChecks>, seen: Observation, now: Timestamp) {
    if let Some(runs) = seen.runs {
        *kept = Some(runs::reduce(runs, now));
        return;
    }
    // The list alone tells when there is nothing to read.
    let (counts, jobs) = match &seen.summary.checks {
        CheckSight::Forbidden => (None, None),
        CheckSight::Counted(counts) if counts.is_empty() => {
            (Some(counts.clone()), Some(Vec::new()))
        }
        CheckSight::Counted(_) | CheckSight::Unknown => return,
    };
    let commit = seen.summary.revision.head.clone();
    if kept.as_ref().is_none_or(|kept| kept.commit != commit || kept.counts != counts) {
        *kept = Some(runs::reduce(&Runs { commit, counts, jobs, ..Runs::default() }, now));
    }
}

/// Notes whether a team of yours is asked. Without a hit, any team that is no longer asked may
/// have been yours.
pub fn note_teams(facts: &mut Facts, hit: Option<&Sighting>, details: Option<&Details>) {
    if hit.is_some_and(|hit| hit.via == Via::Team) {
        facts.asks_your_team = true;
    } else if let Some(before) = &facts.requirements
        && let Some(now) = details.and_then(|details| details.requirements.as_ref())
    {
        let mut teams = before.reviewers.iter().filter(|reviewer| reviewer.is_team());
        facts.asks_your_team &= teams.all(|team| now.reviewers.contains(team));
    }
}
