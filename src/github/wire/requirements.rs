//! The `MergeRequirements` fragment, and the queries `StackRules` and `Mergeability`.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Nodes, items};
use crate::pull::{
    BaseRules, MergeAnswer, MergeRequirements, MergeState, Mergeability, NodeId, Permission,
    Reviewer, Timestamp,
};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WireRequirements {
    #[serde(default)]
    pub merge_state_status: WireMergeState,
    auto_merge_request: Option<IgnoredAny>,
    access: Option<Access>,
    unsent: Option<Nodes<Unsent>>,
    review_requests: Option<Nodes<Request>>,
    base_ref: Option<Base>,
    stack: Option<Stack>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stack {
    base_ref_name: String,
}

#[derive(Debug, Deserialize)]
pub struct WireStackRules {
    repository: Branches,
}

#[derive(Debug, Deserialize)]
struct Branches {
    r#ref: Option<Base>,
}

impl From<WireStackRules> for BaseRules {
    fn from(wire: WireStackRules) -> Self {
        wire.repository.r#ref.map(Into::into).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(super) enum WireMergeable {
    Mergeable,
    Conflicting,
    #[default]
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(super) enum WireMergeState {
    #[serde(alias = "HAS_HOOKS")]
    Clean,
    Unstable,
    Behind,
    #[default]
    Unknown,
    #[serde(other)]
    Blocked,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Access {
    viewer_permission: Option<WirePermission>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Unsent {
    created_at: Timestamp,
    viewer_did_author: bool,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum WirePermission {
    #[serde(alias = "MAINTAIN", alias = "ADMIN")]
    Write,
    #[serde(alias = "TRIAGE_PLUS")]
    Triage,
    #[serde(other)]
    Read,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    requested_reviewer: Option<WireReviewer>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WireReviewer {
    #[serde(rename = "__typename")]
    type_name: String,
    id: Option<NodeId>,
    login: Option<String>,
    combined_slug: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Base {
    ref_update_rule: Option<Protection>,
    branch_protection_rule: Option<Protection>,
    rules: Option<Nodes<Rule>>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Protection {
    required_status_check_contexts: Option<Vec<Option<String>>>,
    requires_conversation_resolution: bool,
}

#[derive(Debug, Deserialize)]
struct Rule {
    r#type: String,
    parameters: Option<Parameters>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Parameters {
    required_review_thread_resolution: bool,
    required_status_checks: Vec<RequiredCheck>,
}

#[derive(Debug, Deserialize)]
struct RequiredCheck {
    context: String,
}

impl From<WireRequirements> for MergeRequirements {
    fn from(wire: WireRequirements) -> Self {
        Self {
            reviewers: items(wire.review_requests)
                .map(|request| reviewer(request.requested_reviewer))
                .collect(),
            rules: wire.base_ref.map(Into::into).unwrap_or_default(),
            stack_base: wire.stack.map(|stack| stack.base_ref_name),
            permission: match wire.access.and_then(|access| access.viewer_permission) {
                Some(WirePermission::Write) => Permission::Write,
                Some(WirePermission::Triage) => Permission::Triage,
                Some(WirePermission::Read) | None => Permission::Read,
            },
            unsent_since: items(wire.unsent)
                .find(|review| review.viewer_did_author)
                .map(|review| review.created_at),
            has_auto_merge: wire.auto_merge_request.is_some(),
            ..Self::default()
        }
    }
}

impl From<Base> for BaseRules {
    fn from(base: Base) -> Self {
        let mut rules = Self::default();
        for protection in base.ref_update_rule.into_iter().chain(base.branch_protection_rule) {
            let names = protection.required_status_check_contexts.unwrap_or_default();
            rules.required_checks.extend(names.into_iter().flatten());
            rules.requires_resolved_threads |= protection.requires_conversation_resolution;
        }
        for rule in items(base.rules) {
            rules.requires_workflows |= rule.r#type == "WORKFLOWS";
            let Some(parameters) = rule.parameters else { continue };
            let checks = parameters.required_status_checks.into_iter();
            rules.required_checks.extend(checks.map(|check| check.context));
            rules.requires_resolved_threads |= parameters.required_review_thread_resolution;
        }
        rules
    }
}

/// A reviewer without a name is a team that the token may not read.
pub(super) fn reviewer(wire: Option<WireReviewer>) -> Reviewer {
    let WireReviewer { type_name, id, login, combined_slug } = wire.unwrap_or_default();
    let login = login.map(|login| if type_name == "Bot" { login + "[bot]" } else { login });
    Reviewer { id, name: login.or(combined_slug).unwrap_or_else(|| Reviewer::UNNAMED_TEAM.into()) }
}

impl From<WireMergeable> for Option<Mergeability> {
    fn from(wire: WireMergeable) -> Self {
        match wire {
            WireMergeable::Mergeable => Some(Mergeability::Mergeable),
            WireMergeable::Conflicting => Some(Mergeability::Conflicting),
            WireMergeable::Unknown => None,
        }
    }
}

impl From<WireMergeState> for Option<MergeState> {
    fn from(wire: WireMergeState) -> Self {
        match wire {
            WireMergeState::Clean => Some(MergeState::Allowed),
            WireMergeState::Unstable => Some(MergeState::Unstable),
            WireMergeState::Behind => Some(MergeState::Behind),
            WireMergeState::Blocked => Some(MergeState::Blocked),
            WireMergeState::Unknown => None,
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WireMergeAnswer {
    head_ref_oid: String,
    mergeable: WireMergeable,
    #[serde(default)]
    merge_state_status: WireMergeState,
}

impl From<WireMergeAnswer> for MergeAnswer {
    fn from(wire: WireMergeAnswer) -> Self {
        Self {
            head: wire.head_ref_oid,
            mergeability: wire.mergeable.into(),
            state: wire.merge_state_status.into(),
        }
    }
}
