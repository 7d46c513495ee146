//! What changed, as pure functions of what is stored, what GitHub just said, and the time.
//!
//! [`plan`] says what a check must fetch. [`diff`] then takes each pull request through `ingest`,
//! the assessment in [`crate::turn`], the `rules` and the `gate`.

mod account;
mod context;
pub mod coverage;
mod delta;
mod gate;
pub mod ingest;
mod kind;
pub mod past;
pub mod plan;
mod record;
mod reviews;
mod rules;
mod step;
mod stored;
pub mod watching;

pub use account::{Account, Leftover, LeftoverMap, Leftovers, Viewer};
pub use context::Context;
pub use delta::{Change, Delta, DeltaId, FailureCause, Finding, Logged, LoggedDelta, Origin};
pub use gate::{Memory, Topic, WatchTimes};
pub use kind::Kind;
pub use record::{ArchiveUpdate, CheckFailure, CheckResults, Record};
pub use stored::{Snapshot, Stored};

use std::collections::{BTreeMap, BTreeSet};

use self::ingest::Observation;
use self::step::Step;
use crate::pull::{Fetched, Lookup, NodeId, Role};
use step::Branches;

/// What is to be written for one account.
#[derive(Debug, Default)]
pub struct Diff {
    pub your_role: Role,
    /// The changes, in the order in which they go into the log.
    pub changes: Vec<Change>,
    /// The watched pull requests that are new or differ.
    pub updated: Vec<Snapshot>,
    pub pruned: Vec<NodeId>,
    pub records: Vec<Record>,
}

pub fn diff(stored: &Stored, fetched: &Fetched, cx: &Context) -> Diff {
    match cx.your_role {
        Role::Author => own(stored, fetched, cx),
        Role::Reviewer => reviews::diff(stored, fetched, cx),
    }
}

/// Returns whether what was probed leaves nothing to fetch and nothing to write.
pub fn is_quiet(stored: &Stored, probed: &Fetched, cx: &Context) -> bool {
    if probed.summaries().any(|summary| plan::need(summary, stored, cx).is_some())
        || !plan::runs(stored, probed, plan::Reread::Daily, cx).is_empty()
    {
        return false;
    }
    let diff = diff(stored, probed, cx);
    diff.changes.is_empty() && diff.updated.is_empty()
}

fn own(stored: &Stored, fetched: &Fetched, cx: &Context) -> Diff {
    let seen = fetched.summaries().map(|summary| &summary.pull.id);
    let ids: BTreeSet<_> = stored.watched.keys().chain(seen).collect();
    let branches = branches(stored, fetched);

    let mut diff = Diff::default();
    for id in ids {
        let before = stored.watched.get(id);
        let step = match (fetched.summary(id), fetched.lookups.get(id), before) {
            (Some(summary), ..) => {
                step::advance(Observation::of(summary, fetched), stored, &branches, cx)
            }
            (None, Some(Lookup::Absent(absence)), Some(before)) => {
                Some(step::lose(before, *absence, stored, cx))
            }
            (None, ..) => None,
        };
        if let Some(step) = step {
            diff.add(step, before, cx);
        } else if let Some(before) = before {
            // What a hole in the lists or a failed request hides may be the last comments.
            let may_have_news = fetched.listing.has_holes || cx.is_leftover(id);
            if watching::is_past_pruning(&before.pull, cx.settings, cx.now) && !may_have_news {
                diff.pruned.push(id.clone());
            }
        }
    }
    // The sort is stable, so each pull request's changes stay in their order.
    diff.changes.sort_by(|a, b| a.pull.key.cmp(&b.pull.key));
    diff
}

impl Diff {
    fn add(&mut self, step: Step, before: Option<&Snapshot>, cx: &Context) {
        let Step { watched, findings, record, is_outdated } = step;
        let pull = &watched.pull;
        self.changes
            .extend(findings.into_iter().map(|finding| Change { pull: pull.clone(), finding }));
        // A pull request whose last comments are unread stays until they are read.
        let is_pruned = watching::is_past_pruning(pull, cx.settings, cx.now) && !is_outdated;
        if is_pruned || !record.is_bare() {
            self.records.push(record);
        }
        if is_pruned {
            self.pruned.push(pull.id.clone());
        } else if before != Some(&watched) {
            self.updated.push(watched);
        }
    }
}

fn branches<'a>(stored: &'a Stored, fetched: &'a Fetched) -> Branches<'a> {
    let watched = stored
        .watched
        .values()
        .filter(|watched| !watched.is_unresolved)
        .map(|watched| &watched.pull);
    let seen = fetched.summaries().map(|summary| &summary.pull);
    // The map keeps the latest sighting of each pull request.
    let pulls: BTreeMap<_, _> = stored
        .finished_parents
        .iter()
        .chain(watched)
        .chain(seen)
        .map(|pull| (&pull.id, pull))
        .collect();
    let mut branches = Branches::new();
    for pull in pulls.into_values() {
        if let Some(branch) = &pull.own_branch {
            branches.entry(branch).or_default().push(pull);
        }
    }
    branches
}
