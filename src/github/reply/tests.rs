use std::time::Duration;

use proptest::prelude::*;

use super::*;
use crate::github::Reset;
use crate::pull::Feature;
use crate::testing::{seeded, time};

const DATE: &str = "Date: Thu, 10 Sep 2026 08:00:00 GMT\r\n";
const USED_UP: &str = "X-Ratelimit-Remaining: 0\r\nX-Ratelimit-Reset: 1789029000\r\n";
const SOUND: &str = r#"{"data":{"nodes":[1,2]}}"#;

fn output(status: u16, headers: &str, body: &str) -> Vec<u8> {
    format!("HTTP/2.0 {status} Some Words\n{DATE}{headers}\r\n{body}").into()
}

fn parse(stdout: Vec<u8>) -> Result<Reply, Failure> {
    Reply::parse(&Exchange { exit_code: Some(1), stdout, stderr: String::new() })
}

fn error(r#type: &str) -> String {
    json!({ "data": null, "errors": [{ "type": r#type, "message": "No." }] }).to_string()
}

#[test]
fn each_failure_is_told_apart() {
    let secondary = r#"{"message":"You have exceeded a secondary rate limit."}"#;
    let partial = r#"{"data":{"nodes":[null]},
                      "errors":[{"type":"RESOURCE_LIMITS_EXCEEDED","path":["nodes",0]}]}"#;
    for (status, headers, body, expected) in [
        (401, "", r#"{"message":"Bad credentials"}"#, "token_rejected"),
        (502, "", "<html>", "unavailable"),
        (503, "Retry-After: 5\r\n", "", "unavailable"),
        (200, "", r#"{"data":{"vie"#, "unavailable"),
        (200, "", "", "unavailable"),
        (200, "", &error("INTERNAL"), "unavailable"),
        (200, "", partial, "unavailable"),
        (200, "", "<html>Sign in</html>", "unexpected"),
        (302, "", "", "unexpected"),
        (200, USED_UP, &error("RATE_LIMITED"), "rate_limited"),
        (200, USED_UP, &error("RATE_LIMIT"), "rate_limited"),
        (403, USED_UP, "{}", "rate_limited"),
        (403, "X-Ratelimit-Limit: 0\r\n", r#"{"message":"API rate limit exceeded"}"#, "no_token"),
        (200, "", r#"{"data":null,"errors":[{"path":["openHits"]}]}"#, "search_failed"),
        (403, "Retry-After: 2\r\n", secondary, "throttled"),
        (403, "", secondary, "throttled"),
        (200, "retry-after: 2\r\n", &error("RATE_LIMITED"), "throttled"),
        (429, "Retry-After: 2\r\n", "", "throttled"),
        (403, "", r#"{"message":"Your IP is not allowed"}"#, "refused"),
        (200, "", &error("INSUFFICIENT_SCOPES"), "refused"),
    ] {
        let failure = parse(output(status, headers, body)).unwrap_err();
        assert_eq!(<&str>::from(&failure), expected, "{status} {headers:?} {body}");
    }
}

#[test]
fn a_complaint_about_the_query_names_the_features_to_go_without() {
    let errors = json!({ "errors": [
        { "extensions": { "code": "undefinedField" }, "message": "Field 'rules' doesn't exist" },
        { "extensions": { "code": "undefinedType" }, "message": "No type AddedToMergeQueueEvent" },
        { "type": "INSUFFICIENT_SCOPES", "message": "It requires one of ['read:org']" },
    ] });
    let expected = [Feature::Rulesets, Feature::QueueEvents, Feature::TeamNames].into();
    assert_eq!(
        parse(output(200, "", &errors.to_string())).unwrap_err(),
        Failure::Unsupported(expected)
    );
}

#[test]
fn a_reply_that_gh_garbled_is_not_blamed_on_the_connection() {
    let stderr = r"invalid character 'X' in \u hexadecimal character escape".into();
    let exchange = Exchange { exit_code: Some(1), stdout: output(200, "", ""), stderr };
    assert_eq!(Reply::parse(&exchange).unwrap_err(), Failure::GhGarbled);
}

#[test]
fn the_last_request_that_the_rate_limit_allows_still_counts() {
    let reply = parse(output(200, USED_UP, SOUND)).unwrap();
    assert_eq!(reply.date, Some(time("2026-09-10T08:00:00Z")));
}

#[test]
fn a_reset_is_measured_by_githubs_clock() {
    let failure = parse(output(200, USED_UP, &error("RATE_LIMITED"))).unwrap_err();
    let reset = Reset { at: time("2026-09-10T08:30:00Z"), wait: Duration::from_secs(30 * 60) };
    assert_eq!(failure, Failure::RateLimited(Some(reset)));
}

#[test]
fn each_null_gets_its_own_reason() {
    let body = json!({
        "data": { "nodes": [null, null, null, null, null, 5, 6, null, "x"] },
        "errors": [
            { "type": "NOT_FOUND", "path": ["nodes", 0] },
            { "type": "FORBIDDEN", "path": ["nodes", 1], "extensions": { "saml_failure": true } },
            { "type": "FORBIDDEN", "path": ["nodes", 2], "message": "No." },
            { "type": "SERVICE_UNAVAILABLE", "path": ["nodes", 3], "message": "Later." },
            { "type": "FORBIDDEN", "path": ["nodes", 5, "head", "statusCheckRollup"] },
            { "path": ["nodes", 6, "author"], "message": "Oops." },
            { "type": "FORBIDDEN", "path": ["nodes", 7, "head", "statusCheckRollup"] },
            { "path": ["nodes", 7, "comments"], "message": "Oops." },
        ],
    });
    let slots = parse(output(200, "", &body.to_string())).unwrap().slots::<u8>(&["nodes"]);
    let unloaded = |message: &str| Err(Hole::Unloaded(message.into()));
    let expected = [
        Err(Hole::NotFound),
        Err(Hole::SingleSignOn),
        Err(Hole::Forbidden("No".into())),
        unloaded("Later"),
        unloaded("it gave no reason"),
        Ok(Loaded { value: 5, hides_checks: true }),
        unloaded("Oops"),
        unloaded("Oops"),
        unloaded(r#"invalid type: string "x", expected u8"#),
    ];
    assert_eq!(slots.unwrap(), expected);
}

#[test]
fn a_missing_list_is_not_an_empty_one() {
    for body in ["{}", "[]", "null", r#"{"data":{}}"#, r#"{"data":{"nodes":null}}"#] {
        let slots = parse(output(200, "", body)).and_then(|reply| reply.slots::<u8>(&["nodes"]));
        assert!(slots.is_err(), "{body}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_reply_cut_anywhere_is_a_failure(cut in any::<prop::sample::Index>()) {
        let whole = output(200, USED_UP, SOUND);
        prop_assert!(parse(whole[..cut.index(whole.len())].into()).is_err());
    }

    #[test]
    fn noise_is_a_failure_with_a_short_message(
        status in 100..600u16,
        headers in "((Retry-After|X-Ratelimit-Reset|X-Ratelimit-Remaining): -?[0-9a]{1,20}\r\n){0,3}",
        body in prop::collection::vec(any::<u8>(), 0..400),
    ) {
        let stdout = [output(status, &headers, ""), body].concat();
        let failure = parse(stdout).and_then(|reply| reply.slots::<u8>(&["nodes"])).unwrap_err();
        let message = format!("{failure:?}");
        prop_assert!(message.len() < 300);
    }
}
