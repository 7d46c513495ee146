//! Whether a pull request's row in the list shows that its stored facts must be fetched again.

use chrono::TimeDelta;

use crate::diff::rules::lifecycle;
use crate::diff::{Context, Stored, watching};
use crate::pull::{CheckSight, Facts, LastFetch, Summary, UPDATE_LAG};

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
    #[strum(to_string = "it was last read a day ago")]
    Daily,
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
        Some(fetch) if pull.is_open() => need_while_open(summary, &watched.facts, fetch, cx),
        Some(_) => None,
    }
}

fn need_while_open(
    summary: &Summary,
    facts: &Facts,
    fetch: &LastFetch,
    cx: &Context,
) -> Option<Need> {
    let (now, then) = (&summary.merge_status, &fetch.merge_status);
    if facts.requirements.is_none() {
        Some(Need::Unread)
    } else if cx.version.shows_more_than(&fetch.version) {
        Some(Need::SeesMore)
    } else if (now.decision, now.is_queued, &now.base)
        != (then.decision, then.is_queued, &then.base)
    {
        Some(Need::Changed)
    } else if summary.is_archived {
        None
    } else if cx.is_leftover(&summary.pull.id) {
        Some(Need::Leftover)
    } else if cx.now - fetch.at >= REFRESH_AFTER {
        Some(Need::Daily)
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
                    let have_suites_changed = kept.latest.is_some()
                        && summary.suites.as_ref().is_some_and(|suites| *suites != kept.suites);
                    kept.commit != summary.revision.head
                        || kept.counts.as_ref() != Some(counts)
                        || have_suites_changed
                })
        }
    }
}
