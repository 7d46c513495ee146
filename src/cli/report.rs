//! `prwatch report`.

use chrono::{Local, TimeDelta};
use clap::{Args, ValueEnum};

use super::period::PeriodFlags;
use crate::args::when::Span;
use crate::config::Setup;
use crate::engine::{Detailed, Needs};
use crate::error::{Exit, Result};
use crate::pull::Timestamp;
use crate::query::stats::report::Report;
use crate::query::{Overview, read};
use crate::render::json::ReportJson;
use crate::render::{page, report};
use crate::system::output::{print, print_json, print_with, screen};

#[derive(Args)]
#[command(after_help = examples!(
    "prwatch report",
    "prwatch report --since yesterday --open --format markdown",
    "prwatch report --since 1y --public --format html > year.html";
    concat!("The period is 7 days unless --since is given. ", about_when!())
))]
pub struct Flags {
    #[command(flatten)]
    period: PeriodFlags,
    /// Add what is still open and the reviews that you owe, for a standup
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

pub fn run(flags: Flags, mut setup: Setup) -> Result<Exit> {
    // Only the page has the times to a first response.
    let details = if flags.format == Format::Html { Detailed::Finished } else { Detailed::None };
    let needs = Needs { details, reviews: setup.config.settings.watches_reviews };
    let basis = flags.period.fetch(Span::Exact(TimeDelta::weeks(1)), needs, &mut setup)?;

    let now = Timestamp::now();
    let (mut pulls, mut reviews, mut overview) = (Vec::new(), Vec::new(), Overview::default());
    if let Some(store) = &basis.log.store {
        pulls = store.finished(&basis.filter)?;
        if needs.reviews {
            reviews = store.given_reviews(&basis.filter)?;
        }
        if flags.open {
            overview = read::status(store, &setup.config, &basis.filter, &[], now)?.overview;
            overview.reviews.retain(|review| review.verdict.is_to_review());
            overview.following.clear();
        }
    }
    let lacking =
        pulls.iter().filter(|pull| details != Detailed::None && !pull.has_details).count();
    let mut report = Report::new(pulls, reviews, basis.period, basis.coverage.clone(), now, &Local);
    if flags.no_chart {
        report.chart = None;
    }

    let open = if flags.open { Some(&overview) } else { None };
    let in_flight = open.map(|overview| (overview, now));
    let printed = match flags.format {
        Format::Json => print_json(&ReportJson::new(&report, open)),
        _ if basis.log.store.is_none() => Ok(()),
        Format::Text => print(report::text(&report, in_flight, screen())),
        Format::Markdown => print(report::markdown(&report, in_flight)),
        Format::Html => print_with(|out| page::write(&report, in_flight, !flags.no_chart, out)),
    };
    basis.finish(printed, lacking)
}
