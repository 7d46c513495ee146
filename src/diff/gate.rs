//! The gate makes each candidate news, logs it unannounced, drops it, or leaves it for later.
//!
//! It consults five things: what your roles watch, since when the topic has been watched, the log,
//! each event's `judged` bit, and the last known value of each condition. It tells kinds apart only
//! by their `policy`.

use std::collections::BTreeSet;

use log::debug;

use super::policy::{Policy, Sameness, policy, watched_by};
use super::rules::conditions::Reading;
use super::rules::events::EventRules;
use super::rules::{Candidate, NoNews};
use crate::diff::{Context, Finding, Kind, LoggedState, Memory, Origin, Topic};
use crate::pull::{NodeId, PullRequest, Role, State, Timeline, Timestamp};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Decision {
    Log(Origin),
    Drop(NoNews),
    /// The change happened while the first check ran, so the second check reports it.
    Later,
}

/// The gate of one pull request, during one check.
pub(super) struct Gate<'a> {
    pull: &'a PullRequest,
    /// Your roles, as far as they watch the pull request.
    roles: &'a [Role],
    cx: &'a Context<'a>,
    logged: LoggedState,
    /// Each kind that the log has, by its cause.
    causes: BTreeSet<(&'a str, Kind)>,
    /// The events that an earlier check saw while they stood.
    judged: BTreeSet<&'a NodeId>,
    pub memory: Memory,
    /// What is to be logged, in the order in which it passed.
    pub passed: Vec<Finding>,
}

impl<'a> Gate<'a> {
    pub fn new(pull: &'a PullRequest, roles: &'a [Role], memory: Memory, cx: &'a Context) -> Self {
        let stored = cx.stored;
        let log = stored.log_of(&pull.id);
        let findings = log.0.iter().map(|delta| &delta.finding);
        let events = stored.timeline_of(&pull.id).events.iter();
        // A review has no opinion if it was already dismissed when it was first seen.
        let judged = events.filter(|event| {
            event.is_judged && event.review().is_none_or(|review| review.opinion.is_some())
        });
        Self {
            pull,
            roles,
            cx,
            logged: cx.logged(&pull.id),
            causes: findings
                .filter_map(|finding| Some((finding.cause.as_deref()?, finding.kind)))
                .collect(),
            judged: judged.map(|event| &event.id).collect(),
            memory,
            passed: Vec::new(),
        }
    }

    /// Returns the role in which you watch the topic, if you do.
    pub fn watcher(&self, topic: Topic) -> Option<Role> {
        self.roles.iter().copied().find(|role| watched_by(*role).contains(&topic))
    }

    /// Returns the time before which nothing of the topic is news.
    pub fn watched_since(&self, topic: Topic) -> Timestamp {
        let own_time = self.memory.watched_since.get(&topic).copied().unwrap_or(Timestamp::MIN);
        self.cx.account.watch_time(topic).unwrap_or(self.cx.now).max(own_time)
    }

    /// Judges each event of the timeline that no check has judged, and returns those that are
    /// now settled.
    pub fn judge_events(&mut self, timeline: &Timeline, rules: &EventRules) -> BTreeSet<NodeId> {
        let mut settled = BTreeSet::new();
        if self.watcher(Topic::Events).is_none() {
            return settled;
        }
        for event in timeline.shown().filter(|event| !event.is_judged) {
            let is_settled = match rules.candidate(event) {
                Ok(candidate) => self.judge(candidate),
                Err(reason) => {
                    if let Some(r#type) = event.public_type() {
                        let (key, by) = (&self.pull.key, event.by.name());
                        debug!("{key}: {type} by {by} at {} is no news: {reason}", event.at);
                    }
                    true
                }
            };
            if is_settled {
                settled.insert(event.id.clone());
            }
        }
        settled
    }

    pub fn judge_reading(&mut self, reading: Reading) {
        match reading {
            Reading::Found(candidate) => _ = self.judge(candidate),
            Reading::Lapsed(topic) | Reading::Unchanged(topic) if self.watcher(topic).is_none() => {
            }
            Reading::Lapsed(topic) => self.memory.lapse(topic),
            Reading::Unchanged(topic) => self.memory.confirm(topic),
        }
    }

