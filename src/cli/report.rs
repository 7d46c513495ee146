//! `prwatch report`.

use chrono::{Local, TimeDelta};
use clap::{Args, ValueEnum};

use super::flags::Past;
use crate::args::when::Span;
use crate::config::Setup;
use crate::error::Result;
use crate::pull::Timestamp;
use crate::query::Caveat;
use crate::query::read::{self, Log};
use crate::query::stats::report::Report;
use crate::render::json::ReportJson;
use crate::render::{page, report};
use crate::system::output::{print, print_caveats, print_json, print_with, screen};

#[derive(Args)]
#[command(after_help = examples!(
    "prwatch report",
    "prwatch report --since yesterday --open --format markdown",
    "prwatch report --since 1y --public --format html > year.html";
    concat!("The period is 7 days unless --since is given. ", about_when!())
))]
pub struct Flags {
    #[command(flatten)]
    past: Past,
    /// Add what is still open, for a standup
    #[arg(long)]
    open: bool,
    /// Leave out the chart
    #[arg(long)]
    no_chart: bool,
    /// How to print it
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    #[arg(default_value_if("json", "true", "json"))]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Markdown,
    Json,
    Html,
}

pub fn run(flags: Flags, setup: &Setup) -> Result<()> {
    let now = Timestamp::now();
    let (filter, since, until) = flags.past.with_default(Span::Exact(TimeDelta::weeks(1)), now)?;
    let Log { store, mut caveats } = Log::open(setup, &filter)?;
    let pulls =
        store.as_ref().map(|store| store.finished(&filter)).transpose()?.unwrap_or_default();
    let without_details = pulls.iter().filter(|pull| !pull.has_details).count();
    if flags.format == Format::Html && without_details > 0 {
        caveats.push(Caveat::WithoutDetails(without_details));
    }
    let mut report = Report::new(pulls, since, until, now, &Local);
    report.chart.take_if(|_| flags.no_chart);

    let status = store
        .as_ref()
        .filter(|_| flags.open)
        .map(|store| read::status(store, &setup.config, &filter, &[], now));
    let mut status = status.transpose()?.unwrap_or_default();
    status.overview.reviews.clear();
    status.overview.following.clear();
    let open = status.overview.by_turn();

    let in_flight = flags.open.then_some((&status.overview, now));
    let printed = match flags.format {
        Format::Json => print_json(&ReportJson::new(&report, flags.open.then_some(&open[..]))),
        _ if store.is_none() => Ok(()),
        Format::Text => print(report::text(&report, in_flight, screen())),
        Format::Markdown => print(report::markdown(&report, in_flight)),
        Format::Html => print_with(|out| page::write(&report, in_flight, !flags.no_chart, out)),
    };
    print_caveats(&caveats);
    printed
}
