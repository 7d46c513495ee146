//! `prwatch stats`.

use chrono::Local;
use clap::{Args, ValueEnum};
use strum::VariantNames;

use super::flags::{Past, one_of};
use crate::args::when::Span;
use crate::config::Setup;
use crate::error::Result;
use crate::pull::Timestamp;
use crate::query::Caveat;
use crate::query::read::Log;
use crate::query::stats::table::{By, Table};
use crate::render::stats;
use crate::system::output::{print, print_caveats, print_json, print_with, screen};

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
    past: Past,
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

pub fn run(flags: Flags, setup: &Setup) -> Result<()> {
    let (filter, since, until) = flags.past.with_default(Span::Months(12), Timestamp::now())?;
    let mut log = Log::open(setup, &filter)?;
    let (rows, without_details) = log.stats(flags.by, &filter, &Local)?;
    let table = Table { since, until, by: flags.by, without_details, rows };
    let printed = match flags.format {
        Format::Json => print_json(&table),
        _ if log.store.is_none() => Ok(()),
        Format::Text => print(stats::text(&table, screen())),
        Format::Markdown => print(stats::markdown(&table)),
        Format::Csv => print_with(|out| stats::csv(&table, out)),
    };
    log.caveats.extend((without_details > 0).then_some(Caveat::WithoutDetails(without_details)));
    print_caveats(&log.caveats);
    printed
}
