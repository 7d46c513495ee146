//! How kinds, counts and durations are put into words.

use chrono::TimeDelta;

use super::Tone;
use crate::model::{Kind, Timestamp};

pub(super) struct Wording {
    pub icon: &'static str,
    pub heading: &'static str,
    /// What happened, in a line of the history.
    pub event: &'static str,
    pub tone: Tone,
}

pub(super) fn wording(kind: Kind) -> Wording {
    use Tone::{Bad, Caution, Good, Neutral};
    let (icon, heading, event, tone) = match kind {
        Kind::Merged => ("✅", "Merged", "merged", Good),
        Kind::Closed => ("⛔", "Closed without merge", "closed", Bad),
        Kind::ChangesRequested => ("🔧", "Changes requested", "changes requested", Caution),
        Kind::CiFailed => ("❌", "Checks failed", "checks failed", Bad),
        Kind::Conflict => ("💥", "Has conflicts", "has conflicts", Bad),
        Kind::Approved => ("👍", "Approved", "approved", Good),
        Kind::Commented => ("💬", "New comments", "comment", Neutral),
        Kind::Reopened => ("🔁", "Reopened", "reopened", Neutral),
        Kind::CiRecovered => ("💚", "Checks pass again", "checks pass again", Good),
        Kind::ConflictResolved => ("🤝", "Conflicts resolved", "conflicts resolved", Good),
        Kind::Archived => ("📦", "Repository archived", "repository archived", Caution),
        Kind::Stale => ("⏳", "Became stale", "became stale", Caution),
        Kind::Unresolved => ("❓", "Could not resolve", "could not resolve", Caution),
        Kind::New => ("🆕", "Newly noticed", "newly noticed", Neutral),
    };
    Wording { icon, heading, event, tone }
}

/// `1 day`, `2 days`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Rounded, in the largest unit that still says enough.
pub(super) fn duration(span: TimeDelta) -> String {
    const DAY: usize = 86_400;
    let seconds = usize::try_from(span.num_seconds()).unwrap_or(0);
    let rounded = |unit: usize| (seconds + unit / 2) / unit;
    if seconds < 60 {
        return "under a minute".into();
    }
    [("minute", 60, 60), ("hour", 3600, 24), ("day", DAY, 100), ("month", DAY * 1461 / 48, 24)]
        .into_iter()
        .find(|(_, unit, limit)| rounded(*unit) < *limit)
        .map_or_else(
            || count(rounded(DAY * 1461 / 4), "year"),
            |(noun, unit, _)| count(rounded(unit), noun),
        )
}

pub fn ago(then: Timestamp, now: Timestamp) -> String {
    if now - then < TimeDelta::minutes(1) {
        return "just now".into();
    }
    format!("{} ago", duration(now - then))
}

/// A local day: `1 September 2026`.
pub fn day(at: Timestamp) -> String {
    at.local().format("%-d %B %Y").to_string()
}

/// `carol`, `carol and dave`, `carol, dave and erin`, `carol, dave and 2 others`.
pub(super) fn names(names: &[&str]) -> String {
    match names {
        [] => String::new(),
        [only] => (*only).into(),
        [first, second, _, _, ..] => format!("{first}, {second} and {} others", names.len() - 2),
        [most @ .., last] => format!("{} and {last}", most.join(", ")),
    }
}

pub(super) fn unresolved(number: usize) -> Option<String> {
    let subject = count(number, "pull request");
    (number > 0).then(|| format!("{subject} could not be resolved. Each check tries again."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_take_a_fitting_unit() {
        let hours = TimeDelta::hours;
        for (span, expected) in [
            (hours(-3), "under a minute"),
            (TimeDelta::seconds(60), "1 minute"),
            (TimeDelta::seconds(3590), "1 hour"),
            (hours(23), "23 hours"),
            (hours(24), "1 day"),
            (hours(161), "7 days"),
            (TimeDelta::days(99), "99 days"),
            (TimeDelta::days(180), "6 months"),
            (TimeDelta::days(800), "2 years"),
        ] {
            assert_eq!(duration(span), expected);
        }
    }

    #[test]
    fn long_lists_of_names_are_counted() {
        assert_eq!(names(&["a"]), "a");
        assert_eq!(names(&["a", "b", "c"]), "a, b and c");
        assert_eq!(names(&["a", "b", "c", "d"]), "a, b and 2 others");
    }
}
