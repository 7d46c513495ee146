//! The shapes of GitHub's JSON, and their conversion to the model. They mirror `queries/`.

mod aftermath;
mod details;
mod events;
mod explain;
mod given;
mod requirements;
mod results;
mod runs;
mod summary;
#[cfg(test)]
mod tests;
mod threads;

use serde::Deserialize;

use crate::pull::{Actor, NodeId};

pub(super) use aftermath::{WireArrival, WireComparison, WireTags};
pub(super) use details::{Pages, WireDetails};
pub(super) use explain::{WireFailure, WireSurroundings, WireText};
pub(super) use given::WireReviewed;
pub(super) use requirements::{WireMergeAnswer, WireStackRules};
pub(super) use runs::{RunCursors, RunPages, WireRuns};
pub(super) use summary::{WireHit, WireProbe, WireSummary};

/// Where a list that is read forwards goes on.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PageInfo {
    pub has_next_page: bool,
    pub end_cursor: Option<String>,
}

impl PageInfo {
    /// Returns the cursor of the next page, if there is one.
    pub fn next(self) -> Option<String> {
        if self.has_next_page { self.end_cursor } else { None }
    }
}

/// Where a list that is read backwards goes on.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct BackInfo {
    pub has_previous_page: bool,
    pub start_cursor: Option<String>,
}

/// A page of a list that is read backwards.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct BackPage<T> {
    total_count: u32,
    page_info: BackInfo,
    nodes: Vec<Option<T>>,
}

/// A list that is not paged. A null in it is an item that the token may not read.
#[derive(Debug, Deserialize)]
struct Nodes<T> {
    nodes: Vec<Option<T>>,
}

fn items<T>(list: Option<Nodes<T>>) -> impl Iterator<Item = T> {
    list.into_iter().flat_map(|list| list.nodes).flatten()
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Count {
    total_count: u32,
}

#[derive(Debug, Deserialize)]
struct CommitNode<T> {
    commit: T,
}

/// A repository, of which one commit was asked for.
#[derive(Debug, Deserialize)]
struct Object<T> {
    object: Option<T>,
}

/// The `oid` is absent where a union holds something other than a commit.
#[derive(Debug, Deserialize)]
struct Oid {
    oid: Option<String>,
}

#[derive(Debug, Deserialize)]
struct Ref<T> {
    target: Option<T>,
}

#[derive(Debug, Deserialize)]
struct Id {
    id: NodeId,
}

#[derive(Debug, Deserialize)]
struct Label {
    name: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Name {
    name_with_owner: String,
}

#[derive(Debug, Deserialize)]
struct WireActor {
    #[serde(rename = "__typename")]
    type_name: Option<String>,
    id: Option<NodeId>,
    login: String,
    url: Option<String>,
}

impl From<WireActor> for Actor {
    fn from(wire: WireActor) -> Self {
        let named = Self::named(&wire.login);
        // A commit's author is always typed as a user, so there an App shows by login or address.
        let is_app = named.is_app
            || wire.type_name.as_deref() == Some("Bot")
            || wire.url.is_some_and(|url| url.contains("/apps/"));
        Self { id: if is_app { None } else { wire.id }, is_app, ..named }
    }
}

fn actor_or_ghost(actor: Option<WireActor>) -> Actor {
    actor.map_or_else(Actor::ghost, Actor::from)
}

/// Returns what a comment's address adds to its pull request's.
fn anchor(url: &str) -> String {
    url.find('#').map(|start| url[start..].into()).unwrap_or_default()
}
