//! Small cases, worked out by hand.

use chrono::Utc;

use super::report::Report;
use super::table::{self, Reviewers};
use crate::args::when::Unit;
use crate::pull::{State, Timestamp};
use crate::store::{Finished, ReviewStep, StatsRow};
use crate::testing::{key, seeded, time};
use proptest::prelude::*;

use super::*;

const NOW: &str = "2026-09-10T12:00:00Z";

fn hours(spread: Spread) -> (Option<i64>, Option<i64>, usize) {
    (
        spread.median.map(|span| span.num_hours()),
        spread.p90.map(|span| span.num_hours()),
        spread.count,
    )
}

fn hour(number: i64) -> Timestamp {
    time(NOW) + TimeDelta::hours(number)
}

#[test]
fn the_percentile_is_by_nearest_rank() {
    let spread = |spans: &[i64]| hours(Spread::of(spans.iter().copied().map(TimeDelta::hours)));
    assert_eq!(spread(&[]), (None, None, 0));
    assert_eq!(spread(&[50, 2]), (Some(26), Some(50), 2));
    assert_eq!(spread(&[1, 2, 3, 4, 6, 8, 9, 10, 11, 99]), (Some(7), Some(11), 10));
    assert_eq!([4, 5, 10, 11].map(usual_rank), [None, Some(5), Some(9), Some(10)]);
}

#[test]
fn a_landing_counts_as_merged_and_times_run_from_being_ready() {
    let row = |state, has_landed, ready: Option<i64>, response: Option<i64>| StatsRow {
        later_time_as_draft: TimeDelta::zero(),
        repository: key("github.com", "octo/app", 1).repository,
        state,
        has_landed,
        opened_at: hour(0),
        ready_at: ready.map(hour),
        finished_at: (state != State::Open).then(|| hour(30)),
        first_response: response.map(TimeDelta::hours),
        additions: 10,
        deletions: 1,
        has_details: ready.is_some(),
    };
    let stats_rows = [
        row(State::Merged, false, Some(20), Some(2)),
        row(State::Closed, true, Some(0), None),
        row(State::Merged, false, None, None),
        row(State::Closed, false, Some(0), Some(4)),
        row(State::Open, false, Some(0), None),
    ];
    let [row] = &table::by_repository(&stats_rows)[..] else { panic!("expected one row") };
    assert_eq!((row.opened, row.merged, row.closed, row.open, row.additions), (5, 3, 1, 1, 50));
    assert_eq!(
        [row.to_first_response, row.to_merge].map(hours),
        [(Some(3), Some(4), 2), (Some(20), Some(30), 2)]
    );
    assert_eq!(table::by_month(&stats_rows, &Utc)[0].name, "2026-09");
}

#[test]
fn each_request_is_timed_to_that_persons_next_review() {
    let step = |(at, name, is_review): (i64, &str, bool)| ReviewStep {
        at: hour(at),
        reviewer: name.into(),
        is_review,
    };
    let mut reviewers = Reviewers::default();
    reviewers.add(
        &[(0, "carol", false), (0, "dave", false), (2, "carol", true), (3, "carol", true)]
            .map(step),
    );
    reviewers.add(
        &[
            (0, "carol", true),
            (1, "ghost", true),
            (4, "carol", false),
            (10, "carol", true),
            (11, "carol", false),
        ]
        .map(step),
    );
    reviewers.add(&[]);
    let rows: Vec<_> = reviewers
        .into_rows()
        .into_iter()
        .map(|row| (row.name, row.pull_requests, hours(row.to_review)))
        .collect();
    assert_eq!(
        rows,
        [("carol".into(), 2, (Some(4), Some(6), 2)), ("ghost".into(), 1, (None, None, 0))]
    );
}

fn finished(repository: &str, outcome: State, days_ago: i64, hours_open: i64) -> Finished {
    let finished_at = hour(-24 * days_ago);
    Finished {
        key: key("github.com", repository, 1),
        title: String::new(),
        outcome,
        has_landed: false,
        opened_at: finished_at - TimeDelta::hours(hours_open),
        finished_at,
        first_response: None,
        has_details: false,
    }
}

fn report(pulls: &[Finished], days: i64) -> Report {
    Report::new(pulls.into(), hour(-24 * days), hour(0), hour(0), &Utc)
}

#[test]
fn a_reports_median_is_of_merges_alone() {
    let landed = Finished { has_landed: true, ..finished("a/b", State::Closed, 1, 400) };
    let pulls = [
        finished("a/b", State::Closed, 1, 500),
        landed,
        finished("a/b", State::Merged, 1, 2),
        finished("a/b", State::Merged, 1, 10),
    ];
    let total = report(&pulls, 7).total;
    assert_eq!(
        (total.merged, total.landed, total.refused, total.time_to_merge),
        (2, 1, 1, Some(TimeDelta::hours(6)))
    );
    assert_eq!(report(&pulls[..2], 7).total.time_to_merge, None);
}

#[test]
fn the_unit_suits_the_period() {
    let pulls = [finished("a/b", State::Merged, 0, 1)];
    let chart = |days| report(&pulls, days).chart.map(|chart| (chart.unit, chart.bars.len()));
    let expected = [
        None,
        Some((Unit::Day, 8)),
        Some((Unit::Week, 5)),
        Some((Unit::Month, 13)),
        Some((Unit::Month, 13)),
    ];
    assert_eq!([6, 7, 30, 365, 36_500].map(chart), expected);
}

#[test]
fn the_busiest_repository_comes_first() {
    let pulls = ["b/b", "c/c", "a/a", "c/c"].map(|name| finished(name, State::Merged, 1, 1));
    let names: Vec<_> =
        report(&pulls, 7).repositories.into_iter().map(|repository| repository.name).collect();
    assert_eq!(names, ["c/c", "a/a", "b/b"]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_chart_has_2_to_16_bars_that_hold_every_merge(
        days in prop_oneof![7..600i64, 600..40_000i64],
        shares in prop::collection::vec(0..=100i64, 1..5),
    ) {
        let merge = |share| finished("a/b", State::Merged, days * share / 100, 1);
        let pulls: Vec<_> = shares.iter().map(merge).collect();
        let bars = report(&pulls, days).chart.unwrap().bars;
        prop_assert!((2..=16).contains(&bars.len()), "{} bars", bars.len());
        prop_assert_eq!(bars.iter().map(|(_, merges)| merges).sum::<usize>(), pulls.len());
    }
}
