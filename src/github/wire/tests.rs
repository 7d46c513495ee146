use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::*;
use crate::github::Failure;
use crate::github::reply::Loaded;
use crate::pull::{CheckResult, Job, WantedRuns};

fn wire<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

fn jobs(nodes: Value, hides_checks: bool) -> Result<Option<Vec<Job>>, Failure> {
    let contexts = json!({ "pageInfo": { "hasNextPage": false }, "nodes": nodes });
    let commit = json!({ "statusCheckRollup": { "contexts": contexts } });
    let id = NodeId("pull".into());
    let mut pages = RunPages::new(&WantedRuns::new(&id, "abc"));
    pages
        .add(Loaded { value: wire(json!({ "repository": { "object": commit } })), hides_checks })?;
    Ok(pages.runs.jobs)
}

#[test]
fn an_app_is_known_by_its_type_its_login_or_its_address() {
    for (actor, name) in [
        (json!({ "__typename": "User", "login": "carol", "id": "U_1" }), "carol"),
        (json!({ "__typename": "Bot", "login": "stale" }), "stale[bot]"),
        (json!({ "login": "autofix[bot]", "id": "U_2" }), "autofix[bot]"),
        (json!({ "login": "Copilot", "url": "https://github.com/apps/copilot" }), "Copilot[bot]"),
        (Value::Null, "ghost"),
    ] {
        assert_eq!(actor_or_ghost(wire(actor)).name(), name);
    }
}

#[test]
fn each_conclusion_has_its_result_and_an_unknown_one_is_no_pass() {
    for (conclusion, result) in [
        (Some("NEUTRAL"), CheckResult::Passed),
        (Some("SKIPPED"), CheckResult::Skipped),
        (Some("STALE"), CheckResult::Cancelled),
        (Some("ACTION_REQUIRED"), CheckResult::Failed),
        (Some("NOT_YET_INVENTED"), CheckResult::Failed),
        (None, CheckResult::Running),
    ] {
        let run = json!({
            "__typename": "CheckRun", "id": "run", "name": "test", "conclusion": conclusion,
            "isRequired": false, "permalink": "https://example.com",
            "checkSuite": { "id": "suite", "status": "QUEUED", "updatedAt": "2020-01-01T00:00:00Z" },
        });
        assert_eq!(jobs(json!([run]), false).unwrap().unwrap()[0].check.result, result);
    }
}

#[test]
fn a_status_keeps_only_a_link_to_the_web() {
    for (link, is_kept) in [("https://example.com", true), ("javascript:alert(1)", false)] {
        let status = json!({
            "__typename": "StatusContext", "context": "deploy", "state": "ERROR",
            "id": "status", "isRequired": false,
            "createdAt": "2020-01-01T00:00:00Z", "targetUrl": link,
        });
        let check = jobs(json!([status]), false).unwrap().unwrap().remove(0).check;
        assert_eq!((check.result, check.url.is_some()), (CheckResult::Failed, is_kept));
    }
}

#[test]
fn a_missing_check_is_never_taken_for_a_pass() {
    assert!(jobs(json!([null]), false).is_err());
    assert!(jobs(json!([null]), true).unwrap().is_none());
}
