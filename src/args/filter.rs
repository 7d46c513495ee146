//! Choosing repositories and pull requests: patterns, keys, and what is ignored.

use std::collections::BTreeSet;
use std::str::FromStr;

use crate::diff::{Delta, DeltaId, Kind};
use crate::glob::{BadGlob, Glob, MAX_PATTERN_BYTES};
use crate::pull::{Host, Key, NodeId, Period, Repository, Role};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadPattern {
    #[error(
        "expected owner, owner/repo or a glob such as 'owner/app-*', after host/ off github.com"
    )]
    NotARepository,
    #[error("expected a key such as owner/repo#12, or a pull request's URL")]
    NotAKey,
    #[error("expected a key such as owner/repo#12, a URL, repo#12, a number, or . for this branch")]
    NotAPullRequest,
    #[error(transparent)]
    Glob(#[from] BadGlob),
}

/// `owner/repo`, `owner` or a glob, in any letter case, after `host/` off github.com.
#[derive(Clone, Debug)]
pub struct Pattern {
    host: Glob,
    /// Matches either the owner or the whole name.
    name: Glob,
    /// The name as it was given, for messages.
    text: String,
}

/// A pattern that matches nothing on github.com, and the host that it probably lacks.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MissingHost {
    pub pattern: String,
    pub host: Host,
}

impl Pattern {
    pub fn matches(&self, repository: &Repository) -> bool {
        self.host.matches(repository.host.as_str()) && self.matches_name(repository)
    }

    /// Returns whether the pattern would match the repository if it began with that one's host.
    pub fn lacks_host_of(&self, repository: &Repository) -> bool {
        self.host.matches(Host::DEFAULT)
            && !self.matches(repository)
            && self.matches_name(repository)
    }

    /// Returns whether the pattern is the repository's name without its owner.
    pub fn lacks_owner_of(&self, repository: &Repository) -> bool {
        self.name.matches(&repository.short_name().to_lowercase())
    }

    pub fn as_given(&self) -> &str {
        &self.text
    }

    /// Returns whether the pattern is for github.com and for none of the hosts.
    pub fn misses_all(&self, hosts: &[Host]) -> bool {
        self.host.matches(Host::DEFAULT)
            && !hosts.iter().any(|host| self.host.matches(host.as_str()))
    }

    pub fn lacking(&self, host: &Host) -> MissingHost {
        MissingHost { pattern: self.text.clone(), host: host.clone() }
    }

    fn matches_name(&self, repository: &Repository) -> bool {
        [&repository.name, repository.owner()]
            .iter()
            .any(|it| self.name.matches(&it.to_lowercase()))
    }
}

impl FromStr for Pattern {
    type Err = BadPattern;

    fn from_str(text: &str) -> Result<Self, BadPattern> {
        let text = text.trim().to_lowercase();
        let text = Host::strip_scheme(&text).trim_end_matches('/');
        let parts: Vec<_> = text.split('/').collect();
        let is_stray = |c: char| c.is_whitespace() || c.is_control() || c == '#';
        let is_malformed = parts.len() > 3 || parts.contains(&"") || text.contains(is_stray);
        if is_malformed || text.len() > MAX_PATTERN_BYTES {
            return Err(BadPattern::NotARepository);
        }
        // No owner has a dot or a colon in its name.
        let (host, name) = match text.split_once('/') {
            Some((host, name)) if parts.len() == 3 || host.contains(['.', ':']) => (host, name),
            None if text.contains(['.', ':']) && !text.contains('*') => (text, "*"),
            _ => (Host::DEFAULT, text),
        };
        Ok(Self { host: Glob::new(host)?, name: Glob::new(name)?, text: name.into() })
    }
}

/// Patterns that commas separate. A comma between braces belongs to its glob.
#[derive(Clone, Debug, Default)]
pub struct Patterns(pub Vec<Pattern>);

impl FromStr for Patterns {
    type Err = BadPattern;

    fn from_str(text: &str) -> Result<Self, BadPattern> {
        let mut depth = 0;
        let is_separator = |c: char| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            c == ',' && depth == 0
        };
        Ok(Self(text.split(is_separator).map(str::parse).collect::<Result<_, _>>()?))
    }
}

/// One pull request, by its key or by any URL within it.
#[derive(Clone, Debug)]
pub struct KeyPattern {
    pub repository: Pattern,
    pub number: u32,
}

impl From<&Key> for KeyPattern {
    fn from(Key { repository, number }: &Key) -> Self {
        let host = Glob::Literal(repository.host.to_string());
        let text = repository.name.to_lowercase();
        Self {
            repository: Pattern { host, name: Glob::Literal(text.clone()), text },
            number: *number,
        }
    }
}

