//! Tracking a pull request anew, with what the log remembers, so that pruning repeats nothing.

use crate::model::{Kind, Logged, NodeId, PullRequest, RuleState, Tracked, Turn};

pub(super) fn start_tracking(pull: &PullRequest, logged: Option<&Logged>) -> Tracked {
    let mut memory = RuleState::default();
    for (kind, cause) in logged.iter().flat_map(|logged| logged.0.iter().cloned()) {
        match kind {
            Kind::Approved | Kind::ChangesRequested | Kind::Commented => {
                memory.remarks.extend(cause.map(NodeId));
            }
            Kind::CiFailed => memory.failed_commits.extend(cause),
            Kind::CiRecovered => memory.failed_commits.clear(),
            Kind::Conflict => memory.has_conflict = true,
            Kind::ConflictResolved => memory.has_conflict = false,
            // The logged state covers these.
            Kind::New | Kind::Reopened | Kind::Merged | Kind::Closed => {}
            // Being closed and reopened ends these.
            Kind::Archived | Kind::Stale | Kind::Unresolved => {}
        }
    }
    Tracked {
        pull: pull.clone(),
        last_activity_at: pull.updated_at,
        is_unresolved: false,
        ci: None,
        turn: Turn::Them,
        reasons: Vec::new(),
        memory,
    }
}
