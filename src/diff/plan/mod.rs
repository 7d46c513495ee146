//! What a check must fetch besides the lists, and in which order.

mod need;

use std::collections::{BTreeMap, BTreeSet};

use log::debug;

use self::need::REFRESH_AFTER;
use super::watching;
use crate::diff::{Context, LeftoverMap, Stored, Watched};
use crate::pull::{
    CheckResult, CheckSight, Feature, Fetched, Hit, LastFetch, Listing, NodeId, Revision, Scope,
    SizeHint, State, Summary, Timestamp, Wanted, WantedRuns,
};
use crate::turn::Ci;

pub(super) use self::need::{Need, have_checks_changed, need};

/// So many pull requests fit in a request for details.
const BATCH: usize = 25;

/// The order of fetching, when not everything can be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    Outcome,
    LeftoverSince(Timestamp),
    Other,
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
    load: SizeHint,
    may_be_outcome: bool,
}

pub fn details(stored: &Stored, listing: &Listing, cx: &Context) -> Plan {
    let (changed, unchanged): (Vec<_>, Vec<_>) = listing
        .summaries
        .values()
        .filter(|summary| watching::is_watched(&summary.pull, stored, cx))
        .partition(|summary| need(summary, stored, cx).is_some());

    let mut entries: Vec<_> = changed.into_iter().map(|summary| listed(summary, stored)).collect();
    entries.extend(unlisted(stored, listing, cx));
    entries.sort_by_key(|entry| (entry.urgency(cx), entry.id));
    let outcomes = entries.partition_point(|entry| entry.may_be_outcome);

    for Entry { id, .. } in &entries {
        let listed = listing.summaries.get(id);
        let why = listed.and_then(|summary| need(summary, stored, cx)).unwrap_or(Need::Unlisted);
        match listed
            .map(|summary| &summary.pull)
            .or(stored.watched.get(id).map(|watched| &watched.pull))
        {
            Some(pull) => debug!("{}: fetching the details: {why}", pull.key),
            None => debug!("{}: fetching the details: {why}", id.0),
        }
    }

    // Room that is left in the last request goes to the pull requests that were read longest ago.
    let room = entries.len().next_multiple_of(BATCH) - entries.len();
    entries.extend(read_long_ago(unchanged, stored, cx).take(room));
    Plan { wanted: entries.iter().map(|entry| entry.wanted(cx)).collect(), outcomes }
}

impl Entry<'_> {
    fn urgency(&self, cx: &Context) -> Urgency {
        match cx.account.leftovers.details.get(self.id) {
            _ if self.may_be_outcome => Urgency::Outcome,
            Some(leftover) => Urgency::LeftoverSince(leftover.since),
            None => Urgency::Other,
        }
    }

    fn wanted(&self, cx: &Context) -> Wanted {
        let leftover = cx.account.leftovers.details.get(self.id);
        Wanted {
            id: self.id.clone(),
            scope: Scope::for_rules(self.state),
            load: self.load,
            failures: leftover.map_or(0, |leftover| leftover.failures),
        }
    }
}

fn listed<'a>(summary: &'a Summary, stored: &Stored) -> Entry<'a> {
    let pull = &summary.pull;
    // A release without an archive fetched the pull request, and kept nothing of its timeline.
    let archived = stored.last_fetch(&pull.id).filter(|fetch| fetch.version.number > 0);
    Entry {
        id: &pull.id,
        state: pull.state,
        load: load(&summary.revision, summary.line_comments, archived),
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
            |fetch: &LastFetch| load(&fetch.revision, fetch.revision.comments, Some(fetch));
        let load = stored.last_fetch(id).map(heaviest).unwrap_or_default();
        Entry { id, state: State::Open, load, may_be_outcome }
    };
    ids.into_iter().map(entry).collect()
}

