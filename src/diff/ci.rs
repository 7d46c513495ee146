//! `ci_failed` and `ci_recovered`: one failure per commit, until the checks all pass.

use std::collections::{BTreeMap, BTreeSet};

use super::{Context, Sighting};
use crate::model::{CheckRun, Ci, Finding, Kind, Tracked};

pub(super) fn detect(tracked: &mut Tracked, seen: Sighting, cx: &Context) -> Option<Finding> {
    let memory = &mut tracked.memory;
    let Some(rollup) = &seen.summary.rollup else {
        tracked.ci = None;
        return None;
    };
    let (state, failing) = match (rollup.state, seen.details.map(|details| &details.runs)) {
        (Ci::Failing, Some(Some(runs))) => verdict(runs),
        (Ci::Failing, unread) => {
            if cx.is_first_check() {
                memory.suspect_commit = Some(rollup.commit.clone());
            }
            // What the token may not read is unknown; after a failed request the last word stays.
            tracked.ci = tracked.ci.filter(|_| unread.is_none());
            return None;
        }
        (state, _) => (state, BTreeSet::new()),
    };
    tracked.ci = Some(state);
    let failed_from_the_start = memory.suspect_commit.take().as_ref() == Some(&rollup.commit);

    match state {
        Ci::Failing if !memory.failed_commits.contains(&rollup.commit) => {
            memory.failed_commits.push(rollup.commit.clone());
            let (detail, cause) =
                (Some(Vec::from_iter(failing).join(", ")), Some(rollup.commit.clone()));
            (!failed_from_the_start).then(|| Finding {
                detail,
                cause,
                ..Finding::new(Kind::CiFailed, cx.now)
            })
        }
        Ci::Passing if !memory.failed_commits.is_empty() => {
            memory.failed_commits.clear();
            Some(Finding::new(Kind::CiRecovered, cx.now))
        }
        _ => None,
    }
}

/// What the latest run of each check comes to, and the names of those that fail.
fn verdict(runs: &[CheckRun]) -> (Ci, BTreeSet<&str>) {
    let mut in_order: Vec<_> = runs.iter().collect();
    in_order.sort_by_key(|run| run.sequence);
    let latest: BTreeMap<_, _> =
        in_order.into_iter().map(|run| ((&run.suite, &run.name), run)).collect();

    let with = |result| latest.values().filter(move |run| run.result == result);
    let failing: BTreeSet<_> = with(Ci::Failing).map(|run| run.name.as_str()).collect();
    let state = if !failing.is_empty() {
        Ci::Failing
    } else if latest.is_empty() || with(Ci::Pending).next().is_some() {
        Ci::Pending
    } else {
        Ci::Passing
    };
    (state, failing)
}
