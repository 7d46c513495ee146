//! Sending one request at a time, and trying again.

use std::time::{Duration, Instant};

use log::debug;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::reply::Reply;
use super::{Failure, Query, Transport};
use crate::diff::{Account, Viewer};
use crate::progress::{Progress, Stage};
use crate::pull::{Excerpt, Host, MissingFeatures, NodeId, Timestamp, WantedLog};

pub(super) const MAX_RETRIES: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(200);

/// The budget is for all requests and hosts together. Once it is spent, retries come at once.
const PAUSE_BUDGET: Duration = Duration::from_secs(12);

const MAX_RETRY_AFTER: Duration = Duration::from_secs(60);
const MAX_THROTTLED_RETRIES: u32 = 3;

pub struct Client<'a> {
    transport: &'a dyn Transport,
    pub(super) progress: &'a dyn Progress,
    pause_left: Duration,
    pub(super) session: Session,
}

/// The talk with one host.
#[derive(Default)]
pub(super) struct Session {
    host: Option<Host>,
    known: Vec<Account>,
    pub viewer: Option<Viewer>,
    pub missing: MissingFeatures,
    /// The account whose missing features are assumed until the first reply tells who is logged in.
    guess: Option<(Host, NodeId)>,
    /// A failure after which no further request is worthwhile.
    pub halted_by: Option<Failure>,
    pub list_scale: Scale,
}

/// Pages halve after a failure, and double again after two successes.
#[derive(Clone, Copy, Default)]
pub(super) struct Scale {
    halvings: u32,
    has_just_worked: bool,
}

impl Scale {
    pub fn halved(times: u32) -> Self {
        Self { halvings: times.min(6), has_just_worked: false }
    }

    pub fn of(self, full_size: usize) -> usize {
        (full_size >> self.halvings).max(1)
    }

    fn after_success(self) -> Self {
        if self.has_just_worked {
            Self::halved(self.halvings.saturating_sub(1))
        } else {
            Self { has_just_worked: true, ..self }
        }
    }
}

impl<'a> Client<'a> {
    pub fn new(transport: &'a dyn Transport, progress: &'a dyn Progress) -> Self {
        Self { transport, progress, pause_left: PAUSE_BUDGET, session: Session::default() }
    }

    pub(super) fn start_session(&mut self, host: Option<&Host>, known: &[Account]) {
        let on_host = known.iter().filter(|account| host.is_none_or(|host| *host == account.host));
        let likely = on_host.max_by_key(|account| account.checked_at);
        self.session = Session {
            host: host.cloned(),
            known: known.into(),
            missing: likely.map(|account| account.missing.clone()).unwrap_or_default(),
            guess: likely.map(|account| (account.host.clone(), account.id.clone())),
            ..Session::default()
        };
        self.progress.report(Stage::Asking(host.cloned()));
    }

    /// Directs the calls that follow to the account's host, and lets them fail under any other.
    pub fn resume(&mut self, viewer: &Viewer, known: &[Account]) {
        self.start_session(Some(&viewer.host), known);
        self.session.viewer = Some(viewer.clone());
    }

    /// Returns whether a failure has made further requests to this host pointless.
    pub fn is_halted(&self) -> bool {
        self.session.halted_by.is_some()
    }

    /// Fails with the failure that has halted the requests, if one has.
    pub(super) fn unless_halted(&self) -> Result<(), Failure> {
        self.session.halted_by.clone().map_or(Ok(()), Err)
    }

    pub fn halt(&mut self, failure: Failure) {
        self.session.halted_by = Some(failure);
    }

    /// Returns who is logged in, and the token's scopes if it is of a type that has any.
    pub fn login(&mut self) -> Result<(Viewer, Option<Vec<String>>), Failure> {
        let (reply, viewer) =
            self.retrying(&mut Scale::default(), |_, _| (Query::Viewer, json!({})))?;
        Ok((viewer, reply.scopes))
    }

    /// Sends a request, and after an outage tries again with smaller pages.
    ///
    /// `request` is told the scale, and how many attempts have failed.
    pub(super) fn retrying(
        &mut self,
        scale: &mut Scale,
        mut request: impl FnMut(Scale, u32) -> (Query, Value),
    ) -> Result<(Reply, Viewer), Failure> {
        let mut failures = 0;
        loop {
            let (query, variables) = request(*scale, failures);
            match self.send(query, &variables) {
                Err(Failure::Unavailable(_)) if failures < MAX_RETRIES => {
                    *scale = Scale::halved(scale.halvings + 1);
                    self.back_off(failures)?;
                    failures += 1;
                }
                result => return result.inspect(|_| *scale = scale.after_success()),
            }
        }
    }

