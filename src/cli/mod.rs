//! The command line. Each subcommand has a file with its flags and what it does.
//!
//! These definitions are also the help and the completions.

/// Makes the end of a command's help.
macro_rules! examples {
    ($($line:literal),+ $(; $more:expr)?) => {
        concat!("Examples:", $("\n  ", $line),+ $(, "\n\n", $more)?)
    };
}

macro_rules! about_when {
    () => {
        "WHEN is a span (12h, 30d, 2w, 6mo, 1y, '2 weeks ago'), today, yesterday, a weekday, \
         'last week', 'this month', a period (july, 2026-09, Q3, 2026-H2, 2026), a date \
         (2026-09-01) or an RFC 3339 time. Days are local."
    };
}

macro_rules! about_pr {
    () => {
        "PR is a key (owner/repo#12), a URL, repo#12, 12, a branch, or . for the current git branch."
    };
}

mod backfill;
mod check;
mod demo;
mod doctor;
mod flags;
mod follow;
mod history;
mod period;
mod report;
mod schedule;
mod show;
mod snooze;
mod stats;
mod status;
mod wait;

use std::path::PathBuf;

use clap::{Args, CommandFactory, Parser, Subcommand, ValueHint};
use log::debug;

use crate::args::Reader;
use crate::config::{Paths, Setup};
use crate::engine::Engine;
use crate::error::{Error, Exit, Result};
use crate::github::Gh;
use crate::mcp;
use crate::system::output::{error_screen, print, print_aside, print_error};
use crate::system::progress::ProgressLine;
use crate::system::{signals, verbose};

/// Tracks the GitHub pull requests that you author, review or follow, from first review to release
#[derive(Parser)]
#[command(name = "prwatch", version, max_term_width = 100)]
#[command(after_help = examples!(
    "prwatch demo",
    "prwatch check",
    "prwatch status",
    "prwatch schedule on"
))]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Say what is asked of GitHub, and why a change is or is not news
    #[arg(short, long, global = true, display_order = 100)]
    verbose: bool,
    #[command(flatten)]
    files: Files,
}

#[derive(Args)]
#[command(next_help_heading = "Files")]
struct Files {
    /// The database [env: PRWATCH_DB]
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    db: Option<PathBuf>,
    /// The config file [env: PRWATCH_CONFIG]
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    config: Option<PathBuf>,
}

// Deferring builds only the flags of the command that runs, which shortens every start.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Fetch, record what changed, and show what you have not seen
    Check(check::Flags),
    /// Show the open pull requests by whose move it is, and the reviews that you owe
    Status(status::Flags),
    /// Show one pull request: what it needs, what was said, and its whole story
    Show(show::Flags),
    /// Block until there is news, checks finish, or a pull request is ready, merged or released
    Wait(wait::Flags),
    /// Hear what becomes of someone else's pull request
    Follow(follow::Flags),
    /// Take a pull request out of status until a date or its next news
    Snooze(snooze::Flags),
    /// Check in the background, with notifications
    Schedule(schedule::Flags),
    /// Query the log, newest first
    History(history::Flags),
    /// Sum up what landed and what you reviewed, ready to paste or as a web page
    Report(report::Flags),
    /// Show how long reviews and merges take, and which checks fail
    Stats(stats::Flags),
    /// Add older pull requests to the log and the archive
    Backfill(backfill::Flags),
    /// Serve prwatch to an agent, over MCP
    #[command(after_help = examples!("prwatch mcp", "prwatch mcp --reader editor"))]
    Mcp {
        /// Whose place in the log the agent has
        #[arg(long, value_name = "NAME", default_value = "mcp")]
        reader: Reader,
    },
    /// Try it on built-in sample data, with no login or network
    #[command(after_help = examples!("prwatch demo"))]
    Demo,
    /// Test gh, the logins, the config, the database and the schedule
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

/// Parses the command line, runs the command, and turns an error into a message and an exit code.
pub fn main() -> Exit {
    let result = Cli::try_parse().map_or_else(|usage| explain(&usage), run);
    result.unwrap_or_else(|error| {
        print_error(&error);
        error.exit()
    })
}

fn run(Cli { command, verbose, files }: Cli) -> Result<Exit> {
    if verbose {
        verbose::turn_on();
    }
    debug!("version {}", env!("CARGO_PKG_VERSION"));
    let paths = Paths { database: files.db, config: files.config };
    let setup = || Setup::load(&paths);
    match command {
        Command::Check(flags) => return check::run(flags, &paths),
        Command::Show(flags) => return show::run(flags, &setup()?),
        Command::Wait(flags) => return wait::run(flags, &setup()?),
        Command::Follow(flags) => return follow::run(flags, &setup()?),
        Command::Backfill(flags) => return backfill::run(flags, setup()?),
        Command::Report(flags) => return report::run(flags, setup()?),
        Command::Stats(flags) => return stats::run(flags, setup()?),
        Command::Schedule(flags) => return schedule::run(flags, &paths),
        Command::Doctor => return doctor::run(&paths),
        Command::Status(flags) => status::run(flags, &setup()?)?,
        Command::Snooze(flags) => snooze::run(flags, &setup()?)?,

        Command::History(flags) => history::run(flags, &setup()?)?,
        Command::Mcp { reader } => mcp::serve(paths, reader)?,
        Command::Demo => demo::run()?,
        Command::DbPath => {
            print([setup()?.database.as_os_str().as_encoded_bytes(), b"\n"].concat())?;
        }
        Command::Completions { shell } => {
            // The generator panics on a closed pipe, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "prwatch", &mut script);
            print(script)?;
        }
    }
    Ok(Exit::Complete)
}

/// Prints the help, the version or what is wrong with the command line.
fn explain(usage: &clap::Error) -> Result<Exit> {
    if !usage.use_stderr() {
        usage.print().map_err(Error::Output)?;
        return Ok(Exit::Complete);
    }
    // The message quotes what the user gave, so it is made plain.
    let message = usage.render().to_string().replacen("error: ", "Error: ", 1);
    let screen = error_screen();
    print_aside(&message.lines().map(|line| screen.prose(line)).collect::<String>());
    Ok(Exit::BadInput)
}

/// Runs `work` against GitHub, with the usual timeout and a progress line.
fn online<T>(setup: &Setup, work: impl FnOnce(Engine) -> T) -> T {
    through(setup, &Gh::default(), ProgressLine::on_terminal(), work)
}

/// Runs `work` through this `gh`. The progress line is erased when this returns.
fn through<T>(setup: &Setup, gh: &Gh, progress: ProgressLine, work: impl FnOnce(Engine) -> T) -> T {
    signals::watch();
    work(Engine { setup, transport: gh, progress: &progress, cancel: &gh.cancel })
}

/// Runs `work` that asks GitHub nothing.
fn offline<T>(setup: &Setup, work: impl FnOnce(Engine) -> T) -> T {
    let gh = Gh::default();
    work(Engine { setup, transport: &gh, progress: &ProgressLine::default(), cancel: &gh.cancel })
}
