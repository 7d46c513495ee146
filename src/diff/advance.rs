//! One pull request's way through a check, whatever your role in it: ingest, assess, rules, gate.

use std::borrow::Cow;

use super::gate::Gate;
use super::ingest::{self, Observation};
use super::need::{self, Need};
use super::rules::conditions::{self, Reading};
use super::rules::events::EventRules;
use super::rules::{lifecycle, reviews};
use super::{Context, Finding, Memory, Record, Snapshot, Topic, Watch, watching};
use crate::pull::{Details, NodeId, Role, State, Timeline};
use crate::turn::{
    ChecksState, ReviewCase, Situation, Verdict, author_verdict, checks_state, follower_verdict,
    last_activity,
};

/// Returns what is to be written about the pull request, if anything.
pub(super) fn advance(id: &NodeId, cx: &Context) -> Option<Record> {
    let mut step = Step::ingest(id, cx)?;
    let checks = step.assess();
    let mut record = step.judge(checks.as_ref());
    let Step { mut snapshot, roles, may_have_news, .. } = step;
    let lasting =
        roles.into_iter().find(|role| watching::lasts(*role, &snapshot, may_have_news, cx));
    snapshot.is_watched = lasting.is_some();
    match lasting {
        None => snapshot.memory = Memory::default(),
        Some(role) if role != snapshot.role => {
            snapshot.verdict = snapshot.verdict.for_follower(snapshot.pull.opened_at);
            (snapshot.role, record.role) = (role, role);
        }
        Some(_) => {}
    }
    if lasting.is_none() && !cx.is_named(id) {
        record.watch = Watch::End;
    } else if cx.stored.snapshots.get(id) != Some(&snapshot) {
        record.watch = Watch::Set(snapshot.into());
    }
    if record.is_empty() { None } else { Some(record) }
}

/// Returns the verdict that the pull request gets if nothing more is fetched.
pub(super) fn verdict(id: &NodeId, cx: &Context) -> Option<Verdict> {
    let mut step = Step::ingest(id, cx)?;
    step.assess();
    Some(step.snapshot.verdict)
}

/// A pull request on its way.
struct Step<'a> {
    cx: &'a Context<'a>,
    /// The roles in which you watch the pull request.
    roles: Vec<Role>,
    /// This is `None` if the check saw nothing of the pull request that it could take in.
    seen: Option<Observation<'a>>,
    snapshot: Snapshot,
    /// The timeline with all that was fetched, even if a long list was cut short.
    merged: Cow<'a, Timeline>,
    /// Something changed that could not be fetched, or a hole in the lists may hide a change.
    may_have_news: bool,
}

impl<'a> Step<'a> {
    /// Brings the stored facts up to date. Returns `None` if there are none to keep.
    fn ingest(id: &NodeId, cx: &'a Context) -> Option<Self> {
        let before = cx.snapshot(id);
        let seen = Observation::of(id, cx.fetched).filter(|seen| can_take_in(*seen, cx));
        let pull = seen.map(|seen| &seen.summary.pull).or(before.map(|before| &before.pull))?;
        let roles = watching::roles(pull, cx);
        let mut snapshot = match before {
            // What `show` saw of a pull request of your own is no start for its watch.
            Some(before) if before.is_watched || !roles.contains(&Role::Author) => before.clone(),
            _ if seen.is_some() => watching::take_up(pull, cx),
            _ => return None,
        };
        adopt_ignored_checks(&mut snapshot, cx);
        let details = seen.and_then(Observation::complete_details);
        ingest::note_teams(&mut snapshot.facts, cx.fetched.discovery.sightings.get(id), details);
        let mut merged = Cow::Borrowed(cx.stored.timeline_of(id));
        let mut may_have_news = false;
        if let Some(seen) = seen {
            let need = need::of_summary(seen.summary, cx);
            may_have_news = details.is_none() && need.is_some_and(Need::is_change);
            merged = ingest::observe(&mut snapshot, seen, may_have_news, cx);
        } else if cx.fetched.absence(id).is_some() {
            snapshot.is_unresolved = snapshot.pull.is_open();
            snapshot.facts.hidden_since.get_or_insert(cx.now);
        } else {
            may_have_news =
                cx.is_leftover(id) || !cx.fetched.discovery.is_complete_for(snapshot.role);
        }
        Some(Self { cx, roles, seen, snapshot, merged, may_have_news })
    }

