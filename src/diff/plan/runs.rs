//! Whose checks are to be read.

use log::debug;

use super::in_focus;
use crate::diff::need::{REFRESH_AFTER, have_checks_changed};
use crate::diff::{Context, LeftoverMap};
use crate::pull::{CheckSight, Details, Facts, Role, Timestamp, WantedRuns};

/// Which checks are read again although their counts are the same. Two checks can swap results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reread {
    /// Those that were last read a day ago.
    Daily,
    All,
}

/// Returns the commits whose checks are to be read: your own first, and the oldest leftovers first.
pub fn runs(reread: Reread, cx: &Context) -> Vec<WantedRuns> {
    let (fetched, leftovers) = (cx.fetched, &cx.account.leftovers.runs);
    let mut wanted = Vec::new();
    for summary in in_focus(cx) {
        let id = &summary.pull.id;
        let commit = summary.revision.head.clone();
        let counts = match &summary.checks {
            CheckSight::Counted(counts) if !counts.is_empty() => Some(counts.clone()),
            CheckSight::Unknown => None,
            CheckSight::Counted(_) | CheckSight::Forbidden => continue,
        };
        if fetched.runs.get(id).is_some_and(|runs| runs.commit == commit && runs.counts == counts) {
            continue;
        }
        let facts = cx.snapshot(id).map(|watched| &watched.facts);
        let why = if have_checks_changed(summary, facts) {
            "they changed"
        } else if reread == Reread::All {
            "they were asked for"
        } else if facts.is_some_and(|facts| is_due(facts, cx)) {
            "they were last read a day ago"
        } else if leftovers.contains_key(id) {
            "the last check left them over"
        } else if have_rules_changed(facts, fetched.details(id)) {
            "the base may require others"
        } else {
            continue;
        };
        debug!("{}: fetching the checks: {why}", summary.pull.key);
        let failures = leftovers.get(id).map_or(0, |leftover| leftover.failures);
        wanted.push(WantedRuns { counts, failures, ..WantedRuns::new(id, &commit) });
    }
    wanted.sort_by_key(|wanted| {
        let since = leftovers.get(&wanted.id).map_or(Timestamp::MAX, |leftover| leftover.since);
        (cx.role(&wanted.id), since)
    });
    wanted
}

fn is_due(facts: &Facts, cx: &Context) -> bool {
    !facts.is_archived
        && facts.checks.as_ref().is_some_and(|kept| cx.now - kept.read_at >= REFRESH_AFTER)
}

fn have_rules_changed(facts: Option<&Facts>, details: Option<&Details>) -> bool {
    let before = facts.and_then(|facts| facts.requirements.as_ref());
    let now = details.and_then(|details| details.requirements.as_ref());
    before.zip(now).is_some_and(|(old, new)| old.base != new.base || old.rules != new.rules)
}

/// Returns whether some checks have waited longer to be read than any details have.
pub fn runs_go_first(cx: &Context) -> bool {
    let details = oldest_own(&cx.account.leftovers.details).unwrap_or(Timestamp::MAX);
    oldest_own(&cx.account.leftovers.runs).is_some_and(|runs| runs < details)
}

fn oldest_own(leftovers: &LeftoverMap) -> Option<Timestamp> {
    let untried = leftovers.values().filter(|it| it.failures == 0 && it.role == Role::Author);
    untried.map(|leftover| leftover.since).min()
}
