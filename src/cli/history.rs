//! `prwatch history`.

use clap::{Args, ValueEnum};
use strum::VariantNames;

use super::flags::{Past, at_least_one, one_of};
use crate::args::{Filter, PullName};
use crate::config::Setup;
use crate::diff::Kind;
use crate::error::{Error, Result};
use crate::pull::{Role, Timestamp};
use crate::query::read::Log;
use crate::render::advice;
use crate::render::history::{Csv, Daily, Json, Printer};
use crate::system::git;
use crate::system::output::{self, print_caveats, print_note};

#[derive(Args)]
#[command(after_help = examples!(
    "prwatch history --since 30d",
    "prwatch history --kind merged --repo 'acme/*' --format csv";
    concat!(about_when!(), "\n\n", about_pr!())
))]
pub struct Flags {
    #[command(flatten)]
    past: Past,
    /// Only these kinds, separated by commas
    #[arg(long, value_name = "KIND", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = one_of::<Kind>(Kind::names()))]
    kind: Vec<Kind>,
    /// Only this pull request
    #[arg(long, value_name = "PR")]
    pr: Option<PullName>,
    /// Only what concerned you in these roles, separated by commas
    #[arg(long, value_name = "ROLE", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = one_of::<Role>(Role::VARIANTS.iter().copied()))]
    role: Vec<Role>,
    /// At most this many
    #[arg(long, value_name = "N", value_parser = at_least_one, allow_negative_numbers = true)]
    limit: Option<u32>,
    /// How to print it
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    #[arg(default_value_if("json", "true", "json"))]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    #[default]
    Text,
    Json,
    Csv,
    Markdown,
}

pub fn run(flags: Flags, setup: &Setup) -> Result<()> {
    let is_public = flags.past.public;
    let mut filter = Filter {
        kinds: flags.kind,
        roles: flags.role,
        limit: flags.limit,
        ..flags.past.into_filter(Timestamp::now())?
    };
    if is_public {
        filter.public = Some(super::online(setup, |engine| engine.public_repositories(&filter))?);
    }
    show(filter, flags.pr.map(git::locate).transpose()?.as_ref(), flags.format, setup)
}

pub(super) fn show(
    filter: Filter,
    name: Option<&PullName>,
    format: Format,
    setup: &Setup,
) -> Result<()> {
    let mut log = Log::open_for_history(setup, &filter, Timestamp::now())?;
    let filter = log.narrow(filter, name)?;
    if log.store.is_some() || format == Format::Json {
        let mut printer = printer(format)?;
        let mut is_empty = true;
        log.history(&filter, |delta| {
            is_empty = false;
            printer.print(&delta).map_err(Error::Output)
        })?;
        if is_empty && format == Format::Text {
            print_note(advice::NO_MATCH);
        }
        printer.finish().map_err(Error::Output)?;
    }
    // The caveats come last, where a long list does not scroll them away.
    print_caveats(&log.caveats);
    Ok(())
}

fn printer(format: Format) -> Result<Box<dyn Printer>> {
    let out = output::stdout();
    Ok(match format {
        Format::Text => Box::new(Daily::text(out, output::screen())),
        Format::Markdown => Box::new(Daily::markdown(out)),
        Format::Json => Box::new(Json::new(out)),
        Format::Csv => Box::new(Csv::new(out).map_err(Error::Output)?),
    })
}
