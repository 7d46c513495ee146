//! Plain data and parsed values. Nothing here depends on another module.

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
mod actor;
mod archive;
mod ci;
mod delta;
mod event;
mod failure;
mod feature;
mod fetched;
pub mod filter;
mod gist;
mod goal;
mod kind;
mod names;
pub mod naming;
mod overview;
pub mod progress;
mod reader;
mod rules;
pub mod schedule;
mod time;
mod timeline;
mod tracked;
mod verdict;
pub mod when;

pub use account::{Account, Leftover, LeftoverMap, Leftovers, Viewer};
pub use actor::{Actor, Bots, Cast, Role};
pub use archive::{
    Archived, CheckFailure, CheckResults, CheckTally, Filed, Life, Milestones, Profile, Record,
    ReviewStep,
};
pub use ci::{Check, CheckCounts, CheckResult, CheckSight, HeadChecks, Job, Run, Runs, WantedRuns};
pub use delta::{Change, Delta, DeltaId, Finding, Finished, Logged, LoggedDelta, Origin};
pub use event::{Act, Event, EventType, Opinion, Remark, Review, Reviewer};
pub use failure::{Failure, HostFailure, Recovery, Reset, Warning};
pub use feature::{Feature, Fetcher, Gaps};
pub use fetched::{
    Absence, BaseRules, Details, Discussion, Fetched, Health, Hit, Horizon, LineComment, Listing,
    Load, Lookup, Lookups, MergeAnswer, MergeBox, MergeState, Mergeability, Paging, Permission,
    ReviewDecision, Revision, Scope, Summary, Texts, Thread, Wanted,
};
pub use gist::{Gist, title_says_merged};
pub use goal::{Ending, Goal, WaitResult, Waited};
pub use kind::Kind;
pub use names::{Host, Key, NodeId, PullRequest, Repository, State, is_web_address};
pub use overview::{Backfilled, Caveat, News, Open, Overview, Status, Story, Unseen};
pub use reader::Reader;
pub use rules::Rules;
pub use time::{Period, Timestamp};
pub use timeline::{List, Timeline, Timelines, Totals, Window};
pub use tracked::{
    ActivityState, CiState, ConflictState, Facts, HeadState, LastFetch, ReadyState, RuleState,
    Tracked, UnreadPush,
};
pub use verdict::{CheckLine, Ci, Grounds, Reason, Turn, Verdict, WaitingFor};
