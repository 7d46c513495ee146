//! The base's rules, and whether GitHub would allow a merge.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::fields::{actor, time};
use super::lists::connection;
use super::pull::has_write_access;
use super::{Protection, World, checks};

impl World {
    /// Returns `reviewDecision`, which is null where no review is required.
    fn decision(&self, index: usize) -> Option<&'static str> {
        let required = self.repositories[self[index].repository].protection.approvals;
        let reviews = self[index].reviews.iter();
        let opinions = reviews.filter(|it| it.what != "COMMENTED" && has_write_access(&it.by));
        let latest: BTreeMap<_, _> = opinions.map(|it| (&it.by, it.what)).collect();
        let count = |state| latest.values().filter(|it| **it == state).count();
        match required {
            0 => None,
            _ if count("CHANGES_REQUESTED") > 0 => Some("CHANGES_REQUESTED"),
            _ if count("APPROVED") >= required => Some("APPROVED"),
            _ => Some("REVIEW_REQUIRED"),
        }
    }

    fn merge_state(&self, index: usize) -> &'static str {
        let pull = &self[index];
        let repository = &self.repositories[pull.repository];
        let rules = &repository.protection;
        let runs = pull.latest_runs();
        let is_blocked = pull.is_draft
            || self.decision(index).is_some_and(|decision| decision != "APPROVED")
            || rules.checks.iter().any(|name| runs.get(name) != Some(&"SUCCESS"))
            || (rules.resolved_threads && pull.threads.iter().any(|it| !it.is_resolved));
        match pull.mergeable {
            "UNKNOWN" => "UNKNOWN",
            "CONFLICTING" => "DIRTY",
            _ if rules.up_to_date && pull.pushed_at() < repository.base_moved_at => "BEHIND",
            _ if is_blocked => "BLOCKED",
            _ if runs.values().any(|it| *it != "SUCCESS") => "UNSTABLE",
            _ => "CLEAN",
        }
    }

    pub fn would_merge(&self, index: usize) -> bool {
        matches!(self.merge_state(index), "CLEAN" | "UNSTABLE")
    }
}

pub fn of_pull(world: &World, index: usize, name: &str, arguments: &Value) -> Value {
    let pull = &world[index];
    match name {
        "mergeable" => pull.mergeable.into(),
        "mergeStateStatus" => world.merge_state(index).into(),
        "reviewDecision" => world.decision(index).into(),
        "isInMergeQueue" => pull.is_queued.into(),
        "autoMergeRequest" => {
            pull.has_auto_merge.then(|| json!({ "enabledAt": time(pull.created_at) })).into()
        }
        "baseRef" => branch(world, index, &pull.base),
        "stack" => pull.stack_base.map(|base| json!({ "baseRefName": base })).into(),
        "reviewRequests" => connection(
            world,
            &pull.asked,
            arguments,
            |name| json!({ "requestedReviewer": actor(world, name) }),
        ),
        _ => panic!("the fake does not model `{name}` of a pull request"),
    }
}

/// Returns a branch of the pull request's repository.
pub fn branch(world: &World, index: usize, name: &str) -> Value {
    let repository = &world.repositories[world[index].repository];
    let none = Protection::default();
    let is_protected = repository.protection.only_for.is_none_or(|only| only == name);
    let rules = if is_protected { &repository.protection } else { &none };
    let mut from_it = Vec::new();
    for pull in &world.pulls {
        if pull.repository == world[index].repository && pull.branch == name && !pull.is_from_fork {
            from_it.push(json!({
                "number": pull.number,
                "state": pull.state,
                "closedAt": pull.finished.as_ref().map(|deed| time(deed.at)),
                "isCrossRepository": false,
            }));
        }
    }
    let classic = json!({
        "requiredStatusCheckContexts": rules.checks,
        "requiresConversationResolution": rules.resolved_threads,
    });
    let checks: Value = rules.checks.iter().map(|name| json!({ "context": name })).collect();
    let ruleset = json!([
        { "type": "PULL_REQUEST", "parameters": { "__typename": "PullRequestParameters",
            "requiredReviewThreadResolution": rules.resolved_threads,
        } },
        { "type": "REQUIRED_STATUS_CHECKS", "parameters": { "__typename": "RequiredStatusChecksParameters",
            "requiredStatusChecks": checks,
        } },
        { "type": if rules.workflows.is_empty() { "DELETION" } else { "WORKFLOWS" }, "parameters": null },
    ]);
    let mut tip = json!({
        "__typename": "Commit",
        "oid": format!("{:040x}", repository.base_moved_at),
        "statusCheckRollup": checks::results(world, index, &repository.base_results),
        "parents": { "nodes": [] },
    });
    for twin in &repository.base_commits {
        tip["parents"] = json!({ "nodes": [tip.clone()] });
        tip["oid"] = world[*twin].head().into();
    }
    json!({
        "__typename": "Ref",
        "target": tip,
        "associatedPullRequests": { "nodes": from_it },
        "refUpdateRule": (!rules.is_ruleset && !rules.exempts_viewer).then_some(&classic),
        "branchProtectionRule": rules.exempts_viewer.then_some(&classic),
        "rules": { "nodes": if rules.is_ruleset { ruleset } else { json!([]) } },
    })
}
