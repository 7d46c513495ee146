//! What people and jobs wrote. It is read when it is needed, and never stored.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Actor, Excerpt, NodeId, Permission, Timestamp};

#[derive(Clone, Debug, Default)]
pub struct Texts {
    pub description: String,
    pub labels: Vec<String>,
    pub permission: Permission,
    /// How you usually merge in this repository.
    pub merge_method: Option<MergeMethod>,
    /// The text of each comment and review that has one of its own.
    pub remarks: BTreeMap<NodeId, String>,
    /// The line comments of each review, in the threads that are resolved.
    pub resolved: BTreeMap<NodeId, Vec<String>>,
    pub open_threads: Vec<Discussion>,
}

#[derive(Clone, Copy, Debug, serde::Deserialize, strum::Display)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "lowercase")]
pub enum MergeMethod {
    Merge,
    Squash,
    Rebase,
}

/// What GitHub can be slow to tell, so that `show` asks for it apart from the rest.
#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    /// The first hundred of the files that the pull request changes.
    pub files: Vec<ChangedFile>,
    pub file_count: usize,
    /// The last five commits of the base by first parent, newest first.
    pub base_commits: Vec<String>,
}

#[derive(Clone, Debug, Serialize, serde::Deserialize, JsonSchema)]
pub struct ChangedFile {
    pub path: String,
    pub additions: u32,
    pub deletions: u32,
}

/// An open thread with its texts.
#[derive(Clone, Debug)]
pub struct Discussion {
    pub id: NodeId,
    pub path: String,
    /// An outdated thread has the lines that it was written on.
    pub line: Option<u32>,
    pub start_line: Option<u32>,
    pub is_outdated: bool,
    /// The last lines of the diff that the thread is about.
    pub code: Option<String>,
    pub comments: Vec<LineComment>,
    /// How many comments in the middle of a long thread were not read.
    pub left_out: usize,
}

#[derive(Clone, Debug)]
pub struct LineComment {
    pub by: Actor,
    pub at: Timestamp,
    pub review: Option<NodeId>,
    pub anchor: String,
    pub text: String,
    /// The comment is part of a review that you have not submitted.
    pub is_unsent: bool,
}

/// Why a check failed, as far as that could be learned.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Explanation {
    pub step: Option<String>,
    /// An App's summary, or a status's description.
    pub summary: Option<String>,
    pub annotations: Vec<Annotation>,
    pub log: Option<Excerpt>,
    #[serde(skip)]
    pub job: Option<ActionsJob>,
}

/// A job of GitHub Actions, by the numbers that `gh run` takes.
#[derive(Clone, Copy, Debug)]
pub struct ActionsJob {
    pub number: u64,
    /// The job's run, once that has finished and so can be run again.
    pub finished_run: Option<u64>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Annotation {
    pub path: String,
    pub line: Option<u32>,
    pub text: String,
}
