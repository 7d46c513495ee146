//! One request at a time, retried with smaller pages.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::reply::Reply;
use super::{Failure, Query, Transport};
use crate::model::{Host, NodeId, Timestamp, Viewer};
use crate::system::progress::Progress;

const MAX_RETRIES: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(200);

/// For all requests and hosts together. Once it is spent, retries come without a pause.
const PAUSE_BUDGET: Duration = Duration::from_secs(12);

/// A smaller page is kept for later requests, but scattered failures must not shrink it to one.
const MAX_KEPT_HALVINGS: u32 = 3;

const MAX_RETRY_AFTER: Duration = Duration::from_secs(60);
const MAX_THROTTLED_RETRIES: u32 = 3;

pub struct Client<'a> {
    transport: &'a dyn Transport,
    pub(super) progress: &'a Progress,
    pause_left: Duration,
    session: Session,
}

/// The talk with one host.
#[derive(Default)]
struct Session {
    host: Option<Host>,
    viewer: Option<Viewer>,
    /// How often the pages of each kind of query have been halved.
    list_halvings: u32,
    details_halvings: u32,
    /// Since the last sound reply, so that an outage is sat out once and not per request.
    retries: u32,
}

/// Shrinks page sizes after a failure.
#[derive(Clone, Copy)]
pub(super) struct Scale(u32);

impl Scale {
    pub fn of(self, full_size: usize) -> usize {
        full_size.checked_shr(self.0).unwrap_or(0).max(1)
    }
}

impl<'a> Client<'a> {
    pub fn new(transport: &'a dyn Transport, progress: &'a Progress) -> Self {
        Self { transport, progress, pause_left: PAUSE_BUDGET, session: Session::default() }
    }

    /// Sends the requests that follow to `host`.
    pub fn turn_to(&mut self, host: Option<&Host>) {
        self.session = Session { host: host.cloned(), ..Session::default() };
        self.progress.say(format!("Asking {}", host.map_or("GitHub", Host::as_str)));
    }

    pub fn viewer(&mut self) -> Result<Viewer, Failure> {
        Ok(self.request(Query::Viewer, |_| json!({}))?.1)
    }

    /// Returns the reply, and the viewer as of the host's first one.
    pub(super) fn request(
        &mut self,
        query: Query,
        mut variables: impl FnMut(Scale) -> Value,
    ) -> Result<(Reply, Viewer), Failure> {
        let (mut halvings, mut throttled) = (*self.session.halvings(query), 0);
        loop {
            let body = query.request(variables(Scale(halvings)));
            let exchange = self.transport.send(self.session.host.as_ref(), body)?;
            let pause = match Reply::parse(&exchange) {
                Ok(reply) => {
                    *self.session.halvings(query) = halvings.min(MAX_KEPT_HALVINGS);
                    self.session.retries = 0;
                    return self.session.identify(&reply).map(|viewer| (reply, viewer));
                }
                Err(Failure::Unavailable(_)) if self.session.retries < MAX_RETRIES => {
                    let pause = self.pause_left.min(FIRST_PAUSE * (1 << self.session.retries));
                    self.pause_left -= pause;
                    self.session.retries += 1;
                    halvings += 1;
                    self.progress.say("GitHub did not answer properly; trying again");
                    pause
                }
                Err(Failure::Throttled(Some(pause)))
                    if pause <= MAX_RETRY_AFTER && throttled < MAX_THROTTLED_RETRIES =>
                {
                    throttled += 1;
                    self.progress.say(format!("Waiting {} s, as GitHub asks", pause.as_secs()));
                    pause
                }
                Err(failure) => return Err(failure),
            };
            self.transport.pause(pause)?;
        }
    }
}

impl Session {
    fn halvings(&mut self, query: Query) -> &mut u32 {
        match query {
            Query::Viewer | Query::List => &mut self.list_halvings,
            Query::Details => &mut self.details_halvings,
        }
    }

    /// Every reply names its viewer, so that `gh auth switch` cannot mix two accounts' data.
    fn identify(&mut self, reply: &Reply) -> Result<Viewer, Failure> {
        #[derive(Deserialize)]
        struct User {
            id: NodeId,
            login: String,
            url: String,
        }

        let User { id, login, url } = reply.get(&["viewer"])?;
        let host = Host::strip_scheme(&url).split('/').next().and_then(|host| host.parse().ok());
        let host: Host = host.ok_or(Failure::Unexpected("the viewer has no address".into()))?;
        let now = reply.date.unwrap_or_else(Timestamp::now);
        let first = self.viewer.get_or_insert_with(|| Viewer {
            host: host.clone(),
            id: id.clone(),
            login,
            now,
        });
        if first.id == id && first.host == host {
            Ok(first.clone())
        } else {
            Err(Failure::AccountSwitched)
        }
    }
}
