//! The ways in which asking GitHub fails, each with its next step.

use std::fmt;
use std::io::{self, IsTerminal};
use std::time::Duration;

use crate::cancel::Cancelled;
use crate::model::{Host, Timestamp};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Failure {
    #[error("the GitHub CLI, `gh`, was not found")]
    GhMissing,
    #[error("`gh` could not be run: {0}")]
    GhUnusable(String),
    /// While defusing control characters, gh 2.23 breaks a literal `\u00` that lacks two digits.
    #[error("this version of `gh` garbles a reply that has `\\u00` in a title")]
    GhGarbled,
    #[error("`gh` is not logged in")]
    NotLoggedIn,
    #[error("GitHub rejected the token of `gh`")]
    TokenRejected,
    #[error("`gh` switched to another account midway")]
    AccountSwitched,
    #[error("GitHub's rate limit is used up{}", .0.map(|it| format!("; {it}")).unwrap_or_default())]
    RateLimited(Option<Reset>),
    /// With its `Retry-After`. Without one, GitHub asks for at least a minute.
    #[error(
        "GitHub's secondary rate limit asks for a pause of {}",
        .0.map_or("a minute or more".into(), |pause| format!("{} s", pause.as_secs()))
    )]
    Throttled(Option<Duration>),
    #[error("the request timed out after {} s", .0.as_secs())]
    TimedOut(Duration),
    #[error("the reply from `gh` is over the limit of 64 MiB")]
    TooLarge,
    /// An outage, or a query that was too heavy: the one failure that a smaller retry may cure.
    #[error("GitHub did not answer properly: {0}")]
    Unavailable(String),
    #[error("the reply is not what GitHub's API sends: {0}")]
    Unexpected(String),
    #[error("GitHub refused the request: {0}")]
    Refused(String),
    #[error("single sign-on hides some pull requests")]
    SingleSignOn,
    #[error("the token may not read some pull requests: {0}")]
    Withheld(String),
    #[error("GitHub could not load some pull requests: {0}")]
    Unloaded(String),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// When a rate limit resets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reset {
    pub at: Timestamp,
    pub in_minutes: i64,
}

impl fmt::Display for Reset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "it resets at {}, in {} min", self.at.local().format("%H:%M"), self.in_minutes)
    }
}

impl Failure {
    pub fn is_about_login(&self) -> bool {
        matches!(self, Self::NotLoggedIn | Self::TokenRejected)
    }

    /// Whether only some pull requests are affected, so that further requests are worthwhile.
    pub fn is_local(&self) -> bool {
        matches!(self, Self::SingleSignOn | Self::Withheld(_) | Self::Unloaded(_))
    }
}

/// A failure and where it happened. The host is unknown if `gh` chose it and never answered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostFailure {
    pub host: Option<Host>,
    pub failure: Failure,
}

impl HostFailure {
    /// The same for as long as the same trouble lasts, though the message may change.
    pub fn code(&self) -> String {
        let host = self.host.as_ref().map_or(Host::DEFAULT, Host::as_str);
        format!("{host}/{}", <&str>::from(&self.failure))
    }

    pub fn hint(&self) -> String {
        let other_host = self.host.as_ref().filter(|host| host.as_str() != Host::DEFAULT);
        let gh_auth = |verb| match other_host {
            Some(host) => format!("`gh auth {verb} --hostname {host}`"),
            None => format!("`gh auth {verb}`"),
        };
        match self.failure {
            Failure::GhMissing | Failure::GhUnusable(_) => {
                "Install it from https://cli.github.com and put it on the PATH.".into()
            }
            Failure::NotLoggedIn | Failure::TokenRejected if io::stderr().is_terminal() => {
                format!("Run {}.", gh_auth("login"))
            }
            Failure::NotLoggedIn | Failure::TokenRejected => format!(
                "Run {}. If it works in a terminal, note that cron may not reach the keyring; \
                 set {} there.",
                gh_auth("login"),
                if other_host.is_some() { "GH_ENTERPRISE_TOKEN" } else { "GH_TOKEN" },
            ),
            Failure::GhGarbled => "Upgrade it from https://cli.github.com and try again.".into(),
            Failure::SingleSignOn => {
                format!("Run {} and authorize the organization.", gh_auth("refresh"))
            }
            Failure::Refused(_) | Failure::Withheld(_) => {
                format!("See what the token may do with {}.", gh_auth("status"))
            }
            Failure::RateLimited(_) | Failure::Throttled(_) => "Try again after that.".into(),
            Failure::TimedOut(_) => {
                "Check the connection and try again; `check --timeout` allows longer.".into()
            }
            Failure::Unexpected(_) | Failure::TooLarge => {
                "See whether `gh api user` works: a proxy or a sign-in page may be in the way."
                    .into()
            }
            Failure::Unavailable(_) => "Check the connection, or try again later.".into(),
            Failure::Unloaded(_) | Failure::AccountSwitched | Failure::Cancelled(_) => {
                "Try again later.".into()
            }
        }
    }
}

impl fmt::Display for HostFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(host) = &self.host {
            write!(f, "{host}: ")?;
        }
        self.failure.fmt(f)
    }
}
