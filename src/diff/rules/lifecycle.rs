//! How a pull request begins and ends: `new`, `reopened`, `merged`, `closed` and `landed`.

use chrono::TimeDelta;

use super::Candidate;
use crate::diff::{Finding, Kind};
use crate::pull::{
    Actor, Bots, Event, EventKind, LandingSign, PullRequest, State, Summary, Timeline, Timestamp,
    title_says_merged,
};

/// Returns the change that leads from the logged state to the one that GitHub shows.
pub fn change(
    summary: &Summary,
    timeline: &Timeline,
    logged: Option<State>,
    now: Timestamp,
) -> Option<Candidate> {
    let pull = &summary.pull;
    let finding = match pull.state {
        state if Some(state) == logged => return None,
        State::Open if logged.is_none() => Finding::new(Kind::New, now),
        State::Open => {
            let reopening = timeline.last(|kind| *kind == EventKind::Reopened);
            Finding {
                actor: reopening.map(|event| event.by.name()),
                ..Finding::new(Kind::Reopened, reopening.map_or(now, |event| event.at))
            }
        }
        State::Merged => Finding {
            actor: summary.merged_by.as_ref().map(Actor::name),
            ..Finding::new(Kind::Merged, pull.finished_at?)
        },
        State::Closed => {
            let close = last_close(timeline);
            let commit = close.and_then(|(_, commit)| commit);
            Finding {
                actor: close.map(|(event, _)| event.by.name()),
                cause: commit.map(Into::into),
                detail: commit.map(|hash| format!("by commit {hash:.7}")),
                ..Finding::new(Kind::Closed, pull.finished_at?)
            }
        }
    };
    Some(Candidate::of(finding))
}

const LABELS: [&str; 4] = ["merged", "integrated", "landed", "externally-merged"];

/// A comment is a sign only if it was written this close to the close.
const COMMENT_REACH: TimeDelta = TimeDelta::hours(1);

/// Finds that a closed pull request went in another way. The evidence is the earliest sign of that.
pub fn landing(
    pull: &PullRequest,
    labels: &[String],
    timeline: &Timeline,
    bots: &Bots,
) -> Option<Candidate> {
    let (State::Closed, Some(closed_at)) = (pull.state, pull.finished_at) else { return None };
    let events = since_last_reopening(timeline);
    let was_reopened = events.len() < timeline.events.len();
    let close = last_close(timeline);
    let closer = close.map(|(event, _)| &event.by);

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
    let has_undated_sign = !was_reopened
        && (labels.iter().any(|it| is_landing_label(it)) || title_says_merged(&pull.title));
    let given_at = match events.iter().find(is_sign) {
        Some(sign) => sign.at.max(closed_at),
        None if has_undated_sign => pull.updated_at,
        None => return None,
    };

    let commit = close.and_then(|(_, commit)| commit);
    let finding = Finding {
        actor: closer.map(|closer| closer.name()),
        detail: commit.map(|hash| format!("as commit {hash:.7}")),
        ..Finding::new(Kind::Landed, closed_at)
    };
    Some(Candidate { evidence_at: given_at, ..Candidate::of(finding) })
}

fn is_landing_label(label: &str) -> bool {
    LABELS.contains(&label.to_lowercase().as_str())
}

/// Returns the event of the close that stands, and the commit that caused it.
fn last_close(timeline: &Timeline) -> Option<(&Event, Option<&str>)> {
    since_last_reopening(timeline).iter().rev().find_map(|event| match &event.kind {
        EventKind::Closed { by_commit } => Some((event, by_commit.as_deref())),
        _ => None,
    })
}

fn since_last_reopening(timeline: &Timeline) -> &[Event] {
    timeline.events.rsplit(|event| event.kind == EventKind::Reopened).next().unwrap_or_default()
}