    /// Returns whether the candidate is settled, and not left for later or for another role.
    pub fn judge(&mut self, candidate: Candidate) -> bool {
        let Some(role) = self.watcher(policy(candidate.finding.kind).topic) else { return false };
        let decision = self.decide(&candidate);
        let finding = candidate.finding;
        let (key, kind) = (&self.pull.key, finding.kind);
        match decision {
            Decision::Later => {
                debug!("{key}: {kind} is left for the next check: it happened during this one");
                self.memory.has_put_off = true;
                return false;
            }
            // A condition that stays as it was is no change, and would be named at every check.
            Decision::Drop(NoNews::Known) => {}
            Decision::Drop(reason) => debug!("{key}: {kind} is no news: {reason}"),
            Decision::Log(Origin::Check) => debug!("{key}: {kind} is news"),
            Decision::Log(Origin::Backfill) => {
                debug!("{key}: {kind} is old, and logged unannounced")
            }
        }
        self.memory.learn(&finding);
        if let Decision::Log(origin) = decision {
            self.logged.has_landed &= kind.state().is_none();
            self.passed.push(Finding { role, origin, ..finding });
        }
        true
    }

    fn decide(&self, candidate: &Candidate) -> Decision {
        let policy = policy(candidate.finding.kind);
        if let Some(reason) = self.objection(candidate, &policy) {
            return Decision::Drop(reason);
        }
        if self.saw_what_came_before(&policy) {
            return Decision::Log(Origin::Check);
        }
        let since = self.watched_since(policy.topic);
        let is_fresh = candidate.evidence_at > since
            || (candidate.evidence_at == since && self.would_have_been_seen(&policy, since));
        match policy.sameness {
            _ if is_fresh && self.cx.account.watch_time(policy.topic).is_none() => Decision::Later,
            _ if is_fresh => Decision::Log(Origin::Check),
            Sameness::State(_) | Sameness::Landing | Sameness::Once => {
                Decision::Log(Origin::Backfill)
            }
            _ => Decision::Drop(NoNews::Old(since)),
        }
    }

    /// Returns why the candidate is no news, however fresh it is.
    fn objection(&self, candidate: &Candidate, policy: &Policy) -> Option<NoNews> {
        let Candidate { finding, undoes, .. } = candidate;
        if self.memory.knows(finding) {
            return Some(NoNews::Known);
        }
        let is_logged = match policy.sameness {
            Sameness::State(state) => self.logged.state == Some(state),
            Sameness::Landing => self.logged.has_landed,
            Sameness::Once => self.cx.stored.log_of(&self.pull.id).has(finding.kind),
            Sameness::Cause | Sameness::ConditionOrCause => self.has_logged(finding),
            Sameness::Condition | Sameness::Failure | Sameness::Spell | Sameness::End => false,
        };
        if is_logged {
            return Some(NoNews::Logged);
        }
        if undoes.as_ref().is_some_and(|event| !self.has_seen(event)) {
            return Some(NoNews::NeverSeen);
        }
        let told =
            policy.told_by.iter().find(|kind| self.passed.iter().any(|other| other.kind == **kind));
        told.copied().map(NoNews::ToldBy)
    }

    fn has_logged(&self, finding: &Finding) -> bool {
        let Some(cause) = finding.cause.as_deref() else { return false };
        self.causes.contains(&(cause, finding.kind))
            || self
                .passed
                .last()
                .is_some_and(|it| it.kind == finding.kind && it.cause == finding.cause)
    }

    fn has_seen(&self, event: &NodeId) -> bool {
        self.judged.contains(event) || self.causes.iter().any(|(cause, _)| *cause == event.0)
    }

    /// Returns whether the value before the change was observed, so that its time does not matter.
    fn saw_what_came_before(&self, policy: &Policy) -> bool {
        match policy.sameness {
            Sameness::Once => false,
            // A follower saw how the pull request stood, and logs only what came later.
            _ if self.watcher(policy.topic) == Some(Role::Follower) => true,
            // An open pull request is announced however old it is.
            Sameness::State(state) => {
                state == State::Open || self.logged.state == Some(State::Open)
            }
            Sameness::Landing => self
                .passed
                .iter()
                .any(|finding| finding.kind.state().is_some() && finding.origin == Origin::Check),
            _ => self.memory.is_current(policy.topic),
        }
    }

    /// Within the first check's own second, an event that the check would have seen came after it.
    fn would_have_been_seen(&self, policy: &Policy, since: Timestamp) -> bool {
        let is_event =
            matches!(policy.sameness, Sameness::State(_) | Sameness::Landing | Sameness::Cause);
        let was_covered = !self.judged.is_empty()
            || self.cx.looked_at(&self.pull.id).is_some()
            || self.pull.opened_at >= since;
        // Search lags, so no check can be sure that it would have seen a review.
        let was_covered = was_covered && policy.topic != Topic::Reviews;
        is_event && Some(since) == self.cx.account.first_checked_at && was_covered
    }
}
