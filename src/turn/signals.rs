//! What labels, and leaving the merge queue, mean.

use crate::pull::{ActorRole, ActorRoles, Event, EventKind, Timeline};

const STALE_WORDS: [&str; 3] = ["stale", "rotten", "inactive"];
const NEGATIONS: [&str; 6] = ["no", "not", "never", "ignore", "exempt", "skip"];

/// Returns whether the event is a pull request's leaving the merge queue in order to be merged.
pub fn leaves_to_be_merged(event: &Event) -> bool {
    let EventKind::Dequeued { reason: Some(reason), .. } = &event.kind else { return false };
    reason.eq_ignore_ascii_case("merged")
}

/// Returns the reason in words, if the event is a removal from the queue that you did not want.
pub fn ejection(event: &Event, roles: &ActorRoles) -> Option<String> {
    let EventKind::Dequeued { reason, .. } = &event.kind else { return None };
    let words = match reason.as_deref().unwrap_or_default().to_lowercase().as_str() {
        "" => "no reason given".into(),
        "manual" => "manual removal".into(),
        "failed_checks" => "failed checks".into(),
        other => other.replace('_', " "),
    };
    (!leaves_to_be_merged(event) && roles.role(&event.by) != ActorRole::You).then_some(words)
}

/// Returns the events in which a bot put on a stale label that is still there.
pub fn stale_labels<'a>(
    timeline: &'a Timeline,
    labels: &'a [String],
    roles: &ActorRoles,
) -> impl Iterator<Item = &'a Event> {
    labels.iter().filter_map(move |label| {
        let event = timeline
            .events
            .iter()
            .rfind(|event| matches!(&event.kind, EventKind::Labeled(name) if name == label))?;
        let is_stale = event.by.name() == "stale[bot]" || names_staleness(label);
        (is_stale && roles.role(&event.by) == ActorRole::Bot).then_some(event)
    })
}

fn names_staleness(label: &str) -> bool {
    let has_any = |list: &[&str]| words_of(label).iter().any(|word| list.contains(&&**word));
    has_any(&STALE_WORDS) && !has_any(&NEGATIONS)
}

pub(super) fn names_work_in_progress(label: &str) -> bool {
    let words = words_of(label);
    words.iter().any(|word| word == "wip")
        || words.windows(3).any(|words| words == ["work", "in", "progress"])
}

fn words_of(label: &str) -> Vec<String> {
    let words = label.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}
