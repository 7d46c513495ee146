//! Pull requests that are stacked on another's branch.

use crate::pull::{Facts, PullRequest};

/// These branches live on after a pull request from them has finished.
const LASTING_NAMES: [&str; 6] = ["main", "master", "trunk", "next", "staging", "stable"];
const LASTING_PREFIXES: [&str; 3] = ["dev", "prod", "release"];

pub fn is_lasting(branch: &str) -> bool {
    let branch = branch.to_lowercase();
    LASTING_NAMES.contains(&&*branch)
        || LASTING_PREFIXES.iter().any(|prefix| branch.starts_with(prefix))
}

/// Returns the pull request whose branch is the base: an open one, or else one that has finished
/// and left the base a dead end.
pub(super) fn parent<'a>(
    pull: &PullRequest,
    facts: &Facts,
    neighbours: &[&'a PullRequest],
) -> Option<&'a PullRequest> {
    let requirements = facts.requirements.as_ref()?;
    let parents =
        neighbours.iter().copied().filter(|other| other.is_parent_of(pull, &requirements.base));
    let parent = parents.max_by_key(|parent| (parent.is_open(), parent.finished_at))?;
    let is_protected =
        facts.merge_status.decision.is_some() || requirements.rules.requires_checks();
    let is_dead_end = parent.finished_at >= Some(pull.opened_at)
        && !is_protected
        && !is_lasting(&requirements.base);
    (parent.is_open() || is_dead_end).then_some(parent)
}
