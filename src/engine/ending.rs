//! Whether a round has ended a wait on one pull request.

use chrono::TimeDelta;

use crate::args::Goal;
use crate::pull::{Aftermath, Prospect, Role, State, Timestamp};
use crate::query::Unseen;
use crate::store::Standing;
use crate::turn::{Ci, Turn, is_failure_early};

/// A pull request that has no checks for this long is taken to get none.
const WAIT_FOR_CHECKS: TimeDelta = TimeDelta::minutes(2);

/// A sign that a closed pull request landed often follows within so many rounds.
const ROUNDS_TO_LAND: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    News,
    Merged,
    Landed,
    Released,
    ChecksPass,
    Ready,
    Reverted,
    /// The pull request went in, and no release of it can be named.
    Unreleasable,
    Closed,
    Unresolved,
    Archived,
    ChecksFail,
    NoChecks,
    /// A conflict keeps the workflows from starting.
    Conflict,
    /// The pull request was merged or landed without the awaited commit.
    WentInWithout,
    YourMove,
    /// A pull request that you only review has finished, so it will have no more news.
    ReviewOver,
    TimedOut,
    /// The time ran out before the awaited commit was among the pull request's.
    CommitNeverCame,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum WaitResult {
    Met,
    Failed,
    Timeout,
}

serde_as_text!(WaitResult);

impl Ending {
    pub fn result(self) -> WaitResult {
        match self {
            Self::Merged | Self::Landed | Self::Released => WaitResult::Met,
            Self::News | Self::ChecksPass | Self::Ready => WaitResult::Met,
            Self::Reverted | Self::Unreleasable => WaitResult::Failed,
            Self::Closed | Self::Unresolved | Self::Archived => WaitResult::Failed,
            Self::Conflict | Self::WentInWithout | Self::ReviewOver => WaitResult::Failed,
            Self::ChecksFail | Self::NoChecks | Self::YourMove => WaitResult::Failed,
            Self::TimedOut | Self::CommitNeverCame => WaitResult::Timeout,
        }
    }
}

/// How a wait ended, and what it has to show.
#[derive(Clone, Debug)]
pub struct Waited {
    pub goal: Goal,
    pub ending: Ending,
    /// The pull request that was waited on, if one was named and found.
    pub target: Option<Standing>,
    pub unseen: Unseen,
    pub open: Vec<Standing>,
}

/// What a wait carries from one round to the next.
#[derive(Clone, Default)]
pub struct WaitState {
    without_checks_since: Option<Timestamp>,
    rounds_closed: u32,
}

impl WaitState {
    /// Returns whether the pull request was closed at the last round, and may yet turn out landed.
    pub fn has_seen_close(&self) -> bool {
        self.rounds_closed > 0
    }

    /// Judges a round that succeeded. Until `has_commit`, only the pull request's end counts.
    pub fn judge(
        &mut self,
        goal: Goal,
        standing: &Standing,
        has_commit: bool,
        now: Timestamp,
    ) -> Option<Ending> {
        let open = standing.if_open();
        let is_closed = standing.pull.state == State::Closed;
        self.rounds_closed = if is_closed { self.rounds_closed + 1 } else { 0 };
        let lacks_checks = has_commit && open.is_some_and(|open| open.verdict.ci.is_none());
        let since = self.without_checks_since.unwrap_or(now);
        self.without_checks_since = if lacks_checks { Some(since) } else { None };

        match standing.pull.state {
            _ if standing.has_gone_in() && !has_commit => return Some(Ending::WentInWithout),
            _ if standing.has_gone_in() && goal == Goal::Released => {
                return end_of_aftermath(&standing.aftermath);
            }
            State::Merged => return Some(Ending::Merged),
            State::Closed if standing.has_landed => return Some(Ending::Landed),
            State::Closed if self.rounds_closed > ROUNDS_TO_LAND => return Some(Ending::Closed),
            State::Closed | State::Open => {}
        }
        let Standing { verdict, is_unresolved, .. } = open?;
        match (goal, verdict.turn) {
            _ if *is_unresolved => Some(Ending::Unresolved),
            _ if verdict.details.is_archived => Some(Ending::Archived),
            _ if !has_commit => None,
            (Goal::Checks, _) if verdict.details.is_stalled_by_conflict => Some(Ending::Conflict),
            (Goal::Checks, _) => match verdict.ci {
                Some(Ci::Failing) if is_failure_early(&verdict.details.checks) => None,
                Some(Ci::Passing) => Some(Ending::ChecksPass),
                Some(Ci::Failing) => Some(Ending::ChecksFail),
                None if now - since >= WAIT_FOR_CHECKS => Some(Ending::NoChecks),
                Some(Ci::Pending) | None => None,
            },
            (Goal::Ready, Turn::Merge) => Some(Ending::Ready),
            (Goal::Ready | Goal::Merged, Turn::You) if standing.role == Role::Author => {
                Some(Ending::YourMove)
            }
            _ => None,
        }
    }
}

fn end_of_aftermath(aftermath: &Aftermath) -> Option<Ending> {
    match aftermath.prospect {
        _ if aftermath.release.is_some() => Some(Ending::Released),
        _ if aftermath.revert.is_some() => Some(Ending::Reverted),
        Prospect::Unknown | Prospect::Awaited => None,
        Prospect::NoCommit | Prospect::NoTags | Prospect::TooManyTags => Some(Ending::Unreleasable),
    }
}
