//! What the head commit's checks come to.

use std::collections::BTreeSet;

use chrono::TimeDelta;

use super::{CheckLine, Ci, Situation};
use crate::pull::{BaseRules, Check, CheckResult, HeadChecks, Runs, Timestamp, UPDATE_LAG};
use crate::turn::Settings;

/// A status of this name stays pending until the merge, so it is a gate and no test.
const MERGE_GATE: &str = "tide";
/// After a push, a check that last failed is awaited for this long.
const WAIT_FOR_FAILED: TimeDelta = TimeDelta::hours(1);
/// After a push, the first check is awaited for this long.
const WAIT_FOR_ANY: TimeDelta = TimeDelta::minutes(10);
/// A check that is not required and has been pending for this long is taken to be stuck.
const WAIT_FOR_OPTIONAL: TimeDelta = TimeDelta::hours(6);

#[derive(Default)]
pub struct ChecksState {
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
    /// The token may not read the checks.
    pub is_forbidden: bool,
    /// This head conflicts, which keeps its workflows from starting, and nothing is running.
    pub is_stalled_by_conflict: bool,
    /// Every name that has reported on the commit.
    pub reported: BTreeSet<String>,
    /// The names whose every run passed.
    pub passing: BTreeSet<String>,
    pub latest_result_at: Option<Timestamp>,
}

impl ChecksState {
    pub fn failing(&self) -> impl Iterator<Item = &CheckLine> + Clone {
        self.lines.iter().filter(|line| line.state == Ci::Failing)
    }
}

pub fn checks_state(situation: &Situation) -> ChecksState {
    let Situation { facts, now, .. } = situation;
    let is_outdated = situation.are_checks_outdated;
    let kept = facts.checks.as_ref().filter(|kept| facts.head.as_ref() == Some(&kept.commit));
    let Some(kept) = kept else {
        let ci = Some(Ci::Pending);
        return ChecksState { ci, is_pending: true, is_outdated: true, ..ChecksState::default() };
    };
    let Some(latest) = &kept.latest else {
        return ChecksState { is_outdated, is_forbidden: true, ..ChecksState::default() };
    };
    let none = BaseRules::default();
    let rules = facts.requirements.as_ref().map_or(&none, |requirements| &requirements.rules);
    let requires_some = rules.requires_checks() || latest.iter().any(|check| check.is_required);
    let age = pushed_at(situation, &kept.commit).map(|at| *now - at);
    Head { situation, kept, latest, rules, requires_some, age }.assess(is_outdated)
}

/// The checks of a head commit, where the token may read them.
struct Head<'a> {
    situation: &'a Situation<'a>,
    kept: &'a HeadChecks,
    latest: &'a [Check],
    rules: &'a BaseRules,
    /// The base branch requires some checks.
    requires_some: bool,
    /// How long ago the commit was pushed, if that is known.
    age: Option<TimeDelta>,
}

