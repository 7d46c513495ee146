//! What a check must fetch besides the lists, and in which order.

mod probes;
mod runs;

use std::collections::BTreeSet;

use super::need::{Need, need};
use super::{Context, advance, watching};
use crate::pull::{
    Feature, NodeId, Revision, Role, Scope, SizeHint, State, Summary, Timestamp, Via, Wanted,
};
use crate::turn::expected;

pub use self::probes::{probe_of, probes};
pub use self::runs::{Reread, runs, runs_go_first};

/// A pull request whose details are wanted.
pub struct Entry {
    pub wanted: Wanted,
    pub need: Need,
    pub priority: Priority,
}

/// The order of fetching, when not everything can be. Your own pull requests come first, so that
/// no failure of another's holds up their news.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    Outcome,
    LeftoverSince(Timestamp),
    Own,
    OwnDaily,
    Others,
    OnlyYourTeams,
    OthersDaily,
}

/// Returns the pull requests whose details have yet to be fetched, the most urgent first.
pub fn details(cx: &Context) -> Vec<Entry> {
    let discovery = &cx.fetched.discovery;
    let mut ids = BTreeSet::from_iter(discovery.summaries.keys().chain(discovery.sightings.keys()));
    ids.extend(cx.stored.snapshots.keys().chain(cx.account.leftovers.details.keys()));
    let mut entries = Vec::new();
    for id in ids.into_iter().filter(|id| !cx.fetched.lookups.contains_key(id)) {
        if let Some(need) = need(id, cx) {
            entries.push(Entry { wanted: wanted(id, cx), need, priority: priority(id, need, cx) });
        }
    }
    entries.sort_by_key(|entry| entry.priority);
    entries
}

fn priority(id: &NodeId, need: Need, cx: &Context) -> Priority {
    let via = cx.fetched.discovery.sightings.get(id).map(|sighting| sighting.via);
    match (cx.role(id), cx.account.leftovers.details.get(id)) {
        (Role::Author, _) if may_have_outcome(id, cx) => Priority::Outcome,
        (Role::Author, Some(leftover)) => Priority::LeftoverSince(leftover.since),
        (Role::Author, None) if need == Need::Daily => Priority::OwnDaily,
        (Role::Author, None) => Priority::Own,
        _ if need == Need::Daily => Priority::OthersDaily,
        _ if via == Some(Via::Team) => Priority::OnlyYourTeams,
        _ => Priority::Others,
    }
}

fn may_have_outcome(id: &NodeId, cx: &Context) -> bool {
    let listed = cx.fetched.summary(id).map(|summary| summary.pull.state);
    match listed.or(cx.fetched.discovery.sightings.get(id).map(|sighting| sighting.state)) {
        Some(state) => state != State::Open && cx.logged(id).state != Some(state),
        None => cx.snapshot(id).is_some_and(|last| last.pull.is_open() && !last.is_unresolved),
    }
}

fn wanted(id: &NodeId, cx: &Context) -> Wanted {
    let last_fetch = cx.snapshot(id).and_then(|snapshot| snapshot.facts.last_fetch.as_ref());
    // A release without an archive fetched the pull request, and kept nothing of its timeline.
    let archived = last_fetch.filter(|fetch| fetch.version.number > 0).map(|fetch| &fetch.revision);
    let summary = cx.fetched.summary(id);
    // Without a summary, the pull request may be open and all its comments may be in threads.
    let size_hint = match (summary, cx.fetched.discovery.sightings.get(id), archived) {
        (Some(summary), ..) => size_hint(&summary.revision, summary.line_comments, archived),
        (None, Some(hit), _) => {
            let comments = hit.comments.unwrap_or(0);
            SizeHint { comments, reviews: hit.reviews, line_comments: comments, longest: 0 }
        }
        (None, None, Some(known)) => size_hint(known, known.comments, archived),
        (None, None, None) => SizeHint::default(),
    };
    let state = summary.map_or(State::Open, |summary| summary.pull.state);
    let stand_ins = state == State::Open && may_have_young_push(id, cx);
    Wanted {
        id: id.clone(),
        scope: Scope { stand_ins, ..Scope::for_rules(state) },
        size_hint,
        failures: cx.account.leftovers.details.get(id).map_or(0, |leftover| leftover.failures),
    }
}

/// Returns whether the head is new, and so young that checks may still be expected of it.
fn may_have_young_push(id: &NodeId, cx: &Context) -> bool {
    let (head, updated_at) = match (cx.fetched.summary(id), cx.fetched.discovery.sightings.get(id))
    {
        (Some(Summary { revision, .. }), _) => (&revision.head, revision.updated_at),
        (None, Some(hit)) => (&hit.head, hit.updated_at),
        (None, None) => return true,
    };
    let last_fetch = cx.snapshot(id).and_then(|snapshot| snapshot.facts.last_fetch.as_ref());
    let is_new = last_fetch.is_none_or(|fetch| fetch.revision.head != *head);
    is_new && cx.now - updated_at < expected::WAIT_FOR_FAILED
}

fn size_hint(revision: &Revision, line_comments: u32, archived: Option<&Revision>) -> SizeHint {
    let (comments, reviews) = archived.map_or((0, 0), |known| (known.comments, known.reviews));
    let added =
        revision.comments.saturating_sub(comments).max(revision.reviews.saturating_sub(reviews));
    SizeHint {
        comments: revision.comments.saturating_sub(line_comments),
        reviews: revision.reviews,
        line_comments,
        // The window must reach back to a known item.
        longest: added + 1,
    }
}

/// Returns the pull requests that GitHub still calls `UNKNOWN`.
pub fn unknown(cx: &Context) -> Vec<NodeId> {
    let has_merge_state = !cx.version.lacks.contains(&Feature::MergeState);
    let mut unknown = Vec::new();
    for summary in in_focus(cx).filter(|summary| !summary.is_archived) {
        let id = &summary.pull.id;
        let (mergeability, lacks_state) = match cx.fetched.merge_answers.get(id) {
            Some(answer) => (answer.mergeability, answer.state.is_none()),
            None => (
                summary.merge_status.mergeability,
                cx.fetched.details(id).is_some_and(|details| details.merge_state.is_none()),
            ),
        };
        if mergeability.is_none() || (has_merge_state && lacks_state && cx.role(id) == Role::Author)
        {
            unknown.push(id.clone());
        }
    }
    unknown
}

/// Returns the open pull requests whose checks and conflicts are kept fresh.
fn in_focus<'a>(cx: &'a Context) -> impl Iterator<Item = &'a Summary> {
    cx.fetched.summaries().filter(|Summary { pull, .. }| {
        let id = &pull.id;
        if !pull.is_open() || !watching::takes_in(pull, cx) {
            return false;
        }
        cx.role(id) == Role::Author
            || cx.is_named(id)
            || cx.is_followed(id)
            || advance::verdict(id, cx).is_some_and(|verdict| verdict.is_to_review())
    })
}
