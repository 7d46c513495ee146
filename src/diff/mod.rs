//! What changed, as pure functions of what is stored, what GitHub just said, and the time.
//!
//! [`plan`] says what a check must fetch. [`diff`] then takes each pull request, whatever your role
//! in it, through `ingest`, the assessment in [`crate::turn`], the `rules` and the `gate`.

mod account;
mod advance;
mod aftermath;
mod context;
pub mod coverage;
mod delta;
mod gate;
pub mod ingest;
mod kind;
mod memory;
mod need;
pub mod past;
pub mod plan;
mod policy;
mod record;
mod rules;
pub mod watching;

use std::collections::BTreeSet;

pub use account::{Account, Leftover, LeftoverMap, Leftovers, Skim, Viewer};
pub use aftermath::{Asking, Inquiry, Shipment};
pub use context::{Context, Follow, Snapshot, Stored};
pub use delta::{Delta, DeltaId, FailureCause, Finding, Logged, LoggedDelta, LoggedState, Origin};
pub use kind::Kind;
pub use memory::Memory;
pub use policy::{Topic, WatchTimes};
pub use record::{ArchiveUpdate, CheckFailure, CheckResults, Record, Watch};

/// Returns what is to be written for one account, in the order in which it goes into the log.
pub fn diff(cx: &Context) -> Vec<Record> {
    let seen = cx.fetched.summaries().map(|summary| &summary.pull.id);
    let ids: BTreeSet<_> = cx.stored.snapshots.keys().chain(seen).collect();
    let mut records: Vec<_> = ids.into_iter().filter_map(|id| advance::advance(id, cx)).collect();
    records.sort_by(|a, b| b.role.cmp(&a.role).then_with(|| a.pull.key.cmp(&b.pull.key)));
    records
}

/// Returns whether what was probed leaves nothing to fetch and nothing to write.
pub fn is_quiet(cx: &Context) -> bool {
    cx.fetched.summaries().all(|summary| need::of_summary(summary, cx).is_none())
        && plan::runs(plan::Reread::Daily, cx).is_empty()
        && diff(cx).iter().all(|record| record.findings.is_empty() && record.watch == Watch::Same)
}
