//! Whether a round has ended a wait on one pull request.

use chrono::TimeDelta;

use crate::model::{Archived, Ci, Ending, Goal, Open, State, Timestamp, Turn};

/// A pull request that has no checks for this long is taken to get none.
const WAIT_FOR_CHECKS: TimeDelta = TimeDelta::minutes(2);

/// A sign that a closed pull request landed often follows within so many rounds.
const ROUNDS_TO_LAND: u32 = 2;

/// What a wait carries from one round to the next.
#[derive(Debug, Default)]
pub struct Patience {
    without_checks_since: Option<Timestamp>,
    rounds_closed: u32,
}

impl Patience {
    /// Returns whether the pull request was closed at the last round, and may yet turn out landed.
    pub fn has_seen_close(&self) -> bool {
        self.rounds_closed > 0
    }

    /// Judges a round that succeeded. Until `has_commit`, only the pull request's end counts.
    pub fn judge(
        &mut self,
        goal: Goal,
        archived: &Archived,
        open: Option<&Open>,
        has_commit: bool,
        now: Timestamp,
    ) -> Option<Ending> {
        let is_closed = archived.pull.state == State::Closed;
        self.rounds_closed = if is_closed { self.rounds_closed + 1 } else { 0 };
        let lacks_checks = has_commit && open.is_some_and(|open| open.verdict.ci.is_none());
        self.without_checks_since = lacks_checks.then(|| self.without_checks_since.unwrap_or(now));

        match archived.pull.state {
            State::Merged => return Some(Ending::Merged),
            State::Closed if archived.has_landed => return Some(Ending::Landed),
            State::Closed => {
                return (self.rounds_closed > ROUNDS_TO_LAND).then_some(Ending::Closed);
            }
            State::Open => {}
        }
        let Open { verdict, is_unresolved, .. } = open?;
        match (goal, verdict.turn) {
            _ if *is_unresolved => Some(Ending::Unresolved),
            (_, Turn::Nobody) => Some(Ending::Archived),
            _ if !has_commit => None,
            (Goal::Checks, _) => match verdict.ci {
                Some(Ci::Passing) => Some(Ending::ChecksPass),
                Some(Ci::Failing) => Some(Ending::ChecksFail),
                Some(Ci::Pending) => None,
                None => (now - self.without_checks_since? >= WAIT_FOR_CHECKS)
                    .then_some(Ending::NoChecks),
            },
            (Goal::Ready, Turn::Merge) => Some(Ending::Ready),
            (Goal::Ready | Goal::Merged, Turn::You) => Some(Ending::YourMove),
            _ => None,
        }
    }
}
