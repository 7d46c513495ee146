//! What a check must fetch besides the lists, and in which order.

use std::collections::BTreeMap;

use chrono::TimeDelta;

use super::activity::UPDATE_LAG;
use super::{Context, Prior, lifecycle};
use crate::model::{
    CheckSight, Ci, Feature, Fetched, Hit, LastFetch, LeftoverMap, Listing, Load, MergeState,
    NodeId, Revision, Scope, State, Summary, Timestamp, Tracked, Turn, Wanted, WantedRuns,
};

/// A change that leaves no trace in the lists is seen within this time.
const REFRESH_AFTER: TimeDelta = TimeDelta::days(1);

/// So many pull requests fit in a request for details.
const BATCH: usize = 25;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Need {
    /// The stored facts are out of date.
    Changed,
    /// The stored facts may have changed without a trace.
    Refresh,
    Nothing,
}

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

pub fn details(prior: &Prior, listing: &Listing, cx: &Context) -> Plan {
    let mut plan = BTreeMap::new();
    let leftovers = &cx.account.leftovers.details;
    let mut want = |id: &NodeId, scope, load, may_be_outcome| {
        let leftover = leftovers.get(id);
        let urgency = match leftover {
            _ if may_be_outcome => Urgency::Outcome,
            Some(leftover) => Urgency::LeftoverSince(leftover.since),
            None => Urgency::Other,
        };
        let failures = leftover.map_or(0, |leftover| leftover.failures);
        plan.insert(id.clone(), (urgency, Wanted { id: id.clone(), scope, load, failures }));
    };

    let mut spare = Vec::new();
    for (id, summary) in &listing.summaries {
        let pull = &summary.pull;
        if !lifecycle::is_watched(pull, prior, cx) {
            continue;
        }
        let last_fetch =
            prior.snapshot.get(id).and_then(|tracked| tracked.facts.last_fetch.as_ref());
        let has_timeline = last_fetch.is_some_and(|fetch| fetch.fetcher.version > 0);
        let load =
            load(&summary.revision, summary.line_comments, last_fetch.filter(|_| has_timeline));
        if need(summary, prior, cx) != Need::Nothing {
            let logged = prior.logged_state(id);
            let is_outcome = !pull.is_open() && logged != Some(pull.state);
            want(id, Scope::for_rules(pull.state), load, is_outcome);
        } else if let Some(fetch) =
            last_fetch.filter(|fetch| pull.is_open() && cx.now - fetch.at >= REFRESH_AFTER)
        {
            spare.push((
                fetch.at,
                Wanted { id: id.clone(), scope: Scope::for_rules(pull.state), load, failures: 0 },
            ));
        }
    }

    let hits: BTreeMap<_, _> = listing.hits.iter().map(|hit| (&hit.id, hit)).collect();
    let promising = hits.values().filter(|hit| is_promising(hit, prior, cx)).map(|hit| &hit.id);
    let open =
        prior.snapshot.iter().filter(|(_, tracked)| tracked.pull.is_open()).map(|(id, _)| id);
    let unlisted = promising.chain(open).chain(leftovers.keys());
    for id in unlisted.filter(|id| !listing.summaries.contains_key(id)) {
        let tracked = prior.snapshot.get(id);
        let last_fetch = tracked.and_then(|tracked| tracked.facts.last_fetch.as_ref());
        let load =
            last_fetch.map(|fetch| load(&fetch.revision, fetch.revision.comments, Some(fetch)));
        let may_be_outcome = match hits.get(id) {
            Some(hit) => hit.state != State::Open && prior.logged_state(id) != Some(hit.state),
            None => tracked.is_some_and(|tracked| tracked.pull.is_open() && !tracked.is_unresolved),
        };
        want(id, Scope::for_rules(State::Open), load.unwrap_or_default(), may_be_outcome);
    }

    let mut plan = Vec::from_iter(plan.into_values());
    plan.sort_by_key(|(urgency, _)| *urgency);
    let outcomes = plan.partition_point(|(urgency, _)| *urgency == Urgency::Outcome);
    // Room that is left in the last request goes to the pull requests that were read longest ago.
    let room = plan.len().next_multiple_of(BATCH) - plan.len();
    spare.retain(|(_, wanted)| wanted.load.comments + wanted.load.reviews <= Load::WINDOW);
    spare.sort_by_key(|(at, _)| *at);
    let spare = spare.into_iter().take(room).map(|(_, wanted)| wanted);
    Plan { wanted: plan.into_iter().map(|(_, wanted)| wanted).chain(spare).collect(), outcomes }
}

fn load(revision: &Revision, line_comments: u32, last_fetch: Option<&LastFetch>) -> Load {
    let (comments, reviews) =
        last_fetch.map_or((0, 0), |fetch| (fetch.revision.comments, fetch.revision.reviews));
    let added =
        revision.comments.saturating_sub(comments).max(revision.reviews.saturating_sub(reviews));
    Load {
        comments: revision.comments.saturating_sub(line_comments),
        reviews: revision.reviews,
        line_comments,
        // The window must reach back to a known item, and threads are always read whole.
        longest: (added + 1).max(if revision.state == State::Open { line_comments } else { 0 }),
    }
}

pub(super) fn need(summary: &Summary, prior: &Prior, cx: &Context) -> Need {
    let pull = &summary.pull;
    let Some(tracked) = prior.snapshot.get(&pull.id) else {
        let has_unlogged_close =
            lifecycle::needs_actor(pull.state, prior.logged_state(&pull.id), cx);
        let may_have_news = pull.updated_at >= cx.baseline() - UPDATE_LAG;
        return if pull.is_open() || has_unlogged_close || may_have_news {
            Need::Changed
        } else {
            Need::Nothing
        };
    };
    match &tracked.facts.last_fetch {
        Some(fetch) if fetch.revision != summary.revision => Need::Changed,
        Some(fetch) if pull.is_open() => need_while_open(summary, tracked, fetch, cx),
        Some(_) => Need::Nothing,
        None => Need::Changed,
    }
}

