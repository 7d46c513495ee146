//! The flags that several subcommands share.

use std::fmt::Debug;
use std::str::FromStr;

use chrono::Local;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::args::when::{self, Span, When};
use crate::args::{Filter, Pattern, Patterns};
use crate::error::Result;
use crate::pull::{Host, Period, Stretch, Timestamp};

#[derive(Args)]
pub struct Hosts {
    /// A host to ask; may be repeated [default: the config's, else gh's]
    #[arg(long = "host", value_name = "HOST")]
    hosts: Vec<Host>,
}

impl Hosts {
    pub fn or(self, configured: Vec<Host>) -> Vec<Host> {
        if self.hosts.is_empty() { configured } else { self.hosts }
    }
}

#[derive(Args, Default)]
pub struct Repositories {
    /// Only owner/repo, owner or a glob; commas separate several
    #[arg(long, value_name = "PATTERN")]
    repo: Vec<Patterns>,
}

impl Repositories {
    pub fn into_patterns(self) -> Vec<Pattern> {
        self.repo.into_iter().flat_map(|patterns| patterns.0).collect()
    }
}

// Which part of the past a command covers. A doc comment would replace the command's own help.
#[derive(Args)]
pub struct Past {
    /// From the start of this time on
    #[arg(long, value_name = "WHEN")]
    since: Option<When>,
    /// Up to the end of this time
    #[arg(long, value_name = "WHEN")]
    until: Option<When>,
    #[command(flatten)]
    repositories: Repositories,
    /// Only the repositories that github.com calls public now
    #[arg(long)]
    pub public: bool,
}

impl Past {
    pub fn into_filter(self, now: Timestamp) -> Result<Filter> {
        let period = when::period(self.since, self.until, now, &Local)?;
        Ok(Filter { period, repositories: self.repositories.into_patterns(), ..Filter::default() })
    }

    /// Returns the filter, and the first and last second to name. Without `--since`, the period is
    /// of the usual length.
    pub fn with_default(self, usual: Span, now: Timestamp) -> Result<(Filter, Stretch)> {
        let filter = self.into_filter(now)?;
        let Period { since, until } = filter.period;
        let since =
            since.unwrap_or_else(|| when::default_start(usual, until.unwrap_or(now), &Local));
        // Without --until the filter's end stays open, so that a slow clock hides nothing.
        let period = Period { since: Some(since), until };
        Ok((Filter { period, ..filter }, Stretch { since, until: until.unwrap_or(now.max(since)) }))
    }
}

/// Parses one of the names, and lets the help and the completions list them.
pub fn one_of<T>(names: impl IntoIterator<Item = &'static str>) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err: std::error::Error + Send + Sync + 'static>
        + Clone
        + Debug
        + Send
        + Sync
        + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}

pub fn at_least_one(text: &str) -> Result<u32, String> {
    let number = text.trim().parse().ok().filter(|number| *number >= 1);
    number.ok_or_else(|| format!("expected a whole number from 1 to {}", u32::MAX))
}
