use chrono::FixedOffset;

use crate::testing::{seeded, time};
use proptest::prelude::*;

use super::*;

/// A Thursday; in Tokyo it is already Friday.
const NOW: &str = "2026-09-10T20:00:00Z";

fn resolved(text: &str, offset_hours: i32) -> (String, String) {
    let zone = FixedOffset::east_opt(offset_hours * 3600).unwrap();
    let (first, last) = text.parse::<When>().unwrap().resolve(time(NOW), Side::Past, &zone);
    (first.to_string(), last.to_string())
}

#[test]
fn spans_and_times_name_one_second() {
    for (text, expected) in [
        ("12h", "2026-09-10T08:00:00Z"),
        ("90min", "2026-09-10T18:30:00Z"),
        (" 30D ", "2026-08-11T20:00:00Z"),
        ("30 days", "2026-08-11T20:00:00Z"),
        ("2 Weeks Ago", "2026-08-27T20:00:00Z"),
        ("6mo", "2026-03-10T20:00:00Z"),
        ("1y", "2025-09-10T20:00:00Z"),
        ("2026-09-01t08:00:00z", "2026-09-01T08:00:00Z"),
        ("2026-09-01T08:00:00.9+02:00", "2026-09-01T06:00:00Z"),
    ] {
        assert_eq!(resolved(text, 9), (expected.into(), expected.into()), "{text}");
    }
}

#[test]
fn days_are_local_and_whole() {
    for (text, offset, first, last) in [
        ("today", 0, "2026-09-10T00:00:00Z", "2026-09-10T23:59:59Z"),
        ("today", 9, "2026-09-10T15:00:00Z", "2026-09-11T14:59:59Z"),
        ("Yesterday", 0, "2026-09-09T00:00:00Z", "2026-09-09T23:59:59Z"),
        ("thursday", 0, "2026-09-10T00:00:00Z", "2026-09-10T23:59:59Z"),
        ("FRI", 0, "2026-09-04T00:00:00Z", "2026-09-04T23:59:59Z"),
        ("2026/9/1", -7, "2026-09-01T07:00:00Z", "2026-09-02T06:59:59Z"),
        ("Last  Week", 0, "2026-08-31T00:00:00Z", "2026-09-06T23:59:59Z"),
        ("this month", 0, "2026-09-01T00:00:00Z", "2026-09-30T23:59:59Z"),
        ("last year", 0, "2025-01-01T00:00:00Z", "2025-12-31T23:59:59Z"),
        ("september", 0, "2026-09-01T00:00:00Z", "2026-09-30T23:59:59Z"),
        ("Oct", 0, "2025-10-01T00:00:00Z", "2025-10-31T23:59:59Z"),
        ("2024-02", 0, "2024-02-01T00:00:00Z", "2024-02-29T23:59:59Z"),
        ("9999-12-31", 0, "9999-12-31T00:00:00Z", "9999-12-31T23:59:59Z"),
    ] {
        assert_eq!(resolved(text, offset), (first.into(), last.into()), "{text}");
    }
}

#[test]
fn what_is_ambiguous_or_impossible_is_refused() {
    for (text, expected) in [
        ("30", BadWhen::NoUnit(30)),
        ("3m", BadWhen::MonthsOrMinutes(3)),
        ("01/02/2026", BadWhen::YearLast),
        ("1.2.26", BadWhen::YearLast),
        ("2026-02-30", BadWhen::NoSuchDate),
        ("2026-13", BadWhen::NoSuchDate),
        ("09/2026", BadWhen::YearLast),
        ("99999999999999999999d", BadWhen::TooLong),
        ("5000y", BadWhen::TooLong),
        ("-3d", BadWhen::Unknown),
        ("1.5d", BadWhen::Unknown),
        ("2026-09-01T08:00:00", BadWhen::Unknown),
        ("", BadWhen::Unknown),
    ] {
        assert_eq!(text.parse::<When>(), Err(expected), "{text}");
    }
}

