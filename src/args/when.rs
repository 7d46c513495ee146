//! `WHEN`: times as people type them. Written here because the usual crates read `3m` as minutes.

use std::str::FromStr;

use chrono::{
    Datelike, Days, Month, Months, NaiveDate, NaiveTime, TimeDelta, TimeZone, Utc, Weekday,
};
use itertools::Itertools;

use crate::pull::{Period, Timestamp};

const SPELLINGS: &str = "use a span (12h, 30d, 2w, 6mo, 1y), today, yesterday, a weekday, \
                         last week, a period (july, 2026-09, Q3, 2026-H2, 2026), a date \
                         (2026-09-01) or an RFC 3339 time (2026-09-01T08:00:00Z)";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    /// A length of time. It lies on the side of now that the command looks to.
    Span(Span),
    Ago(Span),
    /// So many days, weeks, months or years after the current one.
    Relative(Unit, i8),
    Weekday(Weekday),
    MonthName(Month),
    /// The quarter or half that begins so many months into a year that is not named.
    PartOfYear(Unit, u32),
    /// The day, month, quarter, half or year that starts at this date.
    Calendar(Unit, NaiveDate),
    Moment(Timestamp),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    Exact(TimeDelta),
    Months(u32),
}

/// A unit of the local calendar. Weeks begin on Monday.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Unit {
    Day,
    Week,
    Month,
    Quarter,
    Half,
    Year,
}

impl Unit {
    /// Returns the first day of the unit that holds `day`.
    pub fn start(self, day: NaiveDate) -> NaiveDate {
        let first_of_month = day - Days::new(day.day0().into());
        match self {
            Self::Day => day,
            Self::Week => day - Days::new(day.weekday().days_since(Weekday::Mon).into()),
            Self::Month => first_of_month,
            Self::Quarter => first_of_month - Months::new(day.month0() % 3),
            Self::Half => first_of_month - Months::new(day.month0() % 6),
            Self::Year => first_of_month - Months::new(day.month0()),
        }
    }

