//! The fake's HTTP responses, and its ways of failing.

use chrono::DateTime;
use serde_json::{Value, json};

use super::{World, graphql};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    BadGateway,
    CutShort,
    SignInPage,
    BadCredentials,
    RateLimited,
    /// A secondary rate limit, with its `Retry-After`.
    Throttled(u32),
    /// The request is never answered.
    Silence,
}

impl World {
    pub fn respond_with_log(&self, path: &str) -> String {
        let (status, body) = self.log(path).map_or((410, "Gone"), |log| (200, log));
        format!(
            "HTTP/1.1 {status} Status\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}",
            body.len()
        )
    }

    /// Returns the HTTP response to a request's body.
    pub fn respond(&mut self, request: &str) -> Option<String> {
        self.requests += 1;
        let request: Value = serde_json::from_str(request).unwrap();
        let variables = &request["variables"];
        let size = variables["finishedSize"].as_u64();
        let page = variables["ids"].as_array().map_or(size.unwrap_or(0) as usize, Vec::len);
        let is_asked_for = |index| variables.to_string().contains(&format!("\"PR_{index}\""));
        let is_too_heavy = page > self.max_page || self.too_heavy.is_some_and(is_asked_for);
        let too_heavy = is_too_heavy.then_some(Fault::BadGateway);
        let message = |text: &str| json!({ "message": text }).to_string();
        let (status, headers, body) = match self
            .faults
            .pop_front()
            .unwrap_or(self.outage)
            .or(too_heavy)
        {
            None => {
                let (reply, points) = graphql::answer(self, &request);
                self.points += points;
                self.comparisons += variables.to_string().matches("refs/tags/").count();
                (200, String::new(), reply.to_string())
            }
            Some(Fault::Silence) => return None,
            Some(Fault::BadGateway) => (502, String::new(), "<h1>Bad Gateway</h1>".into()),
            Some(Fault::CutShort) => (200, String::new(), r#"{"data":{"vie"#.into()),
            Some(Fault::SignInPage) => (200, String::new(), "<h1>Sign in</h1>".into()),
            Some(Fault::BadCredentials) => (401, String::new(), message("Bad credentials")),
            Some(Fault::Throttled(seconds)) => {
                (403, format!("Retry-After: {seconds}\r\n"), message("A secondary rate limit"))
            }
            Some(Fault::RateLimited) => (
                200,
                format!("X-Ratelimit-Remaining: 0\r\nX-Ratelimit-Reset: {}\r\n", self.now() + 1800),
                json!({ "errors": [{ "type": "RATE_LIMITED", "message": "Used up" }] }).to_string(),
            ),
        };
        let date = DateTime::from_timestamp(self.now(), 0).unwrap().format("%a, %d %b %Y %T GMT");
        let format = if body.starts_with('<') { "text/html" } else { "application/json" };
        if let Some(mut hook) = self.after_reply.take() {
            hook(self);
            self.after_reply = Some(hook);
        }
        Some(format!(
            "HTTP/1.1 {status} Status\r\nDate: {date}\r\nContent-Type: {format}\r\n\
             Content-Length: {}\r\nConnection: close\r\n{headers}\r\n{body}",
            body.len()
        ))
    }
}
