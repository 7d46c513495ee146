//! Why a command failed, what to do next, and the exit code.

use std::io;
use std::process::ExitCode;

use crate::cancel::Cancelled;
use crate::config::ConfigError;
use crate::github::HostFailure;
use crate::model::when::Reversed;
use crate::render::advice::Advice;
use crate::store::{Problem, StoreError};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Complete = 0,
    Failed = 1,
    BadInput = 2,
    Incomplete = 3,
    NotLoggedIn = 4,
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
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    Store(#[from] StoreError),
    /// One for each host, none of which worked.
    #[error("GitHub could not be asked")]
    GitHub(Vec<HostFailure>),
    #[error("the output could not be written: {0}")]
    Output(#[from] io::Error),
    #[error("no temporary folder could be made: {0}")]
    TempFolder(io::Error),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// A warning that must get out although the command then failed.
    #[error("{error}")]
    AfterWarning { warning: String, error: Box<Self> },
}

impl Error {
    pub fn after(self, warning: Option<&str>) -> Self {
        match warning {
            Some(warning) => Self::AfterWarning { warning: warning.into(), error: self.into() },
            None => self,
        }
    }

    pub fn is_corruption(&self) -> bool {
        matches!(self, Self::Store(StoreError { problem: Problem::Corrupt, .. }))
    }

    pub fn exit(&self) -> Exit {
        match self {
            Self::BadInput { .. } | Self::Config(_) => Exit::BadInput,
            Self::GitHub(hosts) if hosts.iter().any(|it| it.failure.is_about_login()) => {
                Exit::NotLoggedIn
            }
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => Exit::Complete,
            Self::AfterWarning { error, .. } => error.exit(),
            _ => Exit::Failed,
        }
    }

    /// What to tell the user. A closed pipe or Ctrl-C was their own doing, and needs no word.
    pub fn advice(&self) -> Vec<Advice> {
        let hint = match self {
            Self::BadInput { hint, .. } => (*hint).into(),
            Self::Config(error) => error.hint(),
            Self::Store(error) => error.problem.hint().into(),
            Self::GitHub(hosts) => {
                let advise =
                    |it: &HostFailure| [Advice::Cause(it.to_string()), Advice::Hint(it.hint())];
                return hosts.iter().flat_map(advise).collect();
            }
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => return Vec::new(),
            Self::Output(_) => "Nothing was lost. Make room for it, and try again.".into(),
            Self::TempFolder(_) => "Set TMPDIR to a folder that you may write to.".into(),
            Self::Cancelled(_) => return Vec::new(),
            Self::AfterWarning { warning, error } => {
                return [Advice::Warning(warning.clone())]
                    .into_iter()
                    .chain(error.advice())
                    .collect();
            }
        };
        vec![Advice::Cause(self.to_string()), Advice::Hint(hint)]
    }
}

impl From<Reversed> for Error {
    fn from(reversed: Reversed) -> Self {
        let hint = "--since is the earlier end, as in --since 1w --until 1d.";
        Self::BadInput { cause: reversed.to_string(), hint }
    }
}
