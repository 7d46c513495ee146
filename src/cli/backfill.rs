//! `prwatch backfill`.

use chrono::Local;
use clap::Args;

use super::flags::Hosts;
use crate::args::when::{self, When};
use crate::cancel::Cancel;
use crate::config::Setup;
use crate::error::{Exit, Result};
use crate::github::Gh;
use crate::pull::Timestamp;
use crate::render::backfill;
use crate::system::output::{print, print_note, print_warnings, screen};
use crate::system::progress::ProgressLine;

#[derive(Args)]
#[command(after_help = examples!(
    "prwatch backfill",
    "prwatch backfill --details --since 2y";
    about_when!()
))]
pub struct Flags {
    /// Only what finished from this time on
    #[arg(long, value_name = "WHEN")]
    since: Option<When>,
    /// Also fetch each one's timeline and size, and the reviews that you gave
    #[arg(long)]
    details: bool,
    #[command(flatten)]
    hosts: Hosts,
}

pub fn run(flags: Flags, mut setup: Setup) -> Result<Exit> {
    let since =
        when::period(flags.since, None, Timestamp::now(), &Local)?.since.unwrap_or(Timestamp::MIN);
    setup.config.hosts = flags.hosts.or(setup.config.hosts);
    let gh = Gh::new(Cancel::default());
    let backfilled = super::online(&setup, &gh, ProgressLine::on_terminal(), |engine| {
        engine.backfill(since, flags.details)
    })?;

    print_warnings(&backfilled.warnings);
    print(backfill::text(&backfilled, flags.details, screen()))?;
    if !backfilled.warnings.is_empty() {
        print_note(backfill::INCOMPLETE);
    }
    Ok(Exit::after(&backfilled.warnings))
}
