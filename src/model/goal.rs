//! What `wait` waits for, and how a wait can end.

use super::{Key, Open, Unseen};

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Goal {
    #[default]
    News,
    Checks,
    Ready,
    Merged,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    News,
    Merged,
    Landed,
    ChecksPass,
    Ready,
    Closed,
    Unresolved,
    Archived,
    ChecksFail,
    NoChecks,
    YourMove,
    TimedOut,
    /// The time ran out before the awaited commit was among the pull request's.
    CommitNeverCame,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum WaitResult {
    Met,
    Failed,
    Timeout,
}

serde_as_text!(WaitResult);

impl Ending {
    pub fn result(self) -> WaitResult {
        match self {
            Self::News | Self::Merged | Self::Landed | Self::ChecksPass | Self::Ready => {
                WaitResult::Met
            }
            Self::Closed | Self::Unresolved | Self::Archived => WaitResult::Failed,
            Self::ChecksFail | Self::NoChecks | Self::YourMove => WaitResult::Failed,
            Self::TimedOut | Self::CommitNeverCame => WaitResult::Timeout,
        }
    }
}

/// How a wait ended, and what it has to show.
#[derive(Clone, Debug)]
pub struct Waited {
    pub ending: Ending,
    /// The pull request that was waited on, if one was named and found.
    pub key: Option<Key>,
    pub unseen: Unseen,
    pub open: Vec<Open>,
}
