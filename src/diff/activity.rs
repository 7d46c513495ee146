//! Last activity: GitHub's `updatedAt`, except where a bot visibly accounts for it.

use chrono::TimeDelta;

use super::context::Role;
use super::lookups::REVIEW_LAG;
use super::{Context, Sighting};
use crate::model::{Commit, Details, EventKind, RemarkKind, Revision, Timestamp, Tracked};

/// How far an event's time and the `updatedAt` that it set may differ.
const ROUNDING: TimeDelta = TimeDelta::seconds(2);

/// Something visible that somebody did.
pub(super) struct Trace {
    pub act: Act,
    pub role: Role,
    pub at: Timestamp,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Act {
    Push,
    Remark(RemarkKind),
    RemarkEdit,
    Other,
}

impl Trace {
    fn accounts_for(&self, updated_at: Timestamp) -> bool {
        let is_review = matches!(self.act, Act::Remark(kind) if kind != RemarkKind::Comment);
        updated_at - self.at <= if is_review { REVIEW_LAG } else { ROUNDING }
    }
}

pub(super) fn update(tracked: &mut Tracked, seen: Sighting, cx: &Context) {
    let Some(details) = seen.details else { return };
    tracked.memory.pushed_at = pushed_at(tracked, seen, details, cx);
    let traces = traces(details, tracked.memory.pushed_at, cx);
    let updated_at = tracked.pull.updated_at;

    // With another list of bots, the earlier conclusion no longer holds.
    let reading = tracked.memory.reading.as_ref().filter(|reading| reading.bots == cx.rules.bots);
    let is_unmoved = reading.is_some_and(|reading| reading.revision.updated_at == updated_at);
    let is_a_bots = traces.iter().any(|it| it.role == Role::Bot && it.accounts_for(updated_at));
    let floor = match reading {
        Some(_) if is_unmoved || is_a_bots => tracked.last_activity_at,
        None if is_a_bots => tracked.pull.opened_at,
        _ => updated_at,
    };
    let by_people = traces.iter().filter(|trace| trace.role != Role::Bot).map(|trace| trace.at);
    tracked.last_activity_at = by_people.fold(floor, Timestamp::max);
}

/// Everything visible, oldest first. Within one second, words come after deeds.
pub(super) fn traces(details: &Details, pushed_at: Option<Timestamp>, cx: &Context) -> Vec<Trace> {
    let events = details.events.iter().map(|event| Trace {
        act: if event.kind == EventKind::RemarkEdited { Act::RemarkEdit } else { Act::Other },
        role: cx.role(&event.by),
        at: event.at,
    });
    let pushes = details.commits.iter().enumerate().filter_map(|(index, commit)| {
        let is_head = index + 1 == details.commits.len();
        let at = if is_head { pushed_at? } else { commit.committed_at.min(pushed_at?) };
        Some(Trace { act: Act::Push, role: pusher(commit, details, cx), at })
    });
    let remarks = details.remarks.iter().map(|remark| Trace {
        act: Act::Remark(remark.kind),
        role: cx.role(&remark.by),
        at: remark.at,
    });
    let mut traces: Vec<_> = events.chain(pushes).chain(remarks).collect();
    traces.sort_by_key(|trace| trace.at);
    traces
}

/// A commit is yours unless it is visibly another's. That of your coding agent is yours too.
fn pusher(commit: &Commit, details: &Details, cx: &Context) -> Role {
    let author = details.author.as_ref().map(|author| &author.login);
    let is_yours = commit.by.iter().any(|by| cx.role(by) == Role::You || Some(&by.login) == author);
    commit.by.first().filter(|_| !is_yours).map_or(Role::You, |by| cx.role(by))
}

/// GitHub does not say when a commit was pushed, and its date can be days earlier, or wrong. So
/// the date is held to what the last reading and the reviews prove.
fn pushed_at(
    tracked: &Tracked,
    seen: Sighting,
    details: &Details,
    cx: &Context,
) -> Option<Timestamp> {
    let Revision { updated_at, head, .. } = &seen.summary.revision;
    let before = tracked.memory.reading.as_ref().map(|reading| &reading.revision);
    if before.is_some_and(|before| before.head == *head) && tracked.memory.pushed_at.is_some() {
        return tracked.memory.pushed_at;
    }
    let reviews = || details.remarks.iter().filter_map(|it| Some((it.at, it.commit.as_ref()?)));
    let after = reviews().filter(|(_, commit)| *commit != head).map(|(at, _)| at.next()).max();
    let by = reviews().filter(|(_, commit)| *commit == head).map(|(at, _)| at).min();

    let dated = details.commits.last()?.committed_at;
    let predates_its_push = before.is_some_and(|before| dated < before.updated_at);
    let is_explained = traces(details, None, cx).iter().any(|it| it.accounts_for(*updated_at));
    let is_the_update =
        predates_its_push || (!is_explained && (before.is_some() || after.is_some()));
    let estimate = if is_the_update { *updated_at } else { dated.max(after.unwrap_or(dated)) };
    Some(estimate.min(by.unwrap_or(estimate)).min(*updated_at))
}
