//! What the gate remembers of a pull request: its watch times, and each condition's last value.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::policy::{Policy, Sameness, policy};
use crate::diff::{FailureCause, Finding, Kind, LoggedDelta, Topic, WatchTimes};
use crate::pull::Timestamp;
use crate::turn::Settings;

/// This is stored as JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub(super) watched_since: WatchTimes,
    /// A condition that was never observed has no entry.
    known: BTreeMap<Topic, Known>,
    /// The gate left something for later, so the next check must fetch the details again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_put_off: bool,
    /// The config's `ignore_checks` when the checks were last judged.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) ignored_checks: BTreeSet<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
struct Known {
    holds: bool,
    /// The condition has been observed since its watch began, so any change in it is fresh.
    is_current: bool,
    /// The failures since the checks last passed, one for each commit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    failures: Vec<FailureCause>,
    /// The last activity before the latest quiet spell that was stale.
    #[serde(skip_serializing_if = "Option::is_none")]
    idle_since: Option<Timestamp>,
}

impl Memory {
    /// Begins the topic's watch anew, because something before `since` was out of sight.
    pub fn restart(&mut self, topic: Topic, since: Timestamp) {
        let time = self.watched_since.entry(topic).or_insert(since);
        *time = since.max(*time);
        if let Some(known) = self.known.get_mut(&topic) {
            known.is_current = false;
        }
    }

    /// Notes that the condition does not hold.
    pub fn lapse(&mut self, topic: Topic) {
        let known = self.known.entry(topic).or_default();
        known.holds = false;
        known.is_current = true;
    }

    /// Forgets the failures of checks that are now ignored, so that their end is no recovery.
    pub(super) fn forget_ignored_failures(&mut self, settings: &Settings) {
        let Some(known) = self.known.get_mut(&Topic::Checks) else { return };
        known.failures.retain(|FailureCause { names, .. }| {
            names.is_empty() || names.iter().any(|name| !settings.ignores_check(name))
        });
        known.holds &= !known.failures.is_empty();
    }

    /// Notes that the last known value of the condition still stands.
    pub(super) fn confirm(&mut self, topic: Topic) {
        self.known.entry(topic).or_default().is_current = true;
    }

    /// Learns from a delta what the gate knew when it logged that delta.
    pub fn replay(&mut self, delta: &LoggedDelta) {
        self.learn(&delta.finding);
        for Policy { topic, told_by, .. } in Kind::VARIANTS.iter().copied().map(policy) {
            // What the delta made needless is not in the log.
            if told_by.contains(&delta.finding.kind) {
                self.restart(topic, delta.noticed_at);
            }
        }
    }

    pub(super) fn is_current(&self, topic: Topic) -> bool {
        self.known.get(&topic).is_some_and(|known| known.is_current)
    }

    /// Returns whether the finding only repeats the last known value of its condition.
    pub(super) fn knows(&self, finding: &Finding) -> bool {
        let Policy { topic, sameness, .. } = policy(finding.kind);
        let Some(known) = self.known.get(&topic) else { return sameness == Sameness::End };
        match sameness {
            Sameness::State(_) | Sameness::Landing | Sameness::Cause | Sameness::Once => false,
            Sameness::Condition | Sameness::ConditionOrCause => known.holds,
            Sameness::Failure => {
                let failure = FailureCause::of(finding);
                known.failures.iter().any(|known| known.covers(&failure))
            }
            Sameness::Spell => known.idle_since >= finding.idle_since,
            Sameness::End => !known.holds,
        }
    }

    /// Makes the finding the last known value of its condition, if it is about one.
    pub(super) fn learn(&mut self, finding: &Finding) {
        let Policy { topic, sameness, .. } = policy(finding.kind);
        if matches!(
            sameness,
            Sameness::State(_) | Sameness::Landing | Sameness::Cause | Sameness::Once
        ) {
            return;
        }
        let is_known = self.knows(finding);
        let known = self.known.entry(topic).or_default();
        known.holds = sameness != Sameness::End;
        known.is_current = true;
        known.idle_since = known.idle_since.max(finding.idle_since);
        if sameness == Sameness::End {
            known.failures.clear();
        } else if sameness == Sameness::Failure && !is_known {
            let failure = FailureCause::of(finding);
            known.failures.retain(|earlier| earlier.commit != failure.commit);
            known.failures.push(failure);
        }
    }
}
