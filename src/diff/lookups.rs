//! Which pull requests a check must look up by id.

use std::collections::BTreeMap;

use chrono::TimeDelta;

use super::{Context, Prior, lifecycle};
use crate::model::{Ci, Depth, Hit, Listing, State, Summary, Tracked, Wanted};

/// How long `updatedAt` may trail the review that moved it.
pub(super) const REVIEW_LAG: TimeDelta = TimeDelta::seconds(60);

pub fn wanted(prior: &Prior, listing: &Listing, cx: &Context) -> Vec<Wanted> {
    let changed = listing.summaries.iter().filter(|(id, summary)| {
        let (before, logged) = (prior.snapshot.get(id), prior.logged_state(id));
        let pull = &summary.pull;
        (before.is_some() || lifecycle::admits(pull.state, pull.finished_at, logged, cx))
            && needs_details(summary, before, logged, cx)
    });
    let found_by_search = listing.hits.iter().filter(|hit| is_promising(hit, prior, cx));
    let missing = prior.snapshot.iter().filter(|(_, it)| it.pull.is_open() || it.memory.is_behind);
    let unlisted = found_by_search
        .map(|hit| &hit.id)
        .chain(missing.map(|(id, _)| id))
        .filter(|id| !listing.summaries.contains_key(id));

    let depth = |it: &Summary| if it.pull.is_open() { Depth::Activity } else { Depth::Remarks };
    let depths: BTreeMap<_, _> = changed
        .map(|(id, summary)| (id.clone(), depth(summary)))
        .chain(unlisted.map(|id| (id.clone(), Depth::Activity)))
        .collect();
    depths.into_iter().map(|(id, depth)| Wanted { id, depth }).collect()
}

pub(super) fn needs_details(
    summary: &Summary,
    before: Option<&Tracked>,
    logged: Option<State>,
    cx: &Context,
) -> bool {
    let pull = &summary.pull;
    let Some(before) = before else {
        let has_unlogged_close = pull.state == State::Closed && logged != Some(State::Closed);
        let may_have_news = pull.updated_at >= cx.baseline() - REVIEW_LAG;
        return pull.is_open() || has_unlogged_close || may_have_news;
    };
    let is_read = before.memory.reading.as_ref().is_some_and(|reading| {
        reading.revision == summary.revision && (!pull.is_open() || reading.bots == cx.rules.bots)
    });
    // Reruns do not move `updatedAt`, and only the runs tell whether the failure is current.
    let is_failing = summary.rollup.as_ref().is_some_and(|rollup| rollup.state == Ci::Failing);
    !is_read || before.memory.is_behind || (pull.is_open() && is_failing)
}

fn is_promising(hit: &Hit, prior: &Prior, cx: &Context) -> bool {
    match prior.snapshot.get(&hit.id) {
        Some(tracked) => {
            (tracked.pull.updated_at, tracked.pull.state) != (hit.updated_at, hit.state)
        }
        None => lifecycle::admits(hit.state, hit.finished_at, prior.logged_state(&hit.id), cx),
    }
}
