//! The status and headers of a reply, and the failures that they tell.

use std::time::Duration;

use chrono::DateTime;

use super::errors::{Body, ErrorType, quote};
use super::{Failure, Reset};
use crate::pull::Timestamp;

/// What `gh api --include` prints.
pub(super) struct Http<'a> {
    status: u16,
    headers: Vec<(&'a str, &'a str)>,
    pub body: &'a [u8],
}

impl<'a> Http<'a> {
    /// The status line ends in LF and the headers in CRLF.
    pub fn parse(output: &'a [u8]) -> Option<Self> {
        let mut lines = output.split_inclusive(|byte| *byte == b'\n');
        let first = lines.next()?;
        let status =
            str::from_utf8(first).ok()?.strip_prefix("HTTP/")?.split_whitespace().nth(1)?;
        let mut headers = Vec::new();
        let mut body = &output[first.len()..];
        for line in lines {
            body = &body[line.len()..];
            if line.trim_ascii().is_empty() {
                break;
            }
            headers.extend(str::from_utf8(line).ok().and_then(|line| line.split_once(':')));
        }
        Some(Self { status: status.parse().ok()?, headers, body })
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let (_, value) = self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?;
        Some(value.trim())
    }

    pub fn date(&self) -> Option<Timestamp> {
        Timestamp::new(DateTime::parse_from_rfc2822(self.header("Date")?).ok()?)
    }

    /// Returns a failure of the whole request. A rate limit is such a failure even under
    /// status 200.
    pub fn failure(&self, body: Option<&Body>) -> Option<Failure> {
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
            // A request without a token has an allowance of nothing.
            403 if self.header("X-Ratelimit-Limit") == Some("0") => Failure::NoToken,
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
        Some(Reset { at, wait: wait.to_std().unwrap_or_default().max(Duration::from_secs(1)) })
    }
}
