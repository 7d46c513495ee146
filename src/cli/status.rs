//! `prwatch status`.

use clap::Args;
use strum::VariantNames;

use super::flags::{Repositories, one_of};
use crate::args::Filter;
use crate::config::Setup;
use crate::error::Result;
use crate::pull::Timestamp;
use crate::query::{Caveat, Status, read};
use crate::render;
use crate::render::json::StatusJson;
use crate::render::status::Listed;
use crate::store::Store;
use crate::system::output::{print, print_caveats, print_json, screen};
use crate::system::scheduler::record;
use crate::turn::Turn;

#[derive(Args, Default)]
#[command(after_help = examples!(
    "prwatch status",
    "prwatch status --turn you,merge --repo acme",
    "prwatch status --short"
))]
pub struct Flags {
    #[command(flatten)]
    repositories: Repositories,
    /// Only these turns, separated by commas
    #[arg(long, value_name = "TURN", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = one_of::<Turn>(Turn::VARIANTS.iter().copied()))]
    turn: Vec<Turn>,
    /// Also list the snoozed, and the reviews that are not your move
    #[arg(long)]
    all: bool,
    /// Print only the counts, for a prompt: your move, to review, ready, waiting, unseen news
    #[arg(long, conflicts_with = "json")]
    short: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(flags: Flags, setup: &Setup) -> Result<()> {
    let now = Timestamp::now();
    let filter = Filter { repositories: flags.repositories.into_patterns(), ..Filter::default() };
    let store = Store::open_to_read(&setup.database)?;
    let mut status = match &store {
        Some(store) => read::status(store, &setup.config, &filter, &flags.turn, now)?,
        None => Status::default(),
    };
    let schedule = record::read().filter(|record| record.database == setup.database);
    status.schedule_trouble = schedule.and_then(|record| record::trouble(&record, now));
    if flags.short {
        return if store.is_some() { print(render::status::short(&status, now)) } else { Ok(()) };
    }
    if flags.json {
        print_json(&StatusJson::from(&status))?;
    } else if !status.accounts.is_empty() || status.schedule_trouble.is_some() {
        let listed = Listed { is_all: flags.all, limit: usize::MAX };
        print(render::status::text(&status, listed, now, screen()))?;
    }
    match store {
        Some(store) if !status.accounts.is_empty() => {
            print_caveats(&read::pattern_caveats(&store, &filter.repositories)?)
        }
        _ => print_caveats(&[Caveat::NoDatabase]),
    }
    Ok(())
}
