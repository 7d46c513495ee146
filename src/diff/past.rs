//! What `backfill` logs. It goes through the gate too, and leaves all news to `check`.

use super::gate::Gate;
use super::rules::lifecycle;
use super::{Account, Context, Finding, LoggedState, Memory, Origin, Record, ingest};
use crate::pull::{Details, Role, State, Summary, Timeline, Timestamp};

/// Returns whether the log lacks an outcome that is for `backfill` to log. What finished after the
/// first check is news, and what the log has as open is watched.
pub fn lacks_outcome(
    state: State,
    finished_at: Option<Timestamp>,
    logged: Option<State>,
    account: &Account,
) -> bool {
    let Some(finished_at) = finished_at else { return false };
    let is_unlogged = logged.is_none() || (logged, state) == (Some(State::Closed), State::Merged);
    is_unlogged && account.first_checked_at.is_none_or(|first| finished_at < first)
}

/// Format 2 logged closes, and never their landings.
pub fn may_lack_landing(state: State, logged: LoggedState) -> bool {
    state == State::Closed && logged.state == Some(State::Closed) && !logged.has_landed
}

/// Returns the record of a finished pull request, unless it is logged or has news for a check.
pub fn record(summary: &Summary, details: Option<&Details>, cx: &Context) -> Option<Record> {
    let pull = &summary.pull;
    let log = cx.stored.log_of(&pull.id).of_author();
    if !lacks_outcome(pull.state, pull.finished_at, log.state, cx.account)
        && !may_lack_landing(pull.state, log)
    {
        return None;
    }
    let mut record = Record::of(pull, Role::Author);
    let mut timeline = Timeline::default();
    let mut landing = None;
    if let Some(details) = details {
        record = ingest::record(summary, details, cx);
        record.is_examined = pull.state == State::Closed;
        timeline = ingest::merge(cx.stored.timeline_of(&pull.id), pull, details, None);
        landing = lifecycle::landing(pull, &details.labels, &timeline, &cx.settings.bots);
    }

    let mut gate = Gate::new(pull, &[Role::Author], Memory::default(), cx);
    let outcome = lifecycle::change(summary, &timeline, log.state, cx.now);
    for candidate in outcome.into_iter().chain(landing) {
        gate.judge(candidate);
    }
    let has_news = gate.passed.iter().any(|finding| finding.origin == Origin::Check);
    if has_news && cx.snapshot(&pull.id).is_some() {
        return None;
    }
    let unannounced = |finding| Finding { origin: Origin::Backfill, ..finding };
    Some(Record { findings: gate.passed.into_iter().map(unannounced).collect(), ..record })
}