impl Head<'_> {
    fn assess(&self, is_outdated: bool) -> ChecksState {
        let reported = self.reported();
        let lines = self.lines(&reported);
        let is_pending = self.kept.awaits_approval
            || self.awaits_first_check()
            || lines.iter().any(|line| line.state == Ci::Pending);
        let ci = if lines.iter().any(|line| line.state == Ci::Failing) {
            Some(Ci::Failing)
        } else if is_pending {
            Some(Ci::Pending)
        } else {
            self.counted().next().map(|_| Ci::Passing)
        };

        let not_passing = self.not_passing();
        let is_unmet = |name: &String| not_passing.contains(name) || !reported.contains(name);
        let passed = self.counted().filter(|check| check.result == CheckResult::Passed);
        let passing = passed.map(|check| &check.name).filter(|name| !not_passing.contains(name));
        ChecksState {
            ci,
            lines,
            is_pending,
            awaits_approval: self.kept.awaits_approval,
            blocks_merge: self.rules.required_checks.iter().any(is_unmet)
                || self.latest.iter().any(|check| check.is_required && !check.result.is_pass()),
            is_stalled_by_conflict: self.is_stalled_by_conflict(),
            is_outdated,
            is_forbidden: false,
            passing: passing.cloned().collect(),
            latest_result_at: self.counted().filter_map(|check| check.ended_at).max(),
            reported,
        }
    }

    /// Returns the checks less the ignored ones, a pending merge gate and the stuck ones.
    fn counted(&self) -> impl Iterator<Item = &Check> {
        self.latest.iter().filter(|check| {
            let is_gate = check.name == MERGE_GATE && check.result == CheckResult::Running;
            !is_gate && !self.is_stuck(check) && !self.situation.settings.ignores_check(&check.name)
        })
    }

    fn is_required(&self, check: &Check) -> bool {
        if check.is_workflow {
            // Only its jobs can tell whether a run is of a workflow that a ruleset requires.
            check.is_required || self.rules.requires_workflows
        } else {
            check.is_required || self.rules.required_checks.contains(&check.name)
        }
    }

    fn is_stuck(&self, check: &Check) -> bool {
        let is_old = check
            .pending_since
            .is_some_and(|since| self.situation.now - since >= WAIT_FOR_OPTIONAL);
        is_old && self.requires_some && !self.is_required(check)
    }

    fn is_stalled_by_conflict(&self) -> bool {
        let facts = self.situation.facts;
        facts.conflict_since.is_some()
            && facts.conflicting_head == facts.head
            && !self.kept.has_pull_request_run
            && self.counted().all(|check| check.result != CheckResult::Running)
    }

    fn reported(&self) -> BTreeSet<String> {
        let jobs = self.latest.iter().filter(|check| !check.is_workflow);
        jobs.map(|check| &check.name).chain(&self.kept.superseded).cloned().collect()
    }

    fn not_passing(&self) -> BTreeSet<&String> {
        self.latest
            .iter()
            .filter(|check| !check.result.is_pass())
            .map(|check| &check.name)
            .collect()
    }

    /// Returns the names that must report: the required, and for a while those that last failed.
    fn expected(&self) -> BTreeSet<String> {
        let facts = self.situation.facts;
        let mut names = self.rules.required_checks.clone();
        // GitHub runs no workflow on a pull request that has a conflict.
        if self.is_younger_than(WAIT_FOR_FAILED) || facts.conflict_since.is_some() {
            let failed = facts.last_failed.iter();
            let elsewhere = failed.filter(|(_, commit)| **commit != self.kept.commit);
            names.extend(elsewhere.map(|(name, _)| name.clone()));
        }
        names.retain(|name| !self.situation.settings.ignores_check(name));
        names
    }

    fn awaits_first_check(&self) -> bool {
        self.counted().next().is_none()
            && self.is_younger_than(WAIT_FOR_ANY)
            && self
                .situation
                .facts
                .head_change
                .as_ref()
                .is_some_and(|head| head.previous_had_checks)
    }

    fn is_younger_than(&self, limit: TimeDelta) -> bool {
        self.age.is_some_and(|age| age < limit)
    }

    fn line(&self, check: &Check) -> CheckLine {
        let is_required = self.is_required(check);
        CheckLine {
            is_required,
            is_optional: self.requires_some && !is_required && !check.is_workflow,
            ..line_of(check, self.situation.now)
        }
    }

    /// Returns a line for each check that does not pass, or is expected and has not reported.
    fn lines(&self, reported: &BTreeSet<String>) -> Vec<CheckLine> {
        let absent =
            |name: &String| self.line(&Check::new(name.clone(), CheckResult::Running, None));
        let mut lines: Vec<_> = self
            .counted()
            .map(|check| self.line(check))
            .filter(|line| line.state != Ci::Passing)
            .collect();
        lines.extend(self.expected().difference(reported).map(absent));
        lines.sort_by_cached_key(|line| (line.state, line.is_optional, line.name.clone()));
        lines
    }
}

/// Returns the checks that failed on a commit other than the head, such as the merge queue's.
pub fn failures(runs: &Runs, settings: &Settings) -> Vec<CheckLine> {
    // That commit is done with, so no cancelled job awaits another.
    let now = Timestamp::MAX;
    let mut checks = crate::turn::runs::reduce(runs, now).latest.unwrap_or_default();
    checks.retain(|check| !settings.ignores_check(&check.name));
    // After a failure, the queue cancels the other jobs.
    let has_failure = checks.iter().any(|check| check.result == CheckResult::Failed);
    let result = if has_failure { CheckResult::Failed } else { CheckResult::Cancelled };
    checks.iter().filter(|check| check.result == result).map(|check| line_of(check, now)).collect()
}

fn line_of(check: &Check, now: Timestamp) -> CheckLine {
    CheckLine {
        id: check.id.clone(),
        name: check.name.clone(),
        state: state_of(check, now),
        is_optional: false,
        is_required: check.is_required,
        is_workflow: check.is_workflow,
        is_cancelled: check.result == CheckResult::Cancelled,
        at: check.ended_at,
        url: check.url.clone(),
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
fn pushed_at(situation: &Situation, head: &str) -> Option<Timestamp> {
    let timeline = situation.timeline;
    let update = situation.facts.head_change.as_ref()?.pushed_by;
    let mut others = timeline.events.iter().filter(|event| !event.is_push());
    let is_explained = others.any(|event| (update - event.at).abs() <= UPDATE_LAG);
    let push = timeline.events.iter().find(|event| is_explained && event.id.0 == head);
    Some(push.map_or(update, |push| push.at))
}
