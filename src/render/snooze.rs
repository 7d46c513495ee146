//! The text of `snooze`.

use crate::pull::{Key, Timestamp};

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
