//! What the head commit's checks come to, and the kinds `ci_failed` and `ci_recovered`.

use std::collections::BTreeSet;

use chrono::TimeDelta;

use super::Context;
use super::activity::UPDATE_LAG;
use crate::model::{
    Act, Check, CheckFailure, CheckLine, CheckResult, CheckResults, CheckSight, Ci, CiState,
    Finding, HeadChecks, Kind, Runs, Summary, Timeline, Timestamp, Tracked,
};

/// A status of this name stays pending until the merge, so it is a gate and no test.
const MERGE_GATE: &str = "tide";
/// After a push, a check that last failed is awaited for this long.
const WAIT_FOR_FAILED: TimeDelta = TimeDelta::hours(1);
/// After a push, the first check is awaited for this long.
const WAIT_FOR_ANY: TimeDelta = TimeDelta::minutes(10);

#[derive(Default)]
pub(super) struct Assessment {
    pub ci: Option<Ci>,
    /// The checks that do not pass, the failing ones first.
    pub lines: Vec<CheckLine>,
    /// The checks are pending, or would be but for a failure.
    pub is_pending: bool,
    pub awaits_approval: bool,
    /// A required check has not passed, even if it is one that does not count.
    pub blocks_merge: bool,
    /// The checks changed and could not be read.
    pub is_outdated: bool,
    /// Every name that has reported on the commit.
    reported: BTreeSet<String>,
    /// The names whose every run passed.
    passing: BTreeSet<String>,
    latest_result_at: Option<Timestamp>,
}

impl Assessment {
    pub fn failing(&self) -> impl Iterator<Item = &CheckLine> + Clone {
        self.lines.iter().filter(|line| line.state == Ci::Failing)
    }
}

pub(super) fn assess(
    tracked: &Tracked,
    summary: &Summary,
    timeline: &Timeline,
    cx: &Context,
) -> Assessment {
    let Some(kept) =
        tracked.facts.checks.as_ref().filter(|kept| kept.commit == summary.revision.head)
    else {
        let ci = Some(Ci::Pending);
        return Assessment { ci, is_pending: true, is_outdated: true, ..Assessment::default() };
    };
    let is_outdated = kept.read_at < cx.now
        && match &summary.checks {
            CheckSight::Counted(counts) => kept.counts.as_ref() != Some(counts),
            CheckSight::Unknown => true,
            CheckSight::Forbidden => false,
        };
    match &kept.latest {
        Some(latest) => {
            Assessment { is_outdated, ..assess_readable(tracked, kept, latest, timeline, cx) }
        }
        None => Assessment { is_outdated, ..Assessment::default() },
    }
}

