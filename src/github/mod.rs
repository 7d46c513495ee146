//! Asking GitHub, through `gh api graphql`.
//!
//! From the bottom up: [`Gh`] runs the program, `reply` tells a sound answer from a [`Failure`],
//! [`Client`] retries, and `batches` keeps one bad pull request from holding up the rest. `list`,
//! `details`, `probe`, `runs` and `mergeability` each ask one question, and `wire` turns the JSON
//! into the model.

mod aftermath;
mod batches;
mod client;
mod details;
mod errors;
mod explain;
mod failure;
mod find;
mod gh;
mod given;
mod http;
mod list;
mod mergeability;
mod probe;
mod query;
mod ration;
mod reply;
mod runs;
mod stacks;
mod template;
mod wire;

use std::collections::BTreeMap;
use std::time::Duration;

use crate::diff::{Account, Viewer};
use crate::pull::{
    Arrival, Discovery, Excerpt, Horizon, Host, Lookup, MergeAnswer, MissingFeatures, NodeId,
    Probe, Runs, TagPage, Timelines, Via, Wanted, WantedComparisons, WantedLog, WantedProbe,
    WantedRuns, WantedTags,
};

pub use client::Client;
pub use failure::{Failure, HostFailure, Reset};
pub use gh::{Gh, TOKEN_VARIABLES};
pub use given::ReviewSearch;
pub use list::{Lists, Page};
pub use query::Query;
pub use ration::Rationed;

/// Carries one request to GitHub. Without a host, it goes to the host that `gh` would choose.
pub trait Transport {
    fn send(&self, host: Option<&Host>, body: String) -> Result<Exchange, Failure>;

    /// Returns an excerpt of each log, as far as it can be had.
    fn excerpts(&self, host: Option<&Host>, logs: &[WantedLog]) -> Vec<Option<Excerpt>>;

    /// Waits before a retry.
    fn pause(&self, duration: Duration) -> Result<(), Failure>;
}

/// What a run of `gh` left behind.
#[derive(Debug, Default)]
pub struct Exchange {
    pub exit_code: Option<i32>,
    /// The status line, the headers and the body, if there was a reply.
    pub stdout: Vec<u8>,
    pub stderr: String,
}

/// Where a check learns about pull requests: GitHub, or the demo's sample.
pub trait Source {
    /// Directs the calls that follow to `host`. The known accounts tell what it lacks.
    fn turn_to(&mut self, host: Option<&Host>, known: &[Account]);

    /// Returns who is logged in, once the host has answered.
    fn viewer(&self) -> Option<Viewer>;

    /// Returns what the host and the token have been found to lack.
    fn missing(&self) -> MissingFeatures;

    /// Lists the open pull requests, and the finished ones back to the viewer's horizon.
    fn list(
        &mut self,
        horizon: &dyn Fn(&Viewer) -> Horizon,
        with_reviews: bool,
    ) -> Result<Listed, Failure>;

    /// Fetches what the known timelines lack.
    fn details(&mut self, wanted: &[Wanted], known: &Timelines) -> Partial<Lookup>;

    fn probe(&mut self, wanted: &[WantedProbe]) -> Partial<Probe>;

    fn runs(&mut self, wanted: &[WantedRuns]) -> Partial<Runs>;

    /// Waits a moment, and asks whether the pull requests can be merged.
    fn ask_again(&mut self, ids: &[NodeId]) -> Partial<MergeAnswer>;

    /// Reads how the pull requests went in. Here and below, `None` is what GitHub no longer shows.
    fn arrivals(&mut self, ids: &[NodeId]) -> Partial<Option<Arrival>>;

    fn tags(&mut self, wanted: &[WantedTags]) -> Partial<Option<TagPage>>;

    /// Tells for each pull request whether each of its first tags contains its commit.
    fn compare(&mut self, wanted: &[WantedComparisons]) -> Partial<Vec<Option<bool>>>;
}

pub struct Listed {
    pub viewer: Viewer,
    pub discovery: Discovery,
    pub holes: Holes,
}

/// Why each list or search may have left something out.
pub type Holes = Vec<(Via, Failure)>;

/// What could be learned, and why the rest could not.
#[derive(Debug)]
pub struct Partial<T> {
    pub found: BTreeMap<NodeId, T>,
    pub unread: BTreeMap<NodeId, Unread>,
    /// The failures that were not the fault of particular pull requests.
    pub failures: Vec<Failure>,
}

#[derive(Clone, Debug)]
pub struct Unread {
    /// How many requests that held the pull request have failed.
    pub failures: u32,
    /// Why the last request for the pull request failed, if it came to one.
    pub cause: Option<Failure>,
}

impl<T> Partial<T> {
    /// Takes GitHub's answer about one pull request.
    fn add(&mut self, id: NodeId, answer: Result<T, Failure>) {
        match answer {
            Ok(answer) => {
                self.found.insert(id, answer);
            }
            Err(cause) => {
                self.unread.insert(id, Unread { failures: 0, cause: Some(cause) });
            }
        }
    }
}

impl<T> Default for Partial<T> {
    fn default() -> Self {
        Self { found: BTreeMap::new(), unread: BTreeMap::new(), failures: Vec::new() }
    }
}

impl Source for Client<'_> {
    fn turn_to(&mut self, host: Option<&Host>, known: &[Account]) {
        self.start_session(host, known);
    }

    fn viewer(&self) -> Option<Viewer> {
        self.session.viewer.clone()
    }

    fn missing(&self) -> MissingFeatures {
        let MissingFeatures { lacks, found_at } = self.session.missing.clone();
        let found_at = found_at.or(self.viewer().map(|viewer| viewer.now));
        MissingFeatures { found_at: if lacks.is_empty() { None } else { found_at }, lacks }
    }

    fn list(
        &mut self,
        horizon: &dyn Fn(&Viewer) -> Horizon,
        with_reviews: bool,
    ) -> Result<Listed, Failure> {
        let listed = list::all(self, horizon, with_reviews)?;
        if self.session.missing.have_expired(listed.viewer.now) {
            details::find_missing_anew(self);
        }
        Ok(listed)
    }

    fn details(&mut self, wanted: &[Wanted], known: &Timelines) -> Partial<Lookup> {
        details::look_up(self, wanted, known)
    }

    fn probe(&mut self, wanted: &[WantedProbe]) -> Partial<Probe> {
        batches::ask::<probe::Probes>(self, wanted)
    }

    fn runs(&mut self, wanted: &[WantedRuns]) -> Partial<Runs> {
        runs::read(self, wanted)
    }

    fn ask_again(&mut self, ids: &[NodeId]) -> Partial<MergeAnswer> {
        mergeability::ask_again(self, ids)
    }

    fn arrivals(&mut self, ids: &[NodeId]) -> Partial<Option<Arrival>> {
        aftermath::arrivals(self, ids)
    }

    fn tags(&mut self, wanted: &[WantedTags]) -> Partial<Option<TagPage>> {
        batches::ask::<aftermath::Tags>(self, wanted)
    }

    fn compare(&mut self, wanted: &[WantedComparisons]) -> Partial<Vec<Option<bool>>> {
        batches::ask::<aftermath::Comparisons>(self, wanted)
    }
}
