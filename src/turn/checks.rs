//! What the head commit's checks come to.

use std::collections::BTreeSet;

use chrono::TimeDelta;

use super::expected::{has_failed, is_merge_gate, still_expected};
use super::{CheckLine, Ci, Settings, Situation};
use crate::pull::{BaseRules, Check, CheckResult, EarlierChecks, HeadChecks, Runs, Timestamp};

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
    let Some(kept) = facts.head_checks() else {
        let ci = Some(Ci::Pending);
        return ChecksState { ci, is_pending: true, is_outdated: true, ..ChecksState::default() };
    };
    let Some(latest) = &kept.latest else {
        return ChecksState { is_outdated, is_forbidden: true, ..ChecksState::default() };
    };
    let none = BaseRules::default();
    let rules = facts.requirements.as_ref().map_or(&none, |requirements| &requirements.rules);
    let requires_some = rules.requires_checks() || latest.iter().any(|check| check.is_required);
    let expected = still_expected(facts, facts.pushed_at(situation.timeline).map(|at| *now - at));
    Head { situation, kept, latest, rules, requires_some, expected }.assess(is_outdated)
}

/// The checks of a head commit, where the token may read them.
struct Head<'a> {
    situation: &'a Situation<'a>,
    kept: &'a HeadChecks,
    latest: &'a [Check],
    rules: &'a BaseRules,
    /// The base branch requires some checks.
    requires_some: bool,
    /// What is still expected, going by the previous head.
    expected: EarlierChecks,
}

impl Head<'_> {
    fn assess(&self, is_outdated: bool) -> ChecksState {
        let reported = self.reported();
        let lines = self.lines(&reported);
        let is_pending = self.kept.awaits_approval
            || (self.expected.had_any && self.counted().next().is_none())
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
        }
    }

    /// Returns the checks less the ignored ones, a pending merge gate and the stuck ones.
    fn counted(&self) -> impl Iterator<Item = &Check> {
        self.latest.iter().filter(|check| {
            let is_gate = check.result == CheckResult::Running && is_merge_gate(&check.name);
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
        let now = self.situation.now;
        let is_old = check.pending_since.is_some_and(|since| now - since >= WAIT_FOR_OPTIONAL);
        let has_lapsed = check.lapses_at.is_some_and(|at| at <= now);
        has_lapsed || (is_old && self.requires_some && !self.is_required(check))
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
        self.latest.iter().filter(|it| !it.result.is_pass()).map(|it| &it.name).collect()
    }

    fn expected_names(&self) -> BTreeSet<String> {
        let EarlierChecks { names, failed, .. } = &self.expected;
        let all = self.rules.required_checks.iter().chain(names).chain(failed);
        all.filter(|name| !self.situation.settings.ignores_check(name)).cloned().collect()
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
        let mut lines = Vec::from_iter(self.counted().map(|check| self.line(check)));
        lines.retain(|line| line.state != Ci::Passing);
        for name in self.expected_names().difference(reported) {
            lines.push(self.line(&Check::new(name.clone(), CheckResult::Running, None)));
        }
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
    if check.result.is_pass() {
        Ci::Passing
    } else if has_failed(check, now) {
        Ci::Failing
    } else {
        Ci::Pending
    }
}
