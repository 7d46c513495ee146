//! `landed`: the pull request was closed, and its change went in another way.

use chrono::TimeDelta;

use super::Candidate;
use crate::diff::{Finding, Kind};
use crate::pull::{
    Bots, Event, EventKind, LandingSign, PullRequest, State, Timeline, title_says_merged,
};

const LABELS: [&str; 4] = ["merged", "integrated", "landed", "externally-merged"];

/// A comment is a sign only if it was written this close to the close.
const COMMENT_REACH: TimeDelta = TimeDelta::hours(1);

/// The evidence is the earliest sign that the pull request landed.
pub fn candidate(
    pull: &PullRequest,
    labels: &[String],
    timeline: &Timeline,
    bots: &Bots,
) -> Option<Candidate> {
    let closed_at = pull.finished_at.filter(|_| pull.state == State::Closed)?;
    let events = since_last_reopening(timeline);
    let was_reopened = events.len() < timeline.events.len();
    let close = last_close(timeline);
    let closer = close.map(|(event, _)| &event.by);

    let is_landing_label = |label: &String| LABELS.contains(&label.to_lowercase().as_str());
    let is_sign = |event: &&Event| match &event.kind {
        EventKind::Closed { by_commit } => by_commit.is_some(),
        EventKind::Labeled(label) => is_landing_label(label) && labels.contains(label),
        EventKind::Retitled { says_merged } => *says_merged && title_says_merged(&pull.title),
        _ if event.is_gone || (event.at - closed_at).abs() > COMMENT_REACH => false,
        _ => match event.remark().and_then(|remark| remark.class?.landing) {
            Some(LandingSign::NamesCommit) => {
                bots.includes(&event.by) || closer.is_some_and(|closer| closer.is(&event.by))
            }
            Some(LandingSign::SaysMerged) => bots.includes(&event.by),
            _ => false,
        },
    };
    // Without a reopening, a label or title is a sign even if no event says when it was set.
    let has_undated_sign =
        !was_reopened && (labels.iter().any(is_landing_label) || title_says_merged(&pull.title));
    let dated = events.iter().find(is_sign).map(|event| event.at.max(closed_at));
    let given_at = dated.or(has_undated_sign.then_some(pull.updated_at))?;

    let commit = close.and_then(|(_, commit)| commit);
    let finding = Finding {
        actor: closer.map(|closer| closer.name()),
        detail: commit.map(|hash| format!("as commit {hash:.7}")),
        ..Finding::new(Kind::Landed, closed_at)
    };
    Some(Candidate { evidence_at: given_at, ..Candidate::of(finding) })
}

/// Returns the event of the close that stands, and the commit that caused it.
pub(super) fn last_close(timeline: &Timeline) -> Option<(&Event, Option<&str>)> {
    since_last_reopening(timeline).iter().rev().find_map(|event| match &event.kind {
        EventKind::Closed { by_commit } => Some((event, by_commit.as_deref())),
        _ => None,
    })
}

fn since_last_reopening(timeline: &Timeline) -> &[Event] {
    timeline.events.rsplit(|event| event.kind == EventKind::Reopened).next().unwrap_or_default()
}
