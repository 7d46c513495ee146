//! Silence is no pass: what ran before a push is expected to run after it.

use std::collections::BTreeSet;

use chrono::TimeDelta;

use super::Settings;
use crate::pull::{Check, CheckResult, EarlierChecks, Facts, Results, StandIns, Timestamp};

/// After a push, each job and status of the previous head is awaited for this long.
const WAIT_FOR_EACH: TimeDelta = TimeDelta::minutes(2);
/// After a push, the first check is awaited for this long.
const WAIT_FOR_ANY: TimeDelta = TimeDelta::minutes(10);
/// After a push, a check that last failed is awaited for this long.
pub const WAIT_FOR_FAILED: TimeDelta = TimeDelta::hours(1);

/// These stay pending until people have acted, so they are no tests. Each is the start of a name.
const MERGE_GATES: [&str; 5] = [
    "graphite / mergeability_check",
    "code-review/reviewable",
    "policy-bot",
    "pullapprove",
    "mergify merge protections",
];

pub(super) fn is_merge_gate(name: &str) -> bool {
    let name = name.to_lowercase();
    name == "tide" || MERGE_GATES.iter().any(|gate| name.starts_with(gate))
}

fn is_test(name: &str, settings: &Settings) -> bool {
    !is_merge_gate(name) && !settings.ignores_check(name)
}

/// Returns what is still expected of a head that was pushed so long ago, if that is known.
pub(super) fn still_expected(facts: &Facts, age: Option<TimeDelta>) -> EarlierChecks {
    let age = age.unwrap_or(TimeDelta::MAX);
    let mut expected = facts.earlier_checks.clone();
    expected.had_any &= age < WAIT_FOR_ANY;
    if age >= WAIT_FOR_EACH {
        expected.names.clear();
    }
    // GitHub runs no workflow on a pull request that has a conflict.
    if age >= WAIT_FOR_FAILED && facts.conflict_since.is_none() {
        expected.failed.clear();
    }
    expected
}

/// Returns what the head, as it was last seen, leads one to expect of the next.
pub fn of_seen_head(
    facts: &Facts,
    pushed_at: Option<Timestamp>,
    seen_at: Timestamp,
    settings: &Settings,
) -> EarlierChecks {
    let mut earlier = still_expected(facts, pushed_at.map(|at| seen_at - at));
    let kept = facts.head_checks();
    let latest = kept.and_then(|kept| kept.latest.as_deref()).unwrap_or_default();
    let tests = Vec::from_iter(latest.iter().filter(|check| is_test(&check.name, settings)));
    // Only a head that has passed without a failed check shows that the check is gone.
    if tests.is_empty() || tests.iter().any(|check| !check.result.is_pass()) {
        earlier.failed.clone_from(&facts.earlier_checks.failed);
    }
    earlier.had_any |= !tests.is_empty() || kept.is_some_and(|kept| kept.awaits_approval);

    // A broken workflow goes by its file's path, and by another name once it is mended.
    let jobs = Vec::from_iter(tests.into_iter().filter(|check| !check.is_workflow));
    for job in jobs.iter().filter(|job| job.result == CheckResult::Passed) {
        earlier.failed.remove(&job.name);
    }
    for job in jobs {
        earlier.names.insert(job.name.clone());
        if has_failed(job, seen_at) {
            earlier.failed.insert(job.name.clone());
        }
    }
    earlier
}

/// A cancelled job fails once a newer run has had its time to replace it.
pub(super) fn has_failed(check: &Check, now: Timestamp) -> bool {
    match check.result {
        CheckResult::Failed => true,
        CheckResult::Cancelled => check.ended_at.is_none_or(|end| end <= now),
        CheckResult::Passed | CheckResult::Skipped | CheckResult::Running => false,
    }
}

/// Adds what the commit before the head had, or else the base's tip, unless more was seen.
pub fn add_stand_ins(earlier: &mut EarlierChecks, stand_ins: &StandIns, settings: &Settings) {
    if earlier.had_any {
        return;
    }
    earlier.names = tests_of(&stand_ins.commit_before, settings);
    let has_failed = |name: &&String| stand_ins.commit_before[*name] == CheckResult::Failed;
    earlier.failed.extend(earlier.names.iter().filter(has_failed).cloned());
    if earlier.names.is_empty() {
        earlier.names = tests_of(&stand_ins.base_tip, settings);
    }
    earlier.had_any = !earlier.names.is_empty();
}

fn tests_of(results: &Results, settings: &Settings) -> BTreeSet<String> {
    results.keys().filter(|name| is_test(name, settings)).cloned().collect()
}
