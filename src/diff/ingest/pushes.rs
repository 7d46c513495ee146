//! Giving a time to each push that is new.

use std::collections::{BTreeMap, BTreeSet};

use crate::pull::{
    Details, Event, EventKind, List, NodeId, PullRequest, Timeline, Timestamp, UnreadPush,
};

/// GitHub gives no time for a plain push, and a commit's date can be far earlier, or wrong.
pub(super) fn date_pushes(
    added: &mut [Event],
    known: &Timeline,
    pull: &PullRequest,
    details: &Details,
    push: Option<&UnreadPush>,
) {
    let commits = details.window(List::Commits).events.iter().map(|commit| &commit.id.0);
    let previous_head = push.and_then(|push| push.previous_head.as_ref());
    let newly_pushed: BTreeSet<_> =
        commits.rev().take_while(|commit| Some(*commit) != previous_head).collect();
    // The push came after everything that the last fetch saw, even within the same second.
    let after_known = known.events.last().map(|event| event.at.next());
    let not_before =
        push.map(|push| Some(push.not_before).max(after_known).unwrap_or(push.not_before));
    let forced: BTreeMap<_, _> = (details.window(List::Events).events.iter())
        .filter_map(|event| match &event.kind {
            EventKind::ForcePushed { commit } => Some((commit.as_ref()?, event)),
            _ => None,
        })
        .collect();

    for event in added.iter_mut().filter(|event| event.is_push()) {
        if let Some(force) = forced.get(&event.id.0) {
            event.at = force.at;
            event.by = force.by.clone();
        } else {
            let floor = if newly_pushed.contains(&event.id.0) { not_before } else { None };
            // A date in the future is from a wrong clock, and must not make the push an answer.
            let reviewed_at =
                if event.at > pull.updated_at { first_review_of(event, details) } else { None };
            event.at =
                event.at.max(floor.unwrap_or(event.at)).min(reviewed_at.unwrap_or(pull.updated_at));
        }
    }
}

/// Returns when the commit, or a later one, was first reviewed. It had been pushed by then.
fn first_review_of(commit: &Event, details: &Details) -> Option<Timestamp> {
    let later =
        details.window(List::Commits).events.iter().skip_while(|other| other.id != commit.id);
    let hashes: BTreeSet<_> = later.map(|commit| &commit.id.0).collect();
    for event in &details.window(List::Reviews).events {
        if event.review()?.commit.as_ref().is_some_and(|hash| hashes.contains(hash)) {
            return Some(event.at);
        }
    }
    None
}

/// Puts the new pushes in the order of their commits, and after your review of an earlier commit.
/// A commit can be dated before your review, and pushed after it.
pub fn date_by_your_reviews(
    merged: &mut Timeline,
    known: &Timeline,
    details: &Details,
    you: &NodeId,
) {
    let mut reviewed_at = BTreeMap::new();
    for event in merged.events.iter().filter(|event| event.by.id.as_ref() == Some(you)) {
        if let Some(review) = event.review().filter(|review| !review.is_reply) {
            reviewed_at.extend(review.commit.clone().map(|commit| (commit, event.at)));
        }
    }
    let known: BTreeSet<_> = known.events.iter().map(|event| &event.id).collect();
    let pushes = merged.events.iter_mut().filter(|event| event.is_push());
    let mut pushes: BTreeMap<_, _> = pushes.map(|push| (push.id.clone(), push)).collect();
    let mut floor = Timestamp::MIN;
    for commit in &details.window(List::Commits).events {
        let Some(push) = pushes.get_mut(&commit.id) else { continue };
        if !known.contains(&commit.id) {
            push.at =
                push.at.max(floor).min(first_review_of(commit, details).unwrap_or(Timestamp::MAX));
        }
        floor = push.at.max(reviewed_at.get(&commit.id.0).map_or(floor, |at| at.next()));
    }
    merged.sort();
}
