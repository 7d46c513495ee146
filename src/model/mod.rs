//! Plain data, which depends on no other module.

/// Serializes each type as the text that it displays, and reads it back by parsing.
macro_rules! serde_as_text {
    ($($type:ty),+) => {$(
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    )+};
}

mod account;
mod delta;
mod fetched;
pub mod filter;
mod kind;
mod names;
mod news;
mod reader;
mod time;
mod tracked;
pub mod when;

pub use account::{Account, Viewer};
pub use delta::{Change, Delta, DeltaId, Finding, Finished, Logged, Origin};
pub use fetched::{
    Absence, Actor, CheckRun, Commit, Depth, Details, Event, EventKind, Hit, Listing, Lookup,
    Lookups, Mergeability, Remark, RemarkKind, Revision, Rollup, Summary, Wanted,
};
pub use kind::Kind;
pub use names::{Host, Key, NodeId, PullRequest, Repository, State};
pub use news::{News, Overview, Status};
pub use reader::Reader;
pub use time::{Period, Timestamp};
pub use tracked::{Ci, Conversation, LastFetch, Reason, RuleState, Tracked, Turn};
