//! Whether a pull request's row in the list shows that its stored facts must be fetched again.

use chrono::TimeDelta;

use super::activity::UPDATE_LAG;
use super::{Context, LastFetch, Stored, Tracked, lifecycle};
use crate::pull::{CheckSight, Feature, MergeState, Summary};
use crate::turn::Turn;

/// A change that leaves no trace in the lists is seen within this time.
pub(super) const REFRESH_AFTER: TimeDelta = TimeDelta::days(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Need {
    /// The stored facts are out of date.
    Changed,
    /// The stored facts may have changed without a trace.
    Refresh,
    Nothing,
}

pub(super) fn need(summary: &Summary, stored: &Stored, cx: &Context) -> Need {
    let pull = &summary.pull;
    let Some(tracked) = stored.snapshot.get(&pull.id) else {
        let has_unlogged_close =
            lifecycle::needs_actor(pull.state, stored.logged_state(&pull.id), cx);
        let may_have_news = pull.updated_at >= cx.baseline() - UPDATE_LAG;
        return if pull.is_open() || has_unlogged_close || may_have_news {
            Need::Changed
        } else {
            Need::Nothing
        };
    };
    match &tracked.facts.last_fetch {
        Some(fetch) if fetch.revision != summary.revision => Need::Changed,
        Some(fetch) if pull.is_open() => need_while_open(summary, tracked, fetch, cx),
        Some(_) => Need::Nothing,
        None => Need::Changed,
    }
}

fn need_while_open(summary: &Summary, tracked: &Tracked, fetch: &LastFetch, cx: &Context) -> Need {
    let Tracked { facts, verdict, .. } = tracked;
    let health = &summary.health;
    let asks_github =
        verdict.details.is_approved && !cx.fetcher.lacks.contains(&Feature::MergeState);
    let is_allowed =
        matches!(facts.merge_state, Some((MergeState::Allowed, _))) && !facts.is_merge_state_old;
    let has_open_threads =
        facts.merge_box.as_ref().is_some_and(|merge_box| !merge_box.open_threads.is_empty());

    if facts.merge_box.is_none()
        || cx.fetcher.shows_more_than(&fetch.fetcher)
        || (health.decision, health.is_queued) != (fetch.health.decision, fetch.health.is_queued)
        || (asks_github && health.base_tip != fetch.health.base_tip)
    {
        Need::Changed
    } else if summary.is_archived {
        Need::Nothing
    } else if has_open_threads
        || (asks_github && !is_allowed)
        || (may_be_ready(summary, tracked) && cx.now - fetch.at >= REFRESH_AFTER)
        || cx.is_leftover(&summary.pull.id)
    {
        Need::Refresh
    } else {
        Need::Nothing
    }
}

/// Returns whether the pull request is ready, or may become so through its checks.
fn may_be_ready(summary: &Summary, tracked: &Tracked) -> bool {
    tracked.verdict.turn == Turn::Merge
        || (tracked.verdict.details.is_approved && have_checks_changed(summary, Some(tracked)))
}

pub(super) fn have_checks_changed(summary: &Summary, tracked: Option<&Tracked>) -> bool {
    let kept = tracked.and_then(|tracked| tracked.facts.checks.as_ref());
    match &summary.checks {
        CheckSight::Forbidden => false,
        CheckSight::Unknown => true,
        CheckSight::Counted(counts) => {
            !counts.is_empty()
                && kept.is_none_or(|kept| {
                    kept.commit != summary.revision.head || kept.counts.as_ref() != Some(counts)
                })
        }
    }
}