    /// Returns the first day of the unit `count` units after the one that holds `day`.
    pub fn shift(self, day: NaiveDate, count: i32) -> NaiveDate {
        let start = self.start(day);
        let months = |each: u32| {
            let months = Months::new(each * count.unsigned_abs());
            if count < 0 { start - months } else { start + months }
        };
        match self {
            Self::Day => start + TimeDelta::days(count.into()),
            Self::Week => start + TimeDelta::weeks(count.into()),
            Self::Month => months(1),
            Self::Quarter => months(3),
            Self::Half => months(6),
            Self::Year => months(12),
        }
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadWhen {
    #[error("it has no unit; write {0}d for days, {0}h for hours, or a date such as 2026-01-01")]
    NoUnit(u32),
    #[error("it could be months or minutes; write {0}mo or {0}min")]
    MonthsOrMinutes(u32),
    #[error("day and month could be in either order; write the year first, as in 2026-02-01")]
    YearLast,
    #[error("there is no such date; write year, month and day, as in 2026-09-01")]
    NoSuchDate,
    #[error("it is too far away; {SPELLINGS}")]
    TooLong,
    #[error("it is not a time; {SPELLINGS}")]
    Unknown,
}

impl FromStr for When {
    type Err = BadWhen;

    fn from_str(text: &str) -> Result<Self, BadWhen> {
        let text = text.to_ascii_lowercase().split_whitespace().join(" ");
        relative(&text)
            .or_else(|| year_or_part(&text))
            .or_else(|| text.parse().ok().map(Self::Weekday))
            .or_else(|| text.parse().ok().map(Self::MonthName))
            .or_else(|| text.parse().ok().map(Self::Moment))
            .map(Ok)
            .or_else(|| calendar(&text))
            .unwrap_or_else(|| match text.strip_suffix(" ago") {
                Some(text) => span(text).map(Self::Ago),
                None => span(&text).map(Self::Span),
            })
    }
}

fn relative(text: &str) -> Option<When> {
    let (count, unit) = match text.split_once([' ', '-']).unwrap_or((text, "")) {
        ("yesterday", "") => (-1, "day"),
        ("today", "") => (0, "day"),
        ("tomorrow", "") => (1, "day"),
        ("last", unit) => (-1, unit),
        ("this", unit) => (0, unit),
        ("next", unit) => (1, unit),
        _ => return None,
    };
    Some(When::Relative(unit.parse().ok()?, count))
}

/// Reads `2026`, `2026-h2`, `q3 2026` and `q3`.
fn year_or_part(text: &str) -> Option<When> {
    const JOINTS: [char; 3] = ['-', ' ', '/'];
    let (year, part) = if text.starts_with(['q', 'h']) {
        let (part, rest) = text.split_at_checked(2)?;
        (rest.trim_start_matches(JOINTS), part)
    } else {
        let (year, rest) = text.split_at_checked(4)?;
        (year, rest.trim_start_matches(JOINTS))
    };
    let (unit, months) = match part {
        "" => (Unit::Year, 0),
        "h1" => (Unit::Half, 0),
        "h2" => (Unit::Half, 6),
        "q1" => (Unit::Quarter, 0),
        "q2" => (Unit::Quarter, 3),
        "q3" => (Unit::Quarter, 6),
        "q4" => (Unit::Quarter, 9),
        _ => return None,
    };
    if year.is_empty() {
        return Some(When::PartOfYear(unit, months));
    }
    // A smaller number is likelier to be a span that lacks its unit.
    let year = year.parse().ok().filter(|year| (1970..=9999).contains(year))?;
    Some(When::Calendar(unit, NaiveDate::from_ymd_opt(year, months + 1, 1)?))
}

/// Returns `None` unless the text is a year and a month, or three numbers.
fn calendar(text: &str) -> Option<Result<When, BadWhen>> {
    let parts: Vec<_> = text.split(['-', '/', '.']).collect();
    let (unit, year, month, day) = match parts[..] {
        [year, month] if year.len() == 4 || month.len() == 4 => (Unit::Month, year, month, "1"),
        [year, month, day] => (Unit::Day, year, month, day),
        _ => return None,
    };
    if text.contains('+') {
        return None;
    }
    let number = |part: &str| part.parse::<u16>().ok();
    let date =
        NaiveDate::from_ymd_opt(number(year)?.into(), number(month)?.into(), number(day)?.into());
    Some(match date.filter(|date| date.year() > 0) {
        _ if year.len() != 4 => Err(BadWhen::YearLast),
        date => date.map(|date| When::Calendar(unit, date)).ok_or(BadWhen::NoSuchDate),
    })
}

/// Splits `30 days` into its number and its unit.
fn count_and_unit(text: &str) -> Result<(u32, &str), BadWhen> {
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit());
    match &text[..text.len() - unit.len()] {
        "" => Err(BadWhen::Unknown),
        digits => Ok((digits.parse().map_err(|_| BadWhen::TooLong)?, unit.trim())),
    }
}

fn exact(count: u32, unit: &str) -> Option<TimeDelta> {
    let span = match unit {
        "s" | "sec" | "secs" | "second" | "seconds" => TimeDelta::seconds,
        "m" | "min" | "mins" | "minute" | "minutes" => TimeDelta::minutes,
        "h" | "hr" | "hrs" | "hour" | "hours" => TimeDelta::hours,
        "d" | "day" | "days" => TimeDelta::days,
        "w" | "wk" | "wks" | "week" | "weeks" => TimeDelta::weeks,
        _ => return None,
    };
    Some(span(count.into()))
}

fn span(text: &str) -> Result<Span, BadWhen> {
    let (count, unit) = count_and_unit(text)?;
    let span = match unit {
        "" => return Err(BadWhen::NoUnit(count)),
        "m" => return Err(BadWhen::MonthsOrMinutes(count)),
        "mo" | "mos" | "month" | "months" => Span::Months(count),
        "y" | "yr" | "yrs" | "year" | "years" => Span::Months(count.saturating_mul(12)),
        _ => Span::Exact(exact(count, unit).ok_or(BadWhen::Unknown)?),
    };
    match span {
        Span::Exact(span) if span.num_days() > 365_000 => Err(BadWhen::TooLong),
        Span::Months(12_001..) => Err(BadWhen::TooLong),
        span => Ok(span),
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a duration from one second to one year, with its unit: 90s, 30m or 2h")]
pub struct BadDuration;

/// Parses a `DURATION`. No wait is measured in months, so here `m` means minutes.
pub fn duration(text: &str) -> Result<std::time::Duration, BadDuration> {
    let text = text.trim().to_ascii_lowercase();
    let span = count_and_unit(&text).ok().and_then(|(count, unit)| exact(count, unit));
    let span = span.filter(|span| !span.is_zero() && span.num_days() <= 366);
    span.and_then(|span| span.to_std().ok()).ok_or(BadDuration)
}

/// The side of now on which a span, a weekday or a month's name lies.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Past,
    Future,
}

impl Span {
    fn from(self, now: Timestamp, side: Side) -> Timestamp {
        let utc = now.in_zone(&Utc);
        match (self, side) {
            (Self::Exact(span), Side::Past) => now - span,
            (Self::Exact(span), Side::Future) => now + span,
            (Self::Months(count), Side::Past) => {
                Timestamp::new(utc - Months::new(count)).unwrap_or(Timestamp::MIN)
            }
            (Self::Months(count), Side::Future) => {
                Timestamp::new(utc + Months::new(count)).unwrap_or(Timestamp::MAX)
            }
        }
    }
}

impl When {
    /// Returns when the named time begins, for a command that looks ahead.
    pub fn start_ahead(self, now: Timestamp, zone: &impl TimeZone) -> Timestamp {
        self.resolve(now, Side::Future, zone).0
    }

    /// Returns the first and the last second that are named, with days as they are in `zone`.
    fn resolve(self, now: Timestamp, side: Side, zone: &impl TimeZone) -> (Timestamp, Timestamp) {
        let today = now.in_zone(zone).date_naive();
        let moment = |at| (at, at);
        // Looking back includes the current weekday or month, and looking ahead does not.
        let nearest = |unit: Unit, back: u32, cycle: i32| {
            let ahead = if side == Side::Future { cycle } else { 0 };
            (unit, unit.shift(today, ahead - back.cast_signed()))
        };
        let (unit, first) = match self {
            Self::Moment(at) => return moment(at),
            Self::Span(span) => return moment(span.from(now, side)),
            Self::Ago(span) => return moment(span.from(now, Side::Past)),
            Self::Relative(unit, count) => (unit, unit.shift(today, count.into())),
            Self::Weekday(weekday) => nearest(Unit::Day, today.weekday().days_since(weekday), 7),
            Self::MonthName(month) => {
                nearest(Unit::Month, (today.month() + 12 - month.number_from_month()) % 12, 12)
            }
            Self::PartOfYear(unit, months) => {
                let back = (today.month0() + 12 - months) % 12;
                (unit, nearest(Unit::Month, back, 12).1)
            }
            Self::Calendar(unit, first) => (unit, first),
        };
        let next = start_of(unit.shift(first, 1), zone);
        let last = next.map_or(Timestamp::MAX, Timestamp::previous);
        (start_of(first, zone).unwrap_or(Timestamp::MIN), last)
    }
}

/// Returns the first second of a local day, also where daylight saving skips or repeats midnight.
fn start_of(day: NaiveDate, zone: &impl TimeZone) -> Option<Timestamp> {
    // Only the way from UTC to local time is never ambiguous, and every offset is in quarter hours.
    let earliest = day.and_time(NaiveTime::MIN).and_utc() - TimeDelta::hours(16);
    let mut quarters = (0..4 * 56).map(|quarter| earliest + TimeDelta::minutes(15 * quarter));
    quarters.find(|at| at.with_timezone(zone).date_naive() >= day).and_then(Timestamp::new)
}

/// Returns the start of a default period that ends with `until`. Whole days stay whole.
pub fn default_start(length: Span, until: Timestamp, zone: &impl TimeZone) -> Timestamp {
    let end = until.next().in_zone(zone).date_naive();
    let first = match length {
        Span::Exact(span) => end - span,
        Span::Months(count) => end - Months::new(count),
    };
    match start_of(first, zone) {
        Some(start) if start_of(end, zone) == Some(until.next()) => start,
        _ => length.from(until, Side::Past),
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("--since ({since}) is after --until ({until})")]
pub struct Reversed {
    since: Timestamp,
    until: Timestamp,
}

/// Returns the period from the start of `since` to the end of `until`.
pub fn period(
    since: Option<When>,
    until: Option<When>,
    now: Timestamp,
    zone: &impl TimeZone,
) -> Result<Period, Reversed> {
    let since = since.map(|when| when.resolve(now, Side::Past, zone).0);
    let until = until.map(|when| when.resolve(now, Side::Past, zone).1);
    match (since, until) {
        (Some(since), Some(until)) if since > until => Err(Reversed { since, until }),
        _ => Ok(Period { since, until }),
    }
}

#[cfg(test)]
mod tests;
