//! `stats` as an aligned table, as Markdown and as CSV.

use std::io::{self, Write};

use chrono::TimeDelta;
use unicode_width::UnicodeWidthStr;

use super::history::csv_error;
use super::screen::clip_start;
use super::{Screen, Tone, escape, join_paragraphs, plain, words};
use crate::stats::Spread;
use crate::stats::table::{By, Rows, Table};

const GAP: &str = "  ";
/// A pipe has no width, and its table is laid out for this one.
const USUAL_WIDTH: usize = 80;
const MAX_BAR: usize = 12;
const MIN_NAME: usize = 12;

/// The table as people read it.
struct Grid {
    header: &'static [&'static str],
    /// The first so many columns hold names. The others hold figures.
    names: usize,
    /// Each row's cells, and the figure that its bar shows.
    rows: Vec<(Vec<String>, usize)>,
    legend: &'static str,
}

impl Grid {
    fn of(table: &Table) -> Self {
        match &table.rows {
            Rows::Groups(rows) => Self {
                header: match table.by {
                    By::Month => {
                        &["Month", "Opened", "Merged", "Closed", "Open", "Response", "To merge"]
                    }
                    _ => &[
                        "Repository",
                        "Opened",
                        "Merged",
                        "Closed",
                        "Open",
                        "Response",
                        "To merge",
                    ],
                },
                names: 1,
                rows: Vec::from_iter(rows.iter().map(|row| {
                    let counts = [row.opened, row.merged, row.closed, row.open]
                        .map(|count| count.to_string());
                    let times = [row.to_first_response.median, row.to_merge.median].map(time);
                    (
                        [row.name.clone()].into_iter().chain(counts).chain(times).collect(),
                        row.opened,
                    )
                })),
                legend: "Times are medians, from being ready for review. Landed counts as merged.",
            },
            Rows::Reviewers(rows) => Self {
                header: &["Reviewer", "Reviewed", "Requests", "Median", "90% within"],
                names: 1,
                rows: Vec::from_iter(rows.iter().map(|row| {
                    let Spread { median, p90, count } = row.to_review;
                    (
                        vec![
                            row.name.clone(),
                            row.pull_requests.to_string(),
                            count.to_string(),
                            time(median),
                            time(p90),
                        ],
                        row.pull_requests,
                    )
                })),
                legend: "Times run from each request that was answered to that person's next review.",
            },
            Rows::Checks(rows) => Self {
                header: &["Check", "Repository", "Failures", "Flaky"],
                names: 2,
                rows: Vec::from_iter(rows.iter().map(|row| {
                    (
                        vec![
                            row.name.clone(),
                            row.repository.to_string(),
                            row.failures.to_string(),
                            row.flaky.to_string(),
                        ],
                        row.failures as usize,
                    )
                })),
                legend: "Failures count commits. Flaky ones then passed on the same commit.",
            },
        }
    }

    /// Returns the width of each column, with the names narrowed to fit a terminal.
    fn widths(&self, screen: Screen) -> Vec<usize> {
        let widest =
            |column: usize| self.rows.iter().map(|(cells, _)| plain(&cells[column]).width()).max();
        let mut widths: Vec<_> = self
            .header
            .iter()
            .enumerate()
            .map(|(column, title)| title.len().max(widest(column).unwrap_or(0)))
            .collect();
        while screen.width().is_some_and(|limit| total(&widths) > limit) {
            match widths[..self.names].iter_mut().filter(|width| **width > MIN_NAME).max() {
                Some(widest) => *widest -= 1,
                None => break,
            }
        }
        widths
    }

    fn line(&self, cells: &[impl AsRef<str>], widths: &[usize]) -> String {
        let cell = |(column, (cell, width)): (usize, (&dyn AsRef<str>, &usize))| {
            let cell = plain(cell.as_ref());
            let cell = clip_start(&cell, *width);
            let padding = " ".repeat(width.saturating_sub(cell.width()));
            if column < self.names {
                format!("{cell}{padding}")
            } else {
                format!("{padding}{cell}")
            }
        };
        cells
            .iter()
            .map(|cell| cell as &dyn AsRef<str>)
            .zip(widths)
            .enumerate()
            .map(cell)
            .collect::<Vec<_>>()
            .join(GAP)
    }
}

fn total(widths: &[usize]) -> usize {
    widths.iter().sum::<usize>() + GAP.len() * (widths.len() - 1)
}

