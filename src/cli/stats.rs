//! `prwatch stats`.

use chrono::Local;
use clap::{Args, ValueEnum};
use strum::VariantNames;

use super::flags::one_of;
use super::period::PeriodFlags;
use crate::args::when::Span;
use crate::config::Setup;
use crate::engine::{Detailed, Needs};
use crate::error::{Exit, Result};
use crate::pull::Stretch;
use crate::query::stats::table::{By, Table};
use crate::render::stats;
use crate::system::output::{print, print_json, print_with, screen};

#[derive(Args)]
#[command(after_help = examples!(
    "prwatch stats",
    "prwatch stats --by reviewer --repo acme/api",
    "prwatch stats --by month --since 3y --format csv";
    concat!(
        "It covers the pull requests opened in a year, unless --since is given. ",
        about_when!()
    )
))]
pub struct Flags {
    /// What each row is about
    #[arg(long, default_value_t, ignore_case = true)]
    #[arg(value_parser = one_of::<By>(By::VARIANTS.iter().copied()))]
    by: By,
    #[command(flatten)]
    period: PeriodFlags,
    /// How to print it
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    #[arg(default_value_if("json", "true", "json"))]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Markdown,
    Json,
    Csv,
}

pub fn run(flags: Flags, mut setup: Setup) -> Result<Exit> {
    let needs = Needs { details: Detailed::Opened, reviews: false };
    let basis = flags.period.fetch(Span::Months(12), needs, &mut setup)?;
    let (rows, without_details) = basis.log.stats(flags.by, &basis.filter, &Local)?;
    let (Stretch { since, until }, coverage) = (basis.period, &basis.coverage);
    let table = Table {
        since,
        until,
        complete: coverage.is_complete(),
        by: flags.by,
        without_details,
        rows,
    };
    let printed = match flags.format {
        Format::Json => print_json(&table),
        _ if basis.log.store.is_none() => Ok(()),
        Format::Text => print(stats::text(&table, coverage, screen())),
        Format::Markdown => print(stats::markdown(&table, coverage)),
        Format::Csv => print_with(|out| stats::csv(&table, out)),
    };
    basis.finish(printed, without_details)
}
