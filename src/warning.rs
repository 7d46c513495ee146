//! What a command warns of. `render::advice` words it.

use std::collections::BTreeMap;

use crate::github::{Failure, HostFailure, Unread};
use crate::pull::{Host, NodeId};
use crate::store::Recovery;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Warning {
    Failed(HostFailure),
    /// The details of these pull requests failed, while other requests worked.
    Unread {
        cause: HostFailure,
        ids: Vec<NodeId>,
        /// The keys of those whose keys are known.
        keys: Vec<String>,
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
            Self::Unread { cause, ids, .. } => {
                let ids = ids.iter().map(|id| format!("/{}", id.0));
                format!("{}/unread{}", host(cause), ids.collect::<String>())
            }
            Self::Recovered(Recovery { damaged_file: Some(file), .. }) => {
                format!("recovered/{}", file.display())
            }
            Self::Recovered(_) => "recovered".into(),
            Self::NoBackup(_) => "no_backup".into(),
        }
    }

    pub fn failure(&self) -> Option<&Failure> {
        Some(&self.cause()?.failure)
    }

    pub fn cause(&self) -> Option<&HostFailure> {
        match self {
            Self::Failed(cause) | Self::Unread { cause, .. } => Some(cause),
            Self::Recovered(_) | Self::NoBackup(_) => None,
        }
    }

    /// Returns whether a passing failure may have kept a new pull request from being seen.
    pub fn may_hide_an_arrival(&self) -> bool {
        match self {
            Self::Failed(cause) => !cause.failure.is_hiding() && !cause.failure.is_about_login(),
            Self::Unread { ids, keys, .. } => ids.len() > keys.len(),
            Self::Recovered(_) | Self::NoBackup(_) => false,
        }
    }

    /// Returns whether a further request to the host would be in vain, or unwelcome.
    pub(crate) fn silences(&self, host: &Host) -> bool {
        let Self::Failed(HostFailure { host: failed, failure }) = self else { return false };
        let is_partial = failure.is_hiding()
            || matches!(failure, Failure::SearchFailed(_) | Failure::Unloaded(_));
        !is_partial && failed.as_ref().is_none_or(|failed| failed == host)
    }

    /// Returns whether a later run has something to catch up on.
    pub fn is_incomplete(&self) -> bool {
        self.failure().is_some()
    }
}

/// What went wrong so far, with each kind of failure once per host.
pub(crate) struct Warnings {
    pub accepts_hidden: bool,
    pub list: Vec<Warning>,
}

impl Warnings {
    /// Notes the failures that are not accepted, and returns whether there were any.
    pub fn note(
        &mut self,
        host: Option<&Host>,
        failures: impl IntoIterator<Item = Failure>,
    ) -> bool {
        let mut has_any = false;
        for failure in failures {
            if !(self.accepts_hidden && failure.is_hiding()) {
                has_any = true;
                self.add(Warning::Failed(HostFailure { host: host.cloned(), failure }));
            }
        }
        has_any
    }

    /// Names the pull requests whose own requests failed.
    pub fn note_unread<'a>(
        &mut self,
        host: &Host,
        unread: impl Iterator<Item = (&'a NodeId, &'a Unread)>,
        key: impl Fn(&NodeId) -> Option<String>,
    ) {
        let failed: BTreeMap<_, _> =
            unread.filter_map(|(id, unread)| Some((id, unread.cause.as_ref()?))).collect();
        let Some(failure) = failed.values().next().copied().cloned() else { return };
        let mut keys: Vec<_> = failed.keys().filter_map(|id| key(id)).collect();
        keys.sort();
        let cause = HostFailure { host: Some(host.clone()), failure };
        self.add(Warning::Unread { cause, ids: failed.into_keys().cloned().collect(), keys });
    }

    pub fn add(&mut self, warning: Warning) {
        if !self.list.iter().any(|known| known.code() == warning.code()) {
            self.list.push(warning);
        }
    }
}
