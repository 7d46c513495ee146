//! The ways in which asking GitHub fails, and what a command warns of. `render::advice` words them.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Feature, Host, Key, Timestamp};

/// A `String` in a variant is another program's message.
#[derive(Clone, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Failure {
    GhMissing,
    GhUnusable(String),
    /// While defusing control characters, gh 2.23 breaks a literal `\u00` that lacks two digits.
    GhGarbled,
    NotLoggedIn,
    /// `gh` sent no token, as it does when it cannot reach the keyring.
    NoToken,
    TokenRejected,
    AccountSwitched,
    /// The pull request belongs to this login, and `gh` is logged in as another.
    OtherAccount(String),
    RateLimited(Option<Reset>),
    /// A secondary rate limit, with its `Retry-After`.
    Throttled(Option<Duration>),
    TimedOut(Duration),
    TooLarge,
    /// An outage, or a query that was too heavy.
    Unavailable(String),
    Unexpected(String),
    Refused(String),
    /// The host or the token lacks these parts of the query.
    Unsupported(BTreeSet<Feature>),
    SearchFailed(String),
    SingleSignOn,
    /// An allow list or the like hides some pull requests.
    Withheld(String),
    /// A pull request came back as a null beside a server error, or could not be parsed.
    Unloaded(String),
    Cancelled,
}

/// When a rate limit resets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reset {
    pub at: Timestamp,
    pub in_minutes: i64,
}

impl Failure {
    pub fn is_about_login(&self) -> bool {
        matches!(self, Self::NotLoggedIn | Self::NoToken | Self::TokenRejected)
    }

    /// Returns whether `accept_hidden` accepts this failure.
    pub fn is_hiding(&self) -> bool {
        matches!(self, Self::SingleSignOn | Self::Withheld(_))
    }

    /// Returns whether a single pull request can cause this failure, so that others may yet load.
    pub fn may_be_local(&self) -> bool {
        use Failure::{GhGarbled, TimedOut, TooLarge, Unavailable, Unexpected, Unloaded};
        matches!(
            self,
            GhGarbled | TimedOut(_) | TooLarge | Unavailable(_) | Unexpected(_) | Unloaded(_)
        )
    }
}

/// A failure and where it happened. The host is unknown if `gh` chose it and never answered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostFailure {
    pub host: Option<Host>,
    pub failure: Failure,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Warning {
    Failed(HostFailure),
    /// The details of these pull requests failed, while other requests worked.
    Unread {
        cause: HostFailure,
        keys: Vec<Key>,
        unnamed: usize,
    },
    Recovered(Recovery),
    /// The backup could not be written, for this reason.
    NoBackup(String),
}

impl Warning {
    /// Returns a code that stays the same while the trouble lasts, though the message may change.
    pub fn code(&self) -> String {
        let host = |cause: &HostFailure| cause.host.clone().unwrap_or_else(Host::github);
        match self {
            Self::Failed(cause) => format!("{}/{}", host(cause), <&str>::from(&cause.failure)),
            Self::Unread { cause, keys, .. } => {
                let ids = keys.iter().map(|key| format!("/{}#{}", key.repository.id.0, key.number));
                format!("{}/unread{}", host(cause), ids.collect::<String>())
            }
            Self::Recovered(recovery) => format!("recovered/{}", recovery.damaged_file.display()),
            Self::NoBackup(_) => "no_backup".into(),
        }
    }

    pub fn failure(&self) -> Option<&Failure> {
        match self {
            Self::Failed(cause) | Self::Unread { cause, .. } => Some(&cause.failure),
            Self::Recovered(_) | Self::NoBackup(_) => None,
        }
    }

    /// Returns whether a passing failure may have kept a new pull request from being seen.
    pub fn may_hide_an_arrival(&self) -> bool {
        match self {
            Self::Failed(cause) => !cause.failure.is_hiding() && !cause.failure.is_about_login(),
            Self::Unread { unnamed, .. } => *unnamed > 0,
            Self::Recovered(_) | Self::NoBackup(_) => false,
        }
    }

    /// Returns whether a later run has something to catch up on.
    pub fn is_incomplete(&self) -> bool {
        self.failure().is_some()
    }
}

/// What became of a damaged database. It is stored as JSON until `cli` has been told.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recovery {
    pub damaged_file: PathBuf,
    pub recovered: u32,
    pub lost: u32,
    /// The end of the log could not be found, so more than `lost` deltas may be missing.
    pub may_have_lost_more: bool,
}
