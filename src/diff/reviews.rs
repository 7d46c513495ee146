//! Taking a pull request that you review through a check, with the same ingest and gate as your
//! own.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::gate::Gate;
use super::ingest::{self, Observation};
use super::{Change, Context, Diff, Record, Snapshot, Stored, plan, rules, watching};
use crate::diff::Finding;
use crate::pull::{Fetched, Lookup, NodeId, Role};
use crate::turn::{ReviewCase, Situation, Verdict, checks_state};

pub(super) fn diff(stored: &Stored, fetched: &Fetched, cx: &Context) -> Diff {
    let ids: BTreeSet<_> = stored.watched.keys().chain(fetched.lookups.keys()).collect();
    let mut diff = Diff { your_role: Role::Reviewer, ..Diff::default() };
    for id in ids {
        let Some((watched, findings, record)) = advance(id, stored, fetched, cx) else {
            continue;
        };
        let is_missed = fetched.listing.reviews.as_ref().is_some_and(|hits| !hits.contains_key(id));
        if is_missed && !watching::outlasts_search(&watched) {
            diff.pruned.push(id.clone());
            continue;
        }
        diff.changes.extend(
            findings.into_iter().map(|finding| Change { pull: watched.pull.clone(), finding }),
        );
        if !record.is_bare() {
            diff.records.push(record);
        }
        if stored.watched.get(id) != Some(&watched) {
            diff.updated.push(watched);
        }
    }
    diff
}

/// A review is assessed at every check, fetched or not, since time alone makes it dormant.
fn advance(
    id: &NodeId,
    stored: &Stored,
    fetched: &Fetched,
    cx: &Context,
) -> Option<(Snapshot, Vec<Finding>, Record)> {
    let seen = fetched.summary(id).map(|summary| Observation::of(summary, fetched));
    let details = seen.and_then(Observation::complete_details);
    let mut watched = match stored.watched.get(id) {
        Some(before) => before.clone(),
        None if details.is_none() => return None,
        None => watching::resume(&seen?.summary.pull, &[], cx.now),
    };
    watched.is_unresolved |= matches!(fetched.lookups.get(id), Some(Lookup::Absent(_)));
    let hit = fetched.listing.reviews.as_ref().and_then(|hits| hits.get(id));
    ingest::note_teams(&mut watched.facts, hit, details);
    let known = stored.timeline_of(id);
    let mut timeline = Cow::Borrowed(known);
    let mut update = None;
    // A pull request whose details were cut short stays as it was, and is fetched again.
    if let Some(seen) = seen
        && (details.is_some() || plan::need(seen.summary, stored, cx).is_none())
    {
        watched = Snapshot { pull: seen.summary.pull.clone(), is_unresolved: false, ..watched };
        ingest::note_head(&mut watched, seen.summary, None, cx);
        if let Some(details) = details {
            let push = watched.facts.unread_push.as_ref();
            let mut merged = ingest::merge(known, &watched.pull, details, push);
            let roles = cx.roles(&merged);
            ingest::date_by_your_reviews(&mut merged, known, details, &roles);
            timeline = Cow::Owned(merged);
            update = ingest::archive_update(known, &timeline, details, cx);
        }
        ingest::update_facts(&mut watched.facts, seen, false, cx);
    }

    let mut gate = Gate::new(&watched.pull, stored, watched.memory.clone(), cx);
    let mut verdict = Verdict::nobody(watched.pull.opened_at);
    if watched.pull.is_open() {
        let situation = Situation {
            pull: &watched.pull,
            facts: &watched.facts,
            timeline: &timeline,
            roles: cx.roles(&timeline),
            login: &cx.account.login,
            are_details_outdated: false,
            are_checks_outdated: false,
            lacks: &cx.version.lacks,
            settings: cx.settings,
            now: cx.now,
        };
        let case = ReviewCase::new(&situation);
        verdict = case.verdict(&checks_state(&situation));
        if details.is_some() && verdict.listed_review().is_some() {
            for candidate in rules::reviews::candidates(&case) {
                gate.judge(candidate);
            }
        }
    }
    let Gate { passed: findings, has_deferred, .. } = gate;
    if has_deferred {
        watched.facts.last_fetch = None;
    }
    watched.verdict = verdict;
    let record = Record { update, ..Record::of(&watched.pull) };
    Some((watched, findings, record))
}
