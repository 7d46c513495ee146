//! `report` as a web page. This lays out the charts, and `templates/report.html` draws them.

use std::borrow::Cow;
use std::io;

use askama::Template;
use chrono::{Datelike, NaiveDate, Weekday};

use super::report::{self, InFlight};
use super::verdict;
use super::{escape, plain, status, words};
use crate::args::when::Unit;
use crate::pull::Key;
use crate::query::stats::chart::Chart;
use crate::query::stats::report::{Report, Tally};
use crate::store::{Finished, Standing};

/// The distance between two days of the calendar, and the room for its labels.
const CELL: u32 = 13;
const CALENDAR_LEFT: u32 = 30;
const CALENDAR_TOP: u32 = 18;
/// A calendar is never drawn narrower than this, so that its labels fit.
const FEWEST_WEEKS: u32 = 4;
const SHADES: usize = 4;

/// The months' chart is this high, without its labels. Its width is the page's.
const BAR_HEIGHT: usize = 110;
const MOST_LABELLED_MONTHS: usize = 14;

#[derive(Template)]
#[template(path = "report.html", whitespace = "minimize")]
struct Page<'a> {
    report: &'a Report,
    calendars: Vec<Calendar>,
    months: Vec<Bar>,
    /// Each group's heading, and its pull requests with their notes.
    in_flight: Vec<(&'static str, Vec<(&'a Standing, String)>)>,
}

/// The days of up to a year, in columns of weeks.
struct Calendar {
    title: String,
    merges: usize,
    width: u32,
    months: Vec<(u32, String)>,
    days: Vec<Day>,
}

struct Day {
    x: u32,
    y: u32,
    date: NaiveDate,
    merges: usize,
    shade: usize,
}

/// A month's bar. `x`, `middle` and `width` are percentages of the chart's width.
struct Bar {
    x: f64,
    middle: f64,
    width: f64,
    height: usize,
    merges: usize,
    month: String,
    label: Option<String>,
    shows_count: bool,
}

pub fn write(
    report: &Report,
    in_flight: Option<InFlight>,
    has_charts: bool,
    out: &mut impl io::Write,
) -> io::Result<()> {
    let has_charts = has_charts && !report.merge_days.is_empty();
    let mut groups = Vec::new();
    if let Some((overview, now)) = in_flight {
        for (group, members) in overview.groups(|open| !open.is_snoozed) {
            let noted = members.into_iter().map(|open| (open, verdict::note(open, now)));
            groups.push((status::heading(group).0, noted.collect()));
        }
    }
    let page = Page {
        report,
        calendars: if has_charts { calendars(report) } else { Vec::new() },
        months: if has_charts { months(report) } else { Vec::new() },
        in_flight: groups,
    };
    page.write_into(out)?;
    out.write_all(b"\n")?;
    out.flush()
}

/// Returns one calendar for a period of about a year or less, and else one for each year,
/// newest first.
fn calendars(report: &Report) -> Vec<Calendar> {
    let (first, last) = report.days;
    let days = Chart::by(Unit::Day, 1, &report.merge_days, first, last).bars;
    let most = days.iter().map(|(_, merges)| *merges).max().unwrap_or(0).max(1);
    if days.len() <= 400 {
        return vec![calendar(String::new(), &days, first, last, most)];
    }
    let year = |days: &[(NaiveDate, usize)]| {
        let start = Unit::Year.start(days[0].0);
        calendar(
            start.year().to_string(),
            days,
            start,
            Unit::Day.shift(Unit::Year.shift(start, 1), -1),
            most,
        )
    };
    days.chunk_by(|(a, _), (b, _)| a.year() == b.year()).rev().map(year).collect()
}

fn calendar(
    title: String,
    days: &[(NaiveDate, usize)],
    first: NaiveDate,
    last: NaiveDate,
    most: usize,
) -> Calendar {
    let week =
        |date: NaiveDate| u32::try_from((date - Unit::Week.start(first)).num_weeks()).unwrap_or(0);
    let x = |date| CALENDAR_LEFT + week(date) * CELL;
    let day = |&(date, merges): &(NaiveDate, usize)| Day {
        x: x(date),
        y: CALENDAR_TOP + date.weekday().days_since(Weekday::Mon) * CELL,
        date,
        merges,
        shade: (merges * SHADES).div_ceil(most),
    };
    // A month is labelled where it begins, and the first month also if there is room.
    let has_label = |date: &NaiveDate| {
        date.day() == 1
            || (*date == days[0].0 && date.day() <= 8)
            || (*date == last && days.len() <= date.day() as usize && days[0].0.day() > 8)
    };
    let months = days.iter().map(|(date, _)| *date).filter(has_label);
    Calendar {
        title,
        merges: days.iter().map(|(_, merges)| merges).sum(),
        width: CALENDAR_LEFT + (week(last) + 3).max(FEWEST_WEEKS) * CELL,
        months: months.map(|date| (x(date), date.format("%b").to_string())).collect(),
        days: days.iter().map(day).collect(),
    }
}

fn months(report: &Report) -> Vec<Bar> {
    let bars = Chart::by(Unit::Month, 1, &report.merge_days, report.days.0, report.days.1).bars;
    let most = bars.iter().map(|(_, merges)| *merges).max().unwrap_or(0).max(1);
    let is_roomy = bars.len() <= MOST_LABELLED_MONTHS;
    let years_per_label = i32::try_from(bars.len() / 84 + 1).unwrap_or(1);
    let slot = 100.0 / bars.len().max(6) as f64;
    let busiest = bars.iter().position(|(_, merges)| *merges == most);
    let bar = |(index, (start, merges)): (usize, &(NaiveDate, usize))| Bar {
        x: slot * (index as f64 + 0.12),
        middle: (slot * (index as f64 + 0.5)).clamp(3.5, 96.5),
        width: slot * 0.76,
        height: (merges * BAR_HEIGHT).div_ceil(most),
        merges: *merges,
        month: start.format("%B %Y").to_string(),
        label: if is_roomy {
            Some(start.format("%b").to_string())
        } else {
            (start.month() == 1 && start.year() % years_per_label == 0)
                .then(|| start.year().to_string())
        },
        shows_count: (is_roomy && *merges > 0) || Some(index) == busiest,
    };
    bars.iter().enumerate().map(bar).collect()
}

/// These functions are the template's. It escapes all that they return.
impl Page<'_> {
    fn title(&self) -> String {
        report::title(self.report)
    }

    fn period(&self) -> String {
        format!("{} to {}", words::day(self.report.since), words::day(self.report.until))
    }

    fn nothing(&self) -> &'static str {
        report::NOTHING
    }

    fn plain<'t>(&self, text: &'t str) -> Cow<'t, str> {
        plain(text)
    }

    fn link(&self, key: &Key) -> String {
        escape::url(&key.url())
    }

    fn time(&self, span: &Option<chrono::TimeDelta>) -> String {
        words::column_time(*span)
    }

    fn tally(&self, tally: &Tally) -> String {
        report::tally(*tally)
    }

    fn outcome(&self, pull: &Finished) -> &'static str {
        report::outcome_word(pull)
    }

    fn merges(&self, count: &usize) -> String {
        words::count(*count, "merge")
    }

    fn finished_on(&self, pull: &Finished) -> String {
        self.date(&pull.finished_at.local().date_naive())
    }

    fn date(&self, date: &NaiveDate) -> String {
        date.format("%-d %b %Y").to_string()
    }
}
