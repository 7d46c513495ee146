//! `conflict` and `conflict_resolved`: one episode, which lasts while GitHub recomputes.

use std::mem;

use super::{Context, Sighting};
use crate::model::{Finding, Kind, Mergeability, Tracked};

pub(super) fn detect(tracked: &mut Tracked, seen: Sighting, cx: &Context) -> Option<Finding> {
    let (has_conflict, kind) = match seen.summary.mergeability {
        Mergeability::Conflicting => (true, Kind::Conflict),
        Mergeability::Mergeable => (false, Kind::ConflictResolved),
        Mergeability::Unknown => return None,
    };
    let had_conflict = mem::replace(&mut tracked.memory.has_conflict, has_conflict);
    (had_conflict != has_conflict).then(|| Finding::new(kind, cx.now))
}
