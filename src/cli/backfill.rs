//! `prwatch backfill`.

use chrono::Local;
use clap::Args;

use super::flags::Hosts;
use crate::args::when::{self, When};
use crate::config::Setup;
use crate::error::{Exit, Result};
use crate::pull::Timestamp;
use crate::render::receipts;
use crate::system::output::{print, print_note, print_warnings, screen};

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
    let backfilled = super::online(&setup, |engine| engine.backfill(since, flags.details))?;

    print_warnings(&backfilled.warnings);
    print(receipts::backfilled(&backfilled, flags.details, screen()))?;
    if !backfilled.warnings.is_empty() {
        print_note(receipts::BACKFILL_IS_INCOMPLETE);
    }
    Ok(Exit::after(&backfilled.warnings))
}
