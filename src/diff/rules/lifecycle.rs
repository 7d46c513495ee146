//! `new`, `reopened`, `merged` and `closed`.

use super::{Candidate, landing};
use crate::diff::{Finding, Kind};
use crate::pull::{Actor, EventKind, State, Summary, Timeline, Timestamp};

/// Returns the change that leads from the logged state to the one that GitHub shows.
pub fn candidate(
    summary: &Summary,
    timeline: &Timeline,
    logged: Option<State>,
    now: Timestamp,
) -> Option<Candidate> {
    let pull = &summary.pull;
    let finding = match pull.state {
        state if Some(state) == logged => return None,
        State::Open if logged.is_none() => Finding::new(Kind::New, now),
        State::Open => {
            let reopening = timeline.last(|kind| *kind == EventKind::Reopened);
            Finding {
                actor: reopening.map(|event| event.by.name()),
                ..Finding::new(Kind::Reopened, reopening.map_or(now, |event| event.at))
            }
        }
        State::Merged => Finding {
            actor: summary.merged_by.as_ref().map(Actor::name),
            ..Finding::new(Kind::Merged, pull.finished_at?)
        },
        State::Closed => {
            let close = landing::last_close(timeline);
            let commit = close.and_then(|(_, commit)| commit);
            Finding {
                actor: close.map(|(event, _)| event.by.name()),
                cause: commit.map(Into::into),
                detail: commit.map(|hash| format!("by commit {hash:.7}")),
                ..Finding::new(Kind::Closed, pull.finished_at?)
            }
        }
    };
    Some(Candidate::of(finding))
}
