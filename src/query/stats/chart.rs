//! Counting merges or reviews by day, week, month or longer.

use std::ops::RangeInclusive;

use chrono::{Datelike, NaiveDate};

use crate::args::when::Unit;

const MAX_BARS: i32 = 16;

/// The days on which something happened.
#[derive(Debug)]
pub struct Series {
    /// The days are in order, each once for every time.
    pub days: Vec<NaiveDate>,
    /// Outside these days, more may have happened than is known.
    pub whole_days: RangeInclusive<NaiveDate>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Chart {
    pub unit: Unit,
    /// How many units each bar covers. Only years are ever grouped.
    pub step: i32,
    pub bars: Vec<Bar>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bar {
    pub start: NaiveDate,
    pub count: usize,
    /// Some of the bar's days have not been fetched, so the true count may be higher.
    pub is_short: bool,
}

impl Bar {
    /// Such a bar must not be drawn as zero.
    pub fn is_unknown(&self) -> bool {
        self.is_short && self.count == 0
    }
}

impl Chart {
    /// Counts in the finest unit that takes at most 16 bars.
    pub fn fitting(series: &Series, (first, last): (NaiveDate, NaiveDate)) -> Self {
        let units = [Unit::Day, Unit::Week, Unit::Month, Unit::Quarter, Unit::Year];
        let (unit, step) = match units.into_iter().find(|unit| unit.shift(first, MAX_BARS) > last) {
            Some(unit) => (unit, 1),
            None => (Unit::Year, (last.year() - first.year()) / MAX_BARS + 1),
        };
        Self::by(unit, step, series, (first, last))
    }

    pub fn by(
        unit: Unit,
        step: i32,
        series: &Series,
        (first, last): (NaiveDate, NaiveDate),
    ) -> Self {
        let before = |day| series.days.partition_point(|other| *other < day);
        let mut bars = Vec::new();
        let mut start = unit.start(first);
        while start <= last {
            let next = unit.shift(start, step);
            let ends = [start.max(first), Unit::Day.shift(next, -1).min(last)];
            let is_short = !ends.iter().all(|day| series.whole_days.contains(day));
            bars.push(Bar { start, count: before(next) - before(start), is_short });
            start = next;
        }
        Self { unit, step, bars }
    }

    pub fn highest(&self) -> usize {
        self.bars.iter().map(|bar| bar.count).fold(1, usize::max)
    }
}
