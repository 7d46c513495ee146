//! When a pull request became ready, and when people first responded to it.

use chrono::TimeDelta;

use crate::pull::{ActorRole, ActorRoles, Event, EventKind, Timeline, Timestamp};

/// The times that the figures are made of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Milestones {
    pub ready_at: Option<Timestamp>,
    pub first_response_at: Option<Timestamp>,
    pub first_approval_at: Option<Timestamp>,
    /// The time from `ready_at` to the first response, less any time as a draft.
    pub wait_for_response: Option<TimeDelta>,
    /// The time as a draft from `ready_at` to the merge or close.
    pub later_time_as_draft: TimeDelta,
}

/// Finds the milestones of a whole timeline. `is_draft` is the pull request's state at its end.
pub fn milestones(timeline: &Timeline, is_draft: bool, roles: &ActorRoles) -> Milestones {
    let events = || timeline.events.iter();
    let first_switch = events().find(|event| {
        matches!(event.kind, EventKind::ReadyForReview | EventKind::ConvertedToDraft)
    });
    let ready_at = match first_switch {
        Some(switch) if switch.kind == EventKind::ReadyForReview => Some(switch.at),
        None if is_draft => None,
        _ => events().find(|event| event.kind == EventKind::Opened).map(|event| event.at),
    };
    let by_others = || events().filter(|event| roles.role(&event.by) == ActorRole::OtherPerson);
    let is_response =
        |event: &&Event| event.remark().is_some() && ready_at.is_some_and(|at| event.at >= at);
    let first_response_at = by_others().find(is_response).map(|event| event.at);
    let end = timeline.last(|kind| matches!(kind, EventKind::Merged | EventKind::Closed { .. }));
    Milestones {
        ready_at,
        first_response_at,
        wait_for_response: first_response_at
            .zip(ready_at)
            .map(|(response, ready)| response - ready - later_time_as_draft(timeline, response)),
        later_time_as_draft: end
            .map(|end| later_time_as_draft(timeline, end.at))
            .unwrap_or_default(),
        first_approval_at: by_others().find(|event| event.is_approval()).map(|event| event.at),
    }
}

/// Returns the time up to `end` that the pull request spent as a draft after it was made one.
fn later_time_as_draft(timeline: &Timeline, end: Timestamp) -> TimeDelta {
    let mut total = TimeDelta::zero();
    let mut draft_since = None;
    for event in timeline.events.iter().take_while(|event| event.at <= end) {
        if event.kind == EventKind::ConvertedToDraft {
            draft_since.get_or_insert(event.at);
        } else if event.kind == EventKind::ReadyForReview
            && let Some(since) = draft_since.take()
        {
            total += event.at - since;
        }
    }
    total + (end - draft_since.unwrap_or(end))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pull::Role;
    use crate::pull::{Actor, Bots, NodeId, Opinion, Remark, Review};
    use chrono::TimeDelta;

    /// Each step of the story takes an hour, after the opening at hour 0.
    fn hours(story: &str, is_draft: bool) -> [Option<i64>; 3] {
        let steps = ["you:opens"].into_iter().chain(story.split_whitespace());
        let events = steps.zip(0..).map(|(step, hour)| {
            let (name, verb) = step.split_once(':').unwrap();
            let kind = match verb {
                "opens" => EventKind::Opened,
                "readies" => EventKind::ReadyForReview,
                "drafts" => EventKind::ConvertedToDraft,
                "approves" => EventKind::Reviewed(Review {
                    opinion: Some(Opinion::Approval),
                    ..Review::default()
                }),
                _ => EventKind::Commented(Remark::default()),
            };
            let by = Actor { id: Some(NodeId(name.into())), ..Actor::named(name) };
            Event::new(NodeId(hour.to_string()), Timestamp::MIN + TimeDelta::hours(hour), by, kind)
        });
        let timeline = Timeline { events: events.collect(), totals: None };
        let you = NodeId("you".into());
        let found = milestones(
            &timeline,
            is_draft,
            &ActorRoles::new(&you, Role::Author, None, &Bots::default()),
        );
        [found.ready_at, found.first_response_at, found.first_approval_at]
            .map(|at| at.map(|at| (at - Timestamp::MIN).num_hours()))
    }

    #[test]
    fn each_story_has_its_milestones() {
        for (story, is_draft, expected) in [
            ("you:comments ci[bot]:approves", false, [Some(0), None, None]),
            ("ghost:comments carol:approves", false, [Some(0), Some(1), Some(2)]),
            ("carol:comments", true, [None, None, None]),
            ("carol:approves you:readies dave:comments", false, [Some(2), Some(3), Some(1)]),
            ("you:readies you:drafts carol:comments you:readies", false, [Some(1), Some(3), None]),
            ("you:drafts carol:comments", true, [Some(0), Some(2), None]),
        ] {
            assert_eq!(hours(story, is_draft), expected, "{story}");
        }
    }
}
