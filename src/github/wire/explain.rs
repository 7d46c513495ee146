//! The queries `Failures`, `Remarks` and `Surroundings`, whose answers are only shown.

use serde::Deserialize;

use super::runs::{App, Conclusion};
use super::{Nodes, Ref, items};
use crate::pull::{ActionsJob, Annotation, ChangedFile, Explanation, Surroundings, Timestamp};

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
#[serde(rename_all = "camelCase")]
struct Suite {
    status: String,
    app: Option<App>,
    workflow_run: Option<Run>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    database_id: Option<u64>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    name: String,
    conclusion: Option<Conclusion>,
    pub started_at: Option<Timestamp>,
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
    /// Only a job of GitHub Actions has a log.
    pub fn actions_job(&self) -> Option<ActionsJob> {
        let Suite { status, app, workflow_run } = &self.check_suite;
        if !app.as_ref()?.is_actions() {
            return None;
        }
        let run = workflow_run.as_ref().and_then(|run| run.database_id);
        let finished_run = if status == "COMPLETED" { run } else { None };
        Some(ActionsJob { number: self.database_id?, finished_run })
    }

    pub fn failed_step(&self) -> Option<&Step> {
        let mut steps = self.steps.as_ref()?.nodes.iter().flatten();
        steps.find(|it| matches!(it.conclusion, Some(Conclusion::Failure | Conclusion::Cancelled)))
    }
}

impl From<WireFailure> for Explanation {
    fn from(wire: WireFailure) -> Self {
        let (job, step) = (wire.actions_job(), wire.failed_step().map(|step| step.name.clone()));
        let mut annotations: Vec<_> = items(wire.annotations).collect();
        annotations.retain(|annotation| !annotation.message.starts_with(SAYS_NOTHING));
        // Warnings must not crowd out the errors.
        annotations.sort_by_key(|annotation| annotation.annotation_level != Some(Level::Failure));
        Self {
            step,
            job,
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

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WireText {
    body: String,
    #[serde(default)]
    is_minimized: bool,
    comments: Option<Nodes<WireText>>,
}

impl WireText {
    /// Returns the remark's own text and then that of its first line comment, unless hidden.
    pub fn into_texts(self) -> Vec<String> {
        if self.is_minimized {
            return Vec::new();
        }
        [self.body].into_iter().chain(items(self.comments).flat_map(Self::into_texts)).collect()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WireSurroundings {
    files: Option<Files>,
    base_ref: Option<Ref<Commit>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Files {
    total_count: usize,
    nodes: Vec<Option<ChangedFile>>,
}

#[derive(Deserialize)]
struct Commit {
    oid: String,
    parents: Option<Nodes<Commit>>,
}

impl From<WireSurroundings> for Surroundings {
    fn from(wire: WireSurroundings) -> Self {
        let mut base_commits = Vec::new();
        let mut next = wire.base_ref.and_then(|base| base.target);
        while let Some(Commit { oid, parents }) = next {
            base_commits.push(oid);
            next = items(parents).next();
        }
        base_commits.dedup();
        let Files { total_count, nodes } = wire.files.unwrap_or_default();
        Self { files: nodes.into_iter().flatten().collect(), file_count: total_count, base_commits }
    }
}
