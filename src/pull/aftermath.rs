//! What becomes of a pull request once it has gone in: its release, or its revert.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::{NodeId, PullRequest, Repository, Timestamp};

/// Checks await a release for so long.
pub const AWAIT_RELEASE: TimeDelta = TimeDelta::days(365);
/// So many comparisons fit in one request.
pub const COMPARISONS: usize = 50;

/// What is known so far. This is stored as JSON, which the views read too.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Aftermath {
    pub release: Option<Release>,
    pub revert: Option<Revert>,
    pub prospect: Prospect,
    /// The commit that brought the pull request in.
    pub commit: Option<DatedCommit>,
    /// The names of the folders that it changed, in lower case.
    pub folders: BTreeSet<String>,
    /// The commits of the tags that were found not to contain it.
    pub lacking: BTreeSet<String>,
    /// A time at which the citations were read, and no further revert could come.
    pub settled_at: Option<Timestamp>,
    /// The first look at all of the tags since the release began to be awaited.
    pub first_look_at: Option<Timestamp>,
    /// In which day's asking the citations were last read, and the tags last dealt with.
    pub read_on: Option<Timestamp>,
    pub done_on: Option<Timestamp>,
}

impl Aftermath {
    /// Returns whether the pull request was released or reverted.
    pub fn is_decided(&self) -> bool {
        self.release.is_some() || self.revert.is_some()
    }
}

/// Whether a release can be named.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Prospect {
    #[default]
    Unknown,
    /// The repository has tags that count.
    Awaited,
    NoCommit,
    NoTags,
    TooManyTags,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Release {
    pub tag: String,
    pub at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revert {
    pub number: u32,
    pub merged_at: Timestamp,
    pub merged_by: Option<String>,
    /// The date of the revert's commit, which a plain tag on that commit has too.
    pub committed_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DatedCommit {
    pub oid: String,
    pub committed_date: Timestamp,
}

/// What GitHub says of how a pull request went in.
#[derive(Clone, Debug)]
pub struct Arrival {
    pub pull: PullRequest,
    pub commit: Option<DatedCommit>,
    /// The first hundred of the files that it changed.
    pub paths: Vec<String>,
    pub citations: Vec<Citation>,
}

/// A pull request that cites another, and was merged into the same base of the same repository.
#[derive(Clone, Debug)]
pub struct Citation {
    pub title: String,
    pub description: String,
    pub merge: Revert,
}

#[derive(Clone, Debug)]
pub struct Tag {
    pub name: String,
    pub commit: String,
    /// When an annotated tag was made. A plain one has only its commit's date.
    pub at: Timestamp,
}

/// A page of a repository's tags, newest first.
#[derive(Clone, Debug)]
pub struct TagPage {
    pub repository: Repository,
    pub tags: Vec<Tag>,
    /// The cursor of the next page, if there is one.
    pub next: Option<String>,
}

pub struct WantedTags {
    pub repository: NodeId,
    pub after: Option<String>,
}

/// The tags that may contain the commit of one pull request, earliest first.
pub struct WantedComparisons {
    pub pull: NodeId,
    pub repository: NodeId,
    pub commit: String,
    pub tags: Vec<Tag>,
}
