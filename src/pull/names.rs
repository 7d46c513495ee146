//! What identifies a host, a repository and a pull request, and what people call them.

use std::cmp::Ordering;
use std::fmt;
use std::rc::Rc;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Timestamp;

/// GitHub's id of a thing. It survives renames, and is unique on one host only.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeId(pub String);

/// A host name in lower case, with its port if it has one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Host(String);

impl Host {
    pub const DEFAULT: &str = "github.com";

    pub fn github() -> Self {
        Self(Self::DEFAULT.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Returns `text` without a leading `https://` or `http://`.
    pub fn strip_scheme(text: &str) -> &str {
        text.strip_prefix("https://").or_else(|| text.strip_prefix("http://")).unwrap_or(text)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("expected a host name, such as github.com or ghe.example.com")]
pub struct BadHost;

impl FromStr for Host {
    type Err = BadHost;

    fn from_str(text: &str) -> Result<Self, BadHost> {
        let text = text.trim().to_ascii_lowercase();
        let name = Self::strip_scheme(&text).trim_end_matches('/');
        let is_valid = name.len() <= 260
            && name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || ".-_:".contains(c));
        if is_valid { Ok(Self(name.into())) } else { Err(BadHost) }
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

serde_as_text!(Host);

/// Returns whether the address is `http` or `https`. No other kind is ever made a link.
pub fn is_web_address(url: &str) -> bool {
    url.split_once("://")
        .is_some_and(|(scheme, _)| ["http", "https"].contains(&&*scheme.to_lowercase()))
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repository {
    pub id: NodeId,
    pub host: Host,
    /// `owner/repo`.
    pub name: String,
    pub url: String,
}

impl Repository {
    pub fn owner(&self) -> &str {
        self.name.split('/').next().unwrap_or_default()
    }

    pub fn short_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }
}

/// `owner/repo`, or `host/owner/repo` off github.com.
impl fmt::Display for Repository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.host.as_str() {
            Host::DEFAULT => f.write_str(&self.name),
            host => write!(f, "{host}/{}", self.name),
        }
    }
}

/// What people call a pull request: `owner/repo#12`.
#[derive(Clone, Debug)]
pub struct Key {
    pub repository: Rc<Repository>,
    pub number: u32,
}

impl Key {
    pub fn url(&self) -> String {
        self.url_of(None)
    }

    /// Returns where an anchor leads: `#…` within the pull request, and `/…` within its repository.
    pub fn url_of(&self, anchor: Option<&str>) -> String {
        match anchor.unwrap_or_default() {
            path if path.starts_with('/') => [&self.repository.url, path].concat(),
            part => [&self.repository.url, "/pull/", &self.number.to_string(), part].concat(),
        }
    }

    /// Returns the key of another pull request in the same repository.
    pub fn sibling(&self, number: u32) -> Self {
        Self { number, ..self.clone() }
    }

    /// The id comes last, since a new repository can take the name of a deleted one.
    fn sort_key(&self) -> (String, u32, &NodeId) {
        (self.repository.to_string().to_lowercase(), self.number, &self.repository.id)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.repository.fmt(f)?;
        write!(f, "#{}", self.number)
    }
}

serialize_as_text!(Key, Repository);

/// Keys sort as people sort them: in any letter case, and `#9` before `#10`.
impl Ord for Key {
    fn cmp(&self, other: &Self) -> Ordering {
        self.sort_key().cmp(&other.sort_key())
    }
}

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Key {}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum State {
    Open,
    Merged,
    Closed,
}

serde_as_text!(State);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PullRequest {
    pub id: NodeId,
    pub key: Key,
    pub title: String,
    pub state: State,
    pub is_draft: bool,
    pub opened_at: Timestamp,
    pub updated_at: Timestamp,
    /// When the pull request was merged or last closed. This is `None` while it is open.
    pub finished_at: Option<Timestamp>,
}

impl PullRequest {
    pub fn is_open(&self) -> bool {
        self.state == State::Open
    }
}
