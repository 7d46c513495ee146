//! The kinds that an event of the timeline causes. Each event is judged once, by its id.

use std::collections::BTreeSet;

use super::{Context, Finding, Kind, Tracked, coverage};
use crate::pull::{
    Details, Event, EventKind, Feature, NodeId, Opinion, Remark, Role, Roles, Timeline, Timestamp,
};

const STALE_WORDS: [&str; 3] = ["stale", "rotten", "inactive"];
const NEGATIONS: [&str; 6] = ["no", "not", "never", "ignore", "exempt", "skip"];

/// Judges the events that no check has judged, and returns the findings oldest first.
pub(super) fn detect(
    tracked: &mut Tracked,
    known: &Timeline,
    timeline: &mut Timeline,
    details: &Details,
    cx: &Context,
) -> Vec<Finding> {
    let seen_approvals = known.events.iter().filter(|event| event.is_judged && event.is_approval());
    let lacked_queue = known
        .totals
        .as_ref()
        .is_some_and(|totals| totals.fetcher.lacks.contains(&Feature::QueueEvents));
    let judge = Judge {
        roles: cx.roles(timeline),
        details,
        seen_reviews: seen_approvals
            .map(|event| &event.id)
            .chain(&tracked.state.judged)
            .cloned()
            .collect(),
        stale_labels: stale_labels(timeline, &details.labels, &cx.roles(timeline))
            .map(|event| event.id.clone())
            .collect(),
        queue_unseen_until: cx.account.checked_at.filter(|_| lacked_queue),
    };

    let mut findings = Vec::new();
    for event in timeline.events.iter_mut().filter(|event| !event.is_judged && !event.is_gone) {
        let is_news = !tracked.state.judged.remove(&event.id) && is_recent(event, tracked, cx);
        if is_news && cx.is_first_check() {
            // The event happened while the first check ran, so the second check reports it.
            continue;
        }
        event.is_judged = true;
        if is_news {
            // The kinds that an earlier release lacked are all about open pull requests.
            let is_for_open = tracked.pull.is_open() && Some(event.at) > cx.account.upgraded_at;
            let on_open = || judge.on_open(event).filter(|_| is_for_open);
            findings.extend(judge.on_comment_or_review(event).or_else(on_open));
        }
    }
    findings
}

/// Notes when the reopening of a pull request that nobody watched made it watched again.
///
/// Such a pull request `was_pruned`, or was closed too long before the first check.
pub(super) fn note_unwatched_spell(
    tracked: &mut Tracked,
    timeline: &Timeline,
    was_pruned: bool,
    cx: &Context,
) {
    let is_unseen = |event: &Event| {
        !event.is_judged && event.at >= cx.baseline() && Some(event.at) >= cx.account.upgraded_at
    };
    let events = &timeline.events;
    let reopening =
        events.iter().position(|event| event.kind == EventKind::Reopened && is_unseen(event));
    let until = match reopening {
        Some(position) => {
            let earliest = coverage::earliest_outcome(cx.account, cx.now);
            let is_close = |event: &&Event| matches!(event.kind, EventKind::Closed { .. });
            let close = events[..position].iter().rfind(is_close);
            let was_unwatched = was_pruned || close.is_some_and(|close| close.at < earliest);
            was_unwatched.then(|| events[position].at.previous())
        }
        // GitHub does not tell when the pull request was reopened.
        None if was_pruned && tracked.pull.is_open() => cx.looked_at(&tracked.pull.id),
        None => None,
    };
    tracked.state.unwatched_until = tracked.state.unwatched_until.max(until);
}

fn is_recent(event: &Event, tracked: &Tracked, cx: &Context) -> bool {
    let is_after_baseline = match tracked.facts.last_fetch {
        // Timestamps tie within the first check's second, so the ids decide.
        Some(_) => event.at >= cx.baseline(),
        None => cx.is_after_baseline(event.at, &tracked.pull),
    };
    is_after_baseline
        && Some(event.at) > tracked.state.unwatched_until
        && !cx.is_before_damage(event.at)
}

struct Judge<'a> {
    roles: Roles<'a>,
    details: &'a Details,
    /// The reviews that an earlier check saw before they were dismissed.
    seen_reviews: BTreeSet<NodeId>,
    /// The events that put on a stale label which is still there.
    stale_labels: BTreeSet<NodeId>,
    /// The last check that could not see the merge queue's events.
    queue_unseen_until: Option<Timestamp>,
}

