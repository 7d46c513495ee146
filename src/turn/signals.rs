//! What labels, titles and leaving the merge queue mean.

use super::Hold;
use crate::pull::{ActorRole, ActorRoles, Event, EventKind, Timeline};

const STALE_WORDS: [&str; 3] = ["stale", "rotten", "inactive"];
const DO_NOT_MERGE: [&str; 3] = ["do not merge", "dont merge", "dnm"];
const NEGATIONS: [&str; 6] = ["no", "not", "never", "ignore", "exempt", "skip"];

/// Returns whether the event is a pull request's leaving the merge queue in order to be merged.
pub fn leaves_to_be_merged(event: &Event) -> bool {
    let EventKind::Dequeued { reason: Some(reason), .. } = &event.kind else { return false };
    reason.eq_ignore_ascii_case("merged")
}

/// Returns the reason in words, if the event is a removal from the queue that you did not want.
pub fn ejection(event: &Event, roles: &ActorRoles) -> Option<String> {
    let EventKind::Dequeued { reason, .. } = &event.kind else { return None };
    if leaves_to_be_merged(event) || roles.role(&event.by) == ActorRole::You {
        return None;
    }
    Some(match reason.as_deref().unwrap_or_default().to_lowercase().as_str() {
        "" => "no reason given".into(),
        "manual" => "manual removal".into(),
        "failed_checks" => "failed checks".into(),
        other => other.replace('_', " "),
    })
}

/// Returns the events in which a bot put on a stale label that is still there.
pub fn stale_labels<'a>(
    timeline: &'a Timeline,
    labels: &'a [String],
    roles: &ActorRoles,
) -> impl Iterator<Item = &'a Event> {
    labels.iter().filter_map(move |label| {
        let kind = EventKind::Labeled(label.clone());
        let event = timeline.events.iter().rfind(|event| event.kind == kind)?;
        let is_stale = event.by.name() == "stale[bot]" || names_staleness(label);
        if is_stale && roles.role(&event.by) == ActorRole::Bot { Some(event) } else { None }
    })
}

fn names_staleness(label: &str) -> bool {
    let words = Words::of(label);
    words.has_any(&STALE_WORDS) && !words.has_any(&NEGATIONS)
}

pub(super) fn names_work_in_progress(label: &str) -> bool {
    Words::of(label).has_any(&["wip", "work in progress"])
}

pub(super) fn is_titled_work_in_progress(title: &str) -> bool {
    Words::of(title).begins_with_any(&["wip"])
}

pub(super) fn names_wait_for_author(label: &str) -> bool {
    let words = Words::of(label);
    words.has_any(&["author"]) && words.has_any(&["waiting", "awaiting", "needs"])
}

pub(super) fn hold(title: &str, labels: &[String]) -> Option<Hold> {
    if let Some(label) = labels.iter().find(|label| names_hold(label)) {
        Some(Hold::Label(label.clone()))
    } else if Words::of(title).begins_with_any(&DO_NOT_MERGE) {
        Some(Hold::Title)
    } else {
        None
    }
}

fn names_hold(label: &str) -> bool {
    let words = Words::of(label);
    words.has_any(&DO_NOT_MERGE)
        || (words.has_any(&["hold", "blocked"]) && !words.has_any(&["no", "not"]))
}

/// The runs of letters in a text, in lower case, with a space before and after each.
struct Words(String);

impl Words {
    fn of(text: &str) -> Self {
        let text = text.replace(['\'', '’'], "").to_lowercase();
        let words = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        Self(format!(" {} ", Vec::from_iter(words).join(" ")))
    }

    fn has_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.0.contains(&format!(" {phrase} ")))
    }

    fn begins_with_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.0.starts_with(&format!(" {phrase} ")))
    }
}

#[test]
fn a_hold_is_told_by_whole_words() {
    for label in ["do-not-merge/hold", "🚫 Don’t Merge", "S-blocked", "On Hold", "DNM"] {
        assert_eq!(hold("", &[label.into()]), Some(Hold::Label(label.into())));
    }
    let harmless = ["release-blocker", "not blocked", "threshold"].map(String::from);
    for title in ["Hold the lock", "Wipe it, and do not merge maps", "dnmasq: bump"] {
        assert_eq!(hold(title, &harmless), None, "{title}");
    }
    assert_eq!(hold("[DO NOT MERGE] Try it", &harmless), Some(Hold::Title));
}
