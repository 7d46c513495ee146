//! How kinds, counts and durations are put into words.

use chrono::TimeDelta;

use super::Tone;
use crate::diff::{Delta, Kind};
use crate::pull::{Host, Key, Timestamp};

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
        Kind::Landed => ("🛬", "Landed", "landed", Good),
        Kind::Reverted => ("⏪", "Reverted", "reverted", Bad),
        Kind::Released => ("🚀", "Released", "released", Good),
        Kind::Closed => ("⛔", "Closed without merge", "closed", Bad),
        Kind::ChangesRequested => ("🔧", "Changes requested", "changes requested", Caution),
        Kind::CiFailed => ("❌", "Checks failed", "checks failed", Bad),
        Kind::Conflict => ("💥", "Has conflicts", "has conflicts", Bad),
        Kind::Dequeued => {
            ("🚫", "Removed from the merge queue", "removed from the merge queue", Bad)
        }
        Kind::MarkedStale => ("🚩", "Marked stale by a bot", "marked stale", Caution),
        Kind::Dismissed => ("🙅", "Approval dismissed", "dismissed", Caution),
        Kind::NeedsYourReview => ("👀", "Needs your review", "your review requested", Caution),
        Kind::ReviewRequested => ("👀", "Asked to review", "asked to review", Caution),
        Kind::ReviewAnswered => ("📨", "Answered your review", "your review answered", Caution),
        Kind::ReviewDismissed => {
            ("🙅", "Your approval was dismissed", "your approval dismissed", Caution)
        }
        Kind::Approved => ("👍", "Approved", "approved", Good),
        Kind::Ready => ("🟢", "Ready to merge", "ready to merge", Good),
        Kind::Commented => ("💬", "New comments", "comment", Neutral),
        Kind::BotReview => ("🤖", "Reviewed by a bot", "reviewed", Neutral),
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

/// Returns a delta's `detail` as it reads beside "by" and the actor.
pub(super) fn detail(delta: &Delta) -> Option<String> {
    let detail = delta.detail.as_deref()?;
    Some(match delta.kind {
        Kind::Closed if delta.actor.is_some() => detail.replacen("by ", "with ", 1),
        Kind::Released | Kind::Reverted => format!("in {detail}"),
        Kind::Dismissed => format!("{detail}'s approval"),
        Kind::MarkedStale => format!("label {detail}"),
        _ => detail.into(),
    })
}

/// Says what happened, such as `checks failed: lint` or `merged by carol`.
pub(super) fn event(delta: &Delta) -> String {
    let idle = delta.idle_since.map(|since| duration(delta.occurred_at - since));
    let before_detail = match delta.kind {
        Kind::Closed | Kind::Landed | Kind::Released | Kind::Reverted => " ",
        _ => ": ",
    };
    let mut text = String::from(wording(delta.kind).event);
    for (joint, part) in
        [(" by ", &delta.actor), (before_detail, &detail(delta)), (" after ", &idle)]
    {
        text.extend(part.iter().flat_map(|part| [joint, part]));
    }
    text
}

/// Says what became of a pull request that went in.
pub(super) fn aftermath(released_in: Option<&str>, reverted_by: Option<&Key>) -> Vec<String> {
    let release = released_in.map(|tag| format!("released in {tag}"));
    let revert = reverted_by.map(|key| format!("reverted in #{}", key.number));
    release.into_iter().chain(revert).collect()
}

/// Adds whose pull request it is, unless it is your own or the author is the one who acted.
pub(super) fn with_author(delta: &Delta, text: String) -> String {
    match &delta.author {
        Some(author) if text.is_empty() => format!("opened by {author}"),
        Some(author) if delta.actor.as_ref() != Some(author) => {
            format!("{text}; opened by {author}")
        }
        _ => text,
    }
}

/// Says how many of `total` things are left out when only `shown` are listed.
pub fn more(total: usize, shown: usize) -> Option<String> {
    if total > shown { Some(format!("… and {} more", total - shown)) } else { None }
}

/// Returns at most so many characters of a text. The last is an ellipsis if any are left out.
pub fn cut(text: &str, chars: usize) -> String {
    match text.chars().nth(chars) {
        Some(_) => text.chars().take(chars.saturating_sub(1)).chain(['…']).collect(),
        None => text.into(),
    }
}

/// Returns `1 day` or `2 days`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Rounds a span to the largest unit that still says enough.
pub(super) fn duration(span: TimeDelta) -> String {
    const DAY: usize = 86_400;
    let seconds = usize::try_from(span.num_seconds()).unwrap_or(0);
    let rounded = |unit: usize| (seconds + unit / 2) / unit;
    if seconds < 60 {
        return "under a minute".into();
    }
    let month = DAY * 1461 / 48;
    for (noun, unit, limit) in
        [("minute", 60, 60), ("hour", 3600, 24), ("day", DAY, 61), ("month", month, 24)]
    {
        if rounded(unit) < limit {
            return count(rounded(unit), noun);
        }
    }
    count(rounded(12 * month), "year")
}

/// Words a duration for a narrow column.
pub(super) fn column_time(span: Option<TimeDelta>) -> String {
    match span {
        None => "–".into(),
        Some(span) if span < TimeDelta::minutes(1) => "<1 minute".into(),
        Some(span) => duration(span),
    }
}

pub fn ago(then: Timestamp, now: Timestamp) -> String {
    if now - then < TimeDelta::minutes(1) {
        return "just now".into();
    }
    format!("{} ago", duration(now - then))
}

/// Returns `mona`, or `mona on ghe.example.com` off github.com.
pub(super) fn account(login: &str, host: &Host) -> String {
    if *host == Host::github() { login.into() } else { format!("{login} on {host}") }
}

/// Returns a local day, such as `1 September 2026`.
pub fn day(at: Timestamp) -> String {
    at.local().format("%-d %B %Y").to_string()
}

/// Returns `carol`, `carol and dave`, or `carol, dave and erin`.
pub(super) fn list(items: &[impl AsRef<str>]) -> String {
    match &items.iter().map(AsRef::as_ref).collect::<Vec<_>>()[..] {
        [] => String::new(),
        [only] => (*only).into(),
        [most @ .., last] => format!("{} and {last}", most.join(", ")),
    }
}

/// Like [`list`], but a long list ends as `carol, dave, erin and 2 others`.
pub(super) fn names(names: &[impl AsRef<str>]) -> String {
    match names {
        [first, second, third, _, _, ..] => list(&[
            first.as_ref(),
            second.as_ref(),
            third.as_ref(),
            &count(names.len() - 3, "other"),
        ]),
        _ => list(names),
    }
}

pub(super) fn unresolved(number: usize) -> Option<String> {
    if number == 0 {
        return None;
    }
    Some(format!(
        "{} could not be resolved. Each check tries again.",
        count(number, "pull request")
    ))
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
            (TimeDelta::days(60), "60 days"),
            (TimeDelta::days(61), "2 months"),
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
        assert_eq!(names(&["a", "b", "c", "d", "e"]), "a, b, c and 2 others");
    }
}
