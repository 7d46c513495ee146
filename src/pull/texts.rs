//! What people and jobs wrote. It is read when it is needed, and never stored.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Actor, NodeId, Timestamp};

#[derive(Clone, Debug, Default)]
pub struct Texts {
    /// The text of each comment and review that has one of its own.
    pub remarks: BTreeMap<NodeId, String>,
    /// The line comments of each review, in the threads that are resolved.
    pub resolved: BTreeMap<NodeId, Vec<String>>,
    pub open_threads: Vec<Discussion>,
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
    /// An excerpt of the job's log.
    pub log: Option<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Annotation {
    pub path: String,
    pub line: Option<u32>,
    pub text: String,
}
