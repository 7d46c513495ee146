//! Where a pull request stands for someone who need not act on it. The other roles build on this.

use super::conversation::{Conversation, names};
use super::your_reviews::last_mention;
use super::{ChecksState, Situation, Verdict, VerdictDetails, signals};
use crate::pull::MergeRequirements;

pub fn follower_verdict(situation: &Situation, checks: &ChecksState) -> Verdict {
    let talk = Conversation::new(situation.timeline, &situation.roles);
    // The checks of most reviews are never read, and are then unknown and not pending.
    let ci = if checks.is_outdated { None } else { checks.ci };
    let mention = last_mention(situation.timeline, &situation.roles);
    let details = VerdictDetails {
        is_approved: talk.decisive_approval(situation.facts.merge_status.decision).is_some(),
        mentioner: mention.map(|mention| mention.by.name()),
        ..common_details(situation, checks, &talk)
    };
    Verdict { ci, details, ..Verdict::nobody(situation.pull.opened_at) }
}

pub(super) fn common_details(
    Situation { pull, facts, .. }: &Situation,
    checks: &ChecksState,
    talk: &Conversation,
) -> VerdictDetails {
    let unread = MergeRequirements::default();
    let requirements = facts.requirements.as_ref().unwrap_or(&unread);
    VerdictDetails {
        head: facts.head.clone(),
        is_archived: facts.is_archived,
        is_queued: facts.merge_status.is_queued == Some(true),
        has_conflict: facts.conflict_since.is_some(),
        hold: signals::hold(&pull.title, &requirements.labels),
        parent: facts.merge_status.parent,
        reviewers: requirements.reviewers.iter().map(|reviewer| reviewer.name.clone()).collect(),
        approvers: names(talk.counting_approvals()),
        open_threads: requirements.open_threads().count(),
        checks: checks.lines.clone(),
        are_checks_forbidden: checks.is_forbidden,
        awaits_workflow_approval: checks.awaits_approval,
        is_stalled_by_conflict: checks.is_stalled_by_conflict,
        ..VerdictDetails::default()
    }
}
