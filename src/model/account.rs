//! Whose pull requests are watched, and how much of their past is known.

use super::{Host, NodeId, Timestamp};

/// Who `gh` is logged in as, from the first reply of a host.
#[derive(Clone, Debug)]
pub struct Viewer {
    pub host: Host,
    pub id: NodeId,
    pub login: String,
    /// By GitHub's clock, since the user's may be wrong by hours.
    pub now: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Account {
    pub host: Host,
    pub id: NodeId,
    pub login: String,
    /// What happened before this is the past, and what happened after it is news.
    pub first_checked_at: Option<Timestamp>,
    pub checked_at: Option<Timestamp>,
    /// When the last check began in which nothing failed or was hidden.
    pub completely_checked_at: Option<Timestamp>,
    /// When the last whole backfill ended.
    pub backfilled_at: Option<Timestamp>,
    /// The log has every merge and close from this time on.
    pub covered_since: Option<Timestamp>,
}

impl Account {
    /// The viewer's account among `known`, under its current login, or a blank one.
    pub fn of(viewer: &Viewer, known: &[Self]) -> Self {
        let login = viewer.login.clone();
        match known.iter().find(|account| account.is(viewer)) {
            Some(account) => Self { login, ..account.clone() },
            None => Self {
                host: viewer.host.clone(),
                id: viewer.id.clone(),
                login,
                first_checked_at: None,
                checked_at: None,
                completely_checked_at: None,
                backfilled_at: None,
                covered_since: None,
            },
        }
    }

    pub fn is(&self, viewer: &Viewer) -> bool {
        self.host == viewer.host && self.id == viewer.id
    }
}
