//! The facts of a pull request. Nothing here depends on another module.

mod actor;
mod checks;
mod comment;
mod event;
mod facts;
mod feature;
mod fetched;
mod names;
mod request;
mod time;
mod timeline;

pub use actor::{Actor, Bots, Role, Roles};
pub use checks::{Check, CheckCounts, CheckResult, CheckSight, HeadChecks, Job, Run, Runs};
pub use comment::{CommentClass, title_says_merged};
pub use event::{Event, EventKind, EventType, Opinion, Remark, Review, Reviewer};
pub use facts::{Facts, HeadChange, LastFetch, UnreadPush};
pub use feature::{Feature, MissingFeatures, QueryVersion};
pub use fetched::{
    Absence, BaseRules, Details, Discussion, Fetched, Hit, LineComment, Listing, Lookup, Lookups,
    MergeAnswer, MergeRequirements, MergeState, MergeStatus, Mergeability, Permission, Profile,
    ReviewDecision, Revision, Summary, Texts, Thread,
};
pub use names::{Host, Key, NodeId, PullRequest, Repository, State, is_web_address};
pub use request::{Horizon, Paging, Scope, SizeHint, Wanted, WantedRuns};
pub use time::{Period, Timestamp, UPDATE_LAG};
pub use timeline::{List, Timeline, Timelines, Totals, Window};
