//! The head commit's suites and jobs.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::fields::time;
use super::lists::connection;
use super::{Pull, World};

/// One attempt at a job.
#[derive(Clone, Debug)]
pub struct Run {
    pub name: String,
    /// `IN_PROGRESS`, or the conclusion.
    pub state: &'static str,
    pub at: i64,
    /// The index of the job's suite.
    pub suite: usize,
    /// The log is expired if there is none.
    pub log: Option<String>,
}

/// One run of a workflow.
#[derive(Clone, Debug)]
pub struct Suite {
    pub workflow: String,
    /// An App's suite has no event.
    pub event: Option<&'static str>,
    /// `QUEUED`, or the conclusion. Without it, the jobs speak for the suite.
    pub state: Option<&'static str>,
    pub at: i64,
}

/// A job's number tells its pull request and its place.
const JOBS_PER_PULL: usize = 1000;
/// The state of a workflow that awaits a maintainer's approval.
const HELD: &str = "ACTION_REQUIRED";

/// GitHub does not show the jobs of these events on a pull request.
const HIDDEN_EVENTS: [&str; 3] = ["workflow_dispatch", "schedule", "workflow_run"];

fn conclusion(state: &str) -> Option<&str> {
    Some(state).filter(|state| !["IN_PROGRESS", "QUEUED"].contains(state))
}

impl Pull {
    /// Returns the state of the latest run of each check.
    pub fn latest_runs(&self) -> BTreeMap<&str, &'static str> {
        self.shown_runs().map(|(_, run)| (run.name.as_str(), run.state)).collect()
    }

    /// Returns the jobs that the rollup has, each with its place.
    fn shown_runs(&self) -> impl Iterator<Item = (usize, &Run)> {
        self.runs.iter().enumerate().filter(|(_, run)| {
            self.suites[run.suite].event.is_none_or(|event| !HIDDEN_EVENTS.contains(&event))
        })
    }

    /// Runs a workflow whose only job has its name.
    pub fn run(&mut self, name: &str, state: &'static str) -> &mut Self {
        self.start(name, Some("pull_request"));
        if state == HELD { self.suite_is(Some(HELD)) } else { self.job(name, state).suite_is(None) }
    }

    /// Queues a run of a workflow, which has no job yet.
    pub fn start(&mut self, workflow: &str, event: Option<&'static str>) -> &mut Self {
        let at = self.clock.advance(0);
        self.suites.push(Suite { workflow: workflow.into(), event, state: Some("QUEUED"), at });
        self
    }

    /// Adds a job to the latest suite. It takes the place of a namesake that is still running.
    pub fn job(&mut self, name: &str, state: &'static str) -> &mut Self {
        let suite = self.suites.len() - 1;
        self.runs.retain(|run| (run.suite, &*run.name, run.state) != (suite, name, "IN_PROGRESS"));
        self.runs.push(Run {
            name: name.into(),
            state,
            at: self.clock.advance(0),
            suite,
            log: None,
        });
        self
    }

    /// Gives the latest job a log.
    pub fn log(&mut self, log: &str) -> &mut Self {
        self.runs.last_mut().unwrap().log = Some(log.into());
        self
    }

    pub fn suite_is(&mut self, state: Option<&'static str>) -> &mut Self {
        self.suites.last_mut().unwrap().state = state;
        self
    }

    fn suite_state(&self, place: usize) -> &'static str {
        let has = |state| self.runs.iter().any(|run| run.suite == place && run.state == state);
        let of_jobs = ["IN_PROGRESS", "FAILURE", "CANCELLED"].into_iter().find(|state| has(*state));
        self.suites[place].state.or(of_jobs).unwrap_or("SUCCESS")
    }
}

pub fn of_commit(world: &World, index: usize, name: &str, arguments: &Value) -> Value {
    let pull = &world[index];
    match name {
        "checkSuites" => {
            connection(world, 0..pull.suites.len(), arguments, |place| suite(pull, index, place))
        }
        "statusCheckRollup" if world.repositories[pull.repository].hides_checks => {
            json!({ "refusal": "Forbidden" })
        }
        // The rollup shows jobs, and no workflow that has none.
        "statusCheckRollup" if pull.shown_runs().next().is_none() => Value::Null,
        "statusCheckRollup" => json!({ "__typename": "StatusCheckRollup", "index": index }),
        "contexts" => {
            let mut counts = BTreeMap::<_, u32>::new();
            for (_, run) in pull.shown_runs() {
                *counts.entry(run.state).or_default() += 1;
            }
            let counts =
                counts.iter().map(|(state, count)| json!({ "state": state, "count": count }));
            let mut contexts = connection(world, pull.shown_runs(), arguments, |(place, _)| {
                check_run(world, index, place)
            });
            contexts["checkRunCountsByState"] = counts.collect();
            contexts["statusContextCountsByState"] = json!([]);
            contexts
        }
        _ => panic!("the fake does not model `{name}` of a commit"),
    }
}

