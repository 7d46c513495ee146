//! The `Summary`, `MergeStatus` and `Hit` fragments.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde::Deserialize;

use super::requirements::WireMergeState;
use super::requirements::WireMergeable;
use super::runs::SuiteState;
use super::{CommitNode, Count, Label, Name, Nodes, Object, Oid, WireActor, actor_or_ghost, items};
use crate::pull::{
    CheckCounts, CheckSight, Host, Key, MergeStatus, NodeId, Parent, Probe, PullRequest,
    Repository, ReviewDecision, Revision, Sighting, State, SuiteStates, Summary, Timestamp, Via,
};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WireSummary {
    id: NodeId,
    number: u32,
    title: String,
    state: State,
    is_draft: bool,
    created_at: Timestamp,
    pub updated_at: Timestamp,
    closed_at: Option<Timestamp>,
    merged_at: Option<Timestamp>,
    merged_by: Option<WireActor>,
    head_ref_oid: String,
    pub head_ref_name: String,
    pub base_ref_name: String,
    total_comments_count: Option<u32>,
    comment_count: Count,
    review_count: Option<Count>,
    dismissal_count: Option<Count>,
    repository: WireRepository,
    // The rest is the `MergeStatus` fragment, which is asked for only where the pull request
    // may be open.
    #[serde(default)]
    mergeable: WireMergeable,
    review_decision: Option<WireDecision>,
    is_in_merge_queue: Option<bool>,
    base_tip: Option<Base>,
    trunk: Option<Trunk>,
    last_commit: Option<Nodes<CommitNode<Counts>>>,
    /// A probe has this in place of the last commit.
    probed: Option<Object<Counts>>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WireProbe {
    #[serde(flatten)]
    summary: WireSummary,
    #[serde(default)]
    merge_state_status: WireMergeState,
}

impl WireProbe {
    pub fn into_probe(self, host: &Host, hides_checks: bool) -> Probe {
        Probe {
            summary: self.summary.into_summary(host, hides_checks),
            merge_state: self.merge_state_status.into(),
            resolutions: BTreeMap::new(),
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Suites {
    total_count: u32,
    nodes: Option<Vec<Option<SuiteState>>>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireRepository {
    id: NodeId,
    name_with_owner: String,
    url: String,
    is_archived: bool,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum WireDecision {
    Approved,
    ChangesRequested,
    #[serde(other)]
    ReviewRequired,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Base {
    target: Option<Oid>,
    associated_pull_requests: Option<Nodes<FromBase>>,
}

/// A pull request that comes from the branch which is another's base.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct FromBase {
    number: u32,
    state: State,
    closed_at: Option<Timestamp>,
    is_cross_repository: bool,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Trunk {
    default_branch_ref: Option<Label>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Counts {
    oid: Option<String>,
    check_suites: Option<Suites>,
    status_check_rollup: Option<Rollup>,
}

#[derive(Debug, Deserialize)]
struct Rollup {
    contexts: CountsByState,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct CountsByState {
    check_run_counts_by_state: Option<Vec<StateCount>>,
    status_context_counts_by_state: Option<Vec<StateCount>>,
}

#[derive(Debug, Deserialize)]
struct StateCount {
    state: String,
    count: u32,
}

impl Counts {
    fn suite_states(&self) -> Option<SuiteStates> {
        Some(SuiteState::tally(self.check_suites.as_ref()?.nodes.as_ref()?.iter().flatten()))
    }

    fn into_sight(self, hides_checks: bool) -> CheckSight {
        if hides_checks && self.status_check_rollup.is_none() {
            return CheckSight::Forbidden;
        }
        let by_state = self.status_check_rollup.map(|rollup| rollup.contexts).unwrap_or_default();
        CheckSight::Counted(CheckCounts {
            runs: nonzero(by_state.check_run_counts_by_state),
            statuses: nonzero(by_state.status_context_counts_by_state),
            suites: self.check_suites.map_or(0, |suites| suites.total_count),
        })
    }
}

impl WireSummary {
    fn parent(&self) -> Option<Parent> {
        let trunk = self.trunk.as_ref().and_then(|trunk| trunk.default_branch_ref.as_ref());
        if !Parent::can_come_from(&self.base_ref_name, trunk.map(|trunk| trunk.name.as_str())) {
            return None;
        }
        let from_base = &self.base_tip.as_ref()?.associated_pull_requests.as_ref()?.nodes;
        let parents = from_base.iter().flatten().filter(|it| !it.is_cross_repository).map(|it| {
            let finished_at = finished_at(it.state, it.closed_at, Timestamp::MIN);
            Parent { number: it.number, finished_at }
        });
        parents.max_by_key(|parent| parent.finished_at.unwrap_or(Timestamp::MAX))
    }
    /// `hides_checks` says whether the reply had a refusal to show this pull request's checks.
    pub fn into_summary(self, host: &Host, hides_checks: bool) -> Summary {
        let parent = self.parent();
        let Self { state, updated_at, repository: wire, .. } = self;
        let repository = Rc::new(Repository {
            id: wire.id,
            host: host.clone(),
            name: wire.name_with_owner,
            url: wire.url,
        });
        let commits = self.probed.and_then(|repository| repository.object).into_iter();
        let mut commits = commits.chain(items(self.last_commit).map(|node| node.commit));
        let head = commits.find(|commit| commit.oid.as_ref() == Some(&self.head_ref_oid));
        let comments = self.total_comments_count.unwrap_or(self.comment_count.total_count);
        let is_merged = state == State::Merged;
        Summary {
            pull: PullRequest {
                id: self.id,
                key: Key { repository, number: self.number },
                title: self.title,
                state,
                is_draft: self.is_draft,
                opened_at: self.created_at,
                updated_at,
                finished_at: finished_at(state, self.merged_at.or(self.closed_at), updated_at),
            },
            revision: Revision {
                updated_at,
                state,
                comments,
                reviews: total(self.review_count),
                dismissals: total(self.dismissal_count),
                head: self.head_ref_oid,
            },
            line_comments: comments.saturating_sub(self.comment_count.total_count),
            merged_by: if is_merged { Some(actor_or_ghost(self.merged_by)) } else { None },
            is_archived: wire.is_archived,
            merge_status: MergeStatus {
                mergeability: self.mergeable.into(),
                decision: self.review_decision.map(|decision| match decision {
                    WireDecision::Approved => ReviewDecision::Approved,
                    WireDecision::ChangesRequested => ReviewDecision::ChangesRequested,
                    WireDecision::ReviewRequired => ReviewDecision::ReviewRequired,
                }),
                is_queued: self.is_in_merge_queue,
                base: self.base_ref_name,
                base_tip: self.base_tip.and_then(|base| base.target?.oid),
                parent,
            },
            suites: head.as_ref().and_then(Counts::suite_states),
            checks: match head {
                Some(head) => head.into_sight(hides_checks),
                None if hides_checks => CheckSight::Forbidden,
                None => CheckSight::Unknown,
            },
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WireHit {
    id: NodeId,
    number: u32,
    repository: Name,
    state: State,
    pub updated_at: Timestamp,
    closed_at: Option<Timestamp>,
    head_ref_oid: String,
    total_comments_count: Option<u32>,
    reviews: Option<Count>,
    viewer_did_author: bool,
}

impl WireHit {
    pub fn into_sighting(self, via: Via) -> Sighting {
        Sighting {
            id: self.id,
            via,
            name: format!("{}#{}", self.repository.name_with_owner, self.number),
            state: self.state,
            updated_at: self.updated_at,
            finished_at: finished_at(self.state, self.closed_at, self.updated_at),
            comments: self.total_comments_count,
            reviews: total(self.reviews),
            head: self.head_ref_oid,
            is_in_own_list: self.viewer_did_author,
        }
    }
}

fn nonzero(counts: Option<Vec<StateCount>>) -> BTreeSet<(String, u32)> {
    counts.into_iter().flatten().filter(|it| it.count > 0).map(|it| (it.state, it.count)).collect()
}

fn total(count: Option<Count>) -> u32 {
    count.map_or(0, |count| count.total_count)
}

/// Returns a time exactly when the pull request is not open, whatever the nullable fields say.
fn finished_at(state: State, stated: Option<Timestamp>, updated: Timestamp) -> Option<Timestamp> {
    if state == State::Open { None } else { Some(stated.unwrap_or(updated)) }
}
