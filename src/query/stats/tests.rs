//! Small cases, worked out by hand.

use chrono::Utc;

use super::report::Report;
use super::table::{self, Reviewers};
use crate::args::when::Unit;
use crate::pull::{Host, State, Stretch, Timestamp};
use crate::query::{Coverage, Gap, Shortfall, Subject};
use crate::store::{Finished, ReviewStep, StatsRow};
use crate::testing::{key, seeded, time};
use crate::turn::Finale;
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
    let usual = |count| Spread::of((1..=count).map(TimeDelta::hours)).longest_usual();
    assert_eq!(
        [4, 5, 10, 11].map(|count| usual(count).map(|it| it.num_hours())),
        [None, Some(5), Some(9), Some(10)]
    );
}

#[test]
fn a_landing_counts_as_merged_and_times_run_from_being_ready() {
    let row = |state, has_landed, ready: Option<i64>, response: Option<i64>| StatsRow {
        paused: TimeDelta::zero(),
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

/// Returns the hours that carol's reviews took. Each step of the story takes an hour.
fn hours_to_review(story: &str) -> Vec<i64> {
    let mut finale = Finale::default();
    let mut steps = Vec::new();
    for (word, at) in story.split(' ').zip((0..).map(hour)) {
        steps.push((
            at,
            match word {
                "ask" => ReviewStep::Asked("carol".into()),
                "withdraw" => ReviewStep::Withdrawn(Some("carol".into())),
                "withdraw_another" => ReviewStep::Withdrawn(Some("dave".into())),
                "review" => ReviewStep::Reviewed("carol".into()),
                switch => ReviewStep::Switch(switch.parse().unwrap()),
            },
        ));
        if word == "merged" {
            finale.finished_at = Some(at);
        }
    }
    let mut reviewers = Reviewers::default();
    reviewers.add(&steps, finale);
    let Spread { median, count, .. } = reviewers.into_rows()[0].to_review;
    vec![median.unwrap_or_default().num_hours(); count]
}

#[test]
fn a_review_answers_the_latest_request_and_its_clock_stops_for_drafts_and_closes() {
    for (story, expected) in [
        ("ask withdraw_another review review", &[2][..]),
        ("ask ask review ask review", &[1, 1]),
        ("ask withdraw review", &[]),
        ("ask merged review", &[]),
        ("ask closed review reopened", &[]),
        ("ask closed converted_to_draft reopened ready_for_review review", &[2]),
        ("ask withdraw_another ready_for_review review", &[1]),
        ("ask withdraw_another review ready_for_review", &[2]),
    ] {
        assert_eq!(hours_to_review(story), expected, "{story}");
    }
}

fn finished(repository: &str, outcome: State, days_ago: i64, hours_open: i64) -> Finished {
    let finished_at = hour(-24 * days_ago);
    Finished {
        released_in: None,
        reverted_by: None,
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
    report_with(pulls, days, Coverage::default())
}

fn report_with(pulls: &[Finished], days: i64, coverage: Coverage) -> Report {
    let period = Stretch { since: hour(-24 * days), until: hour(0) };
    Report::new(pulls.into(), Vec::new(), period, coverage, hour(0), &Utc)
}

#[test]
fn a_bar_whose_days_were_not_all_fetched_is_short() {
    let lacking = |gap| Shortfall {
        host: Host::github(),
        login: None,
        is_left: false,
        subject: Subject::Outcomes,
        gap,
    };
    let shortfalls = [Gap::Before(hour(-24 * 6)), Gap::After(hour(-24))].map(lacking).into();
    let coverage = Coverage { shortfalls, ..Coverage::default() };
    let bars =
        report_with(&[finished("a/b", State::Merged, 3, 1)], 7, coverage).chart.unwrap().bars;
    let are_short = Vec::from_iter(bars.iter().map(|bar| bar.is_short));
    assert_eq!(are_short, [true, true, false, false, false, false, true, true]);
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
        prop_assert_eq!(bars.iter().map(|bar| bar.count).sum::<usize>(), pulls.len());
    }
}