impl KeyPattern {
    /// Returns the host, the owner and the repository, unless the pattern can match several.
    pub fn place(&self) -> Option<(Host, (&str, &str))> {
        match (&self.repository.host, &self.repository.name) {
            (Glob::Literal(host), Glob::Literal(name)) => {
                Some((host.parse().ok()?, name.split_once('/')?))
            }
            _ => None,
        }
    }
    pub fn matches(&self, key: &Key) -> bool {
        self.number == key.number && self.repository.matches(&key.repository)
    }
}

impl FromStr for KeyPattern {
    type Err = BadPattern;

    fn from_str(text: &str) -> Result<Self, BadPattern> {
        let text = text.trim().to_lowercase();
        let text = Host::strip_scheme(&text);
        let address = text.split(['#', '?']).next().unwrap_or_default();
        let (repository, number) = match address.split('/').collect::<Vec<_>>()[..] {
            [host, owner, repo, "pull", number, ..] => (format!("{host}/{owner}/{repo}"), number),
            _ => text
                .split_once('#')
                .map(|(repository, n)| (repository.into(), n))
                .ok_or(BadPattern::NotAKey)?,
        };
        let is_key = repository.contains('/') && number.bytes().all(|byte| byte.is_ascii_digit());
        match (repository.parse(), number.parse()) {
            (Ok(repository), Ok(number)) if is_key => Ok(Self { repository, number }),
            _ => Err(BadPattern::NotAKey),
        }
    }
}

/// An entry of the config's `ignore`.
#[derive(Clone, Debug)]
pub enum Selector {
    Repositories(Pattern),
    PullRequest(KeyPattern),
}

impl Selector {
    pub fn repositories(&self) -> &Pattern {
        match self {
            Self::Repositories(pattern) => pattern,
            Self::PullRequest(key) => &key.repository,
        }
    }
}

impl FromStr for Selector {
    type Err = BadPattern;

    fn from_str(text: &str) -> Result<Self, BadPattern> {
        match text.parse() {
            Ok(key) => Ok(Self::PullRequest(key)),
            Err(error) if text.contains('#') => Err(error),
            Err(_) => text.parse().map(Self::Repositories),
        }
    }
}

/// What `check`, `wait` and `status` hide. The log still gets it.
#[derive(Clone, Debug, Default)]
pub struct Ignore {
    pub selectors: Vec<Selector>,
    pub kinds: Vec<Kind>,
}

impl Ignore {
    pub fn hides(&self, key: &Key) -> bool {
        self.selectors.iter().any(|selector| match selector {
            Selector::Repositories(pattern) => pattern.matches(&key.repository),
            Selector::PullRequest(pattern) => pattern.matches(key),
        })
    }

    pub fn hides_all_of(&self, repository: &Repository) -> bool {
        self.selectors.iter().any(|selector| {
            matches!(selector, Selector::Repositories(pattern) if pattern.matches(repository))
        })
    }

    /// Following a pull request overrides `ignore`, though not `ignore_kinds`.
    pub fn hides_delta(&self, delta: &Delta) -> bool {
        self.kinds.contains(&delta.kind) || (delta.role != Role::Follower && self.hides(&delta.key))
    }
}

/// What `history`, `report` and `stats` cover. The default is everything.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub period: Period,
    pub repositories: Vec<Pattern>,
    /// For `--public`, the repositories that github.com has just called public.
    pub public: Option<BTreeSet<NodeId>>,
    pub kinds: Vec<Kind>,
    pub roles: Vec<Role>,
    pub pull_request: Option<KeyPattern>,
    /// The history goes on after this delta.
    pub after: Option<DeltaId>,
    pub limit: Option<u32>,
}

impl Filter {
    /// Returns whether the filter may leave any repository out.
    pub fn is_about_repositories(&self) -> bool {
        !self.repositories.is_empty() || self.public.is_some() || self.pull_request.is_some()
    }

    pub fn includes(&self, repository: &Repository) -> bool {
        let is_named = self.repositories.iter().any(|pattern| pattern.matches(repository));
        let is_public = |public: &BTreeSet<NodeId>| {
            repository.host == Host::github() && public.contains(&repository.id)
        };
        (is_named || self.repositories.is_empty())
            && self.public.as_ref().is_none_or(is_public)
            && self.pull_request.as_ref().is_none_or(|key| key.repository.matches(repository))
    }
}

#[cfg(test)]
mod tests;
