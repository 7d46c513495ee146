use chrono::Utc;

use super::*;
use crate::testing::{key, time};

const NOW: &str = "2026-09-10T12:00:00Z";

fn pull(repository: &str, outcome: State, days_ago: i64, hours_open: i64) -> Finished {
    let finished_at = time(NOW) - TimeDelta::days(days_ago);
    let opened_at = finished_at - TimeDelta::hours(hours_open);
    let key = key("github.com", repository, 1);
    Finished { key, title: String::new(), outcome, opened_at, finished_at }
}

fn report(pulls: &[Finished], days: i64) -> Report {
    let now = time(NOW);
    Report::new(pulls.into(), (now - TimeDelta::days(days), now), now, &Utc)
}

#[test]
fn the_median_is_of_merges_alone() {
    let mut pulls = vec![pull("a/b", State::Closed, 1, 500)];
    let mut median_with = |hours| {
        pulls.push(pull("a/b", State::Merged, 1, hours));
        report(&pulls, 7).median_time_to_merge.map(|span| span.num_hours())
    };
    assert_eq!([median_with(2), median_with(10), median_with(90)], [Some(2), Some(6), Some(10)]);
    assert_eq!(report(&pulls[..1], 7).median_time_to_merge, None);
}

#[test]
fn buckets_suit_the_period_and_hold_every_merge() {
    let pulls = [0, 0, 6].map(|days_ago| pull("a/b", State::Merged, days_ago, 1));
    for (days, unit, buckets, first) in [
        (7, Unit::Day, 8, "2026-09-03"),
        (60, Unit::Week, 10, "2026-07-06"),
        (365, Unit::Month, 13, "2025-09-01"),
        (36_500, Unit::Month, 1, "2026-09-01"),
    ] {
        let report = report(&pulls, days);
        let start = report.buckets[0].0.to_string();
        assert_eq!((report.unit, report.buckets.len(), &*start), (unit, buckets, first));
        assert_eq!(report.buckets.iter().map(|(_, merges)| merges).sum::<usize>(), 3);
    }
}

#[test]
fn the_busiest_repository_comes_first() {
    let pulls = ["b/b", "c/c", "a/a", "c/c"].map(|name| pull(name, State::Merged, 1, 1));
    let names: Vec<_> = report(&pulls, 7).repositories.into_iter().map(|it| it.name).collect();
    assert_eq!(names, ["c/c", "a/a", "b/b"]);
}
