//! `prwatch doctor`. Every test runs, even when an earlier one fails.

use crate::cancel::Cancel;
use crate::config::{Config, Paths, Setup};
use crate::engine::{self, read};
use crate::error::{Error, Exit, Result};
use crate::github::{Client, Gh, Source};
use crate::model::filter::Selector;
use crate::model::{Caveat, Failure, Host, HostFailure, Timestamp};
use crate::render::doctor::{self, Diagnosis};
use crate::store::{self, Store};
use crate::system::output::{print, screen};
use crate::system::progress::ProgressLine;
use crate::system::scheduler::Machine;
use crate::system::signals;

const OLDEST_GH: (u32, u32) = (2, 23);

pub fn run(paths: &Paths) -> Result<Exit> {
    signals::watch();
    let gh = Gh::new(Cancel::default());
    let mut exit = Exit::Complete;
    let mut show = |result: Result<Diagnosis>| {
        if result.is_err() {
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
    logins(&gh, &config.hosts).into_iter().try_for_each(&mut show)?;

    let setup = Setup::with(config, paths).map_err(Error::from);
    let ran_at =
        setup.as_ref().ok().and_then(|setup| super::schedule::last_run(&setup.database).ok()?);
    match setup.and_then(|setup| database(&setup)) {
        Ok(findings) => findings.into_iter().map(Ok).try_for_each(&mut show)?,
        Err(error) => show(Err(error))?,
    }
    show(
        Machine::this()
            .and_then(|machine| machine.schedule())
            .map(|set| Diagnosis::Schedule(set, ran_at)),
    )?;
    Ok(exit)
}

fn gh_version(gh: &Gh) -> Result<Diagnosis> {
    let version =
        gh.version().map_err(|failure| Error::GitHub(vec![HostFailure { host: None, failure }]))?;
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

fn logins(gh: &Gh, hosts: &[Host]) -> Vec<Result<Diagnosis>> {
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
                results.extend(lacks_repo.then(|| Ok(Diagnosis::LacksRepoScope(host.clone()))));
                checked.push(host);
            }
            Err(Failure::GhMissing) => {
                let cause = format!(
                    "the login to {} cannot be tested",
                    host.map_or("GitHub", Host::as_str)
                );
                results.push(Err(Error::System { cause, hint: "Install `gh` first." }));
            }
            Err(failure) => {
                results
                    .push(Err(Error::GitHub(vec![HostFailure { host: host.cloned(), failure }])));
            }
        }
    }
    // If `gh` never answered, it is unknown which host it would have used.
    if !checked.is_empty() {
        let unchecked =
            gh.hosts().unwrap_or_default().into_iter().filter(|host| !checked.contains(host));
        results.extend(unchecked.map(|host| Ok(Diagnosis::UncheckedHost(host))));
    }
    results
}

fn database(setup: &Setup) -> Result<Vec<Diagnosis>> {
    let path = setup.database.clone();
    store::check_writable(&path).map_err(|problem| problem.at(&path))?;
    let Some(store) = Store::open_to_read(&path)? else {
        return Ok(vec![Diagnosis::NoDatabase(path)]);
    };
    store.verify()?;
    if !store::is_private(&path) {
        let cause = format!("the database {} can be read by others", path.display());
        return Err(Error::System { cause, hint: "Run `chmod 600` on it." });
    }
    let checked_at = store.accounts()?.iter().filter_map(|account| account.checked_at).max();
    let mut findings =
        vec![Diagnosis::Database { path, checked_at, backed_up_at: store.backed_up_at()? }];
    let patterns = setup.config.ignore.selectors.iter().map(Selector::repositories);
    for caveat in read::missing_hosts(&store, patterns)? {
        if let Caveat::LacksHost(host) = caveat {
            findings.push(Diagnosis::IgnoreLacksHost(host));
        }
    }
    Ok(findings)
}
