//! What people and jobs wrote. It is read when it is needed, and never stored.

use std::collections::BTreeMap;

use super::{Actor, NodeId, Timestamp};

/// What people wrote. It is shown and never stored.
#[derive(Clone, Debug, Default)]
pub struct Texts {
    pub remarks: BTreeMap<NodeId, String>,
    pub open_threads: Vec<Discussion>,
}

/// An open thread with its texts.
#[derive(Clone, Debug)]
pub struct Discussion {
    pub path: String,
    pub line: Option<u32>,
    pub comments: Vec<LineComment>,
}

#[derive(Clone, Debug)]
pub struct LineComment {
    pub by: Actor,
    pub at: Timestamp,
    pub anchor: String,
    pub text: String,
}
