//! Telling a sound reply from a failure. The exit code of `gh` says little: it is 1 beside usable
//! data, and 0 beside a hotel's sign-in page.

use std::time::Duration;

use chrono::DateTime;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::failure::Reset;
use super::{Exchange, Failure};
use crate::model::Timestamp;

const EXIT_NOT_LOGGED_IN: i32 = 4;
const MAX_QUOTED_CHARS: usize = 200;

/// A reply with data. Some of its nodes may still be missing.
#[derive(Debug)]
pub(super) struct Reply {
    pub date: Option<Timestamp>,
    data: Value,
    errors: Vec<GraphqlError>,
}

/// A place in a list, or why there is no pull request in it.
pub(super) type Slot<T> = Result<T, Hole>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Hole {
    NotFound,
    SingleSignOn,
    Forbidden(String),
    Unloaded(String),
}

impl From<Hole> for Failure {
    fn from(hole: Hole) -> Self {
        match hole {
            Hole::SingleSignOn => Self::SingleSignOn,
            Hole::Forbidden(message) => Self::Withheld(message),
            Hole::Unloaded(message) => Self::Unloaded(message),
            Hole::NotFound => Self::Unloaded("a listed one was not found".into()),
        }
    }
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
        let is_fatal = |error: &&GraphqlError| body.data.is_null() || error.spoils_reply();
        match errors.iter().find(is_fatal) {
            Some(error) => Err(error.failure()),
            None => Ok(Self { date: http.date(), data: body.data, errors }),
        }
    }

    pub fn get<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T, Failure> {
        T::deserialize(self.at(path)).map_err(|error| unexpected(path, &error))
    }

    /// The list of pull requests at `path`. A null is never taken for "none".
    pub fn slots<T: DeserializeOwned>(&self, path: &[&str]) -> Result<Vec<Slot<T>>, Failure> {
        let nodes = self.at(path).as_array().ok_or_else(|| unexpected(path, &"no list"))?;
        let slot = |(index, node): (usize, &Value)| {
            let errors = || self.errors.iter().filter(move |error| error.is_within(path, index));
            // A field that the token may not read stays null for good, and the rest is sound.
            let fault = errors().map(GraphqlError::hole).find(|it| matches!(it, Hole::Unloaded(_)));
            if fault.is_none() && !node.is_null() {
                return T::deserialize(node).map(Ok).map_err(|error| unexpected(path, &error));
            }
            let refusal =
                || errors().find(|error| !error.is_about_checks()).map(GraphqlError::hole);
            Ok(Err(fault.or_else(refusal).unwrap_or(Hole::Unloaded("it gave no reason".into()))))
        };
        nodes.iter().enumerate().map(slot).collect()
    }

    /// Whether single sign-on left something out without a null in its place.
    pub fn mentions_hidden_items(&self) -> bool {
        self.errors.iter().any(|error| error.is_single_sign_on() && !error.is_in_a_list())
    }

    fn at(&self, path: &[&str]) -> &Value {
        path.iter().fold(&self.data, |value, field| &value[field])
    }
}

