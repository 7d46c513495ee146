//! `ready`: the turn became `merge`, and nothing else in the check says so.

use super::{Context, Facts, Finding, Kind, Tracked};
use crate::turn::Turn;

const TELLING_KINDS: [Kind; 5] =
    [Kind::New, Kind::Reopened, Kind::Approved, Kind::CiRecovered, Kind::ConflictResolved];

pub(super) fn detect<'a>(
    tracked: &mut Tracked,
    before: Option<&Tracked>,
    mut found: impl Iterator<Item = &'a Finding>,
    cx: &Context,
) -> Option<Finding> {
    match before {
        Some(before) if has_sight_changed(&before.facts, &tracked.facts) => {
            tracked.state.ready.was_ready = None;
        }
        // A draft was not ready, even by a release that did not judge that.
        Some(before) if before.pull.is_draft => {
            tracked.state.ready.was_ready.get_or_insert(false);
        }
        _ => {}
    }
    // A verdict that only awaits GitHub's word is not known to have changed.
    if tracked.verdict.details.is_unconfirmed {
        return None;
    }
    let is_ready = tracked.verdict.turn == Turn::Merge;
    let state = &mut tracked.state.ready;
    let has_become_ready = state.was_ready.replace(is_ready) == Some(false) && is_ready;
    let is_told = cx.is_first_check() || found.any(|finding| TELLING_KINDS.contains(&finding.kind));
    let head = tracked.facts.head.clone()?;
    let is_news = has_become_ready && !is_told && state.reported.insert(head.clone());
    is_news.then(|| Finding { cause: Some(head), ..Finding::new(Kind::Ready, cx.now) })
}

/// Returns whether the host or the token shows more or less than before. The verdict can then
/// change although nothing has happened.
fn has_sight_changed(before: &Facts, after: &Facts) -> bool {
    let sight = |facts: &Facts| {
        let reads_checks = facts.checks.as_ref()?.latest.is_some();
        Some((reads_checks, facts.last_fetch.as_ref()?.fetcher.lacks.clone()))
    };
    sight(before).zip(sight(after)).is_some_and(|(before, after)| before != after)
}
