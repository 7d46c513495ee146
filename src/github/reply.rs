//! Telling a sound reply from a failure. The exit code of `gh` says little: it is 1 beside usable
//! data, and 0 beside a hotel's sign-in page.

use std::collections::BTreeSet;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::errors::{Body, GraphqlError, Hole, quote};
use super::http::Http;
use super::{Exchange, Failure, query};
use crate::pull::{NodeId, Timestamp};

const EXIT_NOT_LOGGED_IN: i32 = 4;

/// A reply with data. Some of its nodes may still be missing.
#[derive(Debug)]
pub(super) struct Reply {
    pub date: Option<Timestamp>,
    /// The token's scopes. A fine-grained token has none.
    pub scopes: Option<Vec<String>>,
    data: Value,
    errors: Vec<GraphqlError>,
}

/// A pull request in a reply, or why there is none where it should be.
pub(super) type Slot<T> = Result<Loaded<T>, Hole>;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Loaded<T> {
    pub value: T,
    /// The token was refused something of the pull request's checks.
    pub hides_checks: bool,
}

impl Reply {
    pub fn parse(exchange: &Exchange) -> Result<Self, Failure> {
        if exchange.exit_code == Some(EXIT_NOT_LOGGED_IN) {
            return Err(Failure::NotLoggedIn);
        }
        let Some(http) = Http::parse(&exchange.stdout) else {
            return Err(match (exchange.exit_code, exchange.stderr.trim()) {
                (Some(0), _) => Failure::Unexpected("it has no HTTP status".into()),
                (_, "") => Failure::Unavailable("`gh` failed without a message".into()),
                (_, message) => Failure::Unavailable(quote(message)),
            });
        };
        let body = serde_json::from_slice::<Body>(http.body);
        if let Some(failure) = http.failure(body.as_ref().ok()) {
            return Err(failure);
        }
        let body = body.map_err(|error| match error.is_eof() {
            true if exchange.stderr.contains("hexadecimal character escape") => Failure::GhGarbled,
            true => Failure::Unavailable("the reply was cut short".into()),
            false => Failure::Unexpected("it is not the expected JSON".into()),
        })?;

        let errors = body.errors.unwrap_or_default();
        let unsupported = errors.iter().filter(|error| error.is_about_the_query());
        let unsupported: BTreeSet<_> =
            unsupported.flat_map(|error| query::blamed_by(&error.message)).collect();
        if !unsupported.is_empty() {
            return Err(Failure::Unsupported(unsupported));
        }
        let is_fatal = |error: &&GraphqlError| body.data.is_null() || error.spoils_reply();
        if let Some(error) = errors.iter().find(is_fatal) {
            return Err(error.failure());
        }
        let scopes = http.header("X-Oauth-Scopes");
        let scopes = scopes.map(|list| list.split(',').map(|scope| scope.trim().into()).collect());
        Ok(Self { date: http.date(), scopes, data: body.data, errors })
    }

    /// Says how the request went, for `--verbose`.
    pub fn summary(&self) -> String {
        match self.errors.first() {
            None => "ok".into(),
            Some(first) => {
                format!("ok in part, {} errors: {}", self.errors.len(), quote(&first.message))
            }
        }
    }

    pub fn get<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T, Failure> {
        T::deserialize(self.at(path)).map_err(|error| unexpected(path, &error))
    }

    /// Returns the list of pull requests at `path`. A null is never taken for "none".
    pub fn slots<T: DeserializeOwned>(&self, path: &[&str]) -> Result<Vec<Slot<T>>, Failure> {
        let nodes = self.at(path).as_array().ok_or_else(|| unexpected(path, &"no list"))?;
        let slot = |(index, node): (usize, &Value)| {
            let steps = path.iter().map(|field| json!(field)).chain([json!(index)]);
            self.slot_at(&Vec::from_iter(steps), node)
        };
        Ok(nodes.iter().enumerate().map(slot).collect())
    }

    /// Returns the answer to `nodes(ids:)`, with a slot for each id.
    pub fn slots_for<T: DeserializeOwned>(&self, ids: &[&NodeId]) -> Result<Vec<Slot<T>>, Failure> {
        let slots = self.slots(&["nodes"])?;
        let is_another = |(index, id): (usize, &&NodeId)| {
            self.data["nodes"][index]["id"].as_str().is_some_and(|found| found != id.0)
        };
        if slots.len() != ids.len() || ids.iter().enumerate().any(is_another) {
            return Err(Failure::Unexpected("it is about other pull requests".into()));
        }
        Ok(slots)
    }

    /// Returns the pull request that was asked for under an alias.
    pub fn slot<T: DeserializeOwned>(&self, alias: &str) -> Slot<T> {
        self.slot_at(&[json!(alias)], &self.data[alias])
    }

    fn slot_at<T: DeserializeOwned>(&self, path: &[Value], node: &Value) -> Slot<T> {
        let errors = || self.errors.iter().filter(|error| error.path().starts_with(path));
        // A field that the token may not read stays null for good, and the rest is sound.
        if let Some(fault) =
            errors().map(GraphqlError::hole).find(|hole| matches!(hole, Hole::Unloaded(_)))
        {
            return Err(fault);
        }
        if node.is_null() {
            let refusal = errors().find(|error| !error.is_about_checks());
            return Err(
                refusal.map_or(Hole::Unloaded("it gave no reason".into()), GraphqlError::hole)
            );
        }
        let value =
            T::deserialize(node).map_err(|error| Hole::Unloaded(quote(&error.to_string())))?;
        Ok(Loaded { value, hides_checks: errors().any(GraphqlError::is_about_checks) })
    }

    pub fn mentions_single_sign_on(&self) -> bool {
        self.errors.iter().any(GraphqlError::is_single_sign_on)
    }

    /// Returns whether single sign-on left something out without a null in its place.
    pub fn mentions_hidden_items(&self) -> bool {
        self.errors.iter().any(|error| error.is_single_sign_on() && !error.is_in_a_slot())
    }

    fn at(&self, path: &[&str]) -> &Value {
        path.iter().fold(&self.data, |value, field| &value[field])
    }
}

fn unexpected(path: &[&str], problem: &dyn std::fmt::Display) -> Failure {
    Failure::Unexpected(quote(&format!("in `{}`, {problem}", path.join("."))))
}

#[cfg(test)]
mod tests;
