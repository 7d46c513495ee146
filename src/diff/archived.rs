//! `archived`: the repository was archived while the pull request was open.

use std::mem;

use super::{Context, Sighting};
use crate::model::{Finding, Kind, Tracked};

pub(super) fn detect(
    tracked: &mut Tracked,
    seen: Sighting,
    is_arrival: bool,
    cx: &Context,
) -> Option<Finding> {
    let is_archived = seen.summary.is_archived;
    let was_archived = mem::replace(&mut tracked.memory.is_archived, is_archived);
    // An old one that only now shows may have been archived years ago.
    let may_be_old = is_arrival && !cx.is_after_baseline(tracked.pull.opened_at, &tracked.pull);
    (is_archived && !was_archived && !may_be_old).then(|| Finding::new(Kind::Archived, cx.now))
}