    /// Sends a request, less what the host lacks, and waits out a secondary rate limit.
    ///
    /// Returns the reply, and the viewer as of the host's first reply.
    pub(super) fn send(
        &mut self,
        query: Query,
        variables: &Value,
    ) -> Result<(Reply, Viewer), Failure> {
        let mut throttled = 0;
        loop {
            let reply = self.exchange(query, variables);
            let lacks = &mut self.session.missing.lacks;
            match reply {
                Ok(reply) => {
                    let viewer = self.session.identify(&reply)?;
                    if !self.session.correct_guess(&viewer) {
                        return Ok((reply, viewer));
                    }
                }
                Err(Failure::Unsupported(features)) if !features.is_subset(lacks) => {
                    lacks.extend(features);
                }
                Err(Failure::Throttled(Some(pause)))
                    if pause <= MAX_RETRY_AFTER && throttled < MAX_THROTTLED_RETRIES =>
                {
                    throttled += 1;
                    self.progress.report(Stage::Throttled(pause));
                    self.transport.pause(pause)?;
                }
                Err(failure) => return Err(failure),
            }
        }
    }

    /// Asks once for what is only nice to have. Whatever fails is left out, and is no error.
    pub(super) fn try_nodes<T: DeserializeOwned>(
        &mut self,
        query: Query,
        ids: &[&NodeId],
    ) -> Vec<(NodeId, T)> {
        if ids.is_empty() || self.is_halted() {
            return Vec::new();
        }
        let reply = self.exchange(query, &json!({ "ids": ids }));
        if let Err(failure) = &reply
            && !failure.may_be_local()
        {
            self.halt(failure.clone());
        }
        let slots = reply.and_then(|reply| reply.slots_for::<T>(ids)).unwrap_or_default();
        let answers = ids.iter().copied().cloned().zip(slots);
        answers.filter_map(|(id, slot)| Some((id, slot.ok()?.value))).collect()
    }

    pub(super) fn excerpts(&self, logs: &[WantedLog]) -> Vec<Option<Excerpt>> {
        self.progress.report(Stage::ReadingLogs);
        self.transport.excerpts(self.session.host.as_ref(), logs)
    }

    fn exchange(&self, query: Query, variables: &Value) -> Result<Reply, Failure> {
        let host = self.session.host.as_ref();
        let start = Instant::now();
        let exchange =
            self.transport.send(host, query.request(variables, &self.session.missing.lacks));
        let reply = exchange.and_then(|exchange| Reply::parse(&exchange));
        let outcome = match &reply {
            Ok(reply) => reply.summary(),
            Err(failure) => format!("failed: {failure:?}"),
        };
        let host = host.map_or("GitHub", Host::as_str);
        debug!("request {query:?} to {host}, {} ms: {outcome}", start.elapsed().as_millis());
        reply
    }

    /// Pauses before a retry, the longer the more failures came before the last.
    pub(super) fn back_off(&mut self, earlier_failures: u32) -> Result<(), Failure> {
        self.progress.report(Stage::Retrying);
        self.pause(FIRST_PAUSE * (1 << earlier_failures.min(MAX_RETRIES)))
    }

    pub(super) fn pause(&mut self, duration: Duration) -> Result<(), Failure> {
        let pause = self.pause_left.min(duration);
        self.pause_left -= pause;
        self.transport.pause(pause)
    }
}

impl Session {
    pub fn last_check(&self) -> Option<Timestamp> {
        self.known.iter().filter_map(|account| account.checked_at).max()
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
        let host = host.ok_or(Failure::Unexpected("the viewer has no address".into()))?;
        let viewer = Viewer { host, id, login, now: reply.date.unwrap_or_else(Timestamp::now) };
        let first = self.viewer.get_or_insert_with(|| viewer.clone());
        let is_same = first.id == viewer.id && first.host == viewer.host;
        if is_same { Ok(first.clone()) } else { Err(Failure::AccountSwitched) }
    }

    /// Takes the viewer's own missing features if another account's were assumed. Returns whether
    /// the request went without something that the viewer may have.
    fn correct_guess(&mut self, viewer: &Viewer) -> bool {
        let Some(guess) =
            self.guess.take().filter(|(host, id)| (host, id) != (&viewer.host, &viewer.id))
        else {
            return false;
        };
        let own = Account::of(viewer, &self.known).missing;
        let guessed =
            self.known.iter().find(|account| (&account.host, &account.id) == (&guess.0, &guess.1));
        let went_without =
            guessed.is_some_and(|guessed| !guessed.missing.lacks.is_subset(&own.lacks));
        self.missing = if went_without {
            own
        } else {
            MissingFeatures { lacks: &own.lacks | &self.missing.lacks, ..own }
        };
        went_without
    }
}