#[test]
fn looking_ahead_a_span_a_weekday_or_a_month_is_the_next() {
    for (text, expected) in [
        ("3d", "2026-09-13T20:00:00Z"),
        ("3 days ago", "2026-09-07T20:00:00Z"),
        ("tomorrow", "2026-09-11T00:00:00Z"),
        ("thursday", "2026-09-17T00:00:00Z"),
        ("friday", "2026-09-11T00:00:00Z"),
        ("next week", "2026-09-14T00:00:00Z"),
        ("october", "2026-10-01T00:00:00Z"),
        ("september", "2027-09-01T00:00:00Z"),
    ] {
        assert_eq!(
            text.parse::<When>().unwrap().start_ahead(time(NOW), &Utc),
            time(expected),
            "{text}"
        );
    }
}

#[test]
fn a_duration_needs_a_unit_and_a_length() {
    let seconds = |text| duration(text).ok().map(|duration| duration.as_secs());
    assert_eq!(["90s", " 30M", "2 hours"].map(seconds), [Some(90), Some(1800), Some(7200)]);
    assert_eq!(["", "30", "0s", "-1s", "1.5h", "1mo", "4000000000w"].map(seconds), [None; 7]);
}

#[test]
fn since_may_not_follow_until() {
    let between = |since: &str, until: &str| {
        period(since.parse().ok(), until.parse().ok(), time(NOW), &Utc).is_ok()
    };
    assert!(between("today", "today") && between("1h", "today") && between("1w", "1d"));
    assert!(!between("1d", "1w") && !between("today", "yesterday"));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn whatever_parses_resolves_in_order(
        text in "\\PC{0,12}|[0-9]{1,11} ?(s|h|d|w|mo|y|m)( ago)?|[0-9]{4}[-/][0-9]{1,2}([-/][0-9]{1,2})?",
        offset in -14..=14,
    ) {
        prop_assert!(!duration(&text).is_ok_and(|duration| duration.is_zero()));
        if let Ok(when) = text.parse::<When>() {
            prop_assert!(when.start_ahead(time(NOW), &Utc) >= time(&resolved(&text, 0).0));
            let (first, last) = resolved(&text, offset);
            prop_assert!(first <= last);
        }
    }

    #[test]
    fn every_spelling_of_a_span_is_the_same(days in 0..10_000i64) {
        let expected = (time(NOW) - TimeDelta::days(days)).to_string();
        for text in [format!("{days}d"), format!("{days} DAYS ago"), format!("{}h", days * 24)] {
            prop_assert_eq!(&resolved(&text, 0).0, &expected);
        }
    }

    #[test]
    fn a_time_survives_being_printed(seconds in 0..300_000_000_000i64) {
        let at = Timestamp::MAX - TimeDelta::seconds(seconds);
        prop_assert_eq!(at.to_string().parse(), Ok(When::Moment(at)));
    }
}

#[test]
fn a_year_a_half_and_a_quarter_have_their_first_and_last_day() {
    let now = crate::testing::time("2020-08-15T12:00:00Z");
    for (text, expected) in [
        ("2019", "2019-01-01 2019-12-31"),
        ("2019-H2", "2019-07-01 2019-12-31"),
        ("2019q1", "2019-01-01 2019-03-31"),
        ("Q2 2019", "2019-04-01 2019-06-30"),
        ("Q3", "2020-07-01 2020-09-30"),
        ("q4", "2019-10-01 2019-12-31"),
        ("H1", "2020-01-01 2020-06-30"),
    ] {
        let (first, last) = text.parse::<When>().unwrap().resolve(now, Side::Past, &Utc);
        assert_eq!(
            format!("{:.10} {:.10}", first.to_string(), last.to_string()),
            expected,
            "{text}"
        );
    }
    let ahead = "Q3".parse::<When>().unwrap().start_ahead(now, &Utc);
    assert_eq!(ahead.to_string(), "2021-07-01T00:00:00Z");
    assert!(["Q5", "2019-H3", "1000"].iter().all(|text| text.parse::<When>().is_err()));
}
