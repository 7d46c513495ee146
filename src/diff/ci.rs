//! `ci_failed` and `ci_recovered`, and the failing checks that the archive keeps.

use std::collections::BTreeSet;

use super::assessment::Assessment;
use super::{CheckFailure, CheckResults, CiState, Context, Finding, Kind, Tracked};
use crate::pull::{CheckResult, Runs, Timestamp};
use crate::turn::Ci;

/// Returns each check that last failed, with the last commit that it reported on.
pub(super) fn last_failed(state: &CiState) -> Vec<(String, String)> {
    let logged = state.logged.last().into_iter().flat_map(|(commit, detail)| {
        names_in(detail.as_deref()).into_iter().map(|name| (name, commit.clone()))
    });
    state.last_failed.clone().into_iter().chain(logged).collect()
}

/// Splits the `detail` of a `ci_failed`. The commas of a name such as `test (linux, stable)` stay.
fn names_in(detail: Option<&str>) -> BTreeSet<String> {
    let mut depth = 0usize;
    let parts = detail.unwrap_or_default().split(|c| {
        depth = (depth + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
        c == ',' && depth == 0
    });
    parts.map(str::trim).filter(|name| !name.is_empty()).map(Into::into).collect()
}

pub(super) fn detect(tracked: &mut Tracked, checks: &Assessment, cx: &Context) -> Option<Finding> {
    let kept = tracked.facts.checks.as_ref().filter(|_| !checks.is_outdated)?;
    let state = &mut tracked.state.ci;
    if kept.latest.is_none() {
        state.blind_until = Some(cx.now);
        return None;
    }
    let blind_until = state.blind_until.take();
    let is_fresh = |at: Option<Timestamp>| blind_until.is_none() || at > blind_until;
    if tracked.verdict.ci == Some(Ci::Pending) && is_fresh(checks.latest_result_at) {
        // Checks that were pending kept the pull request from being ready, whatever else
        // is unknown.
        tracked.state.ready.was_ready.get_or_insert(false);
    }
    remember(state, checks, &kept.commit);

    match checks.ci? {
        Ci::Failing => {
            let names: BTreeSet<_> = checks.failing().map(|line| line.name.clone()).collect();
            let named = state.reported.get(&kept.commit);
            if named.is_some_and(|named| !named.is_disjoint(&names)) {
                return None;
            }
            let was_unnamed = named.is_some_and(BTreeSet::is_empty);
            let detail = Some(Vec::from_iter(names.iter().map(String::as_str)).join(", "));
            state.reported.insert(kept.commit.clone(), names);
            let is_news = !was_unnamed && checks.failing().any(|line| is_fresh(line.at));
            let cause = Some(kept.commit.clone());
            is_news.then(|| Finding { detail, cause, ..Finding::new(Kind::CiFailed, cx.now) })
        }
        Ci::Passing => {
            let had_failed = !state.reported.is_empty();
            state.reported.clear();
            state.last_failed.clear();
            let is_news = had_failed && is_fresh(checks.latest_result_at);
            is_news.then(|| Finding::new(Kind::CiRecovered, cx.now))
        }
        Ci::Pending => None,
    }
}

/// Keeps track of which checks last failed.
fn remember(state: &mut CiState, checks: &Assessment, head: &str) {
    state.last_failed = last_failed(state).into_iter().collect();
    let logged = state.logged.drain(..);
    state.reported.extend(logged.map(|(commit, detail)| (commit, names_in(detail.as_deref()))));

    state.last_failed.retain(|name, _| !checks.passing.contains(name));
    for (name, commit) in &mut state.last_failed {
        if checks.reported.contains(name) {
            head.clone_into(commit);
        }
    }
    state.last_failed.extend(checks.failing().map(|line| (line.name.clone(), head.into())));
}

/// Returns what the archive must be told about failing checks, if anything may have changed.
pub(super) fn results(
    tracked: &Tracked,
    checks: &Assessment,
    runs: Option<&Runs>,
    cx: &Context,
) -> Option<CheckResults> {
    if checks.is_outdated || (runs.is_none() && checks.lines == tracked.verdict.details.checks) {
        return None;
    }
    let failure = |name: &String, url: &Option<String>, at: Option<Timestamp>| CheckFailure {
        name: name.clone(),
        url: url.clone(),
        failed_at: at.unwrap_or(cx.now),
    };
    // An attempt that a rerun replaced between two checks was still seen to fail.
    let attempts = (runs.iter().flat_map(|runs| runs.jobs.iter().flatten()))
        .map(|job| &job.check)
        .filter(|check| {
            check.result == CheckResult::Failed && !cx.settings.ignores_check(&check.name)
        })
        .map(|check| failure(&check.name, &check.url, check.ended_at));
    let failing = checks.failing().map(|line| failure(&line.name, &line.url, line.at));
    Some(CheckResults {
        commit: tracked.facts.head.clone()?,
        failures: attempts.chain(failing).collect(),
        passing: checks.passing.clone(),
    })
}
