//! The text of `show`. What must be done comes first, and the whole story last.

mod checks;
pub mod commands;
mod threads;
mod timeline;

use crate::pull::{Aftermath, ChangedFile, Event, Release, Revert, Role, Timestamp, markdown};
use crate::query::{Group, Story};
use crate::render::{Extent, Screen, Tone, escape, join_paragraphs, status, verdict, words};
use crate::store::Standing;

const INDENT: &str = "  ";

const UNRESOLVED: &str =
    "GitHub no longer shows this pull request. The rest is what was last seen.";
const NO_FILES: &str = "GitHub did not list its files.";
const NO_TIMELINE: &str =
    "Its timeline has not been fetched. `prwatch show` without --offline fetches it.";

pub fn text(story: &Story, extent: Extent, now: Timestamp, screen: Screen) -> String {
    join_paragraphs([
        head(story, screen),
        story.open().map(|open| turn(open, now, screen)).unwrap_or_default(),
        aftermath(&story.standing, now, screen),
        section("Run next:", to_paste(&commands::next(story)), screen),
        since_your_review(story, screen),
        description(story, extent, screen),
        files(story, extent, screen),
        reviews(story, extent, now, screen),
        checks::text(story, extent, screen),
        threads::text(story, extent, now, screen),
        bots(story, extent, now, screen),
        timeline::text(story, extent, screen),
    ])
}

/// Returns what the text says that the story lacks, since its JSON does not.
pub fn caveats(story: &Story) -> Vec<String> {
    let mut caveats = Vec::new();
    if story.open().is_some_and(|open| open.verdict.details.are_checks_forbidden) {
        caveats.push("The token may not read its checks.".into());
    }
    if story.open().is_some_and(|open| open.is_unresolved) {
        caveats.push(UNRESOLVED.into());
    }
    caveats.extend(threads_without_texts(story));
    if lacks_files(story) {
        caveats.push(NO_FILES.into());
    }
    if story.timeline.is_empty() {
        caveats.push(NO_TIMELINE.into());
    }
    caveats
}

fn lacks_files(story: &Story) -> bool {
    story.texts.is_some() && story.surroundings.is_none()
}

fn threads_without_texts(story: &Story) -> Option<String> {
    let count = story.open()?.verdict.details.open_threads;
    if count == 0 || story.texts.is_some() {
        return None;
    }
    Some(format!("{}, whose text is not stored.", words::count(count, "open thread")))
}

fn head(story: &Story, screen: Screen) -> String {
    let pull = &story.standing.pull;
    let is_draft = story.open().is_some_and(|open| open.pull.is_draft);
    let state = match story.standing.outcome() {
        Some(kind) => words::wording(kind).event,
        None if is_draft => "draft",
        None => "open",
    };
    let mut facts = vec![pull.key.to_string(), state.into()];
    if let Some(profile) = &story.standing.profile {
        facts.push(format!("{} → {}", profile.branch, profile.base));
        facts.push(format!("+{} −{}", profile.additions, profile.deletions));
    }
    let labels = Vec::from_iter(story.labels().into_iter().map(|label| format!("[{label}]")));
    if !labels.is_empty() {
        facts.push(labels.join(" "));
    }
    let title = screen.prose(&pull.title);
    let title: String = title.lines().map(|it| screen.paint(it, Tone::Neutral) + "\n").collect();
    title + &screen.prose(&facts.join(" · ")) + &screen.address("", &pull.key.url())
}

fn turn(open: &Standing, now: Timestamp, screen: Screen) -> String {
    if open.is_unresolved {
        return screen.prose(UNRESOLVED);
    }
    let (heading, tone) = match Group::of(open) {
        Group::Following if !open.is_followed => ("🔭 Not your move", Tone::Neutral),
        group => status::heading(group),
    };

    let points = verdict::points(open).into_iter().map(|point| item(&point, screen));
    screen.heading(&format!("{heading} ({}):", verdict::wait(open, now)), tone)
        + &points.chain(open.note.as_ref().map(|note| screen.aside(note))).collect::<String>()
}

fn aftermath(standing: &Standing, now: Timestamp, screen: Screen) -> String {
    let (key, Aftermath { release, revert, .. }) = (&standing.pull.key, &standing.aftermath);
    let mut text = String::new();
    if let Some(Release { tag, at }) = release {
        let line = format!("Released in {tag}, {}.", words::ago(*at, now));
        text += &screen.paragraph(("🚀 ", Tone::Good), &line);
    }
    if let Some(Revert { number, merged_at, .. }) = revert {
        let line =
            format!("Reverted in {}, {}.", key.sibling(*number), words::ago(*merged_at, now));
        text += &screen.paragraph(("⏪ ", Tone::Bad), &line);
    }
    if standing.awaits_release() {
        text += &screen.prose("Not yet released.");
    } else if let Some(why) = verdict::why_no_release(standing)
        && text.is_empty()
    {
        text += &screen.prose(&format!("No release can be named, since {why}."));
    }
    if !standing.pull.is_open() {
        text.extend(standing.note.as_ref().map(|note| screen.aside(note)));
    }
    text
}

