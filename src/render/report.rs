//! `report` as text and as Markdown.

use super::screen::Row;
use super::{Screen, Tone, escape, join_paragraphs, words};
use crate::digest::{Digest, RepositoryDigest, Tally, Unit};

const MAX_BAR: usize = 40;

pub fn text(digest: &Digest, screen: Screen) -> String {
    let head = screen.heading(&title(digest), Tone::Neutral) + &screen.prose(&totals(digest));
    let chart = chart(digest).map(|(caption, bars)| {
        let bars = bars.iter().map(|bar| screen.fit(&format!("  {bar}"), 0) + "\n");
        screen.heading(&caption, Tone::Neutral) + &bars.collect::<String>()
    });
    let repositories = digest.repositories.iter().map(|repository| {
        let heading = format!("{} ({}):", repository.name, tally(repository.tally));
        screen.heading(&heading, Tone::Neutral) + &rows(repository, digest, |row| screen.row(row))
    });
    join_paragraphs([head].into_iter().chain(chart).chain(repositories))
}

pub fn markdown(digest: &Digest) -> String {
    let head = format!("## {}\n\n{}\n", title(digest), totals(digest));
    let chart = chart(digest)
        .map(|(caption, bars)| format!("{caption}\n\n```text\n{}\n```\n", bars.join("\n")));
    let repositories = digest.repositories.iter().map(|repository| {
        let (name, tally) = (escape::markdown(&repository.name), tally(repository.tally));
        format!("### {name} ({tally})\n\n{}", rows(repository, digest, |row| row.markdown()))
    });
    join_paragraphs([head].into_iter().chain(chart).chain(repositories))
}

fn title(digest: &Digest) -> String {
    format!("Pull requests from {} to {}", words::day(digest.since), words::day(digest.until))
}

fn totals(digest: &Digest) -> String {
    let Tally { merged, closed } = digest.total;
    if digest.repositories.is_empty() {
        return "Nothing was merged or closed.".into();
    }
    let median = digest.median_time_to_merge.map(words::duration);
    let median = median.map(|it| format!(" Median time to merge: {it}.")).unwrap_or_default();
    format!("{merged} merged, {closed} closed without merge.{median}")
}

fn tally(tally: Tally) -> String {
    match tally {
        Tally { merged, closed: 0 } => format!("{merged} merged"),
        Tally { merged: 0, closed } => format!("{closed} closed"),
        Tally { merged, closed } => format!("{merged} merged, {closed} closed"),
    }
}

/// A caption, and a line for each bucket.
fn chart(digest: &Digest) -> Option<(String, Vec<String>)> {
    let most = digest.buckets.iter().map(|(_, merges)| *merges).max()?.max(1);
    let label = match digest.unit {
        Unit::Day => "%a %e %b",
        Unit::Week => "%e %b",
        Unit::Month => "%b %Y",
    };
    let (digits, full) = (most.to_string().len(), MAX_BAR.min(most * 4));
    let bars = digest.buckets.iter().map(|(start, merges)| {
        let bar = "█".repeat((merges * full).div_ceil(most));
        format!("{}  {merges:>digits$} {bar}", start.format(label)).trim_end().to_owned()
    });
    Some((format!("Merges per {}:", digest.unit), bars.collect()))
}

fn rows(repository: &RepositoryDigest, digest: &Digest, format: impl Fn(&Row) -> String) -> String {
    let day = if digest.unit == Unit::Month { "%-d %b %Y" } else { "%-d %b" };
    let rows = repository.pulls.iter().map(|pull| {
        let note = format!("{} {}", pull.outcome, pull.finished_at.local().format(day));
        let (key, title) = (&pull.key, &pull.title);
        format(&Row { lead: "", key, anchor: None, title, note: &note })
    });
    rows.collect()
}