fn need_while_open(summary: &Summary, tracked: &Tracked, fetch: &LastFetch, cx: &Context) -> Need {
    let Tracked { facts, verdict, .. } = tracked;
    let health = &summary.health;
    let asks_github =
        verdict.grounds.is_approved && !cx.fetcher.lacks.contains(&Feature::MergeState);
    let is_allowed =
        matches!(facts.merge_state, Some((MergeState::Allowed, _))) && !facts.is_merge_state_old;
    let has_open_threads =
        facts.merge_box.as_ref().is_some_and(|merge_box| !merge_box.open_threads.is_empty());

    if facts.merge_box.is_none()
        || cx.fetcher.shows_more_than(&fetch.fetcher)
        || (health.decision, health.is_queued) != (fetch.health.decision, fetch.health.is_queued)
        || (asks_github && health.base_tip != fetch.health.base_tip)
    {
        Need::Changed
    } else if summary.is_archived {
        Need::Nothing
    } else if has_open_threads
        || (asks_github && !is_allowed)
        || (may_be_ready(summary, tracked) && cx.now - fetch.at >= REFRESH_AFTER)
        || cx.is_leftover(&summary.pull.id)
    {
        Need::Refresh
    } else {
        Need::Nothing
    }
}

/// Returns whether the pull request is ready, or may become so through its checks.
fn may_be_ready(summary: &Summary, tracked: &Tracked) -> bool {
    tracked.verdict.turn == Turn::Merge
        || (tracked.verdict.grounds.is_approved && have_checks_changed(summary, Some(tracked)))
}

fn is_promising(hit: &Hit, prior: &Prior, cx: &Context) -> bool {
    let Some(tracked) = prior.snapshot.get(&hit.id) else {
        return lifecycle::admits(&hit.id, hit.state, hit.finished_at, prior, cx);
    };
    let revision = tracked.facts.last_fetch.as_ref().map(|fetch| &fetch.revision);
    revision.is_none_or(|known| {
        (known.updated_at, known.state, known.comments) != (hit.updated_at, hit.state, hit.comments)
    })
}

fn have_checks_changed(summary: &Summary, tracked: Option<&Tracked>) -> bool {
    let kept = tracked.and_then(|tracked| tracked.facts.checks.as_ref());
    match &summary.checks {
        CheckSight::Forbidden => false,
        CheckSight::Unknown => true,
        CheckSight::Counted(counts) => {
            !counts.is_empty()
                && kept.is_none_or(|kept| {
                    kept.commit != summary.revision.head || kept.counts.as_ref() != Some(counts)
                })
        }
    }
}

/// Returns the commits whose checks are to be read, the oldest leftovers first.
///
/// Unless `all` are wanted, these are the ones whose checks changed, or failed a day ago.
pub fn runs(prior: &Prior, fetched: &Fetched, all: bool, cx: &Context) -> Vec<WantedRuns> {
    let leftovers = &cx.account.leftovers.runs;
    let wanted = watched_and_open(prior, fetched, cx).filter_map(|summary| {
        let id = &summary.pull.id;
        let commit = summary.revision.head.clone();
        let counts = match &summary.checks {
            CheckSight::Counted(counts) if !counts.is_empty() => Some(counts.clone()),
            CheckSight::Unknown => None,
            CheckSight::Counted(_) | CheckSight::Forbidden => return None,
        };
        let tracked = prior.snapshot.get(id);
        let is_due = tracked.is_some_and(|tracked| {
            let is_old =
                tracked.facts.checks.as_ref().filter(|kept| cx.now - kept.read_at >= REFRESH_AFTER);
            is_old.is_some_and(|kept| {
                tracked.verdict.ci == Some(Ci::Failing) || kept.latest.is_none()
            })
        });
        let is_read =
            fetched.runs.get(id).is_some_and(|runs| runs.commit == commit && runs.counts == counts);
        let failures = leftovers.get(id).map_or(0, |leftover| leftover.failures);
        let is_wanted = !is_read && (all || is_due || have_checks_changed(summary, tracked));
        is_wanted.then(|| WantedRuns { id: id.clone(), commit, counts, failures })
    });
    let mut wanted: Vec<_> = wanted.collect();
    wanted.sort_by_key(|wanted| {
        leftovers.get(&wanted.id).map_or(Timestamp::MAX, |leftover| leftover.since)
    });
    wanted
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
pub fn unknown(prior: &Prior, fetched: &Fetched, cx: &Context) -> Vec<NodeId> {
    let has_merge_state = !cx.fetcher.lacks.contains(&Feature::MergeState);
    let is_unknown = |summary: &&Summary| {
        let id = &summary.pull.id;
        let (mergeability, lacks_state) = match fetched.merge_answers.get(id) {
            Some(answer) => (answer.mergeability, answer.state.is_none()),
            None => (
                summary.health.mergeability,
                fetched.details(id).is_some_and(|details| details.merge_state.is_none()),
            ),
        };
        !summary.is_archived && (mergeability.is_none() || (has_merge_state && lacks_state))
    };
    watched_and_open(prior, fetched, cx)
        .filter(is_unknown)
        .map(|summary| summary.pull.id.clone())
        .collect()
}

fn watched_and_open<'a>(
    prior: &'a Prior,
    fetched: &'a Fetched,
    cx: &'a Context,
) -> impl Iterator<Item = &'a Summary> {
    fetched
        .summaries()
        .filter(|summary| summary.pull.is_open() && lifecycle::is_watched(&summary.pull, prior, cx))
}