fn assess_readable(
    tracked: &Tracked,
    kept: &HeadChecks,
    latest: &[Check],
    timeline: &Timeline,
    cx: &Context,
) -> Assessment {
    let none = BTreeSet::new();
    let required = tracked
        .facts
        .merge_box
        .as_ref()
        .map_or(&none, |merge_box| &merge_box.rules.required_checks);
    let is_optional = |name: &String| !required.is_empty() && !required.contains(name);
    let is_gate = |check: &Check| check.name == MERGE_GATE && check.result == CheckResult::Running;
    let counted: Vec<_> = latest
        .iter()
        .filter(|check| !is_gate(check) && !cx.rules.ignores_check(&check.name))
        .collect();
    let reported: BTreeSet<_> =
        latest.iter().map(|check| &check.name).chain(&kept.superseded).cloned().collect();

    let age = pushed_at(&tracked.state.ci, &kept.commit, timeline).map(|at| cx.now - at);
    let awaits_failed = age.is_some_and(|age| age < WAIT_FOR_FAILED)
        || tracked.state.conflict.has_conflict == Some(true);
    let last_failed = last_failed(&tracked.state.ci);
    let awaited = last_failed.iter().filter(|(_, commit)| awaits_failed && *commit != kept.commit);
    let absent: BTreeSet<_> = (required.iter().chain(awaited.map(|(name, _)| name)))
        .filter(|name| !reported.contains(*name) && !cx.rules.ignores_check(name))
        .collect();

    let line = |name: &String, state, check: Option<&Check>| CheckLine {
        name: name.clone(),
        state,
        is_optional: is_optional(name),
        is_cancelled: check.is_some_and(|check| check.result == CheckResult::Cancelled),
        at: check.and_then(|check| check.ended_at),
        url: check.and_then(|check| check.url.clone()),
    };
    let mut lines: Vec<_> =
        (counted.iter().map(|check| line(&check.name, state_of(check, cx.now), Some(check))))
            .filter(|line| line.state != Ci::Passing)
            .chain(absent.into_iter().map(|name| line(name, Ci::Pending, None)))
            .collect();
    lines.sort_by(|a, b| (a.state, a.is_optional, &a.name).cmp(&(b.state, b.is_optional, &b.name)));

    let expects_any = counted.is_empty()
        && age.is_some_and(|age| age < WAIT_FOR_ANY)
        && tracked.state.ci.head.as_ref().is_some_and(|head| head.previous_had_checks);
    let is_pending =
        kept.awaits_approval || expects_any || lines.iter().any(|line| line.state == Ci::Pending);
    let ci = (lines.first().map(|line| line.state))
        .or(is_pending.then_some(Ci::Pending))
        .or((!counted.is_empty()).then_some(Ci::Passing));

    let not_passing: BTreeSet<_> =
        latest.iter().filter(|check| !check.result.is_pass()).map(|check| &check.name).collect();
    let passed =
        counted.iter().filter(|check| check.result == CheckResult::Passed).map(|check| &check.name);
    Assessment {
        ci,
        is_pending,
        awaits_approval: kept.awaits_approval,
        blocks_merge: required
            .iter()
            .any(|name| not_passing.contains(name) || !reported.contains(name)),
        is_outdated: false,
        passing: passed.filter(|name| !not_passing.contains(name)).cloned().collect(),
        latest_result_at: counted.iter().filter_map(|check| check.ended_at).max(),
        lines,
        reported,
    }
}

fn state_of(check: &Check, now: Timestamp) -> Ci {
    match check.result {
        CheckResult::Passed | CheckResult::Skipped => Ci::Passing,
        CheckResult::Failed => Ci::Failing,
        CheckResult::Cancelled if check.ended_at <= Some(now) => Ci::Failing,
        CheckResult::Cancelled | CheckResult::Running => Ci::Pending,
    }
}

/// Returns when the head was pushed, if a check saw it change.
///
/// An update that nothing else explains was the push, however old the commit is.
fn pushed_at(state: &CiState, head: &str, timeline: &Timeline) -> Option<Timestamp> {
    let update = state.head.as_ref()?.pushed_by;
    let mut others =
        timeline.events.iter().filter(|event| !matches!(event.act, Act::Pushed { .. }));
    let is_explained = others.any(|event| (update - event.at).abs() <= UPDATE_LAG);
    let push = timeline.events.iter().find(|event| is_explained && event.id.0 == head);
    Some(push.map_or(update, |push| push.at))
}

/// Returns each check that last failed, with the last commit that it reported on.
fn last_failed(state: &CiState) -> Vec<(String, String)> {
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
    let reported = state.last_failed.iter_mut().filter(|(name, _)| checks.reported.contains(*name));
    reported.for_each(|(_, commit)| head.clone_into(commit));
    state.last_failed.extend(checks.failing().map(|line| (line.name.clone(), head.into())));
}

/// Returns what the archive must be told about failing checks, if anything may have changed.
pub(super) fn results(
    tracked: &Tracked,
    checks: &Assessment,
    runs: Option<&Runs>,
    cx: &Context,
) -> Option<CheckResults> {
    if checks.is_outdated || (runs.is_none() && checks.lines == tracked.verdict.grounds.checks) {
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
        .filter(|check| check.result == CheckResult::Failed && !cx.rules.ignores_check(&check.name))
        .map(|check| failure(&check.name, &check.url, check.ended_at));
    let failing = checks.failing().map(|line| failure(&line.name, &line.url, line.at));
    Some(CheckResults {
        commit: tracked.facts.head.clone()?,
        failures: attempts.chain(failing).collect(),
        passing: checks.passing.clone(),
    })
}
