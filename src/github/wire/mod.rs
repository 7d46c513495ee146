//! The shapes of GitHub's JSON, and their conversion to the model. They mirror `queries/`.

mod pull;
mod runs;
mod summary;

use serde::Deserialize;

pub(super) use pull::WirePull;
pub(super) use summary::{WireHit, WireSummary};

use crate::model::{Actor, NodeId};

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PageInfo {
    pub has_next_page: bool,
    pub end_cursor: Option<String>,
}

/// A list within a pull request. A null in it is an item that the token may not read.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Connection<T> {
    #[serde(default)]
    page_info: PageInfo,
    nodes: Vec<Option<T>>,
}

impl<T> Connection<T> {
    fn append(&mut self, next: Self) {
        self.nodes.extend(next.nodes);
        self.page_info.has_next_page = next.page_info.has_next_page;
        // An empty page has no cursor, and going on from none would start over.
        if next.page_info.end_cursor.is_some() {
            self.page_info.end_cursor = next.page_info.end_cursor;
        }
    }

    fn into_items(self) -> impl DoubleEndedIterator<Item = T> {
        self.nodes.into_iter().flatten()
    }
}

#[derive(Debug, Deserialize)]
struct CommitNode<T> {
    commit: T,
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
        let bare = wire.login.strip_suffix("[bot]");
        // A commit's author is always typed as a user, so there an App shows by login or address.
        let is_app = wire.type_name.as_deref() == Some("Bot")
            || bare.is_some()
            || wire.url.as_deref().is_some_and(|url| url.contains("/apps/"));
        Self { id: wire.id, login: bare.unwrap_or(&wire.login).into(), is_app }
    }
}

fn actor_or_ghost(actor: Option<WireActor>) -> Actor {
    actor.map_or_else(Actor::ghost, Actor::from)
}
