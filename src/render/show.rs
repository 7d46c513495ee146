//! The text of `show`. What must be done comes first, and the whole story last.

use super::verdict;
use super::{Screen, Tone, escape, join_paragraphs, status, words};
use crate::engine::Story;
use crate::pull::{Discussion, Event, EventKind, EventType, Timestamp};
use crate::query::Group;
use crate::store::Open;
use crate::turn::{CheckLine, Ci, VerdictDetails};

const INDENT: &str = "  ";

const UNRESOLVED: &str =
    "GitHub no longer shows this pull request. The rest is what was last seen.";
const NO_TIMELINE: &str =
    "Its timeline has not been fetched. `prwatch show` without --offline fetches it.";

/// How much of a story to show.
#[derive(Clone, Copy)]
pub struct Extent {
    /// So many of the latest entries of the timeline.
    pub entries: usize,
    /// So many of the open threads, and of the checks that do not pass.
    pub items: usize,
    /// So many of a thread's comments: its first, and its latest.
    pub comments: usize,
    /// So many characters of each text.
    pub chars: usize,
}

impl Extent {
    pub const ALL: Self =
        Self { entries: usize::MAX, items: usize::MAX, comments: usize::MAX, chars: usize::MAX };
    pub const TERMINAL: Self = Self { entries: 20, comments: 10, chars: 700, ..Self::ALL };

    /// Returns the comments of a thread that are shown.
    pub fn comments_of<T>(self, comments: &[T]) -> impl Iterator<Item = &T> {
        let left_out = comments.len().saturating_sub(self.comments);
        comments.iter().take(1).chain(comments.iter().skip(1 + left_out))
    }

    pub fn entries_of(self, story: &Story) -> &[Event] {
        &story.timeline[story.timeline.len().saturating_sub(self.entries)..]
    }
}

pub fn text(story: &Story, extent: Extent, now: Timestamp, screen: Screen) -> String {
    let open = story.open.as_ref();
    let details = open.map(|open| &open.verdict.details);
    join_paragraphs([
        head(story, screen),
        open.map(|open| turn(open, now, screen)).unwrap_or_default(),
        details.map(|details| checks(details, extent, screen)).unwrap_or_default(),
        details.map(|details| reviews(details, screen)).unwrap_or_default(),
        threads(story, extent, now, screen),
        timeline(story, extent, screen),
    ])
}

/// Returns what the text says of the story's missing, and its JSON does not.
pub fn caveats(story: &Story) -> Vec<String> {
    let is_unresolved = story.open.as_ref().is_some_and(|open| open.is_unresolved);
    let caveats = [
        is_unresolved.then(|| UNRESOLVED.into()),
        threads_without_texts(story),
        story.timeline.is_empty().then(|| NO_TIMELINE.into()),
    ];
    caveats.into_iter().flatten().collect()
}

fn threads_without_texts(story: &Story) -> Option<String> {
    let count = story.open.as_ref()?.verdict.details.open_threads;
    (count > 0 && story.texts.is_none())
        .then(|| format!("{}, whose text is not stored.", words::count(count, "open thread")))
}

fn head(story: &Story, screen: Screen) -> String {
    let pull = &story.archived.pull;
    let is_draft = story.open.as_ref().is_some_and(|open| open.pull.is_draft);
    let state = story
        .archived
        .outcome()
        .map_or(if is_draft { "draft" } else { "open" }, |kind| words::wording(kind).event);
    let mut facts = vec![pull.key.to_string(), state.into()];
    if let Some(profile) = &story.archived.profile {
        facts.push(format!("{} → {}", profile.branch, profile.base));
        facts.push(format!("+{} −{}", profile.additions, profile.deletions));
    }
    let title = screen
        .prose(&pull.title)
        .lines()
        .map(|line| screen.paint(line, Tone::Neutral) + "\n")
        .collect::<String>();
    title + &screen.prose(&facts.join(" · ")) + &screen.address("", &pull.key.url())
}

fn turn(open: &Open, now: Timestamp, screen: Screen) -> String {
    if open.is_unresolved {
        return screen.prose(UNRESOLVED);
    }
    let (heading, tone) = status::heading(Group::of(open));

    let points = verdict::points(&open.verdict).into_iter().map(|point| item(&point, screen));
    screen.heading(&format!("{heading} ({}):", verdict::wait(open, now)), tone)
        + &points.collect::<String>()
}

fn item(text: &str, screen: Screen) -> String {
    screen.paragraph((INDENT, Tone::Neutral), text)
}

fn section(heading: &str, lines: impl Iterator<Item = String>, screen: Screen) -> String {
    let lines: String = lines.collect();
    if lines.is_empty() { lines } else { screen.heading(heading, Tone::Neutral) + &lines }
}