    fn details(&self) -> Option<&'a Details> {
        self.seen?.complete_details()
    }

    /// Details that were cut short give the outcome, and no more.
    fn timeline(&self) -> &Timeline {
        match self.details() {
            Some(_) => &self.merged,
            None => self.cx.stored.timeline_of(&self.snapshot.pull.id),
        }
    }

    fn situation(&self) -> Situation<'_> {
        let facts = &self.snapshot.facts;
        let are_checks_outdated = self.seen.is_some_and(|seen| {
            seen.runs.is_none() && need::have_checks_changed(seen.summary, Some(facts))
        });
        Situation {
            are_details_outdated: self.may_have_news,
            are_checks_outdated,
            ..situation(&self.snapshot, self.timeline(), self.cx)
        }
    }

    /// Makes the verdict. Returns the state of the checks, if the pull request was assessed.
    fn assess(&mut self) -> Option<ChecksState> {
        let Snapshot { pull, role, .. } = &self.snapshot;
        // Time alone makes a review dormant, and nothing of your own is judged unseen.
        if self.seen.is_none() && *role == Role::Author {
            return None;
        }
        if !pull.is_open() {
            self.snapshot.verdict = Verdict::nobody(pull.opened_at);
            return None;
        }
        let situation = self.situation();
        let checks = checks_state(&situation);
        let verdict = match role {
            Role::Author => author_verdict(&situation, &checks),
            Role::Reviewer => ReviewCase::new(&situation).verdict(&checks),
            Role::Follower => follower_verdict(&situation, &checks),
        };
        self.snapshot.last_activity_at = last_activity(&situation);
        self.snapshot.verdict = verdict;
        Some(checks)
    }

    /// Runs every rule through the gate, which keeps what your roles watch.
    fn judge(&mut self, checks: Option<&ChecksState>) -> Record {
        let (cx, Snapshot { pull, role, verdict, memory, .. }) = (self.cx, &self.snapshot);
        let mut record = Record::of(pull, *role);
        let mut gate = Gate::new(pull, &self.roles, memory.clone(), cx);
        gate.memory.has_put_off &= self.details().is_none();

        if let Some(seen) = self.seen {
            let logged = watching::compared_state(pull, cx);
            let change = lifecycle::change(seen.summary, &self.merged, logged, cx.now);
            let landing = seen.details.and_then(|details| {
                lifecycle::landing(pull, &details.labels, &self.merged, &cx.settings.bots)
            });
            if seen.details.is_some() && pull.state == State::Closed {
                record.has_landed = Some(landing.is_some());
                record.is_examined = gate.watcher(Topic::Landing) == Some(Role::Author);
            }
            for candidate in change.into_iter().chain(landing) {
                gate.judge(candidate);
            }
        } else if let Some(absence) = cx.fetched.absence(&pull.id)
            && pull.is_open()
        {
            gate.judge_reading(conditions::unresolved(absence, cx.now));
        }
        let changes_of_state = gate.passed.len();

        if let Some(details) = self.details() {
            let rules =
                EventRules::new(pull, &self.merged, details, cx.actors(*role, &self.merged));
            let settled = gate.judge_events(&self.merged, &rules);
            record.update = ingest::archive_update(pull, &self.merged, &settled, details, cx);
        }
        if let Some((seen, checks)) = self.seen.zip(checks) {
            let situation = self.situation();
            for reading in conditions::readings(&situation, checks, verdict) {
                gate.judge_reading(reading);
            }
            if self.details().is_some() && verdict.listed_review().is_some() {
                for candidate in reviews::candidates(&ReviewCase::new(&situation)) {
                    gate.judge(candidate);
                }
            }
            record.checks = ingest::check_results(seen, checks, cx);
        }

        let Gate { memory, passed, .. } = gate;
        record.findings = in_log_order(passed, changes_of_state);
        self.snapshot.memory = memory;
        record
    }
}

/// The log cannot be amended, so a close or reopening waits for the details that name its actor.
fn can_take_in(seen: Observation, cx: &Context) -> bool {
    let pull = &seen.summary.pull;
    watching::takes_in(pull, cx) && (seen.details.is_some() || !watching::needs_actor(pull, cx))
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

fn situation<'a>(snapshot: &'a Snapshot, timeline: &'a Timeline, cx: &'a Context) -> Situation<'a> {
    Situation {
        pull: &snapshot.pull,
        facts: &snapshot.facts,
        timeline,
        roles: cx.actors(snapshot.role, timeline),
        login: &cx.account.login,
        are_details_outdated: false,
        are_checks_outdated: false,
        lacks: &cx.version.lacks,
        settings: cx.settings,
        now: cx.now,
    }
}

/// A change of `ignore_checks` is no news, so the old facts are first judged under the new list.
fn adopt_ignored_checks(snapshot: &mut Snapshot, cx: &Context) {
    let patterns = cx.settings.ignored_check_patterns();
    if snapshot.memory.ignored_checks == patterns || !snapshot.is_watched {
        return;
    }
    let timeline = cx.stored.timeline_of(&snapshot.pull.id);
    let now = cx.last_saw(&snapshot.facts).unwrap_or(cx.now);
    let then = Situation { now, ..situation(snapshot, timeline, cx) };
    let reading = conditions::failure(&then, &checks_state(&then));
    snapshot.memory.forget_ignored_failures(cx.settings);
    if let Some(Reading::Found(candidate)) = reading {
        snapshot.memory.learn(&candidate.finding);
    }
    snapshot.memory.ignored_checks = patterns;
}
