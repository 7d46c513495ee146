//! `archived`: the repository was archived while the pull request was open.

use super::{Context, Finding, Kind, Tracked};

pub(super) fn detect(tracked: &Tracked, before: Option<&Tracked>, cx: &Context) -> Option<Finding> {
    let was_active = match before {
        // A row that was rebuilt after damage has no head, and never saw the repository.
        Some(before) => before.facts.head.is_some() && !before.facts.is_archived,
        // An old pull request that only now shows may have been archived years ago.
        None => cx.is_after_baseline(tracked.pull.opened_at, &tracked.pull),
    };
    (tracked.facts.is_archived && was_active).then(|| Finding::new(Kind::Archived, cx.now))
}
