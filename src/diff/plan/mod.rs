//! What a check must fetch besides the lists, and in which order.

mod need;
mod probes;
mod reviews;
mod runs;

use std::collections::{BTreeMap, BTreeSet};

use log::debug;

use super::watching;
use crate::diff::{Context, Stored};
use crate::pull::{
    Feature, Fetched, Hit, LastFetch, Listing, NodeId, Revision, Scope, SizeHint, State, Summary,
    Timestamp, Wanted,
};

pub(super) use self::need::{Need, have_checks_changed, need};
pub use self::probes::{probe_of, probes};
pub use self::reviews::reviews;
pub use self::runs::{Reread, runs, runs_go_first};

/// The order of fetching, when not everything can be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    Outcome,
    LeftoverSince(Timestamp),
    Other,
    Daily,
}

/// The pull requests whose details are wanted, the most urgent first.
pub struct Plan {
    pub wanted: Vec<Wanted>,
    /// How many of them, from the start, may have an outcome to report.
    pub outcomes: usize,
}

/// A pull request whose details are wanted, before it has its place in the plan.
struct Entry<'a> {
    id: &'a NodeId,
    state: State,
    size_hint: SizeHint,
    may_be_outcome: bool,
    need: Need,
}

pub fn details(stored: &Stored, listing: &Listing, cx: &Context) -> Plan {
    let mut entries = unlisted(stored, listing, cx);
    for summary in listing.summaries.values() {
        if watching::is_watched(&summary.pull, stored, cx)
            && let Some(need) = need(summary, stored, cx)
        {
            entries.push(listed(summary, need, stored));
        }
    }
    entries.sort_by_key(|entry| (entry.urgency(cx), entry.id));
    for Entry { id, need, .. } in &entries {
        let name = stored.name_of(id, listing).unwrap_or_else(|| id.0.clone());
        debug!("{name}: fetching the details: {need}");
    }
    Plan {
        wanted: entries.iter().map(|entry| entry.wanted(cx)).collect(),
        outcomes: entries.partition_point(|entry| entry.may_be_outcome),
    }
}

impl Entry<'_> {
    fn urgency(&self, cx: &Context) -> Urgency {
        match cx.account.leftovers.details.get(self.id) {
            _ if self.may_be_outcome => Urgency::Outcome,
            Some(leftover) => Urgency::LeftoverSince(leftover.since),
            None if self.need == Need::Daily => Urgency::Daily,
            None => Urgency::Other,
        }
    }

    fn wanted(&self, cx: &Context) -> Wanted {
        let leftover = cx.account.leftovers.details.get(self.id);
        Wanted {
            id: self.id.clone(),
            scope: Scope::for_rules(self.state),
            size_hint: self.size_hint,
            failures: leftover.map_or(0, |leftover| leftover.failures),
        }
    }
}

fn listed<'a>(summary: &'a Summary, need: Need, stored: &Stored) -> Entry<'a> {
    let pull = &summary.pull;
    // A release without an archive fetched the pull request, and kept nothing of its timeline.
    let archived = stored.last_fetch(&pull.id).filter(|fetch| fetch.version.number > 0);
    Entry {
        id: &pull.id,
        need,
        state: pull.state,
        size_hint: size_hint(&summary.revision, summary.line_comments, archived),
        may_be_outcome: !pull.is_open() && stored.logged_state(&pull.id) != Some(pull.state),
    }
}

/// Returns the hits of a search, the open pull requests and the leftovers that no list has.
fn unlisted<'a>(stored: &'a Stored, listing: &'a Listing, cx: &'a Context) -> Vec<Entry<'a>> {
    let hits: BTreeMap<_, _> = listing.hits.iter().map(|hit| (&hit.id, hit)).collect();
    let promising = hits.values().filter(|hit| is_promising(hit, stored, cx)).map(|hit| &hit.id);
    let open = stored.watched.values().map(|watched| &watched.pull).filter(|pull| pull.is_open());
    let leftovers = cx.account.leftovers.details.keys();
    let mut ids: BTreeSet<_> =
        promising.chain(open.map(|pull| &pull.id)).chain(leftovers).collect();
    ids.retain(|id| !listing.summaries.contains_key(id));

    let entry = |id: &'a NodeId| {
        let may_be_outcome = match (hits.get(id), stored.watched.get(id)) {
            (Some(hit), _) => {
                hit.state != State::Open && stored.logged_state(id) != Some(hit.state)
            }
            (None, Some(watched)) => watched.pull.is_open() && !watched.is_unresolved,
            (None, None) => false,
        };
        // Without a summary, the pull request may be open and all its comments may be in threads.
        let heaviest =
            |fetch: &LastFetch| size_hint(&fetch.revision, fetch.revision.comments, Some(fetch));
        let size_hint = stored.last_fetch(id).map(heaviest).unwrap_or_default();
        Entry { id, need: Need::Unlisted, state: State::Open, size_hint, may_be_outcome }
    };
    ids.into_iter().map(entry).collect()
}

fn size_hint(revision: &Revision, line_comments: u32, last_fetch: Option<&LastFetch>) -> SizeHint {
    let (comments, reviews) =
        last_fetch.map_or((0, 0), |fetch| (fetch.revision.comments, fetch.revision.reviews));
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

fn is_promising(hit: &Hit, stored: &Stored, cx: &Context) -> bool {
    let Some(watched) = stored.watched.get(&hit.id) else {
        return watching::admits(&hit.id, hit.state, hit.finished_at, stored, cx);
    };
    let revision = watched.facts.last_fetch.as_ref().map(|fetch| &fetch.revision);
    revision.is_none_or(|known| {
        (known.updated_at, known.state, known.comments) != (hit.updated_at, hit.state, hit.comments)
    })
}

/// Returns the pull requests that GitHub still calls `UNKNOWN`.
pub fn unknown(stored: &Stored, fetched: &Fetched, cx: &Context) -> Vec<NodeId> {
    let has_merge_state = !cx.version.lacks.contains(&Feature::MergeState);
    let is_unknown = |summary: &&Summary| {
        let id = &summary.pull.id;
        let (mergeability, lacks_state) = match fetched.merge_answers.get(id) {
            Some(answer) => (answer.mergeability, answer.state.is_none()),
            None => (
                summary.merge_status.mergeability,
                fetched.details(id).is_some_and(|details| details.merge_state.is_none()),
            ),
        };
        !summary.is_archived && (mergeability.is_none() || (has_merge_state && lacks_state))
    };
    watched_and_open(stored, fetched, cx)
        .filter(is_unknown)
        .map(|summary| summary.pull.id.clone())
        .collect()
}

fn watched_and_open<'a>(
    stored: &'a Stored,
    fetched: &'a Fetched,
    cx: &'a Context,
) -> impl Iterator<Item = &'a Summary> {
    fetched
        .summaries()
        .filter(|summary| summary.pull.is_open() && watching::is_watched(&summary.pull, stored, cx))
}
