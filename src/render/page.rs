//! `report` as a web page. This lays out the charts, and `templates/report.html` draws them.

use std::borrow::Cow;
use std::io;

use askama::Template;
use chrono::{Datelike, NaiveDate, Weekday};

use super::report::{self, InFlight};
use super::{advice, escape, plain, status, verdict, words};
use crate::args::when::Unit;
use crate::pull::{Key, Timestamp};
use crate::query::stats::chart::{Bar, Chart, Series};
use crate::query::stats::report::Report;
use crate::store::Standing;

/// The distance between two days of the calendar, and the room for its labels.
const CELL: u32 = 13;
const CALENDAR_LEFT: u32 = 30;
const CALENDAR_TOP: u32 = 18;
/// A calendar is never drawn narrower than this, so that its labels fit.
const FEWEST_WEEKS: u32 = 4;
/// A longer period gets a calendar for each year.
const MOST_DAYS: usize = 400;
const SHADES: usize = 4;

/// The months' chart is this high, without its labels. Its width is the page's.
const BAR_HEIGHT: usize = 70;
const MOST_LABELLED_MONTHS: usize = 14;

#[derive(Template)]
#[template(path = "report.html", whitespace = "minimize")]
struct Page<'a> {
    report: &'a Report,
    drawings: Vec<Drawing>,
    /// Each group's heading, and its pull requests with their notes.
    in_flight: Vec<(&'static str, Vec<(&'a Standing, String)>)>,
}

/// The charts of the merges, or of the reviews.
struct Drawing {
    noun: &'static str,
    calendars: Vec<Calendar>,
    months: Vec<Month>,
}

/// The days of up to a year, in columns of weeks.
struct Calendar {
    title: String,
    width: u32,
    months: Vec<(u32, String)>,
    days: Vec<Day>,
}

struct Day {
    x: u32,
    y: u32,
    bar: Bar,
    shade: usize,
}

/// `x`, `middle` and `width` are percentages of the chart's width.
struct Month {
    x: f64,
    middle: f64,
    width: f64,
    height: usize,
    bar: Bar,
    label: String,
    figure: String,
}

pub fn write(
    report: &Report,
    in_flight: Option<InFlight>,
    has_charts: bool,
    out: &mut impl io::Write,
) -> io::Result<()> {
    let mut page = Page { report, drawings: Vec::new(), in_flight: Vec::new() };
    for (noun, series) in [("merge", &report.merges), ("review", &report.reviews)] {
        if has_charts && !series.days.is_empty() {
            let calendars = calendars(noun, series, report.days);
            page.drawings.push(Drawing { noun, calendars, months: months(series, report.days) });
        }
    }
    if let Some((overview, now)) = in_flight {
        for (group, members) in overview.groups(|open| !open.is_snoozed) {
            let noted = members.into_iter().map(|open| (open, verdict::note(open, now)));
            page.in_flight.push((status::heading(group).0, noted.collect()));
        }
    }
    page.write_into(out)?;
    out.write_all(b"\n")?;
    out.flush()
}

/// Returns the calendars, newest first.
fn calendars(noun: &str, series: &Series, span: (NaiveDate, NaiveDate)) -> Vec<Calendar> {
    let chart = Chart::by(Unit::Day, 1, series, span);
    let total = |days: &[Bar]| words::count(days.iter().map(|day| day.count).sum(), noun);
    if chart.bars.len() <= MOST_DAYS {
        return vec![calendar(total(&chart.bars), &chart.bars, span, chart.highest())];
    }
    let mut calendars = Vec::new();
    for days in chart.bars.chunk_by(|a, b| a.start.year() == b.start.year()).rev() {
        let first = Unit::Year.start(days[0].start);
        let last = Unit::Day.shift(Unit::Year.shift(first, 1), -1);
        let title = format!("{} · {}", first.year(), total(days));
        calendars.push(calendar(title, days, (first, last), chart.highest()));
    }
    calendars
}

