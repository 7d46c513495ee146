//! The timeline, in which no run of bots' comments takes more than a line.

use itertools::Itertools;

use super::{Extent, INDENT, NO_TIMELINE, is_among_reviews, quote, section};
use crate::pull::{Event, EventKind, EventType};
use crate::query::Story;
use crate::render::{Screen, Tone, words};

pub(super) fn text(story: &Story, extent: Extent, screen: Screen) -> String {
    if story.timeline.is_empty() {
        return screen.prose(NO_TIMELINE);
    }
    let shown = story.latest(extent.entries);
    let heading = match story.timeline.len() - shown.len() {
        0 => "Timeline:".into(),
        more => format!("Timeline (the latest {}, after {more} more):", extent.entries),
    };
    let mut lines = Vec::new();
    let mut day = None;
    let last_words = story.bots_last_words();
    for run in shown.chunk_by(|a, b| story.is_bots_comment(a) && story.is_bots_comment(b)) {
        let event = &run[0];
        let time = event.at.local();
        if day.replace(time.date_naive()) != day {
            lines.push(
                screen.heading(&format!("{INDENT}{}", time.format("%A %-d %B %Y")), Tone::Faint),
            );
        }
        let clock = format!("{INDENT}{} ", time.format("%H:%M"));
        lines.push(screen.paragraph((&clock, Tone::Faint), &who_did_what(run)));
        if story.is_bots_comment(event) {
            continue;
        }
        let mut texts = Vec::new();
        if !is_among_reviews(story, event, extent) && !last_words.contains(&event) {
            texts.extend(story.own_text(event));
        }
        texts.extend(story.resolved_texts(event).iter().take(extent.comments).map(String::as_str));
        lines.extend(texts.into_iter().map(|text| quote(text, extent, screen)));
    }
    section(&heading, lines, screen)
}

fn who_did_what(run: &[Event]) -> String {
    if let [event] = run {
        return format!("{} {}", event.by.name(), deed(event));
    }
    let names = Vec::from_iter(run.iter().map(|event| event.by.name()).sorted().dedup());
    format!("{} commented {} times", words::names(&names), run.len())
}

fn deed(event: &Event) -> String {
    let detail = event.detail().unwrap_or_default();
    let deed = match event.public_type() {
        Some(EventType::Opened) => "opened it".into(),
        Some(EventType::Pushed) => format!("pushed {detail}"),
        Some(EventType::Commented) | None => "commented".into(),
        Some(EventType::Approved) => "approved".into(),
        Some(EventType::ChangesRequested) => "requested changes".into(),
        Some(EventType::Dismissed) => format!("dismissed {detail}'s review"),
        Some(EventType::ReviewRequested) => format!("asked {detail} to review"),
        Some(EventType::Labeled) => format!("added the label {detail}"),
        Some(EventType::Unlabeled) => format!("removed the label {detail}"),
        Some(EventType::ReadyForReview) => "marked it ready for review".into(),
        Some(EventType::ConvertedToDraft) => "made it a draft".into(),
        Some(EventType::Queued) => "added it to the merge queue".into(),
        Some(EventType::Dequeued) if detail.is_empty() => "removed it from the merge queue".into(),
        Some(EventType::Dequeued) => {
            format!("removed it from the merge queue: {}", detail.to_lowercase().replace('_', " "))
        }
        Some(EventType::Closed) => match &event.kind {
            EventKind::Closed { by_commit: Some(hash) } => {
                format!("closed it with commit {hash:.7}")
            }
            _ => "closed it".into(),
        },
        Some(EventType::Reopened) => "reopened it".into(),
        Some(EventType::Merged) => "merged it".into(),
    };
    match event.remark() {
        Some(_) if event.is_gone => deed + " (since deleted)",
        Some(remark) if remark.is_hidden => deed + " (hidden)",
        _ => deed,
    }
}
