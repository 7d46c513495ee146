//! What the queries return.

use std::path::PathBuf;
use std::rc::Rc;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use crate::pull::{EventType, Key, Repository, Stance, State, Timestamp};

/// What `stats` needs to know of a pull request.
#[derive(Clone, Debug)]
pub struct StatsRow {
    pub repository: Rc<Repository>,
    pub state: State,
    pub has_landed: bool,
    pub opened_at: Timestamp,
    pub ready_at: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,
    pub first_response: Option<TimeDelta>,
    /// For how long the pull request was a draft or closed, once it had been ready.
    pub paused: TimeDelta,
    pub additions: u32,
    pub deletions: u32,
    pub has_details: bool,
}

/// An event that bears on how long a review of your pull request took.
#[derive(Clone, Debug)]
pub enum ReviewStep {
    Asked(String),
    /// Without a name, any request may have been withdrawn.
    Withdrawn(Option<String>),
    Reviewed(String),
    /// An event that stops or starts the clock.
    Switch(EventType),
}

/// A review that you gave.
#[derive(Clone, Debug, Serialize)]
pub struct Reviewed {
    pub key: Key,
    pub title: String,
    pub author: String,
    pub at: Timestamp,
    #[serde(rename = "state")]
    pub stance: Stance,
}

/// On how many commits a check failed, and on how many of those it then passed.
#[derive(Clone, Debug, Serialize)]
pub struct CheckTally {
    pub name: String,
    #[serde(rename = "repo")]
    pub repository: Rc<Repository>,
    pub failures: u32,
    pub flaky: u32,
}

/// A pull request whose logged state is merged or closed. This is also its JSON in a report.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finished {
    pub key: Key,
    pub title: String,
    pub outcome: State,
    #[serde(rename = "landed")]
    pub has_landed: bool,
    pub opened_at: Timestamp,
    pub finished_at: Timestamp,
    pub released_in: Option<String>,
    pub reverted_by: Option<Key>,
    /// How long another person took to respond, if that is known.
    #[serde(skip)]
    pub first_response: Option<TimeDelta>,
    #[serde(skip)]
    pub has_details: bool,
}

/// What became of a damaged database. It is stored as JSON until `cli` has been told.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recovery {
    /// Where the damaged file is kept, unless the file was missing.
    pub damaged_file: Option<PathBuf>,
    /// How many deltas the new database began with.
    #[serde(alias = "recovered")]
    pub kept: u32,
    /// The last check that the backup held, if there was a sound backup.
    pub backup_at: Option<Timestamp>,
}
