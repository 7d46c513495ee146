//! Whether a pull request's row in the list shows that its stored facts must be fetched again.

use chrono::TimeDelta;

use crate::diff::rules::lifecycle;
use crate::diff::{Context, Stored, Watched, watching};
use crate::pull::{CheckSight, Facts, Feature, LastFetch, MergeState, Summary, UPDATE_LAG};
use crate::turn::Turn;

/// A change that leaves no trace in the lists is seen within this time.
pub(super) const REFRESH_AFTER: TimeDelta = TimeDelta::days(1);

/// Why a pull request is fetched. `--verbose` prints the message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Need {
    #[strum(to_string = "its details were never read")]
    Unread,
    #[strum(to_string = "it changed")]
    Changed,
    #[strum(to_string = "the queries now see more")]
    SeesMore,
    #[strum(to_string = "it may have changed without a trace")]
    Traceless,
    #[strum(to_string = "the last check left it over")]
    Leftover,
    #[strum(to_string = "no list has it")]
    Unlisted,
}

impl Need {
    /// Returns whether the stored facts are known to be out of date.
    pub fn is_change(self) -> bool {
        matches!(self, Self::Unread | Self::Changed | Self::SeesMore)
    }
}

pub fn need(summary: &Summary, stored: &Stored, cx: &Context) -> Option<Need> {
    let pull = &summary.pull;
    let Some(watched) = stored.watched.get(&pull.id) else {
        let logged = watching::compared_state(pull, stored, cx);
        let may_have_news = pull.is_open() || pull.updated_at >= cx.baseline() - UPDATE_LAG;
        if may_have_news || lifecycle::needs_actor(pull.state, logged) {
            return Some(Need::Unread);
        }
        return None;
    };
    match &watched.facts.last_fetch {
        None => Some(Need::Unread),
        Some(fetch) if fetch.revision != summary.revision => Some(Need::Changed),
        Some(fetch) if pull.is_open() => need_while_open(summary, watched, fetch, cx),
        Some(_) => None,
    }
}

fn need_while_open(
    summary: &Summary,
    watched: &Watched,
    fetch: &LastFetch,
    cx: &Context,
) -> Option<Need> {
    let Watched { facts, verdict, .. } = watched;
    let (now, then) = (&summary.merge_status, &fetch.merge_status);
    let asks_github =
        verdict.details.is_approved && !cx.version.lacks.contains(&Feature::MergeState);
    let is_allowed =
        matches!(facts.merge_state, Some((MergeState::Allowed, _))) && !facts.is_merge_state_old;
    let Some(requirements) = &facts.requirements else { return Some(Need::Unread) };
    let may_be_ready = verdict.turn == Turn::Merge
        || (verdict.details.is_approved && have_checks_changed(summary, Some(facts)));

    if cx.version.shows_more_than(&fetch.version) {
        Some(Need::SeesMore)
    } else if (now.decision, now.is_queued) != (then.decision, then.is_queued)
        || (asks_github && now.base_tip != then.base_tip)
    {
        Some(Need::Changed)
    } else if summary.is_archived {
        None
    } else if cx.is_leftover(&summary.pull.id) {
        Some(Need::Leftover)
    } else if !requirements.open_threads.is_empty()
        || (asks_github && !is_allowed)
        || (may_be_ready && cx.now - fetch.at >= REFRESH_AFTER)
    {
        Some(Need::Traceless)
    } else {
        None
    }
}

pub fn have_checks_changed(summary: &Summary, facts: Option<&Facts>) -> bool {
    let kept = facts.and_then(|facts| facts.checks.as_ref());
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
