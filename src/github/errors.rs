//! The errors in the body of a reply, and what each means.

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use super::Failure;

const MAX_QUOTED_CHARS: usize = 200;

/// Why a reply has a null where a node should be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Hole {
    NotFound,
    SingleSignOn,
    Forbidden(String),
    Unloaded(String),
}

impl Hole {
    /// A pull request that goes missing halfway through a check is for the next check to explain.
    pub fn into_unloaded(self) -> Failure {
        match self {
            Self::Unloaded(message) => Failure::Unloaded(message),
            _ => Failure::Unloaded("it went out of sight while it was read".into()),
        }
    }
}

impl From<Hole> for Failure {
    fn from(hole: Hole) -> Self {
        match hole {
            Hole::SingleSignOn => Self::SingleSignOn,
            Hole::Forbidden(message) => Self::Withheld(message),
            Hole::Unloaded(message) => Self::Unloaded(message),
            Hole::NotFound => Self::Unloaded("a listed pull request was not found".into()),
        }
    }
}

#[derive(Debug, Deserialize)]
pub(super) struct Body {
    #[serde(default)]
    pub data: Value,
    pub errors: Option<Vec<GraphqlError>>,
    pub message: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct GraphqlError {
    pub r#type: Option<ErrorType>,
    pub message: String,
    path: Option<Vec<Value>>,
    extensions: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(super) enum ErrorType {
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
    pub fn path(&self) -> &[Value] {
        self.path.as_deref().unwrap_or_default()
    }

    fn starts_at(&self, test: impl Fn(&str) -> bool) -> bool {
        self.path().first().and_then(Value::as_str).is_some_and(test)
    }

    /// Returns whether the error concerns a single pull request or repository.
    pub fn is_in_a_slot(&self) -> bool {
        self.path().iter().any(Value::is_number)
            || self.starts_at(|alias| alias.starts_with("pull") || alias.starts_with("repository_"))
    }

    /// Returns whether GitHub refused the query as written, and would do so again.
    pub fn is_about_the_query(&self) -> bool {
        const CODES: [&str; 4] = [
            "undefinedField",
            "undefinedType",
            "argumentLiteralsIncompatible",
            "cannotSpreadFragment",
        ];
        self.r#type == Some(ErrorType::InsufficientScopes)
            || CODES.iter().any(|code| self.extensions["code"] == *code)
    }

    pub fn is_about_checks(&self) -> bool {
        self.path().iter().any(|step| {
            ["statusCheckRollup", "checkSuites", "object"].iter().any(|field| step == field)
        })
    }

    pub fn is_single_sign_on(&self) -> bool {
        self.extensions["saml_failure"] == true || self.message.contains("SAML")
    }

    pub fn spoils_reply(&self) -> bool {
        self.r#type == Some(ErrorType::ResourceLimitsExceeded)
            || !(self.is_in_a_slot() || self.is_single_sign_on())
    }

    pub fn hole(&self) -> Hole {
        match self.r#type {
            _ if self.is_single_sign_on() => Hole::SingleSignOn,
            Some(ErrorType::NotFound) => Hole::NotFound,
            Some(ErrorType::Forbidden) => Hole::Forbidden(quote(&self.message)),
            _ => Hole::Unloaded(quote(&self.message)),
        }
    }

    pub fn failure(&self) -> Failure {
        let message = quote(&self.message);
        match self.r#type {
            Some(ErrorType::ResourceLimitsExceeded) => Failure::Unavailable(message),
            _ if self.starts_at(|alias| alias.ends_with("Hits")) => Failure::SearchFailed(message),
            _ if self.is_single_sign_on() => Failure::SingleSignOn,
            _ if self.is_about_the_query() => Failure::Refused(message),
            Some(ErrorType::Forbidden | ErrorType::InvalidCursorArguments) => {
                Failure::Refused(message)
            }
            _ => Failure::Unavailable(message),
        }
    }
}

/// Returns another program's message as a short clause.
pub(super) fn quote(message: &str) -> String {
    let line = message.split_whitespace().take(MAX_QUOTED_CHARS).join(" ");
    line.trim_end_matches('.').chars().take(MAX_QUOTED_CHARS).collect()
}
