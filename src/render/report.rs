//! `report` as text and as Markdown.

use chrono::Datelike;
use itertools::Itertools;

use super::screen::Row;
use super::{Screen, Tone, advice, escape, join_paragraphs, status, verdict, words};
use crate::args::when::Unit;
use crate::pull::{Stance, State, Timestamp};
use crate::query::stats::chart::{Bar, Chart};
use crate::query::stats::report::{Report, RepositoryReport, Tally};
use crate::query::{Overview, Subject};
use crate::store::{Finished, Reviewed};

const MAX_BAR: usize = 40;

/// The pull requests that are still open, by whose move it is, and the time of asking.
pub type InFlight<'a> = (&'a Overview, Timestamp);

pub fn text(report: &Report, in_flight: Option<InFlight>, screen: Screen) -> String {
    let mut head = screen.heading(&title(report), Tone::Neutral) + &screen.prose(&totals(report));
    head.extend(advice::incomplete(&report.coverage).map(|line| screen.prose(&line)));
    let chart = report.chart.as_ref().map(chart).map(|(caption, bars)| {
        let bars = bars.iter().map(|bar| screen.fit(&format!("  {bar}"), 0) + "\n");
        screen.heading(&caption, Tone::Neutral) + &bars.collect::<String>()
    });
    let section =
        |heading: &str, rows: String| screen.heading(&format!("{heading}:"), Tone::Neutral) + &rows;
    let sections = sections(report, in_flight, &section, &|row| screen.row(row));
    join_paragraphs([head].into_iter().chain(chart).chain(sections))
}

/// Slack knows no headings, tables or languages of code blocks, so the Markdown has none of them.
pub fn markdown(report: &Report, in_flight: Option<InFlight>) -> String {
    let mut head = format!("**{}**\n\n{}\n", title(report), totals(report));
    head.extend(advice::incomplete(&report.coverage).map(|line| format!("\n{line}\n")));
    let chart = report
        .chart
        .as_ref()
        .map(chart)
        .map(|(caption, bars)| format!("{caption}\n\n```\n{}\n```\n", bars.join("\n")));
    let section =
        |heading: &str, rows: String| format!("**{}**\n\n{rows}", escape::markdown(heading));
    let sections = sections(report, in_flight, &section, &|row| row.markdown());
    join_paragraphs([head].into_iter().chain(chart).chain(sections))
}

fn sections(
    report: &Report,
    in_flight: Option<InFlight>,
    section: &dyn Fn(&str, String) -> String,
    row: &dyn Fn(&Row) -> String,
) -> Vec<String> {
    let mut sections = Vec::new();
    for RepositoryReport { name, tally: counts, pulls } in &report.repositories {
        let rows = pulls.iter().map(|it| row(&Row::new(&it.key, &it.title, &outcome(it, report))));
        sections.push(section(&format!("{name} ({})", tally(*counts)), rows.collect()));
    }
    let mut rows = String::new();
    for Reviewed { key, title, author, at, stance } in &report.reviewed {
        let note = format!("{} {}; by {author}", stance_words(*stance), day(*at, report));
        rows += &row(&Row::new(key, title, &note));
    }
    if !rows.is_empty() {
        sections.push(section(&format!("Reviewed ({})", report.reviewed.len()), rows));
    }
    let Some((overview, now)) = in_flight else { return sections };
    for (group, members) in overview.groups(|open| !open.is_snoozed) {
        let mut rows = String::new();
        for open in &members {
            rows += &row(&Row::new(&open.pull.key, &open.pull.title, &verdict::note(open, now)));
        }
        sections.push(section(&format!("{} ({})", status::heading(group).0, members.len()), rows));
    }
    sections
}

pub(super) fn title(report: &Report) -> String {
    format!("Pull requests from {} to {}", words::day(report.since), words::day(report.until))
}

pub(super) fn nothing(report: &Report) -> &'static str {
    let is_known = report.coverage.shortfalls.iter().all(|it| it.subject != Subject::Outcomes);
    if is_known { "Nothing was merged or closed." } else { "No merge or close is known." }
}

fn totals(report: &Report) -> String {
    let mut text = match report.repositories[..] {
        [] => nothing(report).into(),
        _ => tally(report.total) + ".",
    };
    if let Some(median) = report.total.time_to_merge {
        text += &format!(" Median time to merge: {}.", words::duration(median));
    }
    if !report.reviewed.is_empty() {
        text += &format!(" {} reviewed.", report.reviewed.len());
    }
    text
}

pub(super) fn stance_words(stance: Stance) -> &'static str {
    match stance {
        Stance::Approved => "approved",
        Stance::ChangesRequested => "changes requested",
        Stance::Commented => "commented",
        Stance::Dismissed => "dismissed review",
    }
}

pub(super) fn tally(tally: Tally) -> String {
    let parts = [(tally.merged, "merged"), (tally.landed, "landed"), (tally.refused, "closed")];
    let parts = parts.iter().filter(|(count, _)| *count > 0);
    parts.map(|(count, word)| format!("{count} {word}")).join(", ")
}

pub(super) fn outcome_word(pull: &Finished) -> &'static str {
    match pull.outcome {
        _ if pull.has_landed => "landed",
        State::Merged => "merged",
        _ => "closed",
    }
}

fn outcome(pull: &Finished, report: &Report) -> String {
    format!("{} {}{}", outcome_word(pull), day(pull.finished_at, report), aftermath(pull))
}

pub(super) fn aftermath(pull: &Finished) -> String {
    let phrases = words::aftermath(pull.released_in.as_deref(), pull.reverted_by.as_ref());
    phrases.iter().map(|phrase| format!(", {phrase}")).collect()
}

fn day(at: Timestamp, report: &Report) -> String {
    let is_one_year = report.since.local().year() == report.until.local().year();
    at.local().format(if is_one_year { "%-d %b" } else { "%-d %b %Y" }).to_string()
}

/// Returns a caption, and a line for each bar.
fn chart(chart @ Chart { unit, step, bars }: &Chart) -> (String, Vec<String>) {
    let most = chart.highest();
    let label = match unit {
        Unit::Day => "%a %e %b",
        Unit::Week => "%e %b",
        Unit::Month => "%b %Y",
        Unit::Quarter | Unit::Half => "Q%q %Y",
        Unit::Year => "%Y",
    };
    let digits = most.to_string().len();
    let full = MAX_BAR.min(most * 4);
    let lines = bars.iter().map(|Bar { start, count, is_short }| {
        let (start, bar) = (start.format(label), "█".repeat((count * full).div_ceil(most)));
        match (is_short, count) {
            (true, 0) => format!("{start}  {:>digits$} not fetched", "?"),
            (true, _) => format!("{start}  {count:>digits$} {bar} or more"),
            (false, _) => format!("{start}  {count:>digits$} {bar}").trim_end().to_owned(),
        }
    });
    let each = if *step == 1 { unit.to_string() } else { format!("{step} {unit}s") };
    (format!("Merges per {each}:"), lines.collect())
}
