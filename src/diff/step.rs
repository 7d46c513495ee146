//! One pull request's way through a check: ingest, assess, rules, gate.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::gate::Gate;
use super::ingest::{self, Observation};
use super::plan::{self, Need};
use super::rules::events::EventRules;
use super::rules::{conditions, landing, lifecycle};
use super::{Context, Finding, Record, Snapshot, Stored, watching};
use crate::pull::{Absence, Facts, PullRequest, State, Timeline};
use crate::turn::{Situation, Verdict, author_verdict, checks_state, last_activity};

/// Your pull requests by their branch, less those from forks.
pub(super) type Branches<'a> = BTreeMap<&'a str, Vec<&'a PullRequest>>;

/// What a check makes of one pull request.
pub(super) struct Step {
    pub watched: Snapshot,
    pub findings: Vec<Finding>,
    pub record: Record,
    /// Whether details are still to be fetched.
    pub is_outdated: bool,
}

/// Returns `None` to leave the pull request as it was.
pub(super) fn advance(
    seen: Observation,
    stored: &Stored,
    branches: &Branches,
    cx: &Context,
) -> Option<Step> {
    let pull = &seen.summary.pull;
    let logged = watching::compared_state(pull, stored, cx);
    // The log cannot be amended, so a close or reopening waits for the details that name its actor.
    let awaits_actor = seen.details.is_none() && lifecycle::needs_actor(pull.state, logged);
    if awaits_actor || !watching::is_watched(pull, stored, cx) {
        return None;
    }
    let before = stored.watched.get(&pull.id);
    let details = seen.complete_details();
    let is_outdated =
        details.is_none() && plan::need(seen.summary, stored, cx).is_some_and(Need::is_change);

    let mut watched = match before {
        Some(before) => Snapshot { pull: pull.clone(), is_unresolved: false, ..before.clone() },
        None => watching::take_up(pull, stored, cx),
    };
    let known = stored.timeline_of(&pull.id);
    let mut timeline = Cow::Borrowed(known);
    ingest::note_head(&mut watched, seen.summary, logged, cx);
    if let Some(details) = seen.details {
        timeline =
            Cow::Owned(ingest::merge(known, pull, details, watched.facts.unread_push.as_ref()));
    }
    if watched.facts.last_fetch.is_none() {
        watching::skip_unwatched_spell(&mut watched.memory, pull, &timeline, stored, cx);
    }
    ingest::update_facts(&mut watched.facts, seen, is_outdated, cx);
    if let Some(before) = before {
        watching::note_change_of_sight(&mut watched.memory, &before.facts, &watched.facts, cx);
    }

    let mut gate = Gate::new(pull, stored, watched.memory.clone(), cx);
    let mut record = Record::of(pull);
    if let Some(change) = lifecycle::candidate(seen.summary, &timeline, logged, cx.now) {
        gate.judge(change);
    }
    if let Some(details) = seen.details {
        record.is_examined = pull.state == State::Closed;
        if let Some(sign) = landing::candidate(pull, &details.labels, &timeline, &cx.settings.bots)
        {
            gate.judge(sign);
        }
    }
    let changes_of_state = gate.passed.len();
    if let Some(details) = details {
        let rules = EventRules::new(pull, &timeline, details, cx.roles(&timeline));
        gate.judge_events(timeline.to_mut(), &rules);
        record.update = ingest::archive_update(known, &timeline, details, cx);
    } else {
        timeline = Cow::Borrowed(known);
    }

    if pull.is_open() {
        let situation = situation(&watched.facts, &timeline, seen, is_outdated, cx);
        let checks = checks_state(&situation);
        let base = watched.facts.base().and_then(|base| branches.get(base));
        let neighbours = base.map_or(&[][..], Vec::as_slice);
        let verdict = author_verdict(&situation, &checks, neighbours);
        for reading in conditions::readings(&situation, &checks, &verdict) {
            gate.judge_reading(reading);
        }
        watched.last_activity_at = last_activity(&situation);
        if !checks.is_outdated
            && (seen.runs.is_some() || checks.lines != watched.verdict.details.checks)
        {
            record.checks = Some(ingest::check_results(seen, &checks, cx));
        }
        ingest::note_results(&mut watched.facts, &checks, &seen.summary.revision.head);
        watched.verdict = verdict;
    } else {
        watched.verdict = Verdict::nobody(pull.opened_at);
    }

    if gate.has_deferred {
        // Without its last fetch, the pull request is fetched and judged again.
        watched.facts.last_fetch = None;
    }
    watched.memory = gate.memory;
    Some(Step {
        watched,
        findings: in_log_order(gate.passed, changes_of_state),
        record,
        is_outdated,
    })
}

fn situation<'a>(
    facts: &'a Facts,
    timeline: &'a Timeline,
    seen: Observation<'a>,
    are_details_outdated: bool,
    cx: &'a Context,
) -> Situation<'a> {
    Situation {
        pull: &seen.summary.pull,
        facts,
        timeline,
        roles: cx.roles(timeline),
        login: &cx.account.login,
        are_details_outdated,
        are_checks_outdated: seen.runs.is_none()
            && plan::have_checks_changed(seen.summary, Some(facts)),
        lacks: &cx.version.lacks,
        settings: cx.settings,
        now: cx.now,
    }
}

/// Moves the first findings, if they are an outcome, among the others by their time.
fn in_log_order(mut findings: Vec<Finding>, changes_of_state: usize) -> Vec<Finding> {
    if let Some(first) = findings[..changes_of_state].first()
        && first.kind.state() != Some(State::Open)
    {
        let at = first.occurred_at;
        let earlier = findings[changes_of_state..].partition_point(|other| other.occurred_at <= at);
        findings[..changes_of_state + earlier].rotate_left(changes_of_state);
    }
    findings
}

/// Marks an open pull request that GitHub no longer shows as unresolved.
pub(super) fn lose(before: &Snapshot, absence: Absence, stored: &Stored, cx: &Context) -> Step {
    let pull = &before.pull;
    let mut gate = Gate::new(pull, stored, before.memory.clone(), cx);
    if pull.is_open() {
        gate.judge_reading(conditions::unresolved(absence, cx.now));
    }
    let watched = Snapshot { is_unresolved: pull.is_open(), memory: gate.memory, ..before.clone() };
    Step { watched, findings: gate.passed, record: Record::of(pull), is_outdated: false }
}
