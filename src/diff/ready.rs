//! `ready`: the turn became `merge`, and nothing else in the check says so.

use super::Context;
use crate::model::{Finding, Kind, Tracked, Turn};

const TELLING_KINDS: [Kind; 5] =
    [Kind::New, Kind::Reopened, Kind::Approved, Kind::CiRecovered, Kind::ConflictResolved];

pub(super) fn detect<'a>(
    tracked: &mut Tracked,
    mut found: impl Iterator<Item = &'a Finding>,
    cx: &Context,
) -> Option<Finding> {
    // A verdict that only awaits GitHub's word is not known to have changed.
    if tracked.verdict.grounds.is_unconfirmed {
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
