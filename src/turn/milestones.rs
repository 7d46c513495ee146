//! The times in a pull request's life: when it became ready, when people first responded, and when
//! a person last did anything.

use chrono::TimeDelta;

use super::{Clock, Finale, Situation};
use crate::pull::{ActorRole, ActorRoles, Event, Period, Timeline, Timestamp, UPDATE_LAG};

/// The times that the figures are made of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Milestones {
    pub ready_at: Option<Timestamp>,
    pub first_response_at: Option<Timestamp>,
    pub first_approval_at: Option<Timestamp>,
    /// For how long the clock ran from `ready_at` to the first response.
    pub wait_for_response: Option<TimeDelta>,
    /// For how long the clock stood still from `ready_at` to the merge or close.
    pub paused: TimeDelta,
}

/// Finds the milestones of a whole timeline.
pub fn milestones(timeline: &Timeline, finale: Finale, roles: &ActorRoles) -> Milestones {
    let events = timeline.events.iter();
    let typed = events.clone().filter_map(|event| Some((event.at, event.public_type()?)));
    let clock = Clock::new(&Vec::from_iter(typed), finale);
    let mut by_others = events.filter(|event| roles.role(&event.by) == ActorRole::OtherPerson);
    let first_approval_at = by_others.clone().find(|it| it.is_approval()).map(|it| it.at);
    let Some(ready_at) = timeline.opening().and_then(|it| clock.first_ready(it.at)) else {
        return Milestones { first_approval_at, ..Milestones::default() };
    };

    let life = Period { since: Some(ready_at), until: finale.finished_at };
    let is_response = |event: &&Event| event.remark().is_some() && life.contains(event.at);
    let first_response_at = by_others.find(is_response).map(|event| event.at);
    let end = finale.finished_at.unwrap_or(ready_at).max(ready_at);
    Milestones {
        ready_at: Some(ready_at),
        first_response_at,
        first_approval_at,
        wait_for_response: first_response_at.map(|at| clock.running_time(ready_at, at)),
        paused: end - ready_at - clock.running_time(ready_at, end),
    }
}

/// Returns when a person last visibly did anything. What a bot does is no activity.
pub fn last_activity(situation: &Situation) -> Timestamp {
    let Situation { pull, facts, timeline, roles, .. } = situation;
    let Some(first_update) = facts.first_update else { return pull.updated_at };

    let mut latest = pull.opened_at;
    let mut is_explained_by_a_bot = false;
    for event in &timeline.events {
        if roles.role(&event.by) != ActorRole::Bot {
            latest = latest.max(event.at);
        } else if event.at <= first_update.next() && first_update - event.at <= UPDATE_LAG {
            is_explained_by_a_bot = true;
        }
    }
    if is_explained_by_a_bot { latest } else { latest.max(first_update) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pull::{Actor, Bots, EventKind, NodeId, Opinion, Remark, Review, Role};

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
            Finale { is_draft, finished_at: None },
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
