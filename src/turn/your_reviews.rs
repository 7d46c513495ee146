//! Your words on a pull request, and what came after them.

use crate::pull::{ActorRole, ActorRoles, Event, EventKind, Purpose, Timeline};

/// What has been pushed since your last review.
pub struct SinceReview {
    pub reviewed_commit: String,
    pub commits: usize,
    /// A forced push has replaced the commit that you reviewed.
    pub is_rewritten: bool,
}

pub fn since_your_review(
    timeline: &Timeline,
    roles: &ActorRoles,
    head: &str,
) -> Option<SinceReview> {
    let review = last_full_review(timeline, roles)?;
    let reviewed = review.review()?.commit.as_ref()?;
    let is_forced =
        after(timeline, review).any(|event| matches!(event.kind, EventKind::ForcePushed { .. }));
    let is_gone = !timeline.shown().any(|event| event.id.0 == *reviewed);
    Some(SinceReview {
        reviewed_commit: reviewed.clone(),
        commits: commits_after(timeline, reviewed, head).len(),
        is_rewritten: reviewed != head && (is_forced || is_gone),
    })
}

pub(super) fn your_reviews<'a>(
    timeline: &'a Timeline,
    roles: &ActorRoles,
) -> impl DoubleEndedIterator<Item = &'a Event> {
    timeline.shown().filter(|event| event.review().is_some() && roles.is_viewer(&event.by))
}

/// Returns your latest review that is more than a reply.
pub(super) fn last_full_review<'a>(
    timeline: &'a Timeline,
    roles: &ActorRoles,
) -> Option<&'a Event> {
    your_reviews(timeline, roles)
        .rfind(|event| event.review().is_some_and(|review| !review.is_reply))
}

/// Returns whether the event is your comment, reply or submitted review.
pub(super) fn is_your_word(event: &Event, roles: &ActorRoles) -> bool {
    event.remark().is_some() && roles.is_viewer(&event.by)
}

/// Returns the latest mention of you since your last word.
pub(super) fn last_mention<'a>(timeline: &'a Timeline, roles: &ActorRoles) -> Option<&'a Event> {
    let mut unanswered = timeline.shown().rev().take_while(|event| !is_your_word(event, roles));
    unanswered.find(|event| mentions_you(event, roles))
}

pub(super) fn mentions_you(event: &Event, roles: &ActorRoles) -> bool {
    let class = event.remark().and_then(|remark| remark.class);
    class.is_some_and(|class| class.mentions_you && class.purpose != Purpose::Commands)
        && event.is_readable()
        && roles.role(&event.by) == ActorRole::OtherPerson
}

pub(super) fn after<'a>(
    timeline: &'a Timeline,
    event: &'a Event,
) -> impl Iterator<Item = &'a Event> {
    timeline.shown().skip_while(|other| other.id != event.id).skip(1)
}

/// The head is among them whatever its date, unless it is the reviewed commit itself.
fn commits_after<'a>(timeline: &'a Timeline, reviewed: &str, head: &str) -> Vec<&'a Event> {
    let mut commits = Vec::new();
    let mut is_past = false;
    for push in timeline.shown().filter(|event| event.is_push() && reviewed != head) {
        if is_past || push.id.0 == head {
            commits.push(push);
        }
        is_past |= push.id.0 == reviewed;
    }
    commits
}
