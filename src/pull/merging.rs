//! What decides whether an open pull request can be merged.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{NodeId, Reviewer};
use crate::pull::Timestamp;

/// What changes in an open pull request without moving `updatedAt`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct MergeStatus {
    /// This is `None` while GitHub says `UNKNOWN`.
    pub mergeability: Option<Mergeability>,
    /// This is `None` where the base requires no review.
    pub decision: Option<ReviewDecision>,
    /// This is `None` where the host cannot tell.
    pub is_queued: Option<bool>,
    /// GitHub changes the base by itself when a parent's branch is deleted.
    pub base: String,
    pub base_tip: Option<String>,
    pub parent: Option<Parent>,
}

/// Anyone's pull request from the branch that is the base: an open one, else the last to finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parent {
    pub number: u32,
    pub finished_at: Option<Timestamp>,
}

impl Parent {
    /// Returns whether a pull request from this branch can be a parent. Some branches live on.
    pub fn can_come_from(branch: &str, default_branch: Option<&str>) -> bool {
        const LASTING: &str =
            "main master trunk dev develop development next staging stable prod production release";
        let name = branch.to_lowercase();
        let is_lasting = LASTING.split(' ').any(|it| it == name) || name.starts_with("release/");
        !is_lasting && default_branch != Some(branch)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mergeability {
    Mergeable,
    Conflicting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReviewDecision {
    Approved,
    ChangesRequested,
    #[serde(alias = "not_approved")]
    ReviewRequired,
}

/// Whether GitHub would accept the merge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MergeState {
    Allowed,
    /// The merge is allowed, although some check does not pass.
    Unstable,
    Behind,
    Blocked,
}

impl MergeState {
    pub fn allows_merge(self) -> bool {
        matches!(self, Self::Allowed | Self::Unstable)
    }
}

/// What a probe, or asking again about `UNKNOWN`, tells of whether a pull request can be merged.
#[derive(Clone, Debug)]
pub struct MergeAnswer {
    pub head: String,
    pub mergeability: Option<Mergeability>,
    pub state: Option<MergeState>,
}

/// What decides whether an open pull request can be merged, besides its timeline and checks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct MergeRequirements {
    pub base: String,
    /// The base of the stack, if the pull request is a layer of one of GitHub's own.
    pub stack_base: Option<String>,
    pub labels: Vec<String>,
    pub reviewers: Vec<Reviewer>,
    pub threads: Vec<Thread>,
    pub rules: BaseRules,
    pub permission: Permission,
    pub has_auto_merge: bool,
    /// When you began a review that you have not submitted.
    pub unsent_since: Option<Timestamp>,
}

impl MergeRequirements {
    pub fn open_threads(&self) -> impl Iterator<Item = &Thread> {
        self.threads.iter().filter(|thread| !thread.is_resolved)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Thread {
    pub id: Option<NodeId>,
    /// A resolved thread is kept, since reopening it leaves no trace in the lists.
    pub is_resolved: bool,
    pub is_outdated: bool,
    /// The review that holds the thread's first comment.
    pub opener: Option<NodeId>,
    /// The review that holds its last comment that is not hidden.
    pub latest: Option<NodeId>,
    /// The reviews that hold its comments, less hidden ones and `/commands`.
    pub reviews: BTreeSet<NodeId>,
}

/// What branch protection and rulesets together ask of the base branch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct BaseRules {
    pub required_checks: BTreeSet<String>,
    /// A ruleset requires whole workflows, whose jobs it does not name.
    pub requires_workflows: bool,
    pub requires_resolved_threads: bool,
}

impl BaseRules {
    pub fn requires_checks(&self) -> bool {
        !self.required_checks.is_empty() || self.requires_workflows
    }
}

/// Your own access to the repository.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Permission {
    #[default]
    Read,
    Triage,
    Write,
}
