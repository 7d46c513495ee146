//! What `follow`, `snooze` and `backfill` say that they have done.

use super::{Screen, status, verdict, words};
use crate::engine::Backfilled;
use crate::pull::{Key, Role, Timestamp};
use crate::store::Standing;

pub fn followed(standing: &Standing, screen: Screen) -> String {
    let key = &standing.pull.key;
    if standing.role == Role::Author {
        return screen.prose(&format!("{key} is your own, so prwatch watches it already."));
    }
    let standing = Standing { role: Role::Follower, ..standing.clone() };
    let mut text = screen.prose("Following:");
    text += &status::row(&standing, &verdict::points(&standing).join(", "), screen);
    text.extend(standing.note.as_ref().map(|note| screen.aside(note)));
    text
}

pub fn unfollowed(key: &Key) -> String {
    format!("You no longer follow {key}.")
}

pub fn snoozed(key: &Key, until: Option<Timestamp>) -> String {
    match until {
        Some(until) => format!(
            "{key} is snoozed until {}, or its next news.",
            until.local().format("%A %-d %B %Y, %H:%M")
        ),
        None => format!("{key} is snoozed until its next news."),
    }
}

pub fn woken(key: &Key) -> String {
    format!("{key} is not snoozed now.")
}

pub const BACKFILL_IS_INCOMPLETE: &str =
    "What was fetched is kept. Run the same command again for the rest.";

pub fn backfilled(backfilled: &Backfilled, with_details: bool, screen: Screen) -> String {
    let Backfilled { merged, closed, landed, detailed, reviewed, gone, .. } = *backfilled;
    let mut lines = vec![match (merged + closed, landed) {
        (0, 0) => "No older merges or closes were added to the log.".into(),
        (_, 0) => format!("Added to the log: {merged} merged, {closed} closed without merge."),
        _ => format!(
            "Added to the log: {merged} merged, {closed} closed without merge. \
             Found to have landed though closed: {landed}."
        ),
    }];
    if with_details {
        lines.push(format!("Fetched the details of {}.", words::count(detailed, "pull request")));
    }
    if reviewed > 0 {
        lines.push(format!("Fetched your reviews of {}.", words::count(reviewed, "pull request")));
    }
    if gone > 0 {
        lines.push(format!("GitHub no longer shows {}.", words::count(gone, "pull request")));
    }
    lines.iter().map(|line| screen.prose(line)).collect()
}
