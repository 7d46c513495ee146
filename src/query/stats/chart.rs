//! Counting merges by day, week, month or longer.

use std::iter;

use chrono::{Datelike, NaiveDate};

use crate::args::when::Unit;

const MAX_BARS: usize = 16;

#[derive(Debug, PartialEq, Eq)]
pub struct Chart {
    pub unit: Unit,
    /// How many units each bar covers. Only years are ever grouped.
    pub step: i32,
    /// The first day of each bar, and its merges.
    pub bars: Vec<(NaiveDate, usize)>,
}

impl Chart {
    /// Counts the sorted days of `merges` in the finest unit that takes at most 16 bars.
    pub fn fitting(merges: &[NaiveDate], first: NaiveDate, last: NaiveDate) -> Self {
        let fits = |unit: &Unit| unit.shift(first, MAX_BARS as i32) > last;
        match [Unit::Day, Unit::Week, Unit::Month, Unit::Quarter, Unit::Year].into_iter().find(fits)
        {
            Some(unit) => Self::by(unit, 1, merges, first, last),
            None => Self::by(
                Unit::Year,
                (last.year() - first.year()) / MAX_BARS as i32 + 1,
                merges,
                first,
                last,
            ),
        }
    }

    pub fn by(
        unit: Unit,
        step: i32,
        merges: &[NaiveDate],
        first: NaiveDate,
        last: NaiveDate,
    ) -> Self {
        let starts =
            iter::successors(Some(unit.start(first)), |start| Some(unit.shift(*start, step)));
        let before = |day| merges.partition_point(|merge| *merge < day);
        let bar = |start| (start, before(unit.shift(start, step)) - before(start));
        Self { unit, step, bars: starts.take_while(|start| *start <= last).map(bar).collect() }
    }
}
