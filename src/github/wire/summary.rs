//! The `Summary`, `Health` and `Hit` fragments.

use std::rc::Rc;

use serde::Deserialize;

use super::runs::StatusState;
use super::{CommitNode, Connection, WireActor, actor_or_ghost};
use crate::model::{
    Hit, Host, Key, Mergeability, NodeId, PullRequest, Repository, Revision, Rollup, State,
    Summary, Timestamp,
};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WireSummary {
    pub id: NodeId,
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
    total_comments_count: Option<u32>,
    review_count: Option<Count>,
    repository: WireRepository,
    #[serde(default)]
    mergeable: Mergeability,
    head: Option<Connection<CommitNode<Head>>>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Count {
    total_count: u32,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireRepository {
    id: NodeId,
    name_with_owner: String,
    url: String,
    is_private: bool,
    is_archived: bool,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Head {
    oid: String,
    status_check_rollup: Option<WireRollup>,
}

#[derive(Debug, Deserialize)]
struct WireRollup {
    state: StatusState,
}

impl WireSummary {
    pub(super) fn rollup(&self) -> Option<Rollup> {
        let head = &self.head.as_ref()?.nodes.last()?.as_ref()?.commit;
        let state = head.status_check_rollup.as_ref()?.state.into();
        Some(Rollup { commit: head.oid.clone(), state })
    }

    pub fn into_summary(self, host: &Host) -> Summary {
        let rollup = self.rollup();
        let Self { state, updated_at, repository: wire, .. } = self;
        let repository = Rc::new(Repository {
            id: wire.id,
            host: host.clone(),
            name: wire.name_with_owner,
            url: wire.url,
            is_private: wire.is_private,
        });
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
                comments: self.total_comments_count.unwrap_or(0),
                reviews: self.review_count.map_or(0, |count| count.total_count),
                head: self.head_ref_oid,
            },
            merged_by: (state == State::Merged).then(|| actor_or_ghost(self.merged_by)),
            is_archived: wire.is_archived,
            mergeability: self.mergeable,
            rollup,
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WireHit {
    id: NodeId,
    state: State,
    pub updated_at: Timestamp,
    closed_at: Option<Timestamp>,
    viewer_did_author: bool,
}

impl From<WireHit> for Hit {
    fn from(WireHit { id, state, updated_at, closed_at, viewer_did_author }: WireHit) -> Self {
        let finished_at = finished_at(state, closed_at, updated_at);
        Self { id, state, updated_at, finished_at, is_own: viewer_did_author }
    }
}

/// Present exactly when it is not open, whatever the nullable fields say.
fn finished_at(state: State, stated: Option<Timestamp>, updated: Timestamp) -> Option<Timestamp> {
    (state != State::Open).then(|| stated.unwrap_or(updated))
}
