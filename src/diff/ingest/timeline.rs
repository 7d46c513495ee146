//! Adding what was fetched to a timeline, so that the archive holds each event once.

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;

use super::pushes::date_pushes;
use crate::diff::{ArchiveUpdate, Context};
use crate::pull::{
    ActorRole, ActorRoles, Bots, Details, Event, EventKind, List, NodeId, PullRequest, Remark,
    Reviewer, Role, State, Timeline, Totals, UnreadPush,
};
use crate::turn::{Finale, Milestones, milestones};

/// GitHub adds a close to every merge, within this time.
const CLOSE_LAG: TimeDelta = TimeDelta::minutes(1);

/// Returns the timeline with the details added.
pub fn merge(
    known: &Timeline,
    pull: &PullRequest,
    details: &Details,
    push: Option<&UnreadPush>,
) -> Timeline {
    let vanished =
        List::ALL.into_iter().flat_map(|list| known.vanished(list, details.window(list)));
    let vanished: BTreeSet<_> = vanished.map(|event| &event.id).collect();
    let mut timeline = known.clone();
    for event in &mut timeline.events {
        event.is_gone |= vanished.contains(&event.id);
    }

    let mut positions: BTreeMap<_, _> =
        known.events.iter().map(|event| &event.id).zip(0..).collect();
    let close_of_merge = close_of_merge(pull, details);
    for fresh in details.events().filter(|event| Some(&event.id) != close_of_merge) {
        if let Some(&position) = positions.get(&fresh.id) {
            refresh(&mut timeline.events[position], fresh)
        } else {
            positions.insert(&fresh.id, timeline.events.len());
            timeline.events.push(fresh.clone());
        }
    }
    timeline.events.extend(replaced_pushes(&timeline.events));
    date_pushes(&mut timeline.events[known.events.len()..], known, pull, details, push);
    note_dismissals(&mut timeline.events);
    timeline.sort();
    timeline.totals = Some(Totals {
        comments: details.window(List::Comments).total,
        reviews: details.window(List::Reviews).total,
        commits: details.window(List::Commits).total,
        version: details.version.clone(),
    });
    timeline
}

/// Returns what the archive must be told of the `merged` timeline, and of the events that the gate
/// has just `settled`.
pub fn archive_update(
    pull: &PullRequest,
    merged: &Timeline,
    settled: &BTreeSet<NodeId>,
    details: &Details,
    cx: &Context,
) -> Option<ArchiveUpdate> {
    let role = cx.role(&pull.id);
    let actors = &cx.actors(role, merged);
    let known = cx.stored.timeline_of(&pull.id).events.iter();
    let known: BTreeMap<_, _> = known.map(|event| (&event.id, event)).collect();
    let mut events = Vec::new();
    for event in &merged.events {
        let is_judged = event.is_judged || settled.contains(&event.id);
        if is_judged != event.is_judged || known.get(&event.id) != Some(&event) {
            events.push((Event { is_judged, ..event.clone() }, actors.role(&event.by)));
        }
    }
    Some(ArchiveUpdate {
        profile: details.profile.clone(),
        totals: merged.totals.clone()?,
        milestones: match role {
            Role::Author => milestones(merged, pull.into(), actors),
            // The figures are about your own pull requests alone.
            Role::Reviewer | Role::Follower => Milestones::default(),
        },
        events,
    })
}

/// Returns the role of each event's actor, and the milestones, under another list of bots.
pub fn reassign(
    you: &NodeId,
    timeline: &Timeline,
    finale: Finale,
    bots: &Bots,
) -> (Vec<ActorRole>, Milestones) {
    let roles = ActorRoles::new(you, Role::Author, timeline.author(), bots);
    (
        timeline.events.iter().map(|event| roles.role(&event.by)).collect(),
        milestones(timeline, finale, &roles),
    )
}

fn close_of_merge<'a>(pull: &PullRequest, details: &'a Details) -> Option<&'a NodeId> {
    let (State::Merged, Some(merged_at)) = (pull.state, pull.finished_at) else { return None };
    let mut events = details.window(List::Events).events.iter();
    let last =
        events.rfind(|it| matches!(it.kind, EventKind::Closed { .. } | EventKind::Reopened))?;
    let is_of_merge = last.kind != EventKind::Reopened && last.at >= merged_at - CLOSE_LAG;
    if is_of_merge { Some(&last.id) } else { None }
}

/// Returns a push for each forced commit that another had replaced before it could be listed.
fn replaced_pushes(events: &[Event]) -> Vec<Event> {
    let mut ids: BTreeSet<_> = events.iter().map(|event| &event.id.0).collect();
    let pushes = events.iter().filter_map(|force| match &force.kind {
        EventKind::ForcePushed { commit: Some(commit) } if ids.insert(commit) => {
            Some(Event { is_gone: true, ..Event::push(commit.clone(), force.at, force.by.clone()) })
        }
        _ => None,
    });
    pushes.collect()
}

/// Updates a known event, and keeps what the fresh copy no longer tells.
fn refresh(known: &mut Event, fresh: &Event) {
    let mut kind = fresh.kind.clone();

    match (&mut kind, &known.kind) {
        (EventKind::Commented(fresh), EventKind::Commented(known)) => keep_class(fresh, known),
        (EventKind::Reviewed(fresh), EventKind::Reviewed(known)) => {
            keep_class(&mut fresh.remark, &known.remark);
            fresh.opinion = fresh.opinion.or(known.opinion);
            fresh.replies_in.extend(known.replies_in.iter().cloned());
        }
        (EventKind::ReviewRequested(fresh), EventKind::ReviewRequested(known))
            if fresh.name == Reviewer::UNNAMED_TEAM =>
        {
            fresh.clone_from(known);
        }
        _ => {}
    }
    // The time and actor of a push were settled when it was first seen.
    if !matches!(kind, EventKind::Pushed { .. }) {
        known.at = fresh.at;
        known.by = fresh.by.clone();
    }
    known.kind = kind;
    known.is_gone = false;
}

fn keep_class(fresh: &mut Remark, known: &Remark) {
    fresh.class = fresh.class.or(known.class);
    if let (Some(fresh), Some(known)) = (&mut fresh.class, known.class) {
        // The mention may be of a login that you have since changed.
        fresh.mentions_you |= known.mentions_you;
    }
}

/// A dismissal tells about a review that may be too old to have been fetched again.
fn note_dismissals(events: &mut [Event]) {
    let dismissed: BTreeMap<_, _> = (events.iter())
        .filter_map(|event| match &event.kind {
            EventKind::Dismissed { review, was, .. } => Some((review.clone()?, *was)),
            _ => None,
        })
        .collect();
    for event in events {
        if let (EventKind::Reviewed(review), Some(was)) =
            (&mut event.kind, dismissed.get(&event.id))
        {
            review.is_dismissed = true;
            review.opinion = review.opinion.or(*was);
        }
    }
}
