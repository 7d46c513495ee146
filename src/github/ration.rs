//! Asking nothing of a host whose rate limit is used up. GitHub may ban a client that asks on.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use super::reply::Reply;
use super::{Exchange, Failure, Transport};
use crate::pull::{Excerpt, Host, WantedLog};

/// A limit that does not say when it resets is taken to last this long.
const UNKNOWN_RESET: Duration = Duration::from_secs(60);

/// A transport that remembers a used-up rate limit from one round of a wait to the next.
pub struct Rationed<'a> {
    transport: &'a dyn Transport,
    limits: RefCell<Vec<Limit>>,
}

struct Limit {
    host: Option<Host>,
    until: Instant,
    failure: Failure,
}

impl Limit {
    /// The host that `gh` chooses may be any.
    fn covers(&self, host: Option<&Host>) -> bool {
        self.host.is_none() || host.is_none() || self.host.as_ref() == host
    }
}

impl<'a> Rationed<'a> {
    pub fn new(transport: &'a dyn Transport) -> Self {
        Self { transport, limits: RefCell::default() }
    }
}

impl Transport for Rationed<'_> {
    fn send(&self, host: Option<&Host>, body: String) -> Result<Exchange, Failure> {
        let mut limits = self.limits.borrow_mut();
        limits.retain(|limit| Instant::now() < limit.until);
        if let Some(limit) = limits.iter().find(|limit| limit.covers(host)) {
            return Err(limit.failure.clone());
        }
        let exchange = self.transport.send(host, body)?;
        if let Err(failure @ Failure::RateLimited(reset)) = Reply::parse(&exchange) {
            let until = Instant::now() + reset.map_or(UNKNOWN_RESET, |reset| reset.wait);
            limits.push(Limit { host: host.cloned(), until, failure });
        }
        Ok(exchange)
    }

    fn excerpts(&self, host: Option<&Host>, logs: &[WantedLog]) -> Vec<Option<Excerpt>> {
        self.transport.excerpts(host, logs)
    }

    fn pause(&self, duration: Duration) -> Result<(), Failure> {
        self.transport.pause(duration)
    }
}
