//! The facts of a pull request. Nothing here depends on another module.

mod actor;
mod aftermath;
mod checks;
mod comment;
mod discovery;
mod event;
mod excerpt;
mod facts;
mod feature;
mod fetched;
mod given;
pub mod markdown;
mod merging;
mod names;
mod request;
mod role;
mod texts;
mod time;
mod timeline;

pub use actor::{Actor, ActorRole, ActorRoles, Bots};
pub use aftermath::{
    AWAIT_RELEASE, Aftermath, Arrival, COMPARISONS, Citation, DatedCommit, Prospect, Release,
    Revert, Tag, TagPage, WantedComparisons, WantedTags,
};
pub use checks::{
    Check, CheckCounts, CheckResult, CheckSight, EarlierChecks, HeadChecks, Job, Results, Run,
    RunState, Runs, StandIns, SuiteStates, WorkflowRun,
};
pub use comment::{CommentClass, LandingSign, Purpose, title_says_merged};
pub use discovery::{Discovery, Omission, Revision, Sighting, Summary, Via};
pub use event::{Event, EventKind, EventType, Opinion, Remark, Review, Reviewer};
pub use excerpt::Excerpt;
pub use facts::{Facts, HeadChange, LastFetch, UnreadPush};
pub use feature::{Feature, MissingFeatures, QueryVersion};
pub use fetched::{Absence, Details, Fetched, Lookup, Lookups, Probe, Profile};
pub use given::{GivenReview, ReviewedPull, Stance};
pub use merging::{
    BaseRules, MergeAnswer, MergeRequirements, MergeState, MergeStatus, Mergeability, Parent,
    Permission, ReviewDecision, Thread,
};
pub use names::{Host, Key, NodeId, PullRequest, Repository, State, is_web_address};
pub use request::{
    BATCH, Horizon, MAX_IDS, Paging, Scope, SizeHint, Wanted, WantedLog, WantedProbe, WantedRuns,
};
pub use role::Role;
pub use texts::{
    ActionsJob, Annotation, ChangedFile, Discussion, Explanation, LineComment, MergeMethod,
    Surroundings, Texts,
};
pub use time::{DORMANT_AFTER, Period, Stretch, Timestamp, UPDATE_LAG};
pub use timeline::{List, Timeline, Timelines, Totals, Window};
