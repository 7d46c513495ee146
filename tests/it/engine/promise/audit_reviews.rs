//! What is news of another's pull request, by the fake's state alone.

use std::collections::BTreeMap;

use crate::fake::{Deed, World};

pub const AUTHOR: &str = "erin";

/// Returns each kind that applies now and dates from after `baseline`, with its cause and time.
pub fn news(index: usize, world: &World, baseline: i64) -> BTreeMap<(String, String), i64> {
    let pull = &world[index];
    let mut found = BTreeMap::new();
    let is_yours = |deed: &Deed| deed.by == world.viewer;
    if !pull.is_open() || world.repositories[pull.repository].is_archived {
        return found;
    }

    if pull.asked.contains(&world.viewer) && !pull.is_queued {
        let place =
            pull.events.iter().rposition(|deed| deed.what == "ReviewRequestedEvent").unwrap();
        found.insert(
            ("review_requested".into(), format!("events_{index}_{place}")),
            pull.events[place].at,
        );
    }
    if let Some(review) = pull.reviews.iter().rposition(is_yours) {
        let dismisses =
            |deed: &Deed| deed.what == "ReviewDismissedEvent" && deed.text == review.to_string();
        if let Some(place) = pull.events.iter().position(dismisses) {
            found.insert(
                ("review_dismissed".into(), format!("events_{index}_{place}")),
                pull.events[place].at,
            );
        }
        let mut word = (pull.reviews[review].at, format!("reviews_{index}_{review}"));
        if let Some(place) = pull.comments.iter().rposition(is_yours) {
            word = word.max((pull.comments[place].at, format!("comments_{index}_{place}")));
        }
        let comments = pull.comments.iter().filter(|deed| deed.by == AUTHOR).map(|deed| deed.at);
        let answered_at = comments.fold(pull.pushed_at(), i64::max);
        if found.is_empty() && answered_at > word.0 && pull.reviews[review].what != "APPROVED" {
            found.insert(("review_answered".into(), word.1), answered_at);
        }
    }
    found.retain(|_, at| *at > baseline);
    found
}