fn calendar(
    title: String,
    days: &[Bar],
    (first, last): (NaiveDate, NaiveDate),
    most: usize,
) -> Calendar {
    let week =
        |date: NaiveDate| u32::try_from((date - Unit::Week.start(first)).num_weeks()).unwrap_or(0);
    let x = |date| CALENDAR_LEFT + week(date) * CELL;
    let day = |bar: &Bar| Day {
        x: x(bar.start),
        y: CALENDAR_TOP + bar.start.weekday().days_since(Weekday::Mon) * CELL,
        bar: *bar,
        shade: (bar.count * SHADES).div_ceil(most),
    };
    // A month is labelled where it begins, and the first month also if there is room.
    let start = days[0].start;
    let has_label = |date: &NaiveDate| {
        date.day() == 1
            || (*date == start && date.day() <= 8)
            || (*date == last && days.len() <= date.day() as usize && start.day() > 8)
    };
    let months = days.iter().map(|day| day.start).filter(has_label);
    Calendar {
        title,
        width: CALENDAR_LEFT + (week(last) + 3).max(FEWEST_WEEKS) * CELL,
        months: months.map(|date| (x(date), date.format("%b").to_string())).collect(),
        days: days.iter().map(day).collect(),
    }
}

fn months(series: &Series, span: (NaiveDate, NaiveDate)) -> Vec<Month> {
    let chart = Chart::by(Unit::Month, 1, series, span);
    let (bars, most) = (&chart.bars, chart.highest());
    let is_roomy = bars.len() <= MOST_LABELLED_MONTHS;
    let years_per_label = i32::try_from(bars.len() / 84 + 1).unwrap_or(1);
    let slot = 100.0 / bars.len().max(6) as f64;
    let busiest = bars.iter().position(|bar| bar.count == most);

    let mut months = Vec::new();
    for (index, bar) in bars.iter().copied().enumerate() {
        let label = match (bar.start.month(), bar.start.year() % years_per_label) {
            _ if is_roomy => bar.start.format("%b").to_string(),
            (1, 0) => bar.start.year().to_string(),
            _ => String::new(),
        };
        let figure = match (bar.count, bar.is_short) {
            _ if !is_roomy && Some(index) != busiest => String::new(),
            (0, true) => "?".into(),
            (0, false) => String::new(),
            (count, true) => format!("{count}+"),
            (count, false) => count.to_string(),
        };
        months.push(Month {
            x: slot * (index as f64 + 0.12),
            middle: (slot * (index as f64 + 0.5)).clamp(3.5, 96.5),
            width: slot * 0.76,
            height: if bar.is_unknown() {
                BAR_HEIGHT
            } else {
                (bar.count * BAR_HEIGHT).div_ceil(most)
            },
            bar,
            label,
            figure,
        });
    }
    months
}

/// These functions are the template's. It escapes all that they return.
impl Page<'_> {
    fn period(&self) -> String {
        format!("{} to {}", words::day(self.report.since), words::day(self.report.until))
    }

    fn spans_months(&self) -> bool {
        self.drawings.iter().any(|drawing| drawing.months.len() > 1)
    }

    fn whose(&self) -> String {
        let accounts = self.report.coverage.accounts.iter();
        words::list(&Vec::from_iter(accounts.map(|it| words::account(&it.login, &it.host))))
    }

    fn incomplete(&self) -> Option<String> {
        advice::incomplete(&self.report.coverage)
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

    /// Says what a bar counts, for whoever points at it.
    fn tip(&self, bar: &Bar, noun: &str, date_format: &str) -> String {
        let count = match (bar.count, bar.is_short) {
            (0, true) => "not fetched".into(),
            (count, true) => format!("at least {}", words::count(count, noun)),
            (count, false) => words::count(count, noun),
        };
        format!("{}: {count}", bar.start.format(date_format))
    }

    fn date(&self, at: &Timestamp) -> String {
        at.local().format("%-d %b %Y").to_string()
    }
}
