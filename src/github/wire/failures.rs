//! The `Failures` query.

use serde::Deserialize;

use super::runs::{App, Conclusion};
use super::{Nodes, items};
use crate::pull::{Annotation, Explanation};

const MAX_ANNOTATIONS: usize = 10;
/// Actions adds this annotation to every job that fails.
const SAYS_NOTHING: &str = "Process completed with exit code";

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WireFailure {
    database_id: Option<u64>,
    title: Option<String>,
    summary: Option<String>,
    check_suite: Suite,
    steps: Option<Nodes<Step>>,
    annotations: Option<Nodes<WireAnnotation>>,
}

#[derive(Debug, Deserialize)]
struct Suite {
    app: Option<App>,
}

#[derive(Debug, Deserialize)]
struct Step {
    name: String,
    conclusion: Option<Conclusion>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireAnnotation {
    path: String,
    message: String,
    annotation_level: Option<Level>,
    location: Span,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum Level {
    Failure,
    #[serde(other)]
    Other,
}

#[derive(Debug, Deserialize)]
struct Span {
    start: Position,
}

#[derive(Debug, Deserialize)]
struct Position {
    line: Option<u32>,
}

impl WireFailure {
    /// Returns the number of the job, if it is one of GitHub Actions. Only those have a log.
    pub fn actions_job(&self) -> Option<u64> {
        self.database_id.filter(|_| self.check_suite.app.as_ref().is_some_and(App::is_actions))
    }
}

impl From<WireFailure> for Explanation {
    fn from(wire: WireFailure) -> Self {
        let has_failed = |step: &Step| {
            matches!(step.conclusion, Some(Conclusion::Failure | Conclusion::Cancelled))
        };
        let mut annotations: Vec<_> = items(wire.annotations).collect();
        annotations.retain(|annotation| !annotation.message.starts_with(SAYS_NOTHING));
        // Warnings must not crowd out the errors.
        annotations.sort_by_key(|annotation| annotation.annotation_level != Some(Level::Failure));
        Self {
            step: items(wire.steps).find(has_failed).map(|step| step.name),
            summary: [wire.summary, wire.title]
                .into_iter()
                .flatten()
                .find(|text| !text.trim().is_empty()),
            annotations: annotations.into_iter().take(MAX_ANNOTATIONS).map(Into::into).collect(),
            log: None,
        }
    }
}

impl From<WireAnnotation> for Annotation {
    fn from(wire: WireAnnotation) -> Self {
        Self { path: wire.path, line: wire.location.start.line, text: wire.message }
    }
}
