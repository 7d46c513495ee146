//! Moments, in the whole seconds that GitHub counts.

use std::fmt;
use std::ops::{Add, Sub};
use std::str::FromStr;

use chrono::{
    DateTime, Datelike, Local, SecondsFormat, SubsecRound, TimeDelta, TimeZone, Timelike, Utc,
};

/// How long `updatedAt` may trail the event that moved it.
pub const UPDATE_LAG: TimeDelta = TimeDelta::seconds(60);

/// A review is dormant after this long without a word or a reason.
pub const DORMANT_AFTER: TimeDelta = TimeDelta::days(30);

/// A whole second of the years 1 to 9999, so its text sorts as it does: `2026-09-10T08:00:00Z`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp(DateTime<Utc>);

impl Timestamp {
    pub const MIN: Self = Self::constant(-62_135_596_800);
    pub const EPOCH: Self = Self::constant(0);
    pub const MAX: Self = Self::constant(253_402_300_799);

    const fn constant(unix_seconds: i64) -> Self {
        Self(DateTime::from_timestamp(unix_seconds, 0).expect("within chrono's range"))
    }

    /// Reads this machine's clock. What is recorded takes GitHub's instead.
    pub fn now() -> Self {
        Self(Utc::now().trunc_subsecs(0))
    }

    pub fn new(time: DateTime<impl TimeZone>) -> Option<Self> {
        let time = time.to_utc().with_nanosecond(0)?;
        (1..=9999).contains(&time.year()).then_some(Self(time))
    }

    /// Returns the time a second later.
    pub fn next(self) -> Self {
        self + TimeDelta::seconds(1)
    }

    /// Returns the time a second earlier.
    pub fn previous(self) -> Self {
        self - TimeDelta::seconds(1)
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

/// Stops at [`Timestamp::MAX`].
impl Add<TimeDelta> for Timestamp {
    type Output = Self;

    fn add(self, span: TimeDelta) -> Self {
        self.0.checked_add_signed(span).and_then(Self::new).unwrap_or(Self::MAX)
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.to_rfc3339_opts(SecondsFormat::Secs, true))
    }
}

#[derive(Debug, thiserror::Error)]
#[error("not an RFC 3339 time")]
pub struct BadTimestamp;

impl FromStr for Timestamp {
    type Err = BadTimestamp;

    fn from_str(text: &str) -> Result<Self, BadTimestamp> {
        DateTime::parse_from_rfc3339(text).ok().and_then(Self::new).ok_or(BadTimestamp)
    }
}

serde_as_text!(Timestamp);

/// A period with both of its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Stretch {
    pub since: Timestamp,
    pub until: Timestamp,
}

/// The seconds from `since` to `until`, both included. An absent end is open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Period {
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

impl Period {
    pub fn contains(self, at: Timestamp) -> bool {
        self.since.is_none_or(|since| since <= at) && self.until.is_none_or(|until| at <= until)
    }
}
