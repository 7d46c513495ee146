//! `WHEN`: times as people type them. Written here because the usual crates read `3m` as minutes.

use std::str::FromStr;

use chrono::{Datelike, Days, Months, NaiveDate, NaiveTime, TimeDelta, TimeZone, Utc, Weekday};

use crate::model::{Period, Timestamp};

const SPELLINGS: &str = "use a span (12h, 30d, 2w, 6mo, 1y), today, yesterday, a weekday, \
                         a date (2026-09-01) or an RFC 3339 time (2026-09-01T08:00:00Z)";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    Ago(TimeDelta),
    MonthsAgo(u32),
    DaysBack(u8),
    /// The latest such day, today included.
    Weekday(Weekday),
    Date(NaiveDate),
    Moment(Timestamp),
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
    #[error("it is too long ago; {SPELLINGS}")]
    TooLong,
    #[error("it is not a time; {SPELLINGS}")]
    Unknown,
}

impl FromStr for When {
    type Err = BadWhen;

    fn from_str(text: &str) -> Result<Self, BadWhen> {
        let text = text.trim().to_ascii_lowercase();
        match text.as_str() {
            "today" => Ok(Self::DaysBack(0)),
            "yesterday" => Ok(Self::DaysBack(1)),
            text => (text.parse().map(Self::Weekday))
                .or_else(|_| text.parse().map(Self::Moment))
                .or_else(|_| date(text).unwrap_or_else(|| span(text))),
        }
    }
}

/// `None` unless the text is three numbers with separators between them.
fn date(text: &str) -> Option<Result<When, BadWhen>> {
    let parts: Vec<_> = text.split(['-', '/', '.']).collect();
    let [year, month, day] = parts[..] else { return None };
    let number = |part: &str| part.parse::<u16>().ok().filter(|_| !part.starts_with('+'));
    let date =
        NaiveDate::from_ymd_opt(number(year)?.into(), number(month)?.into(), number(day)?.into());
    Some(match date.filter(|date| date.year() > 0) {
        _ if year.len() != 4 => Err(BadWhen::YearLast),
        date => date.map(When::Date).ok_or(BadWhen::NoSuchDate),
    })
}

fn span(text: &str) -> Result<When, BadWhen> {
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = &text[..text.len() - unit.len()];
    if digits.is_empty() {
        return Err(BadWhen::Unknown);
    }
    let count: u32 = digits.parse().map_err(|_| BadWhen::TooLong)?;
    let when = match unit.strip_suffix(" ago").unwrap_or(unit).trim() {
        "" => return Err(BadWhen::NoUnit(count)),
        "m" => return Err(BadWhen::MonthsOrMinutes(count)),
        "min" | "mins" | "minute" | "minutes" => When::Ago(TimeDelta::minutes(count.into())),
        "h" | "hr" | "hrs" | "hour" | "hours" => When::Ago(TimeDelta::hours(count.into())),
        "d" | "day" | "days" => When::Ago(TimeDelta::days(count.into())),
        "w" | "wk" | "wks" | "week" | "weeks" => When::Ago(TimeDelta::weeks(count.into())),
        "mo" | "mos" | "month" | "months" => When::MonthsAgo(count),
        "y" | "yr" | "yrs" | "year" | "years" => When::MonthsAgo(count.saturating_mul(12)),
        _ => return Err(BadWhen::Unknown),
    };
    match when {
        When::Ago(span) if span.num_days() > 365_000 => Err(BadWhen::TooLong),
        When::MonthsAgo(12_001..) => Err(BadWhen::TooLong),
        when => Ok(when),
    }
}

impl When {
    /// The first and the last second that it names, with days as they are in `zone`.
    fn resolve(self, now: Timestamp, zone: &impl TimeZone) -> (Timestamp, Timestamp) {
        let today = now.in_zone(zone).date_naive();
        let back = |days: u32| today - Days::new(days.into());
        let day = match self {
            Self::Moment(at) => return (at, at),
            Self::Ago(span) => return (now - span, now - span),
            Self::MonthsAgo(months) => {
                let at = now.in_zone(&Utc).checked_sub_months(Months::new(months));
                let at = at.and_then(Timestamp::new).unwrap_or(Timestamp::MIN);
                return (at, at);
            }
            Self::DaysBack(days) => back(days.into()),
            Self::Weekday(weekday) => back(today.weekday().days_since(weekday)),
            Self::Date(date) => date,
        };
        let next = day.succ_opt().and_then(|next| start_of(next, zone));
        let last = next.map_or(Timestamp::MAX, |next| next - TimeDelta::seconds(1));
        (start_of(day, zone).unwrap_or(Timestamp::MIN), last)
    }
}

/// Where daylight saving repeats midnight the day starts at the first, and where it skips
/// midnight, at the first hour that exists.
fn start_of(day: NaiveDate, zone: &impl TimeZone) -> Option<Timestamp> {
    let local = |hours| {
        let times =
            zone.from_local_datetime(&(day.and_time(NaiveTime::MIN) + TimeDelta::hours(hours)));
        // chrono's local zone has the two in the order of their offsets, not of time.
        times.clone().earliest().min(times.latest())
    };
    (0..=24).find_map(local).and_then(Timestamp::new)
}

/// The start of the seven local days that end with `until`.
pub fn week_before(until: Timestamp, zone: &impl TimeZone) -> Timestamp {
    let end = until.next().in_zone(zone).naive_local();
    let start = start_of(end.date() - Days::new(7), zone).filter(|_| end.time() == NaiveTime::MIN);
    start.unwrap_or(until - TimeDelta::days(7))
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("--since ({since}) is after --until ({until})")]
pub struct Reversed {
    since: Timestamp,
    until: Timestamp,
}

/// From the start of `since` to the end of `until`.
pub fn period(
    since: Option<When>,
    until: Option<When>,
    now: Timestamp,
    zone: &impl TimeZone,
) -> Result<Period, Reversed> {
    let since = since.map(|when| when.resolve(now, zone).0);
    let until = until.map(|when| when.resolve(now, zone).1);
    match (since, until) {
        (Some(since), Some(until)) if since > until => Err(Reversed { since, until }),
        _ => Ok(Period { since, until }),
    }
}

#[cfg(test)]
mod tests;
