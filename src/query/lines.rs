//! Which lines a report of news has, and in which order.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::diff::{Delta, Kind};
use crate::pull::NodeId;
use crate::query::Unseen;

/// Only so many of the newest lines get a quote.
const MAX_QUOTES: usize = 50;

/// The deltas of one line, newest first. Only comments on one pull request share a line.
pub type Line<'a> = Vec<&'a Delta>;

/// Returns the lines under each heading, for the deltas that are `wanted` and not overtaken.
pub fn by_kind(unseen: &Unseen, wanted: impl Fn(&Delta) -> bool) -> BTreeMap<Kind, Vec<Line<'_>>> {
    let mut deltas: Vec<_> = not_overtaken(&unseen.deltas).filter(|delta| wanted(delta)).collect();
    deltas.retain(|delta| !unseen.settled.contains(&delta.id));
    deltas.sort_by_key(|delta| (Reverse(delta.occurred_at), &delta.key, Reverse(delta.id)));
    let mut sections = BTreeMap::<Kind, Vec<Line>>::new();
    let mut line_of_comments = BTreeMap::<&NodeId, usize>::new();
    for delta in deltas {
        let lines = sections.entry(delta.kind).or_default();
        let mut line = lines.len();
        if delta.kind == Kind::Commented {
            line = *line_of_comments.entry(&delta.pull_id).or_insert(line);
        }
        match lines.get_mut(line) {
            Some(line) => line.push(delta),
            None => lines.push(vec![delta]),
        }
    }
    sections
}

pub fn has_lines(unseen: &Unseen) -> bool {
    !by_kind(unseen, |_| true).is_empty()
}

/// Returns the lines under which a report quotes a comment or review.
pub fn to_quote(unseen: &Unseen) -> Vec<Line<'_>> {
    let mut lines =
        Vec::from_iter(by_kind(unseen, Delta::is_about_a_remark).into_values().flatten());
    lines.sort_by_key(|line| Reverse((line[0].occurred_at, line[0].id)));
    lines.truncate(MAX_QUOTES);
    lines
}

/// Leaves out what a later delta of the same pull request has made moot.
fn not_overtaken(deltas: &[Delta]) -> impl Iterator<Item = &Delta> {
    // The deltas are in order, so the map keeps the latest of each kind.
    let latest = BTreeMap::from_iter(deltas.iter().map(|it| (identity(it.kind, it), it)));
    deltas.iter().filter(move |delta| {
        let is_followed_by =
            |kind| latest.get(&identity(kind, delta)).is_some_and(|other| precedes(delta, other));
        let is_undone = match delta.kind {
            Kind::Commented => return true,
            Kind::CiFailed => is_followed_by(Kind::CiRecovered),
            Kind::CiRecovered => is_followed_by(Kind::CiFailed),
            Kind::Conflict => is_followed_by(Kind::ConflictResolved),
            Kind::ConflictResolved => is_followed_by(Kind::Conflict),
            Kind::ChangesRequested => is_followed_by(Kind::Approved),
            Kind::Closed => is_followed_by(Kind::Landed),
            _ => false,
        };
        !(is_undone || is_followed_by(Kind::Merged) || is_followed_by(Kind::Closed))
    })
}

/// Only a reviewer's own approval overtakes their request for changes.
fn identity(kind: Kind, delta: &Delta) -> (&NodeId, &NodeId, Kind, Option<&str>) {
    let actor = if kind == Kind::Approved { delta.actor.as_deref() } else { None };
    (&delta.account.id, &delta.pull_id, kind, actor)
}

fn precedes(delta: &Delta, other: &Delta) -> bool {
    // After a failed request, a review can be logged later than the merge that it led to.
    if matches!(delta.kind, Kind::Approved | Kind::ChangesRequested) && other.kind != Kind::Approved
    {
        return delta.occurred_at <= other.occurred_at;
    }
    delta.id < other.id
}