impl Judge<'_> {
    /// Finds `approved`, `changes_requested` and `commented`.
    fn on_comment_or_review(&self, event: &Event) -> Option<Finding> {
        let opinion = match &event.kind {
            EventKind::Commented(_) => Opinion::Comment,
            EventKind::Reviewed(review) if !review.is_dismissed => review.opinion?,
            _ => return None,
        };
        let kind = match (opinion, self.roles.role(&event.by)) {
            (_, Role::You) | (Opinion::Comment, Role::Bot) => return None,
            (Opinion::Approval, _) => Kind::Approved,
            (Opinion::ChangeRequest, _) => Kind::ChangesRequested,
            (Opinion::Comment, Role::OtherPerson) if event.remark()?.is_hidden => return None,
            (Opinion::Comment, Role::OtherPerson) => Kind::Commented,
        };
        Some(finding(kind, event, None))
    }

    /// Finds the kinds that concern only open pull requests.
    fn on_open(&self, event: &Event) -> Option<Finding> {
        let (kind, detail) = match &event.kind {
            EventKind::Dequeued { .. } if Some(event.at) > self.queue_unseen_until => {
                (Kind::Dequeued, Some(ejection(event, &self.roles)?))
            }
            EventKind::Labeled(label) if self.stale_labels.contains(&event.id) => {
                (Kind::MarkedStale, Some(label.clone()))
            }
            EventKind::Dismissed {
                review: Some(review),
                reviewer,
                was: Some(Opinion::Approval),
            } if self.seen_reviews.contains(review) => (Kind::Dismissed, Some(reviewer.clone())),
            EventKind::ReviewRequested(reviewer)
                if self.roles.has_agent() && self.roles.is_viewer(&reviewer.as_actor()) =>
            {
                (Kind::NeedsYourReview, None)
            }
            EventKind::Reviewed(review) if review.opinion == Some(Opinion::Comment) => {
                (Kind::BotReview, Some(self.threads_opened_by_bot(event, &review.remark)?))
            }
            _ => return None,
        };
        Some(finding(kind, event, detail))
    }

    fn threads_opened_by_bot(&self, review: &Event, remark: &Remark) -> Option<String> {
        let count = self.details.thread_openers.iter().filter(|id| **id == review.id).count();
        let is_news = count > 0 && !remark.is_hidden && self.roles.role(&review.by) == Role::Bot;
        is_news.then(|| format!("{count} thread{}", if count == 1 { "" } else { "s" }))
    }
}

fn finding(kind: Kind, event: &Event, detail: Option<String>) -> Finding {
    Finding {
        actor: Some(event.by.name()),
        cause: Some(event.id.0.clone()),
        anchor: event.anchor().map(Into::into),
        detail,
        ..Finding::new(kind, event.at)
    }
}

/// Returns whether the event is a pull request's leaving the merge queue in order to be merged.
pub(super) fn leaves_to_be_merged(event: &Event) -> bool {
    let EventKind::Dequeued { reason: Some(reason) } = &event.kind else { return false };
    reason.eq_ignore_ascii_case("merged")
}

/// Returns the reason in words, if the event is a removal from the queue that you did not want.
pub(super) fn ejection(event: &Event, roles: &Roles) -> Option<String> {
    let EventKind::Dequeued { reason } = &event.kind else { return None };
    let words = match reason.as_deref().unwrap_or_default().to_lowercase().as_str() {
        "" => "no reason given".into(),
        "manual" => "manual removal".into(),
        "failed_checks" => "failed checks".into(),
        other => other.replace('_', " "),
    };
    (!leaves_to_be_merged(event) && roles.role(&event.by) != Role::You).then_some(words)
}

/// Returns the events in which a bot put on a stale label that is still there.
pub(super) fn stale_labels<'a>(
    timeline: &'a Timeline,
    labels: &'a [String],
    roles: &Roles,
) -> impl Iterator<Item = &'a Event> {
    labels.iter().filter_map(move |label| {
        let event = timeline
            .events
            .iter()
            .rfind(|event| matches!(&event.kind, EventKind::Labeled(name) if name == label))?;
        let is_stale = event.by.name() == "stale[bot]" || names_staleness(label);
        (is_stale && roles.role(&event.by) == Role::Bot).then_some(event)
    })
}

fn names_staleness(label: &str) -> bool {
    let label = label.to_lowercase();
    let has_any = |list: &[&str]| {
        label.split(|c: char| !c.is_alphanumeric()).any(|word| list.contains(&word))
    };
    has_any(&STALE_WORDS) && !has_any(&NEGATIONS)
}
