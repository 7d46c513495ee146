//! `prwatch doctor`. Every test runs, even when an earlier one fails.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::args::{MissingHost, Selector};
use crate::config::{Config, Paths, Setup};
use crate::engine;
use crate::error::{Error, Exit, Result};
use crate::github::{Client, Failure, Gh, Source};
use crate::pull::{Host, Timestamp};
use crate::query::read;
use crate::render::doctor::{self, Diagnosis};
use crate::store::{self, Store};
use crate::system::output::{print, screen};
use crate::system::progress::ProgressLine;
use crate::system::scheduler::{Machine, record};
use crate::system::signals;

const OLDEST_GH: (u32, u32) = (2, 23);

pub fn run(paths: &Paths) -> Result<Exit> {
    signals::watch();
    let gh = Gh::default();
    let mut exit = Exit::Complete;
    let mut show = |result: Result<Diagnosis>| {
        if matches!(result, Err(_) | Ok(Diagnosis::ScheduleTrouble(_))) {
            exit = Exit::Failed;
        }
        print(doctor::line(&result, Timestamp::now(), screen()))
    };

    show(Ok(Diagnosis::Version))?;
    let loaded = Config::load(paths);
    // With a bad config, the other tests go by the defaults.
    let config = loaded.as_ref().cloned().unwrap_or_default();
    let file = loaded.map(|config| config.file).map_err(Error::from);
    show(file.map(|file| {
        file.map_or_else(|| Diagnosis::NoConfig(Config::default_file()), Diagnosis::Config)
    }))?;
    show(gh_version(&gh))?;
    let (results, checked) = logins(&gh, &config.hosts);
    results.into_iter().try_for_each(&mut show)?;

    match Setup::with(config, paths) {
        Ok(setup) => stored(setup, &checked).into_iter().try_for_each(&mut show)?,
        Err(error) => show(Err(error.into()))?,
    }
    show(schedule())?;
    Ok(exit)
}

fn gh_version(gh: &Gh) -> Result<Diagnosis> {
    let version = gh.version().map_err(|failure| Error::on_host(None, failure))?;
    let mut numbers = version.iter().flat_map(|version| version.split('.')).map(str::parse::<u32>);
    let hint = "Install 2.23 or later from https://cli.github.com";
    match (&version, numbers.next(), numbers.next()) {
        (Some(version), Some(Ok(major)), Some(Ok(minor))) if (major, minor) < OLDEST_GH => {
            Err(Error::System { cause: format!("gh {version} is too old"), hint })
        }
        // A `gh` that was built from source has no number to compare.
        (Some(version), ..) => Ok(Diagnosis::Gh(version.clone())),
        (None, ..) => Err(Error::System { cause: "`gh` does not tell its version".into(), hint }),
    }
}

/// Tests each login, and also returns the hosts that a check would ask.
fn logins(gh: &Gh, hosts: &[Host]) -> (Vec<Result<Diagnosis>>, Vec<Host>) {
    let progress = ProgressLine::on_terminal();
    let mut client = Client::new(gh, &progress);
    let mut results = Vec::new();
    let mut checked = Vec::from(hosts);
    for host in engine::targets(hosts) {
        client.turn_to(host, &[]);
        match client.login() {
            Ok((viewer, scopes)) => {
                let host = viewer.host.clone();
                let lacks_repo =
                    scopes.is_some_and(|scopes| !scopes.iter().any(|scope| scope == "repo"));
                results.push(Ok(Diagnosis::LoggedIn(viewer)));
                if lacks_repo {
                    results.push(Ok(Diagnosis::LacksRepoScope(host.clone())));
                }
                checked.push(host);
            }
            Err(Failure::GhMissing) => {
                let host = host.map_or("GitHub", Host::as_str);
                let cause = format!("the login to {host} cannot be tested");
                results.push(Err(Error::System { cause, hint: "Install `gh` first." }));
            }
            Err(failure) => results.push(Err(Error::on_host(host.cloned(), failure))),
        }
    }
    // If `gh` never answered, it is unknown which host it would have used.
    if !checked.is_empty() {
        let unchecked =
            gh.hosts().unwrap_or_default().into_iter().filter(|host| !checked.contains(host));
        results.extend(unchecked.map(|host| Ok(Diagnosis::UncheckedHost(host))));
    }
    (results, checked)
}

/// Tests the database and the `ignore` patterns.
fn stored(setup: Setup, checked: &[Host]) -> Vec<Result<Diagnosis>> {
    let opened = Store::open_to_read(&setup.database);
    // A database that cannot be read is a finding of its own.
    let store = opened.as_ref().ok().and_then(Option::as_ref);

    let lacking = missing_hosts(&setup.config, store, checked);
    let mut results = vec![database(setup.database, opened)];
    results.extend(lacking.into_iter().map(Diagnosis::IgnoreLacksHost).map(Ok));
    results
}

fn schedule() -> Result<Diagnosis> {
    let set = Machine::this()?.schedule()?;
    let record = if set.is_some() { record::read() } else { None };
    Ok(match record.as_ref().and_then(|record| record::trouble(record, Timestamp::now())) {
        Some(trouble) => Diagnosis::ScheduleTrouble(trouble),
        None => Diagnosis::Schedule(set, record.and_then(|record| record.last_run_at)),
    })
}

fn database(path: PathBuf, opened: store::Result<Option<Store>>) -> Result<Diagnosis> {
    store::check_writable(&path).map_err(|problem| problem.at(&path))?;
    let Some(store) = opened? else { return Ok(Diagnosis::NoDatabase(path)) };
    store.verify()?;
    if !store::is_private(&path) {
        let cause = format!("the database {} can be read by others", path.display());
        return Err(Error::System { cause, hint: "Run `chmod 600` on it." });
    }
    let checked_at = store.accounts()?.iter().filter_map(|account| account.checked_at).max();
    Ok(Diagnosis::Database { path, checked_at, backed_up_at: store.backed_up_at()? })
}

/// Returns the `ignore` patterns that lack their host, by the known repositories or else by the
/// hosts that are checked.
fn missing_hosts(
    config: &Config,
    store: Option<&Store>,
    checked: &[Host],
) -> BTreeSet<MissingHost> {
    let patterns = config.ignore.selectors.iter().map(Selector::repositories);
    match store {
        Some(store) => read::missing_hosts(store, patterns).unwrap_or_default(),
        None => patterns
            .filter(|pattern| pattern.misses_all(checked))
            .filter_map(|pattern| Some(pattern.lacking(checked.first()?)))
            .collect(),
    }
}