#[derive(Debug, Deserialize)]
struct Body {
    #[serde(default)]
    data: Value,
    errors: Option<Vec<GraphqlError>>,
    message: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct GraphqlError {
    r#type: Option<ErrorType>,
    message: String,
    path: Option<Vec<Value>>,
    extensions: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum ErrorType {
    NotFound,
    Forbidden,
    InsufficientScopes,
    InvalidCursorArguments,
    #[serde(alias = "RATE_LIMIT")]
    RateLimited,
    ResourceLimitsExceeded,
    #[serde(other)]
    Other,
}

impl GraphqlError {
    fn path(&self) -> &[Value] {
        self.path.as_deref().unwrap_or_default()
    }

    fn is_in_a_list(&self) -> bool {
        self.path().iter().any(Value::is_number)
    }

    fn is_within(&self, list: &[&str], index: usize) -> bool {
        let path = self.path();
        path.get(list.len()).is_some_and(|step| *step == index)
            && list.iter().zip(path).all(|(field, step)| step == field)
    }

    fn is_about_checks(&self) -> bool {
        self.path().iter().any(|step| step == "statusCheckRollup")
    }

    fn is_single_sign_on(&self) -> bool {
        self.extensions["saml_failure"] == true || self.message.contains("SAML")
    }

    fn spoils_reply(&self) -> bool {
        self.r#type == Some(ErrorType::ResourceLimitsExceeded)
            || !(self.is_in_a_list() || self.is_single_sign_on())
    }

    fn hole(&self) -> Hole {
        match self.r#type {
            _ if self.is_single_sign_on() => Hole::SingleSignOn,
            Some(ErrorType::NotFound) => Hole::NotFound,
            Some(ErrorType::Forbidden) => Hole::Forbidden(quote(&self.message)),
            _ => Hole::Unloaded(quote(&self.message)),
        }
    }

    fn failure(&self) -> Failure {
        use ErrorType::{Forbidden, InsufficientScopes, InvalidCursorArguments};
        let is_permanent = self.extensions["code"] == "undefinedField"
            || matches!(self.r#type, Some(Forbidden | InsufficientScopes | InvalidCursorArguments));
        match is_permanent {
            _ if self.is_single_sign_on() => Failure::SingleSignOn,
            true => Failure::Refused(quote(&self.message)),
            false => Failure::Unavailable(quote(&self.message)),
        }
    }
}

/// What `gh api --include` prints.
struct Http<'a> {
    status: u16,
    headers: Vec<(&'a str, &'a str)>,
    body: &'a [u8],
}

impl<'a> Http<'a> {
    /// The status line ends in LF and the headers in CRLF.
    fn parse(output: &'a [u8]) -> Option<Self> {
        let mut lines = output.split_inclusive(|byte| *byte == b'\n');
        let first = lines.next()?;
        let status =
            str::from_utf8(first).ok()?.strip_prefix("HTTP/")?.split_whitespace().nth(1)?;
        let (mut headers, mut body) = (Vec::new(), &output[first.len()..]);
        for line in lines {
            body = &body[line.len()..];
            if line.trim_ascii().is_empty() {
                break;
            }
            headers.extend(str::from_utf8(line).ok().and_then(|line| line.split_once(':')));
        }
        Some(Self { status: status.parse().ok()?, headers, body })
    }

    fn header(&self, name: &str) -> Option<&str> {
        let (_, value) = self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?;
        Some(value.trim())
    }

    fn date(&self) -> Option<Timestamp> {
        Timestamp::new(DateTime::parse_from_rfc2822(self.header("Date")?).ok()?)
    }

    /// A failure of the whole request, which a rate limit is even under status 200.
    fn failure(&self, body: Option<&Body>) -> Option<Failure> {
        let errors = body.and_then(|body| body.errors.as_deref()).unwrap_or_default();
        let message = body.and_then(|body| body.message.as_deref());
        let message = message.or(errors.first().map(|error| error.message.as_str()));
        let says = |words| message.is_some_and(|message| message.to_lowercase().contains(words));
        let described = || match message {
            Some(message) => format!("HTTP {}, {}", self.status, quote(message)),
            None => format!("HTTP {}", self.status),
        };
        let retry_after = self.header("Retry-After").and_then(|seconds| seconds.parse().ok());
        let is_used_up = self.header("X-Ratelimit-Remaining") == Some("0");
        let has_no_data = body.is_none_or(|body| body.data.is_null());
        let is_limited = self.status == 429
            || says("rate limit")
            || errors.iter().any(|error| error.r#type == Some(ErrorType::RateLimited))
            || (self.status == 403 && is_used_up)
            || (has_no_data && retry_after.is_some());

        Some(match self.status {
            401 => Failure::TokenRejected,
            500.. | 408 => Failure::Unavailable(described()),
            _ if is_limited && !is_used_up && (retry_after.is_some() || says("secondary")) => {
                Failure::Throttled(retry_after.map(Duration::from_secs))
            }
            _ if is_limited => Failure::RateLimited(self.reset()),
            200 => return None,
            400.. => Failure::Refused(described()),
            _ => Failure::Unexpected(described()),
        })
    }

    fn reset(&self) -> Option<Reset> {
        let seconds = self.header("X-Ratelimit-Reset")?.parse().ok()?;
        let at = Timestamp::new(DateTime::from_timestamp(seconds, 0)?)?;
        let wait = at - self.date().unwrap_or_else(Timestamp::now);
        Some(Reset { at, in_minutes: ((wait.num_seconds() + 59) / 60).max(1) })
    }
}

fn unexpected(path: &[&str], problem: &dyn std::fmt::Display) -> Failure {
    Failure::Unexpected(quote(&format!("in `{}`, {problem}", path.join("."))))
}

/// Another program's message, as a short clause of ours.
fn quote(message: &str) -> String {
    let words: Vec<_> = message.split_whitespace().take(MAX_QUOTED_CHARS).collect();
    words.join(" ").trim_end_matches('.').chars().take(MAX_QUOTED_CHARS).collect()
}

#[cfg(test)]
mod tests;
