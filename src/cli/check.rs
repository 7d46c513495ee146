//! `prwatch check`.

use std::mem;
use std::path::Path;
use std::time::Duration;

use chrono::TimeDelta;
use clap::Args;

use super::flags::{Hosts, at_least_one};
use crate::args::Reader;
use crate::cancel::Cancel;
use crate::config::{Config, Paths, Setup};
use crate::engine::{Checked, News};
use crate::error::{Error, Exit, Result};
use crate::github::Gh;
use crate::pull::{Host, Timestamp};
use crate::query::{CHECK_LASTS, lines};
use crate::render::json::NewsJson;
use crate::render::news::{self, OpenList};
use crate::render::{Screen, advice, notification};
use crate::store::Store;
use crate::system::output::{print, print_json, screen};
use crate::system::progress::ProgressLine;
use crate::system::scheduler::record;
use crate::system::{notify, scheduler};
use crate::warning::Warning;

#[derive(Args)]
#[command(after_help = examples!(
    "prwatch check",
    "prwatch check --reader cron --quiet",
    "prwatch check --peek --json";
    "Exit codes: 0 complete, 1 failed, 2 bad input, 3 incomplete, 4 not logged in."
))]
pub struct Flags {
    /// Also list every open pull request
    #[arg(long)]
    all: bool,
    /// Days without activity that make a pull request stale [default: 14]
    #[arg(long, value_name = "N", value_parser = at_least_one, allow_negative_numbers = true)]
    stale_days: Option<u32>,
    /// Days for which a finished pull request is still watched [default: 90]
    #[arg(long, value_name = "N", value_parser = at_least_one, allow_negative_numbers = true)]
    prune_days: Option<u32>,
    #[command(flatten)]
    hosts: Hosts,
    /// Whose place in the log to show news from
    #[arg(long, value_name = "NAME", default_value = Reader::CLI)]
    reader: Reader,
    /// Record and show, but leave the news unread
    #[arg(long)]
    peek: bool,
    /// Print nothing unless there is news or a new warning
    #[arg(long)]
    quiet: bool,
    /// Also send the news to the desktop, or to the config's notify_command
    #[arg(long)]
    notify: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// How long to wait for each request, and for a notification
    #[arg(long, value_name = "SECS", value_parser = at_least_one, allow_negative_numbers = true)]
    #[arg(default_value_t = Gh::DEFAULT_TIMEOUT_SECONDS)]
    timeout: u32,
}

pub fn run(flags: Flags, paths: &Paths) -> Result<Exit> {
    let started_at = Timestamp::now();
    let is_scheduled = flags.notify && flags.reader.name() == scheduler::READER;
    let setup = Setup::load(paths);
    // The schedule names its database in a flag, so that is known even if the config is bad.
    let database = match &setup {
        Ok(setup) => Some(setup.database.clone()),
        Err(_) => Setup::with(Config::default(), paths).ok().map(|setup| setup.database),
    };
    let result = setup.map_err(Error::from).and_then(|setup| check(flags, setup));
    if is_scheduled && let Some(database) = database {
        let failure = match &result {
            Ok(news) => {
                missed_host(news, &database).map(|it| advice::warning(it, Screen::default()))
            }
            Err(error) => Some(advice::cause_and_fix(error, Screen::default())),
        };
        // A run that cannot be noted shows as a missed one.
        let _ = record::note_run(&database, started_at, failure);
    }
    Ok(Exit::after(&result?.warnings))
}

/// Returns the warning about a host that no check has reached for a day.
fn missed_host<'a>(news: &'a News, database: &Path) -> Option<&'a Warning> {
    let accounts = Store::open_to_read(database).ok()??.accounts().ok()?;
    let is_reached = |host: &Host| {
        let times = accounts.iter().filter(|it| it.host == *host).filter_map(|it| it.checked_at);
        times.max().is_some_and(|at| news.checked_at - at < CHECK_LASTS)
    };
    news.warnings.iter().find(|warning| {
        warning.cause().and_then(|cause| cause.host.as_ref()).is_some_and(|host| !is_reached(host))
    })
}

fn check(flags: Flags, mut setup: Setup) -> Result<News> {
    let config = &mut setup.config;
    let days = |flag: Option<u32>, or| flag.map_or(or, |days| TimeDelta::days(days.into()));
    config.hosts = flags.hosts.or(config.hosts.clone());
    config.settings.stale_after = days(flags.stale_days, config.settings.stale_after);
    config.settings.prune_after = days(flags.prune_days, config.settings.prune_after);

    let gh = Gh { timeout: Duration::from_secs(flags.timeout.into()), cancel: Cancel::default() };
    let send = |notice| notify::send(notice, &setup.config.notify_command, gh.timeout);
    let progress = if flags.quiet { ProgressLine::default() } else { ProgressLine::on_terminal() };
    let (checked, session) = super::through(&setup, &gh, progress, |engine| {
        engine.session(flags.reader).map(|session| (engine.check(&session, usize::MAX), session))
    })?;
    let Checked { mut news, new_warnings } = match checked {
        Err(error) if flags.notify => {
            let told = session.note_failure(&error, || send(notification::of_failure(&error)));
            return Err(match told {
                Ok(()) => error,
                Err(untold) => Error::Both(error.into(), untold.into()),
            });
        }
        checked => checked?,
    };

    let are_quotes_printed = !flags.json && setup.config.may_quote(flags.quiet);
    let are_quotes_sent =
        flags.notify && setup.config.may_quote(!setup.config.notify_command.is_empty());
    if are_quotes_printed || are_quotes_sent {
        super::through(&setup, &gh, ProgressLine::default(), |engine| {
            engine.add_quotes(&mut news.unseen, &news.warnings);
        });
    }
    let quotes = mem::take(&mut news.unseen.quotes);
    if are_quotes_printed {
        news.unseen.quotes.clone_from(&quotes);
    }
    let has_news =
        if flags.json { !news.unseen.deltas.is_empty() } else { lines::has_lines(&news.unseen) };
    let printed = if flags.quiet && !has_news && new_warnings.is_empty() {
        Ok(())
    } else if flags.json {
        print_json(&NewsJson::from(&news))
    } else {
        let list = if flags.all { OpenList::ByActivity } else { OpenList::None };
        print(news::text(&news, list, screen()))
    };
    let recovery = news.warnings.iter().find(|warning| matches!(warning, Warning::Recovered(_)));
    printed.map_err(|error| error.after(recovery.cloned()))?;
    if flags.notify {
        news.unseen.quotes = if are_quotes_sent { quotes } else { Default::default() };
        notification::of_news(&news, &new_warnings).map(send).transpose()?;
    }
    session.mark_shown(if flags.peek { None } else { Some(news.unseen.end) }, &news.warnings)?;
    Ok(news)
}