/// Returns the open pull requests that are light and were last read a day ago, the oldest first.
fn read_long_ago<'a>(
    mut summaries: Vec<&'a Summary>,
    stored: &Stored,
    cx: &Context,
) -> impl Iterator<Item = Entry<'a>> {
    let read_at = |summary: &Summary| stored.last_fetch(&summary.pull.id).map(|fetch| fetch.at);
    summaries.retain(|summary| {
        summary.pull.is_open() && read_at(summary).is_some_and(|at| cx.now - at >= REFRESH_AFTER)
    });
    summaries.sort_by_key(|summary| read_at(summary));
    let is_light = |Entry { load, .. }: &Entry| load.comments + load.reviews <= SizeHint::WINDOW;
    summaries.into_iter().map(|summary| listed(summary, stored)).filter(is_light)
}

fn load(revision: &Revision, line_comments: u32, last_fetch: Option<&LastFetch>) -> SizeHint {
    let (comments, reviews) =
        last_fetch.map_or((0, 0), |fetch| (fetch.revision.comments, fetch.revision.reviews));
    let added =
        revision.comments.saturating_sub(comments).max(revision.reviews.saturating_sub(reviews));
    SizeHint {
        comments: revision.comments.saturating_sub(line_comments),
        reviews: revision.reviews,
        line_comments,
        // The window must reach back to a known item, and threads are always read whole.
        longest: (added + 1).max(if revision.state == State::Open { line_comments } else { 0 }),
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

/// Which checks are read again although their counts are the same. Two checks can swap results.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reread {
    /// Those with a failure, a day after they were last read.
    Daily,
    /// Those with a failure.
    Failures,
    All,
}

/// Returns the commits whose checks are to be read, the oldest leftovers first.
pub fn runs(stored: &Stored, fetched: &Fetched, reread: Reread, cx: &Context) -> Vec<WantedRuns> {
    let leftovers = &cx.account.leftovers.runs;
    let wanted = watched_and_open(stored, fetched, cx).filter_map(|summary| {
        let id = &summary.pull.id;
        let commit = summary.revision.head.clone();
        let counts = match &summary.checks {
            CheckSight::Counted(counts) if !counts.is_empty() => Some(counts.clone()),
            CheckSight::Unknown => None,
            CheckSight::Counted(_) | CheckSight::Forbidden => return None,
        };
        let watched = stored.watched.get(id);
        let is_due = watched.is_some_and(|watched| is_due(watched, reread, cx));
        let is_read =
            fetched.runs.get(id).is_some_and(|runs| runs.commit == commit && runs.counts == counts);
        let failures = leftovers.get(id).map_or(0, |leftover| leftover.failures);
        let is_wanted = !is_read
            && (is_due || have_checks_changed(summary, watched.map(|watched| &watched.facts)));
        if !is_wanted {
            return None;
        }
        let why = if is_due { "they may have changed without a trace" } else { "they changed" };
        debug!("{}: fetching the checks: {why}", summary.pull.key);
        Some(WantedRuns { id: id.clone(), commit, counts, failures })
    });
    let mut wanted: Vec<_> = wanted.collect();
    wanted.sort_by_key(|wanted| {
        leftovers.get(&wanted.id).map_or(Timestamp::MAX, |leftover| leftover.since)
    });
    wanted
}

fn is_due(watched: &Watched, reread: Reread, cx: &Context) -> bool {
    let Some(kept) = &watched.facts.checks else { return reread == Reread::All };
    // A failure that is ignored leaves the checks passing, and can still be swapped for another.
    let has_failure = watched.verdict.ci == Some(Ci::Failing)
        || kept.latest.iter().flatten().any(|check| check.result == CheckResult::Failed);
    let is_old = cx.now - kept.read_at >= REFRESH_AFTER;
    match reread {
        Reread::All => true,
        Reread::Failures if has_failure => true,
        Reread::Failures | Reread::Daily => is_old && (has_failure || kept.latest.is_none()),
    }
}

/// Returns whether some checks have waited longer to be read than any details have.
pub fn runs_go_first(cx: &Context) -> bool {
    let oldest = |leftovers: &LeftoverMap| {
        leftovers
            .values()
            .filter(|leftover| leftover.failures == 0)
            .map(|leftover| leftover.since)
            .min()
    };
    let details = oldest(&cx.account.leftovers.details).unwrap_or(Timestamp::MAX);
    oldest(&cx.account.leftovers.runs).is_some_and(|runs| runs < details)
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
