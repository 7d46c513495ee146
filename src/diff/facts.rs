//! Keeping what GitHub just said, for the rules to read now and at later checks.

use super::{Context, HeadState, LastFetch, Observation, Tracked, UnreadPush, runs};
use crate::pull::{CheckSight, HeadChecks, MergeStatus, Runs, Summary, Timeline};

/// Notes a new head, which ends what was uncertain about the previous head.
pub(super) fn note_push(tracked: &mut Tracked, summary: &Summary, cx: &Context) {
    let head = &summary.revision.head;
    let Some(previous) =
        tracked.facts.head.replace(head.clone()).filter(|previous| previous != head)
    else {
        return;
    };
    let fetched_at = tracked.facts.last_fetch.as_ref().map(|fetch| fetch.at);
    let state = &mut tracked.state;
    if let Some(not_before) = cx.account.checked_at.max(fetched_at) {
        state.unread_push.get_or_insert(UnreadPush { previous_head: Some(previous), not_before });
    }
    state.conflict.is_blind = false;
    state.ci.blind_until = None;
    state.ci.head = Some(HeadState {
        pushed_by: summary.pull.updated_at,
        previous_had_checks: tracked.verdict.ci.is_some(),
    });
}

pub(super) fn update(
    tracked: &mut Tracked,
    seen: Observation,
    timeline: &Timeline,
    is_outdated: bool,
    cx: &Context,
) {
    let summary = seen.summary;
    let details = seen.complete_details();
    let facts = &mut tracked.facts;
    facts.is_archived = summary.is_archived;
    if details.is_some() || (facts.last_fetch.is_none() && !is_outdated) {
        tracked.state.unread_push = None;
        // An event from during the first check is left unjudged, for the second check to fetch.
        let is_settled = details.is_none() || timeline.shown().all(|event| event.is_judged);
        facts.last_fetch = is_settled.then(|| LastFetch {
            at: cx.now,
            revision: summary.revision.clone(),
            health: summary.health.clone(),
            fetcher: cx.fetcher.clone(),
        });
    }
    if !summary.pull.is_open() {
        facts.merge_box = None;
        facts.checks = None;
        return;
    }

    let answer = seen.merge_answer;
    let mergeability = (answer.and_then(|answer| answer.mergeability))
        .or(summary.health.mergeability)
        .or(facts.health.mergeability);
    facts.health = MergeStatus { mergeability, ..summary.health.clone() };
    if let Some(details) = details {
        facts.merge_box.clone_from(&details.merge_box);
    }
    if answer.is_some() || details.is_some() {
        let state = answer
            .and_then(|answer| answer.state)
            .or(details.and_then(|details| details.merge_state));
        facts.is_merge_state_old = state.is_none();
        if let Some(state) =
            state.filter(|state| facts.merge_state.is_none_or(|(last, _)| last != *state))
        {
            facts.merge_state = Some((state, cx.now));
        }
    }
    update_checks(&mut facts.checks, seen, cx);
}

fn update_checks(kept: &mut Option<HeadChecks>, seen: Observation, cx: &Context) {
    if let Some(runs) = seen.runs {
        *kept = Some(runs::reduce(runs, cx.now));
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
        *kept = Some(runs::reduce(&Runs { commit, counts, jobs, held: Vec::new() }, cx.now));
    }
}
