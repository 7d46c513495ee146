//! The text of `follow`.

use super::{Screen, status, verdict};
use crate::pull::{Key, Role};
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
