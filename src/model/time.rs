//! Moments, in the whole seconds that GitHub counts.

use std::fmt;
use std::ops::Sub;
use std::str::FromStr;

use chrono::{
    DateTime, Datelike, Local, NaiveDate, SubsecRound, TimeDelta, TimeZone, Timelike, Utc,
};

/// A whole second of the years 1 to 9999, so its text sorts as it does: `2026-09-10T08:00:00Z`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp(DateTime<Utc>);

impl Timestamp {
    pub const MIN: Self = Self::constant(-62_135_596_800);
    pub const MAX: Self = Self::constant(253_402_300_799);

    const fn constant(unix_seconds: i64) -> Self {
        Self(DateTime::from_timestamp(unix_seconds, 0).expect("within chrono's range"))
    }

    /// This machine's clock. What is recorded takes GitHub's instead.
    pub fn now() -> Self {
        Self(Utc::now().trunc_subsecs(0))
    }

    pub fn new(time: DateTime<impl TimeZone>) -> Option<Self> {
        let time = time.to_utc().with_nanosecond(0)?;
        (1..=9999).contains(&time.year()).then_some(Self(time))
    }

    /// A second later.
    pub fn next(self) -> Self {
        Self::new(self.0 + TimeDelta::seconds(1)).unwrap_or(Self::MAX)
    }

    pub fn in_zone<Zone: TimeZone>(self, zone: &Zone) -> DateTime<Zone> {
        self.0.with_timezone(zone)
    }

    pub fn local(self) -> DateTime<Local> {
        self.in_zone(&Local)
    }
}

impl Sub for Timestamp {
    type Output = TimeDelta;

    fn sub(self, earlier: Self) -> TimeDelta {
        self.0 - earlier.0
    }
}

/// Stops at [`Timestamp::MIN`].
impl Sub<TimeDelta> for Timestamp {
    type Output = Self;

    fn sub(self, span: TimeDelta) -> Self {
        self.0.checked_sub_signed(span).and_then(Self::new).unwrap_or(Self::MIN)
    }
}

// The one spelling that GitHub sends and the log holds is read and written by hand, since chrono's
// general code for it was a fifth of the work of printing the log.
const TEMPLATE: [u8; 20] = *b"0000-00-00T00:00:00Z";
/// Where each pair of digits is: century, year, month, day, hour, minute and second.
const PAIRS: [usize; 7] = [0, 2, 5, 8, 11, 14, 17];

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (at, mut text) = (self.0.naive_utc(), TEMPLATE);
        let year = at.year().unsigned_abs();
        let pairs =
            [year / 100, year % 100, at.month(), at.day(), at.hour(), at.minute(), at.second()];
        for (place, pair) in PAIRS.into_iter().zip(pairs) {
            text[place] += (pair / 10) as u8;
            text[place + 1] += (pair % 10) as u8;
        }
        f.write_str(str::from_utf8(&text).map_err(|_| fmt::Error)?)
    }
}

fn parse_template(text: &str) -> Option<Timestamp> {
    let text: [u8; 20] = text.as_bytes().try_into().ok()?;
    if text.map(|byte| if byte.is_ascii_digit() { b'0' } else { byte }) != TEMPLATE {
        return None;
    }
    let [century, year, month, day, hour, minute, second] =
        PAIRS.map(|place| u32::from((text[place] - b'0') * 10 + (text[place + 1] - b'0')));
    let year = i32::try_from(century * 100 + year).ok().filter(|year| *year > 0)?;
    let date = NaiveDate::from_ymd_opt(year, month, day)?;
    Some(Timestamp(date.and_hms_opt(hour, minute, second)?.and_utc()))
}

#[derive(Debug, thiserror::Error)]
#[error("not an RFC 3339 time")]
pub struct BadTimestamp;

impl FromStr for Timestamp {
    type Err = BadTimestamp;

    fn from_str(text: &str) -> Result<Self, BadTimestamp> {
        let parse_any = || DateTime::parse_from_rfc3339(text).ok().and_then(Self::new);
        parse_template(text).or_else(parse_any).ok_or(BadTimestamp)
    }
}

serde_as_text!(Timestamp);

/// The seconds from `since` to `until`, both included. An absent end is open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Period {
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

#[cfg(test)]
mod tests {
    use chrono::SecondsFormat;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn it_reads_and_writes_as_chrono_does(
            text in "[0-9]{4}-[01][0-9]-[0-3][0-9]T[0-2][0-9]:[0-6][0-9]:[0-5][0-9a]Z",
        ) {
            let expected = DateTime::parse_from_rfc3339(&text).ok().and_then(Timestamp::new);
            prop_assert_eq!(text.parse::<Timestamp>().ok(), expected);
            if let Some(at) = expected {
                prop_assert_eq!(at.to_string(), at.0.to_rfc3339_opts(SecondsFormat::Secs, true));
            }
        }
    }
}
