//! The command line. These definitions are also the help and the completions.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};

use crate::github::Gh;
use crate::model::filter::{Filter, KeyPattern, Pattern};
use crate::model::when::When;
use crate::model::{Host, Kind, Reader};

/// The end of a command's help.
macro_rules! examples {
    ($($line:literal),+ $(; $more:expr)?) => {
        concat!("Examples:", $("\n  ", $line),+ $(, "\n\n", $more)?)
    };
}

macro_rules! about_when {
    () => {
        "WHEN is a span (12h, 30d, 2w, 6mo, 1y, '2 weeks ago'), today, yesterday, a weekday, \
         a date (2026-09-01) or an RFC 3339 time. Days are local."
    };
}

/// Tells you what changed in the pull requests you authored on GitHub
#[derive(Debug, Parser)]
#[command(name = "prwatch", version, max_term_width = 100)]
#[command(after_help = examples!("prwatch demo", "prwatch check", "prwatch history --since 30d"))]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub files: Files,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Files")]
pub struct Files {
    /// The database [env: PRWATCH_DB]
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub db: Option<PathBuf>,
    /// The config file [env: PRWATCH_CONFIG]
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub config: Option<PathBuf>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Fetch, record what changed, and show what you have not seen
    #[command(after_help = examples!(
        "prwatch check",
        "prwatch check --reader cron --quiet",
        "prwatch check --peek --json";
        "Exit codes: 0 complete, 1 failed, 2 bad input, 3 incomplete, 4 not logged in."
    ))]
    Check(CheckArgs),
    /// Query the log, newest first
    #[command(after_help = examples!(
        "prwatch history --since 30d",
        "prwatch history --kind merged --repo 'acme/*' --format csv";
        about_when!()
    ))]
    History(HistoryArgs),
    /// Show the open pull requests by whose move it is
    #[command(after_help = examples!("prwatch status", "prwatch status --json | jq .unseen"))]
    Status(StatusArgs),
    /// Sum up what landed in a period, ready to paste
    #[command(after_help = examples!(
        "prwatch report",
        "prwatch report --since 6mo --public --format markdown";
        about_when!()
    ))]
    Report(ReportArgs),
    /// Add every older merge and close to the log
    #[command(after_help = examples!("prwatch backfill", "prwatch backfill --since 2y"; about_when!()))]
    Backfill(BackfillArgs),
    /// Serve pr_watch and pr_history to an agent, over MCP
    #[command(after_help = examples!("prwatch mcp", "prwatch mcp --reader editor"))]
    Mcp(McpArgs),
    /// Try it on built-in sample data, with no login or network
    #[command(after_help = examples!("prwatch demo"))]
    Demo,
    /// Test gh, the logins, the config and the database
    #[command(after_help = examples!("prwatch doctor"))]
    Doctor,
    /// Print the database's path
    #[command(after_help = examples!("sqlite3 \"$(prwatch db-path)\" 'SELECT * FROM open_prs'"))]
    DbPath,
    /// Print a completion script for a shell
    #[command(after_help = examples!(
        "source <(prwatch completions bash)",
        "prwatch completions fish | source"
    ))]
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, Args)]
pub struct CheckArgs {
    /// Also list every open pull request
    #[arg(long)]
    pub all: bool,
    /// Days without activity that make one stale [default: 14]
    #[arg(long, value_name = "N", value_parser = at_least_one, allow_negative_numbers = true)]
    pub stale_days: Option<u32>,
    /// Days for which a finished one is still watched [default: 90]
    #[arg(long, value_name = "N", value_parser = at_least_one, allow_negative_numbers = true)]
    pub prune_days: Option<u32>,
    #[command(flatten)]
    pub hosts: HostArgs,
    /// Whose place in the log to show news from
    #[arg(long, value_name = "NAME", default_value = Reader::CLI)]
    pub reader: Reader,
    /// Record and show, but leave the news unread
    #[arg(long)]
    pub peek: bool,
    /// Print nothing unless there is news or a new warning
    #[arg(long)]
    pub quiet: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// How long to wait for each request
    #[arg(long, value_name = "SECS", value_parser = at_least_one, allow_negative_numbers = true)]
    #[arg(default_value_t = Gh::DEFAULT_TIMEOUT_SECONDS)]
    pub timeout: u32,
}

#[derive(Debug, Args)]
pub struct HostArgs {
    /// A host to ask; may be repeated [default: the config's, else gh's]
    #[arg(long = "host", value_name = "HOST")]
    pub hosts: Vec<Host>,
}

impl HostArgs {
    pub fn or(self, configured: Vec<Host>) -> Vec<Host> {
        if self.hosts.is_empty() { configured } else { self.hosts }
    }
}

#[derive(Debug, Args)]
pub struct HistoryArgs {
    /// From this time on
    #[arg(long, value_name = "WHEN")]
    pub since: Option<When>,
    /// Up to this time, or the end of this day
    #[arg(long, value_name = "WHEN")]
    pub until: Option<When>,
    /// Only these kinds, separated by commas
    #[arg(long, value_name = "KIND", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(Kind::names()).try_map(|it| it.parse::<Kind>()))]
    pub kind: Vec<Kind>,
    #[command(flatten)]
    pub scope: ScopeArgs,
    /// Only this pull request
    #[arg(long, value_name = "KEY|URL")]
    pub pr: Option<KeyPattern>,
    /// At most this many
    #[arg(long, value_name = "N", value_parser = at_least_one, allow_negative_numbers = true)]
    pub limit: Option<u32>,
    /// How to print it
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    #[arg(default_value_if("json", "true", "json"))]
    pub format: HistoryFormat,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    pub json: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum HistoryFormat {
    #[default]
    Text,
    Json,
    Csv,
    Markdown,
}

#[derive(Debug, Args)]
pub struct ScopeArgs {
    /// Only owner/repo, owner or a glob; may be repeated
    #[arg(long, value_name = "PATTERN")]
    pub repo: Vec<Pattern>,
    /// Leave out private repositories
    #[arg(long)]
    pub public: bool,
}

impl From<ScopeArgs> for Filter {
    fn from(args: ScopeArgs) -> Self {
        Self { repositories: args.repo, only_public: args.public, ..Self::default() }
    }
}

#[derive(Debug, Args)]
pub struct StatusArgs {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
pub struct ReportArgs {
    /// From this time on [default: 7 days before the end]
    #[arg(long, value_name = "WHEN")]
    pub since: Option<When>,
    /// Up to this time, or the end of this day [default: now]
    #[arg(long, value_name = "WHEN")]
    pub until: Option<When>,
    #[command(flatten)]
    pub scope: ScopeArgs,
    /// How to print it
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    #[arg(default_value_if("json", "true", "json"))]
    pub format: ReportFormat,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    pub json: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum ReportFormat {
    #[default]
    Text,
    Markdown,
    Json,
}

#[derive(Debug, Args)]
pub struct BackfillArgs {
    /// Only what finished from this time on
    #[arg(long, value_name = "WHEN")]
    pub since: Option<When>,
    #[command(flatten)]
    pub hosts: HostArgs,
}

#[derive(Debug, Args)]
pub struct McpArgs {
    /// Whose place in the log the agent has
    #[arg(long, value_name = "NAME", default_value = "mcp")]
    pub reader: Reader,
}

fn at_least_one(text: &str) -> Result<u32, String> {
    let number = text.trim().parse().ok().filter(|number| *number >= 1);
    number.ok_or_else(|| format!("expected a whole number from 1 to {}", u32::MAX))
}
