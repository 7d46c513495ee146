//! `stats` as text, as Markdown and as CSV.

use std::io::{self, Write};

use chrono::TimeDelta;

use super::grid::{Grid, GridRow};
use super::history::csv_error;
use super::{Screen, Tone, advice, escape, join_paragraphs, words};
use crate::query::Coverage;
use crate::query::stats::table::{By, GroupRow, ReviewerRow, Rows, Table};
use crate::query::stats::{Spread, hours};
use crate::store::CheckTally;

pub fn text(table: &Table, coverage: &Coverage, screen: Screen) -> String {
    let grid = grid(table);
    let mut title = screen.heading(&title(table), Tone::Neutral);
    title.extend(caveats(table, coverage).map(|line| screen.prose(&line)));
    if grid.rows.is_empty() {
        return title + &screen.prose(nothing(table));
    }
    let legend = legend(table.by).iter().map(|line| screen.prose(line)).collect();
    join_paragraphs([title, grid.text(screen), legend])
}

pub fn markdown(table: &Table, coverage: &Coverage) -> String {
    let grid = grid(table);
    let mut title = format!("**{}**\n", title(table));
    title.extend(caveats(table, coverage).map(|line| format!("\n{line}\n")));
    if grid.rows.is_empty() {
        return join_paragraphs([title, format!("{}\n", nothing(table))]);
    }
    join_paragraphs([title, grid.markdown(), legend(table.by).join(" ") + "\n"])
}

fn title(table: &Table) -> String {
    format!("Pull requests opened from {} to {}", words::day(table.since), words::day(table.until))
}

fn caveats(table: &Table, coverage: &Coverage) -> impl Iterator<Item = String> {
    let mut caveats = Vec::from_iter(advice::incomplete(coverage));
    if table.without_details > 0 {
        let count = words::count(table.without_details, "pull request");
        caveats.push(format!("The times leave out {count} without details."));
    }
    caveats.into_iter()
}

fn nothing(table: &Table) -> &'static str {
    match table.by {
        By::Repo | By::Month if !table.complete => "None is known.",
        By::Repo | By::Month => "None were opened.",
        By::Reviewer => "No review of them is known.",
        By::Check => "No check of theirs was seen to fail.",
    }
}

/// Each line fits 80 columns, since a pipe gets no wrapping.
fn legend(by: By) -> &'static [&'static str] {
    match by {
        By::Repo | By::Month => &[
            "Times are medians, from ready for review to the first response and to the merge.",
            "A clock stops while it is a draft or closed. Landed counts as merged.",
        ],
        By::Reviewer => {
            &["Answered counts the requests that got a review. Times run from one to the other."]
        }
        By::Check => &["Failures count commits. Flaky ones then passed on the same commit."],
    }
}

fn grid(table: &Table) -> Grid {
    let group = if table.by == By::Month { "Month" } else { "Repository" };
    match &table.rows {
        Rows::Groups(rows) => Grid {
            header: vec![group, "Opened", "Merged", "Closed", "Open", "Response", "To merge"],
            names: 1,
            rows: rows.iter().map(group_row).collect(),
        },
        Rows::Reviewers(rows) => Grid {
            header: vec!["Reviewer", "Reviewed", "Answered", "Median", "90% within"],
            names: 1,
            rows: rows.iter().map(reviewer_row).collect(),
        },
        Rows::Checks(rows) => Grid {
            header: vec!["Check", "Repository", "Failures", "Flaky"],
            names: 2,
            rows: rows.iter().map(check_row).collect(),
        },
    }
}

fn group_row(row: &GroupRow) -> GridRow {
    let mut cells = name_and_counts(row);
    cells.extend([
        words::column_time(row.to_first_response.median),
        words::column_time(row.to_merge.median),
    ]);
    GridRow { cells, weight: row.opened }
}

fn name_and_counts(row: &GroupRow) -> Vec<String> {
    let counts = [row.opened, row.merged, row.closed, row.open].map(|count| count.to_string());
    [row.name.clone()].into_iter().chain(counts).collect()
}

fn reviewer_row(ReviewerRow { name, pull_requests, to_review }: &ReviewerRow) -> GridRow {
    let Spread { median, p90, count } = *to_review;
    let cells = vec![
        name.clone(),
        pull_requests.to_string(),
        count.to_string(),
        words::column_time(median),
        words::column_time(p90),
    ];
    GridRow { cells, weight: *pull_requests }
}

fn check_row(CheckTally { name, repository, failures, flaky }: &CheckTally) -> GridRow {
    let cells = vec![name.clone(), repository.to_string(), failures.to_string(), flaky.to_string()];
    GridRow { cells, weight: *failures as usize }
}

/// Writes the fields of the JSON, with each time as three columns.
pub fn csv(table: &Table, mut out: impl Write) -> io::Result<()> {
    let (header, records): (_, Vec<_>) = match &table.rows {
        Rows::Groups(rows) => (
            "name,opened,merged,closed,open,additions,deletions,\
             hours_to_first_response_median,hours_to_first_response_p90,\
             hours_to_first_response_count,\
             hours_to_merge_median,hours_to_merge_p90,hours_to_merge_count",
            rows.iter().map(group_record).collect(),
        ),
        Rows::Reviewers(rows) => (
            "name,pull_requests,hours_to_review_median,hours_to_review_p90,hours_to_review_count",
            rows.iter().map(reviewer_record).collect(),
        ),
        Rows::Checks(rows) => {
            ("name,repo,failures,flaky", rows.iter().map(|row| check_row(row).cells).collect())
        }
    };
    writeln!(out, "{header}")?;
    let mut out = csv::Writer::from_writer(out);
    for record in records {
        let cells = record.iter().map(|cell| escape::cell(cell).into_owned());
        out.write_record(cells).map_err(csv_error)?;
    }
    out.flush()
}

fn group_record(row: &GroupRow) -> Vec<String> {
    let mut cells = name_and_counts(row);
    cells.extend([row.additions.to_string(), row.deletions.to_string()]);
    cells.extend([row.to_first_response, row.to_merge].into_iter().flat_map(spread_cells));
    cells
}

fn reviewer_record(row: &ReviewerRow) -> Vec<String> {
    let mut cells = vec![row.name.clone(), row.pull_requests.to_string()];
    cells.extend(spread_cells(row.to_review));
    cells
}

fn spread_cells(Spread { median, p90, count }: Spread) -> [String; 3] {
    let cell = |span: Option<TimeDelta>| {
        span.map(|span| format!("{:.2}", hours(span))).unwrap_or_default()
    };
    [cell(median), cell(p90), count.to_string()]
}
