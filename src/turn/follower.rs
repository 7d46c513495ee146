//! Where another's pull request stands, for someone who need not act on it.

use super::conversation::{Conversation, names};
use super::{ChecksState, Situation, Verdict, VerdictDetails};

pub fn follower_verdict(situation: &Situation, checks: &ChecksState) -> Verdict {
    let Situation { pull, facts, timeline, roles, .. } = situation;
    let requirements = facts.requirements.as_ref();
    let talk = Conversation::new(timeline, roles);
    let reviewers = requirements.iter().flat_map(|requirements| &requirements.reviewers);
    let details = VerdictDetails {
        is_archived: facts.is_archived,
        is_queued: facts.merge_status.is_queued == Some(true),
        has_conflict: facts.conflict_since.is_some(),
        reviewers: reviewers.map(|reviewer| reviewer.name.clone()).collect(),
        approvers: names(talk.counting_approvals()),
        open_threads: requirements.map_or(0, |requirements| requirements.open_threads.len()),
        checks: checks.lines.clone(),
        are_checks_forbidden: checks.is_forbidden,
        awaits_workflow_approval: checks.awaits_approval,
        is_stalled_by_conflict: checks.is_stalled_by_conflict,
        ..VerdictDetails::default()
    };
    // The checks of most reviews are never read, and are then unknown and not pending.
    let ci = if checks.is_outdated { None } else { checks.ci };
    Verdict { ci, details, ..Verdict::nobody(pull.opened_at) }
}
