//! `prwatch wait`.

use std::slice;
use std::time::Duration;

use clap::Args;
use strum::VariantNames;

use super::flags::one_of;
use crate::args::{CommitPrefix, Goal, PullName, when};
use crate::cancel::Cancel;
use crate::config::Setup;
use crate::diff::DeltaId;
use crate::engine::{Wait, WaitResult};
use crate::error::{Exit, Result};
use crate::github::Gh;
use crate::pull::Timestamp;
use crate::render;
use crate::render::json::WaitJson;
use crate::system::git;
use crate::system::output::{print, print_json, print_warnings, screen};
use crate::system::progress::{self, ProgressLine};

/// The quotes have a time of their own, since the wait's may have run out.
const TIME_FOR_QUOTES: Duration = Duration::from_secs(5);

#[derive(Args)]
#[command(after_help = examples!(
    "git push && prwatch wait . --for checks",
    "prwatch wait api#415 --for merged --within 2h",
    "prwatch wait tokio-rs/tokio#7012 --for released",
    "prwatch wait --after 41 --json";
    concat!(
        about_pr!(),
        "\n\nExit codes: 0 it happened, 5 it went the other way, 6 the time ran out."
    )
))]
pub struct Flags {
    /// The pull request [default: any, for news]
    #[arg(value_name = "PR")]
    pr: Option<PullName>,
    /// What to wait for
    #[arg(long = "for", value_name = "GOAL", default_value_t, ignore_case = true)]
    #[arg(value_parser = one_of::<Goal>(Goal::VARIANTS.iter().copied()))]
    goal: Goal,
    /// Count the news past this cursor [default: the end of the log]
    #[arg(long, value_name = "ID", value_parser = clap::value_parser!(DeltaId).range(0..))]
    after: Option<DeltaId>,
    /// Judge nothing until the pull request has this commit [default for .: the last pushed]
    #[arg(long, value_name = "SHA")]
    commit: Option<CommitPrefix>,
    /// Give up after this long, such as 90s, 30m or 2h
    #[arg(long, value_name = "DURATION", value_parser = when::duration)]
    within: Option<Duration>,
    /// How often to ask [default: 15s for one pull request, 60s for all, 5m for a release]
    #[arg(long, value_name = "DURATION", value_parser = when::duration)]
    every: Option<Duration>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(flags: Flags, setup: &Setup) -> Result<Exit> {
    let Flags { pr, goal, after, commit, within, every, json } = flags;
    let wait = Wait {
        name: pr.map(git::locate).transpose()?,
        goal,
        after,
        commit,
        every,
        resolve: git::resolve,
        limit: usize::MAX,
    };
    let gh = Gh::new(Cancel::default().within(within));
    let mut waited = super::through(setup, &gh, ProgressLine::on_terminal(), |engine| {
        engine.wait(&wait, |warning| {
            let _erased = progress::erase();
            print_warnings(slice::from_ref(warning));
        })
    })?;
    let printed = if json {
        print_json(&WaitJson::from(&waited))
    } else {
        let gh = Gh::new(Cancel::default().within(Some(TIME_FOR_QUOTES)));
        super::through(setup, &gh, ProgressLine::default(), |engine| {
            engine.add_quotes(&mut waited.unseen, &[]);
        });
        print(render::wait::text(&waited, Timestamp::now(), screen()))
    };
    // A script goes by the exit code, so a closed pipe must not turn a failure into success.
    printed.or_else(|error| if error.is_closed_pipe() { Ok(()) } else { Err(error) })?;
    Ok(match waited.ending.result() {
        WaitResult::Met => Exit::Complete,
        WaitResult::Failed => Exit::WentTheOtherWay,
        WaitResult::Timeout => Exit::TimedOut,
    })
}
