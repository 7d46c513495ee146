//! The text of `backfill`.

use super::{Screen, words};
use crate::engine::Backfilled;

pub const INCOMPLETE: &str = "What was fetched is kept. Run the same command again for the rest.";

pub fn text(backfilled: &Backfilled, with_details: bool, screen: Screen) -> String {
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