/// Words a duration for a narrow column.
pub(super) fn time(span: Option<TimeDelta>) -> String {
    match span {
        None => "–".into(),
        Some(span) if span < TimeDelta::minutes(1) => "<1 minute".into(),
        Some(span) => words::duration(span),
    }
}

fn title(table: &Table) -> String {
    format!("Pull requests opened from {} to {}", words::day(table.since), words::day(table.until))
}

fn nothing(table: &Table) -> &'static str {
    match table.by {
        By::Repo | By::Month => "None were opened.",
        By::Reviewer => "No review of them is known.",
        By::Check => "No check of theirs was seen to fail.",
    }
}

pub fn text(table: &Table, screen: Screen) -> String {
    let grid = Grid::of(table);
    let title = screen.heading(&title(table), Tone::Neutral);
    let Some(most) = grid.rows.iter().map(|(_, figure)| *figure).max() else {
        return title + &screen.prose(nothing(table));
    };
    let widths = grid.widths(screen);
    let room = screen
        .width()
        .unwrap_or(USUAL_WIDTH)
        .saturating_sub(total(&widths) + GAP.len())
        .min(MAX_BAR);
    let mut lines = screen.heading(&grid.line(grid.header, &widths), Tone::Faint);
    for (cells, figure) in &grid.rows {
        let bar = (room >= 3)
            .then(|| format!("{GAP}{}", "▇".repeat((figure * room).div_ceil(most.max(1)))));
        lines += &(screen.fit(&(grid.line(cells, &widths) + &bar.unwrap_or_default()), 0) + "\n");
    }
    join_paragraphs([title, lines, screen.prose(grid.legend)])
}

pub fn markdown(table: &Table) -> String {
    let grid = Grid::of(table);
    let title = format!("**{}**\n", title(table));
    if grid.rows.is_empty() {
        return join_paragraphs([title, format!("{}\n", nothing(table))]);
    }
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let rule = (0..grid.header.len())
        .map(|column| if column < grid.names { "---" } else { "---:" }.into());
    let mut lines =
        line(grid.header.iter().map(|title| (*title).into()).collect()) + &line(rule.collect());
    lines.extend(
        grid.rows
            .iter()
            .map(|(cells, _)| line(cells.iter().map(|cell| escape::markdown(cell)).collect())),
    );
    join_paragraphs([title, lines, format!("{}\n", grid.legend)])
}

/// Writes the fields of the JSON, with each time as three columns.
pub fn csv(table: &Table, out: impl Write) -> io::Result<()> {
    let hours = |span: Option<TimeDelta>| {
        span.map(|span| format!("{:.2}", words::hours(span))).unwrap_or_default()
    };
    let spread =
        |spread: Spread| [hours(spread.median), hours(spread.p90), spread.count.to_string()];
    let (fields, times, rows): (&[&str], &[&str], Vec<Vec<String>>) = match &table.rows {
        Rows::Groups(rows) => (
            &["name", "opened", "merged", "closed", "open", "additions", "deletions"],
            &["hours_to_first_response", "hours_to_merge"],
            Vec::from_iter(rows.iter().map(|row| {
                let counts =
                    [row.opened, row.merged, row.closed, row.open].map(|count| count.to_string());
                let sizes = [row.additions, row.deletions].map(|size| size.to_string());
                [
                    &[row.name.clone()][..],
                    &counts,
                    &sizes,
                    &spread(row.to_first_response),
                    &spread(row.to_merge),
                ]
                .concat()
            })),
        ),
        Rows::Reviewers(rows) => (
            &["name", "pull_requests"],
            &["hours_to_review"],
            Vec::from_iter(rows.iter().map(|row| {
                [&[row.name.clone(), row.pull_requests.to_string()][..], &spread(row.to_review)]
                    .concat()
            })),
        ),
        Rows::Checks(_) => (
            &["name", "repo", "failures", "flaky"],
            &[],
            Grid::of(table).rows.into_iter().map(|(cells, _)| cells).collect(),
        ),
    };
    let times = times
        .iter()
        .flat_map(|time| ["median", "p90", "count"].map(|part| format!("{time}_{part}")));
    let header: Vec<_> = fields.iter().map(|field| (*field).to_owned()).chain(times).collect();
    let mut out = csv::Writer::from_writer(out);
    for row in [header].iter().chain(&rows) {
        out.write_record(row.iter().map(|cell| escape::cell(cell).into_owned()))
            .map_err(csv_error)?;
    }
    out.flush()
}
