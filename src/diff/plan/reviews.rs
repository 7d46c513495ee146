//! Which of the reviews must be fetched.

use log::debug;

use super::need::{Need, REFRESH_AFTER};
use crate::diff::{Context, Snapshot, Stored, watching};
use crate::pull::{Listing, ReviewHit, Scope, SizeHint, State, Wanted};

/// Those that ask you by name, or that you reviewed, come before those that ask only your teams.
pub fn reviews(stored: &Stored, listing: &Listing, cx: &Context) -> Vec<Wanted> {
    let hits = listing.reviews.as_ref();
    let mut needed = Vec::new();
    for (id, hit) in hits.into_iter().flatten() {
        if let Some(need) = need(hit, stored.watched.get(id), cx) {
            let size_hint = SizeHint {
                comments: hit.comments.unwrap_or(0),
                reviews: hit.reviews,
                line_comments: hit.comments.unwrap_or(0),
                longest: 0,
            };
            needed.push((hit.asks_only_your_teams, id, need, size_hint));
        }
    }
    for (id, watched) in &stored.watched {
        if watching::outlasts_search(watched) && hits.is_none_or(|hits| !hits.contains_key(id)) {
            needed.push((false, id, Need::Unlisted, SizeHint::default()));
        }
    }
    needed.sort_by_key(|(is_of_teams, _, need, _)| (*need == Need::Daily, *is_of_teams));

    let mut wanted = Vec::new();
    for (_, id, need, size_hint) in needed {
        let name = stored.name_of(id, listing).unwrap_or_else(|| id.0.clone());
        debug!("{name}: fetching the details of a review: {need}");
        let failures = cx.account.leftovers.reviews.get(id).map_or(0, |leftover| leftover.failures);
        wanted.push(Wanted {
            id: id.clone(),
            scope: Scope::for_rules(State::Open),
            size_hint,
            failures,
        });
    }
    wanted
}

fn need(hit: &ReviewHit, watched: Option<&Snapshot>, cx: &Context) -> Option<Need> {
    let Some(watched) = watched else {
        // Search can show a finished pull request as open for a while.
        return Some(Need::Unread).filter(|_| hit.state == State::Open);
    };
    let Some(fetch) = watched.facts.last_fetch.as_ref().filter(|_| !watched.is_unresolved) else {
        return Some(Need::Unread);
    };
    if !hit.matches(&fetch.revision) {
        Some(Need::Changed)
    } else if watched.verdict.listed_review().is_some() && cx.now - fetch.at >= REFRESH_AFTER {
        Some(Need::Daily)
    } else {
        None
    }
}