/// Returns the rollup of a commit that is not the head, of which only the results are known.
pub fn results(world: &World, index: usize, results: &[(String, &str)]) -> Value {
    if world.repositories[world[index].repository].hides_checks {
        return json!({ "refusal": "Forbidden" });
    }
    let mut nodes = Vec::new();
    for (name, state) in results {
        nodes.push(
            json!({ "__typename": "CheckRun", "name": name, "conclusion": conclusion(state) }),
        );
    }
    json!({ "contexts": { "nodes": nodes } })
}

/// Returns a suite's jobs, which it has even if the rollup does not show them.
pub fn of_suite(world: &World, index: usize, suite: &Value) -> Value {
    let runs = &world[index].runs;
    let places = (0..runs.len()).filter(|place| *suite == runs[*place].suite);
    json!({ "nodes": places.map(|place| check_run(world, index, place)).collect::<Value>() })
}

fn suite(pull: &Pull, index: usize, place: usize) -> Value {
    let Suite { workflow, event, at, .. } = &pull.suites[place];
    let state = pull.suite_state(place);
    let run = json!({
        "databaseId": place,
        "event": event,
        "url": format!("https://ci.example.com/workflows/{place}"),
        "workflow": { "id": workflow, "name": workflow },
    });
    json!({
        "__typename": "CheckSuite",
        "index": index,
        "place": place,
        "id": format!("suite_{place}"),
        "status": conclusion(state).map_or(state, |_| "COMPLETED"),
        "conclusion": conclusion(state),
        "updatedAt": time(*at),
        "app": { "slug": if event.is_some() { "github-actions" } else { "an-app" } },
        "workflowRun": event.map(|_| run),
    })
}

pub fn check_run(world: &World, index: usize, place: usize) -> Value {
    let pull = &world[index];
    let run = &pull.runs[place];
    let rules = &world.repositories[pull.repository].protection;
    let is_required = rules.checks.contains(&&*run.name)
        || rules.workflows.contains(&&*pull.suites[run.suite].workflow);
    json!({
        "__typename": "CheckRun",
        "id": format!("runs_{index}_{place}"),
        "name": run.name,
        "conclusion": conclusion(run.state),
        "isRequired": is_required,
        "startedAt": time(run.at),
        "completedAt": conclusion(run.state).map(|_| time(run.at)),
        "permalink": format!("https://ci.example.com/{}", index * JOBS_PER_PULL + place),
        "checkSuite": suite(pull, index, run.suite),
        "databaseId": index * JOBS_PER_PULL + place,
        "title": null,
        "summary": pull.suites[run.suite].event.is_none().then_some("The App says no"),
        "steps": { "nodes": [
            { "name": "Set up job", "conclusion": "SUCCESS", "startedAt": time(run.at - 9) },
            { "name": format!("make {}", run.name), "conclusion": conclusion(run.state), "startedAt": time(run.at) },
        ] },
        "annotations": { "nodes": [
            annotation(".github", "FAILURE", "Process completed with exit code 1."),
            annotation("src/old.rs", "WARNING", "Deprecated"),
            annotation("src/lib.rs", "FAILURE", "Assertion failed"),
        ] },
    })
}

fn annotation(path: &str, level: &str, message: &str) -> Value {
    let location = json!({ "start": { "line": 42 } });
    json!({ "path": path, "annotationLevel": level, "message": message, "location": location })
}

impl World {
    /// Returns the log at a path of the REST API.
    pub fn log(&self, path: &str) -> Option<&str> {
        let job: usize = path.strip_suffix("/logs")?.rsplit('/').next()?.parse().ok()?;
        self[job / JOBS_PER_PULL].runs[job % JOBS_PER_PULL].log.as_deref()
    }
}
