//! The rules, as pure functions of the snapshot, what GitHub said, and the time.
//!
//! [`wanted`] says which details a check must fetch, and [`diff`] says what changed. Each rule
//! has a file of its own, reads one [`Sighting`] and updates what is [`Tracked`].

mod activity;
mod archived;
mod ci;
mod conflict;
mod context;
mod conversation;
pub mod coverage;
pub mod lifecycle;
mod lookups;
mod remarks;
mod restore;
mod stale;
#[cfg(test)]
mod tests;
mod turn;

use std::collections::BTreeMap;

pub use context::{Context, Rules};
pub use lookups::wanted;

use crate::model::{
    Absence, Change, Details, Finding, Kind, LastFetch, Listing, Logged, Lookup, Lookups, NodeId,
    State, Summary, Tracked,
};

/// What was known of an account before this check.
#[derive(Debug, Default)]
pub struct Prior {
    pub snapshot: BTreeMap<NodeId, Tracked>,
    /// What the log has on those that were listed but are not in the snapshot.
    pub log: BTreeMap<NodeId, Logged>,
}

impl Prior {
    fn logged_state(&self, id: &NodeId) -> Option<State> {
        match self.snapshot.get(id) {
            Some(tracked) => Some(tracked.pull.state),
            None => self.log.get(id)?.state(),
        }
    }
}

/// What a check found for one account.
#[derive(Debug, Default)]
pub struct Diff {
    /// In the order in which they go into the log.
    pub changes: Vec<Change>,
    /// The rows of the snapshot that are new or differ.
    pub updated: Vec<Tracked>,
    pub pruned: Vec<NodeId>,
}

/// One pull request as this check saw it.
#[derive(Clone, Copy)]
struct Sighting<'a> {
    summary: &'a Summary,
    /// Absent when they were not needed, or could not be fetched.
    details: Option<&'a Details>,
}

/// A pull request's next row in the snapshot, and what to log about it.
type Step = (Tracked, Vec<Finding>);

pub fn diff(prior: &Prior, listing: &Listing, lookups: &Lookups, cx: &Context) -> Diff {
    let mut ids: Vec<_> =
        prior.snapshot.keys().chain(listing.summaries.keys()).chain(lookups.keys()).collect();
    ids.sort();
    ids.dedup();

    let mut diff = Diff::default();
    for id in ids {
        let before = prior.snapshot.get(id);
        let step = match (lookups.get(id), listing.summaries.get(id)) {
            (Some(Lookup::Absent(absence)), _) => before.map(|it| lose(it, *absence, cx)),
            (Some(Lookup::Found(summary, details)), _) => {
                advance(prior, Sighting { summary, details: Some(details) }, cx)
            }
            (None, Some(summary)) => advance(prior, Sighting { summary, details: None }, cx),
            (None, None) => None,
        };
        let Some((after, findings)) = step.or_else(|| Some((before?.clone(), Vec::new()))) else {
            continue;
        };
        let change = |finding| Change { pull: after.pull.clone(), finding };
        diff.changes.extend(findings.into_iter().map(change));
        if is_due_for_pruning(&after, cx) {
            diff.pruned.extend(before.map(|_| id.clone()));
        } else if before != Some(&after) {
            diff.updated.push(after);
        }
    }
    // The sort is stable, so each pull request's changes stay in their order.
    diff.changes.sort_by(|a, b| a.pull.key.cmp(&b.pull.key));
    diff
}

/// Applies every rule to one pull request. `None` leaves it as it was.
fn advance(prior: &Prior, seen: Sighting, cx: &Context) -> Option<Step> {
    let Sighting { summary, details } = seen;
    let pull = &summary.pull;
    let before = prior.snapshot.get(&pull.id);
    let logged = prior.logged_state(&pull.id);
    let is_relevant = match before {
        Some(before) => !lifecycle::is_outdated(pull, before),
        None => lifecycle::admits(pull.state, pull.finished_at, logged, cx),
    };
    if !is_relevant {
        return None;
    }
    let is_behind = details.is_none() && lookups::needs_details(summary, before, logged, cx);
    let transition = lifecycle::transition(seen, logged, before.is_some(), cx);
    let kind = transition.as_ref().map(|finding| finding.kind);
    // Who did it is in the details, and the log cannot be amended later.
    if is_behind && matches!(kind, Some(Kind::Closed | Kind::Reopened)) {
        return None;
    }

    let mut tracked = match before {
        Some(before) => Tracked { pull: pull.clone(), is_unresolved: false, ..before.clone() },
        None => restore::start_tracking(pull, prior.log.get(&pull.id)),
    };
    tracked.memory.is_behind = is_behind;
    match kind {
        Some(Kind::New) => tracked.memory.announced_at = Some(cx.now),
        Some(Kind::Reopened) => tracked.memory.reopened_by = Some(pull.updated_at),
        _ => {}
    }
    let mut findings = remarks::detect(&mut tracked, seen, cx);
    if pull.is_open() {
        activity::update(&mut tracked, seen, cx);
        conversation::update(&mut tracked, seen, cx);
        findings.extend(ci::detect(&mut tracked, seen, cx));
        findings.extend(conflict::detect(&mut tracked, seen, cx));
        findings.extend(archived::detect(&mut tracked, seen, before.is_none(), cx));
        findings.extend(stale::detect(&mut tracked, cx));
    }
    (tracked.turn, tracked.reasons) = turn::decide(&tracked);
    if !is_behind {
        let (revision, bots) = (summary.revision.clone(), cx.rules.bots.clone());
        tracked.memory.reading = Some(LastFetch { revision, bots });
    }

    if cx.is_first_check() {
        findings.clear();
    }
    Some((tracked, in_log_order(findings, transition)))
}

/// An opening comes first, and an outcome among the remarks by its time.
fn in_log_order(mut findings: Vec<Finding>, transition: Option<Finding>) -> Vec<Finding> {
    if let Some(transition) = transition {
        let earlier = match transition.kind.state() {
            Some(State::Open) => 0,
            _ => findings.partition_point(|finding| finding.occurred_at <= transition.occurred_at),
        };
        findings.insert(earlier, transition);
    }
    findings
}

/// An open pull request that GitHub no longer shows is unresolved, once per episode.
fn lose(before: &Tracked, absence: Absence, cx: &Context) -> Step {
    let mut tracked = before.clone();
    if !tracked.pull.is_open() {
        tracked.memory.is_behind = false;
        return (tracked, Vec::new());
    }
    tracked.is_unresolved = true;
    let detail = match absence {
        Absence::NotFound => "does not exist",
        Absence::Forbidden => "may not be read",
    };
    let finding = Finding { detail: Some(detail.into()), ..Finding::new(Kind::Unresolved, cx.now) };
    (tracked, if before.is_unresolved { Vec::new() } else { vec![finding] })
}

/// One whose last comments are still unread stays until they are.
fn is_due_for_pruning(tracked: &Tracked, cx: &Context) -> bool {
    tracked.pull.finished_at.is_some_and(|at| cx.is_past_pruning(at)) && !tracked.memory.is_behind
}