fn since_your_review(story: &Story, screen: Screen) -> String {
    let Some((sentence, ways)) = commands::to_catch_up(story) else { return String::new() };
    screen.prose(&sentence) + &to_paste(&ways).collect::<String>()
}

/// A command or an address must stay on one line to be pasted.
fn to_paste(lines: &[String]) -> impl Iterator<Item = String> {
    lines.iter().map(|line| format!("{INDENT}{}\n", escape::plain(line)))
}

/// You know what your own pull request says and changes.
fn description(story: &Story, extent: Extent, screen: Screen) -> String {
    if story.standing.role == Role::Author {
        return String::new();
    }
    section("Description:", story.description().map(|text| quote(text, extent, screen)), screen)
}

fn files(story: &Story, extent: Extent, screen: Screen) -> String {
    if story.standing.role == Role::Author {
        return String::new();
    } else if lacks_files(story) {
        return screen.prose(NO_FILES);
    }
    let shown = &story.files()[..story.files().len().min(extent.files)];
    let size = |file: &ChangedFile| format!("+{} −{}", file.additions, file.deletions);
    let width = shown.iter().map(|file| size(file).chars().count()).max().unwrap_or(0);
    let mut lines = Vec::new();
    for file in shown {
        let size = screen.paint(&format!("{:width$}", size(file)), Tone::Faint);
        let path = screen.fit_end(&extent.end_of_code(&file.path), width + 2 * INDENT.len());
        lines.push(format!("{INDENT}{size}{INDENT}{path}\n"));
    }
    lines.extend(words::more(story.file_count(), shown.len()).map(|more| item(&more, screen)));
    section(&format!("Files ({}):", story.file_count()), lines, screen)
}

fn bots(story: &Story, extent: Extent, now: Timestamp, screen: Screen) -> String {
    let mut last_words = story.bots_last_words();
    last_words.retain(|event| !is_among_reviews(story, event, extent));
    let mut lines = Vec::new();
    for event in last_words.iter().take(extent.items) {
        let deed = if event.review().is_some() { "reviewed" } else { "commented" };
        let (name, when) = (event.by.name(), words::ago(event.at, now));
        lines.push(item(&format!("🤖 {name} {deed} {when}"), screen));
        lines.extend(story.own_text(event).map(|text| quote(text, extent, screen)));
    }
    lines.extend(words::more(last_words.len(), extent.items).map(|more| item(&more, screen)));
    section("What bots last said:", lines, screen)
}

fn is_among_reviews(story: &Story, event: &Event, extent: Extent) -> bool {
    story.reviews.iter().take(extent.items).any(|review| review.id == event.id)
}

fn item(text: &str, screen: Screen) -> String {
    screen.paragraph((INDENT, Tone::Neutral), text)
}

fn section(heading: &str, lines: impl IntoIterator<Item = String>, screen: Screen) -> String {
    let lines = String::from_iter(lines);
    if lines.is_empty() { lines } else { screen.heading(heading, Tone::Neutral) + &lines }
}

fn reviews(story: &Story, extent: Extent, now: Timestamp, screen: Screen) -> String {
    let mut lines = Vec::new();
    for review in story.reviews.iter().take(extent.items) {
        let opinion = if review.is_approval() { "👍 Approved" } else { "🔧 Changes requested" };
        let (name, when) = (review.by.name(), words::ago(review.at, now));
        lines.push(item(&format!("{opinion} by {name}, {when}"), screen));
        lines.extend(story.own_text(review).map(|text| quote(text, extent, screen)));
    }
    lines.extend(words::more(story.reviews.len(), extent.items).map(|more| item(&more, screen)));
    if let Some(open) = story.open().filter(|open| !open.verdict.details.reviewers.is_empty()) {
        let names = words::list(&open.verdict.details.reviewers);
        lines.push(item(&format!("👀 Asked to review: {names}"), screen));
    }
    section("Reviews:", lines, screen)
}

/// Returns the start of what somebody wrote, as GitHub would show it.
fn quote(text: &str, extent: Extent, screen: Screen) -> String {
    // A text of many short lines is as long to read as one of few long lines.
    let max_lines = (extent.chars / 50).max(2);
    let text = extent.start_of(markdown::without_html_comments(text).trim());
    let more = text.lines().nth(max_lines).map(|_| "…");
    barred(text.lines().take(max_lines).chain(more), screen)
}

/// Every line of somebody's text starts with a bar, so none can pass for prwatch's own.
fn barred<'a>(lines: impl Iterator<Item = &'a str>, screen: Screen) -> String {
    lines.map(|line| screen.quoted("    │ ", &escape::plain(&line.replace('\t', "    ")))).collect()
}
