//! Asking GitHub, through `gh api graphql`.
//!
//! From the bottom up: [`Gh`] runs the program, `reply` tells a sound answer from a [`Failure`],
//! [`Client`] retries, and `list` and `details` page and turn the JSON into the model.

mod client;
mod details;
mod failure;
mod gh;
mod list;
mod query;
mod reply;
mod wire;

use std::time::Duration;

pub use client::Client;
pub use details::FINISHED_BATCH;
pub use failure::{Failure, HostFailure};
pub use gh::Gh;
pub use list::{Cursors, Page};
pub use query::Query;

use crate::model::{Host, Listing, Lookups, Timestamp, Viewer, Wanted};

/// Carries one request to GitHub. Without a host, it goes to the one that `gh` would choose.
pub trait Transport {
    fn send(&self, host: Option<&Host>, body: String) -> Result<Exchange, Failure>;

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
    /// Lists the open pull requests, and the finished ones updated since `horizon`.
    fn list(
        &mut self,
        host: Option<&Host>,
        horizon: &dyn Fn(&Viewer) -> Timestamp,
    ) -> Result<Partial<Listing>, Failure>;

    /// Fetches as many as it can from the host that was listed last.
    fn look_up(&mut self, wanted: &[Wanted]) -> Partial<Lookups>;
}

/// What could be learned, and why the rest could not.
#[derive(Debug, Default)]
pub struct Partial<T> {
    pub value: T,
    pub failures: Vec<Failure>,
}

impl Source for Client<'_> {
    fn list(
        &mut self,
        host: Option<&Host>,
        horizon: &dyn Fn(&Viewer) -> Timestamp,
    ) -> Result<Partial<Listing>, Failure> {
        self.turn_to(host);
        list::all(self, horizon)
    }

    fn look_up(&mut self, wanted: &[Wanted]) -> Partial<Lookups> {
        details::look_up(self, wanted)
    }
}
