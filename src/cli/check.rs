//! `prwatch check`.

use std::time::Duration;

use chrono::TimeDelta;

use crate::cancel::Cancel;
use crate::cli::CheckArgs;
use crate::config::setup::Setup;
use crate::engine;
use crate::error::{Error, Exit, Result};
use crate::github::Gh;
use crate::render::Screen;
use crate::render::json::NewsJson;
use crate::render::news::{self, Extent};
use crate::system::output::{print, print_json};
use crate::system::progress::Progress;

pub fn run(args: CheckArgs, setup: Setup) -> Result<Exit> {
    let mut options = setup.into_check(args.reader);
    options.hosts = args.hosts.or(options.hosts);
    let days = |flag: Option<u32>, or| flag.map_or(or, |days| TimeDelta::days(days.into()));
    options.rules.stale_after = days(args.stale_days, options.rules.stale_after);
    options.rules.prune_after = days(args.prune_days, options.rules.prune_after);

    let gh = Gh { timeout: Duration::from_secs(args.timeout.into()), cancel: Cancel::default() };
    let progress = if args.quiet { Progress::default() } else { Progress::on_terminal() };
    let checked = engine::online(&gh, progress, |client, observer| {
        engine::check(client, &options, observer)
    })?;

    let (news, exit) = (&checked.news, checked.exit);
    let printed = if args.quiet && news.deltas.is_empty() && !checked.has_new_warning {
        Ok(())
    } else if args.json {
        print_json(&NewsJson::from(news))
    } else {
        print(news::text(news, Extent::all(news, args.all), Screen::stdout()))
    };
    printed.map_err(|error| Error::from(error).after(checked.set_aside.as_deref()))?;
    if !args.peek {
        let shown = news.deltas.len();
        checked.mark_shown(shown)?;
    }
    Ok(exit)
}
