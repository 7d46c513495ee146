//! The rules. Each says what is so, and since when. None changes anything or knows what is old.

use crate::diff::{Finding, Kind};
use crate::pull::{Event, NodeId, Timestamp};

pub(super) mod conditions;
pub(super) mod events;
pub(super) mod lifecycle;
pub(super) mod releases;
pub(super) mod reverts;
pub(super) mod reviews;

/// A change that may be news.
pub(super) struct Candidate {
    pub finding: Finding,
    /// The latest time at which something happened that led to the change.
    pub evidence_at: Timestamp,
    /// The change undoes this event, and is no news unless the event was seen.
    pub undoes: Option<NodeId>,
}

impl Candidate {
    /// Returns a change that is its own evidence.
    fn of(finding: Finding) -> Self {
        Self { evidence_at: finding.occurred_at, finding, undoes: None }
    }

    fn of_event(kind: Kind, event: &Event, detail: Option<String>) -> Self {
        Self::of(Finding {
            actor: Some(event.by.name()),
            cause: Some(event.id.0.clone()),
            anchor: event.anchor().map(Into::into),
            detail,
            ..Finding::new(kind, event.at)
        })
    }
}

/// Why a change is no news. `--verbose` prints the message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum NoNews {
    #[error("you did it yourself")]
    Yours,
    #[error("it is a bot's")]
    ByBot,
    #[error("it is hidden")]
    Hidden,
    #[error("it was already dismissed")]
    Dismissed,
    #[error("the pull request is finished")]
    Finished,
    #[error("it is of no kind that is reported")]
    NoKind,
    #[error("the log has it")]
    Logged,
    #[error("it was already so")]
    Known,
    #[error("`{0}` says it")]
    ToldBy(Kind),
    #[error("what it undoes was never seen")]
    NeverSeen,
    #[error("it dates from before the watch began, at {0}")]
    Old(Timestamp),
}
