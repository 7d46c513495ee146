//! `report` as text and as Markdown.

use super::screen::Row;
use super::{Screen, Tone, escape, join_paragraphs, words};
use crate::stats::report::{Report, RepositoryReport, Tally, Unit};

const MAX_BAR: usize = 40;

pub fn text(report: &Report, screen: Screen) -> String {
    let head = screen.heading(&title(report), Tone::Neutral) + &screen.prose(&totals(report));
    let chart = chart(report).map(|(caption, bars)| {
        let bars = bars.iter().map(|bar| screen.fit(&format!("  {bar}"), 0) + "\n");
        screen.heading(&caption, Tone::Neutral) + &bars.collect::<String>()
    });
    let repositories = report.repositories.iter().map(|repository| {
        let heading = format!("{} ({}):", repository.name, tally(repository.tally));
        screen.heading(&heading, Tone::Neutral) + &rows(repository, report, |row| screen.row(row))
    });
    join_paragraphs([head].into_iter().chain(chart).chain(repositories))
}

pub fn markdown(report: &Report) -> String {
    let head = format!("## {}\n\n{}\n", title(report), totals(report));
    let chart = chart(report)
        .map(|(caption, bars)| format!("{caption}\n\n```text\n{}\n```\n", bars.join("\n")));
    let repositories = report.repositories.iter().map(|repository| {
        let (name, tally) = (escape::markdown(&repository.name), tally(repository.tally));
        format!("### {name} ({tally})\n\n{}", rows(repository, report, |row| row.markdown()))
    });
    join_paragraphs([head].into_iter().chain(chart).chain(repositories))
}

fn title(report: &Report) -> String {
    format!("Pull requests from {} to {}", words::day(report.since), words::day(report.until))
}

fn totals(report: &Report) -> String {
    let Tally { merged, closed } = report.total;
    if report.repositories.is_empty() {
        return "Nothing was merged or closed.".into();
    }
    let median = report.median_time_to_merge.map(words::duration);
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
fn chart(report: &Report) -> Option<(String, Vec<String>)> {
    let most = report.buckets.iter().map(|(_, merges)| *merges).max()?.max(1);
    let label = match report.unit {
        Unit::Day => "%a %e %b",
        Unit::Week => "%e %b",
        Unit::Month => "%b %Y",
    };
    let (digits, full) = (most.to_string().len(), MAX_BAR.min(most * 4));
    let bars = report.buckets.iter().map(|(start, merges)| {
        let bar = "█".repeat((merges * full).div_ceil(most));
        format!("{}  {merges:>digits$} {bar}", start.format(label)).trim_end().to_owned()
    });
    Some((format!("Merges per {}:", report.unit), bars.collect()))
}

fn rows(repository: &RepositoryReport, report: &Report, format: impl Fn(&Row) -> String) -> String {
    let day = if report.unit == Unit::Month { "%-d %b %Y" } else { "%-d %b" };
    let rows = repository.pulls.iter().map(|pull| {
        let note = format!("{} {}", pull.outcome, pull.finished_at.local().format(day));
        let (key, title) = (&pull.key, &pull.title);
        format(&Row { lead: "", key, anchor: None, title, note: &note })
    });
    rows.collect()
}
