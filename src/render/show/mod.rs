//! The text of `show`. What must be done comes first, and the whole story last.

mod checks;
mod threads;
mod timeline;

use crate::pull::{Profile, Timestamp, markdown};
use crate::query::Group;
use crate::query::Story;
use crate::render::verdict;
use crate::render::{Extent, Screen, Tone, escape, join_paragraphs, status, words};
use crate::store::Standing;
use crate::turn::SinceReview;

const INDENT: &str = "  ";

const UNRESOLVED: &str =
    "GitHub no longer shows this pull request. The rest is what was last seen.";
const NO_TIMELINE: &str =
    "Its timeline has not been fetched. `prwatch show` without --offline fetches it.";

pub fn text(story: &Story, extent: Extent, now: Timestamp, screen: Screen) -> String {
    join_paragraphs([
        head(story, screen),
        story.open().map(|open| turn(open, now, screen)).unwrap_or_default(),
        since_your_review(story, screen),
        reviews(story, extent, now, screen),
        checks::text(story, extent, screen),
        threads::text(story, extent, now, screen),
        timeline::text(story, extent, screen),
    ])
}

/// Returns what the text says that the story lacks, since its JSON does not.
pub fn caveats(story: &Story) -> Vec<String> {
    let is_unresolved = story.open().is_some_and(|open| open.is_unresolved);
    let is_forbidden = story.open().is_some_and(|open| open.verdict.details.are_checks_forbidden);
    let caveats = [
        is_forbidden.then(|| "The token may not read its checks.".into()),
        is_unresolved.then(|| UNRESOLVED.into()),
        threads_without_texts(story),
        story.timeline.is_empty().then(|| NO_TIMELINE.into()),
    ];
    caveats.into_iter().flatten().collect()
}

fn threads_without_texts(story: &Story) -> Option<String> {
    let count = story.open()?.verdict.details.open_threads;
    (count > 0 && story.texts.is_none())
        .then(|| format!("{}, whose text is not stored.", words::count(count, "open thread")))
}

fn head(story: &Story, screen: Screen) -> String {
    let pull = &story.standing.pull;
    let is_draft = story.open().is_some_and(|open| open.pull.is_draft);
    let state = story
        .standing
        .outcome()
        .map_or(if is_draft { "draft" } else { "open" }, |kind| words::wording(kind).event);
    let mut facts = vec![pull.key.to_string(), state.into()];
    if let Some(profile) = &story.standing.profile {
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

fn since_your_review(story: &Story, screen: Screen) -> String {
    let Some((sentence, ways)) = how_to_catch_up(story) else { return String::new() };
    // A command or an address must stay on one line to be pasted.
    let lines = ways.iter().map(|way| format!("{INDENT}{}\n", escape::plain(way)));
    screen.prose(&sentence) + &lines.collect::<String>()
}

/// Says what was pushed since your last review, with the address or the commands that show just
/// that.
pub fn how_to_catch_up(story: &Story) -> Option<(String, Vec<String>)> {
    let SinceReview { reviewed_commit: reviewed, commits, is_rewritten } =
        story.since_your_review.as_ref()?;
    let Profile { commit: head, base, .. } = story.standing.profile.as_ref()?;
    let since = format!("since your review of {reviewed:.7}");
    Some(if *is_rewritten {
        let [reviewed, head, base] = [reviewed, head, base].map(|word| escape::shell_word(word));
        let commands = vec![
            format!("git fetch origin refs/heads/{base} {reviewed} {head}"),
            format!("git range-diff origin/{base} {reviewed:.12} {head:.12}"),
        ];
        (format!("It was force-pushed {since}. In a clone, this shows what changed:"), commands)
    } else if *commits > 0 {
        let address = format!(
            "{}/compare/{reviewed:.12}...{head:.12}",
            story.standing.pull.key.repository.url
        );
        (format!("{} {since}:", words::count(*commits, "commit")), vec![escape::url(&address)])
    } else {
        (format!("Nothing was pushed {since}."), Vec::new())
    })
}

fn item(text: &str, screen: Screen) -> String {
    screen.paragraph((INDENT, Tone::Neutral), text)
}

fn section(heading: &str, lines: impl Iterator<Item = String>, screen: Screen) -> String {
    let lines: String = lines.collect();
    if lines.is_empty() { lines } else { screen.heading(heading, Tone::Neutral) + &lines }
}

fn reviews(story: &Story, extent: Extent, now: Timestamp, screen: Screen) -> String {
    let mut lines = Vec::new();
    for review in story.reviews.iter().take(extent.items) {
        let opinion = if review.is_approval() { "👍 Approved" } else { "🔧 Changes requested" };
        lines.push(item(
            &format!("{opinion} by {}, {}", review.by.name(), words::ago(review.at, now)),
            screen,
        ));
        lines.extend(story.own_text(review).map(|text| quote(text, extent, screen)));
    }
    lines.extend(words::more(story.reviews.len(), extent.items).map(|more| item(&more, screen)));
    if let Some(open) = story.open().filter(|open| !open.verdict.details.reviewers.is_empty()) {
        lines.push(item(
            &format!("👀 Asked to review: {}", words::list(&open.verdict.details.reviewers)),
            screen,
        ));
    }
    section("Reviews:", lines.into_iter(), screen)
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
