//! Why a command failed, and its exit code. `render::advice` adds what to do next.

use std::io;
use std::process::ExitCode;

use crate::args::when::Reversed;
use crate::cancel::Cancelled;
use crate::config::ConfigError;
use crate::github::{Failure, HostFailure};
use crate::pull::{Host, PullRequest};
use crate::store::StoreError;
use crate::warning::Warning;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Complete = 0,
    Failed = 1,
    BadInput = 2,
    Incomplete = 3,
    NotLoggedIn = 4,
    WentTheOtherWay = 5,
    TimedOut = 6,
}

impl Exit {
    /// Returns the exit code of a command that did what it could, and gave these warnings.
    pub fn after(warnings: &[Warning]) -> Self {
        if warnings.iter().any(Warning::is_incomplete) { Self::Incomplete } else { Self::Complete }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{cause}")]
    BadInput { cause: String, hint: &'static str },
    /// Another program, or a part of the system, did not do its job.
    #[error("{cause}")]
    System { cause: String, hint: &'static str },
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    Store(#[from] StoreError),
    /// No host worked. There is a failure for each.
    #[error("GitHub could not be asked")]
    GitHub(Vec<HostFailure>),
    #[error("no pull request that prwatch knows matches {0}")]
    NoMatch(String),
    #[error("the name {name} matches {} pull requests", matches.len())]
    Ambiguous { name: String, matches: Vec<PullRequest> },
    #[error("the output could not be written: {0}")]
    Output(io::Error),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// The second error came of trying to tell the user about the first.
    #[error("{1}")]
    Both(Box<Self>, Box<Self>),
    /// A warning that must get out although the command then failed.
    #[error("{error}")]
    AfterWarning { warning: Box<Warning>, error: Box<Self> },
}

impl Error {
    pub fn on_host(host: Option<Host>, failure: Failure) -> Self {
        Self::GitHub(vec![HostFailure { host, failure }])
    }

    pub fn after(self, warning: Option<Warning>) -> Self {
        match warning {
            Some(warning) => Self::AfterWarning { warning: warning.into(), error: self.into() },
            None => self,
        }
    }

    pub fn is_damage(&self) -> bool {
        matches!(self, Self::Store(error) if error.problem.is_damage())
    }

    /// Returns whether the program that reads the output has gone, as `head` does.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe)
    }

    pub fn exit(&self) -> Exit {
        match self {
            Self::BadInput { .. } | Self::Config(_) | Self::NoMatch(_) | Self::Ambiguous { .. } => {
                Exit::BadInput
            }
            Self::GitHub(hosts) if hosts.iter().any(|host| host.failure.is_about_login()) => {
                Exit::NotLoggedIn
            }
            Self::Both(_, error) | Self::AfterWarning { error, .. } => error.exit(),
            _ if self.is_closed_pipe() => Exit::Complete,
            _ => Exit::Failed,
        }
    }
}

impl From<Reversed> for Error {
    fn from(reversed: Reversed) -> Self {
        let hint = "--since is the earlier end, as in --since 1w --until 1d.";
        Self::BadInput { cause: reversed.to_string(), hint }
    }
}