fn checks(details: &VerdictDetails, extent: Extent, screen: Screen) -> String {
    let check = |line: &CheckLine| {
        let (icon, state) = match line.state {
            Ci::Failing if line.is_cancelled => ("❌", "cancelled"),
            Ci::Failing => ("❌", "failed"),
            Ci::Pending | Ci::Passing => ("🟡", "pending"),
        };
        let optional = if line.is_optional { " (optional)" } else { "" };
        let link = line.url.as_ref().map(|url| screen.address("     ", url));
        item(&format!("{icon} {} {state}{optional}", line.name), screen) + &link.unwrap_or_default()
    };
    let more = words::more(details.checks.len(), extent.items).map(|more| item(&more, screen));
    section(
        "Checks that do not pass:",
        details.checks.iter().take(extent.items).map(check).chain(more),
        screen,
    )
}

fn reviews(details: &VerdictDetails, screen: Screen) -> String {
    let has_opinion =
        |name: &&String| details.objectors.contains(name) || details.approvers.contains(name);
    let commenters: Vec<_> =
        details.responders.iter().filter(|name| !has_opinion(name)).cloned().collect();
    let groups = [
        ("🔧 Changes requested by", &details.objectors),
        ("👍 Approved by", &details.approvers),
        ("💬 Comments by", &commenters),
        ("👀 Asked to review:", &details.reviewers),
    ];
    let named = groups.into_iter().filter(|(_, names)| !names.is_empty());
    section(
        "Reviews:",
        named.map(|(label, names)| item(&format!("{label} {}", words::list(names)), screen)),
        screen,
    )
}

fn threads(story: &Story, extent: Extent, now: Timestamp, screen: Screen) -> String {
    let Some(texts) = &story.texts else {
        return threads_without_texts(story).map(|line| screen.prose(&line)).unwrap_or_default();
    };
    let thread = |Discussion { path, line, comments }: &Discussion| {
        let place = line.map_or(path.clone(), |line| format!("{path}:{line}"));
        let url =
            story.archived.pull.key.url_of(comments.first().map(|first| first.anchor.as_str()));
        let mut text =
            format!("{INDENT}{}\n", screen.link(&screen.fit(&place, INDENT.len()), &url));
        let left_out = comments.len().saturating_sub(extent.comments);
        for (index, comment) in extent.comments_of(comments).enumerate() {
            if index == 1 && left_out > 0 {
                text += &format!("    … {left_out} more\n");
            }
            let byline = format!("    {}, {}:", comment.by.name(), words::ago(comment.at, now));
            text += &(screen.heading(&byline, Tone::Faint) + &quote(&comment.text, extent, screen));
        }
        text
    };
    let all = &texts.open_threads;
    let more = words::more(all.len(), extent.items).map(|more| item(&more, screen));
    section(
        &format!("Open threads ({}):", all.len()),
        all.iter().take(extent.items).map(thread).chain(more),
        screen,
    )
}

fn timeline(story: &Story, extent: Extent, screen: Screen) -> String {
    if story.timeline.is_empty() {
        return screen.prose(NO_TIMELINE);
    }
    let shown = extent.entries_of(story);
    let heading = match story.timeline.len() - shown.len() {
        0 => "Timeline:".into(),
        more => format!("Timeline (the latest {}, after {more} more):", shown.len()),
    };
    let mut day = None;
    let entry = |event: &Event| {
        let time = event.at.local();
        let is_new_day = day.replace(time.date_naive()) != day;
        let date = is_new_day.then(|| {
            screen.heading(&format!("{INDENT}{}", time.format("%A %-d %B %Y")), Tone::Faint)
        });
        let clock = format!("{INDENT}{} ", time.format("%H:%M"));
        let line = screen
            .paragraph((&clock, Tone::Faint), &format!("{} {}", event.by.name(), deed(event)));
        let text = story.texts.as_ref().and_then(|texts| texts.remarks.get(&event.id));
        date.unwrap_or_default()
            + &line
            + &text.map(|text| quote(text, extent, screen)).unwrap_or_default()
    };
    section(&heading, shown.iter().map(entry), screen)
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

/// Every line of somebody's text starts with a bar, so none can pass for prwatch's own.
fn quote(text: &str, extent: Extent, screen: Screen) -> String {
    // A text of many short lines is as long to read as one of few long lines.
    let max_lines = (extent.chars / 50).max(2);
    let text = words::cut(text.trim(), extent.chars);
    let lines = text
        .lines()
        .take(max_lines)
        .map(|line| screen.quoted("    │ ", &escape::plain(&line.replace('\t', "    "))));
    let more = text.lines().nth(max_lines).map(|_| screen.quoted("    │ ", "…"));
    lines.chain(more).collect()
}
