//! The ways in which asking GitHub fails. `render::advice` words them.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::pull::{Feature, Host, Timestamp};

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
    /// How long that is from now, by GitHub's clock.
    pub wait: Duration,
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
