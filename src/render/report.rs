//! `report` as text and as Markdown.

use chrono::Datelike;

use super::screen::Row;
use super::verdict;
use super::{Screen, Tone, escape, join_paragraphs, status, words};
use crate::args::when::Unit;
use crate::pull::{State, Timestamp};
use crate::query::Overview;
use crate::query::stats::chart::Chart;
use crate::query::stats::report::{Report, RepositoryReport, Tally};
use crate::store::{Finished, Standing};

const MAX_BAR: usize = 40;

/// The pull requests that are still open, by whose move it is, and the time of asking.
pub type InFlight<'a> = (&'a Overview, Timestamp);

pub fn text(report: &Report, in_flight: Option<InFlight>, screen: Screen) -> String {
    let head = screen.heading(&title(report), Tone::Neutral) + &screen.prose(&totals(report));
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
    let head = format!("**{}**\n\n{}\n", title(report), totals(report));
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
    let finished = |pull: &Finished| {
        row(&Row {
            lead: "",
            key: &pull.key,
            anchor: None,
            title: &pull.title,
            note: &outcome(pull, report),
        })
    };
    let repository = |group: &RepositoryReport| {
        section(
            &format!("{} ({})", group.name, tally(group.tally)),
            group.pulls.iter().map(finished).collect(),
        )
    };
    let mut sections: Vec<_> = report.repositories.iter().map(repository).collect();
    if let Some((overview, now)) = in_flight {
        let still_open = |open: &&Standing| {
            row(&Row {
                lead: "",
                key: &open.pull.key,
                anchor: None,
                title: &open.pull.title,
                note: &verdict::note(open, now),
            })
        };
        for (group, members) in overview.groups(|open| !open.is_snoozed) {
            let (heading, _) = status::heading(group);
            sections.push(section(
                &format!("{heading} ({})", members.len()),
                members.iter().map(still_open).collect(),
            ));
        }
    }
    sections
}

pub(super) fn title(report: &Report) -> String {
    format!("Pull requests from {} to {}", words::day(report.since), words::day(report.until))
}

pub(super) const NOTHING: &str = "Nothing was merged or closed.";

fn totals(report: &Report) -> String {
    if report.repositories.is_empty() {
        return NOTHING.into();
    }
    let median = report.total.time_to_merge.map(words::duration);
    let median =
        median.map(|median| format!(" Median time to merge: {median}.")).unwrap_or_default();
    format!("{}.{median}", tally(report.total))
}

pub(super) fn tally(tally: Tally) -> String {
    let parts = [(tally.merged, "merged"), (tally.landed, "landed"), (tally.refused, "closed")];
    let parts =
        parts.iter().filter(|(count, _)| *count > 0).map(|(count, word)| format!("{count} {word}"));
    parts.collect::<Vec<_>>().join(", ")
}

pub(super) fn outcome_word(pull: &Finished) -> &'static str {
    match pull.outcome {
        _ if pull.has_landed => "landed",
        State::Merged => "merged",
        _ => "closed",
    }
}

fn outcome(pull: &Finished, report: &Report) -> String {
    let is_one_year = report.since.local().year() == report.until.local().year();
    let day = if is_one_year { "%-d %b" } else { "%-d %b %Y" };
    format!("{} {}", outcome_word(pull), pull.finished_at.local().format(day))
}

/// Returns a caption, and a line for each bar.
fn chart(Chart { unit, step, bars }: &Chart) -> (String, Vec<String>) {
    let most = bars.iter().map(|(_, merges)| *merges).max().unwrap_or(0).max(1);
    let label = match unit {
        Unit::Day => "%a %e %b",
        Unit::Week => "%e %b",
        Unit::Month => "%b %Y",
        Unit::Quarter | Unit::Half => "Q%q %Y",
        Unit::Year => "%Y",
    };
    let digits = most.to_string().len();
    let full = MAX_BAR.min(most * 4);
    let lines = bars.iter().map(|(start, merges)| {
        let bar = "█".repeat((merges * full).div_ceil(most));
        format!("{}  {merges:>digits$} {bar}", start.format(label)).trim_end().to_owned()
    });
    let each = if *step == 1 { unit.to_string() } else { format!("{step} {unit}s") };
    (format!("Merges per {each}:"), lines.collect())
}
