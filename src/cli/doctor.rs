//! `prwatch doctor`: a line for each finding, fit to paste into a bug report.

use std::fs::OpenOptions;
use std::path::Path;

use crate::cancel::{self, Cancel};
use crate::cli::Files;
use crate::config::Config;
use crate::config::setup::Setup;
use crate::engine;
use crate::error::{Error, Exit, Result};
use crate::github::{Failure, Gh, HostFailure};
use crate::model::{Host, Timestamp};
use crate::render::advice::Advice;
use crate::render::{Screen, Tone, words};
use crate::store::{self, Problem, Store, StoreError};
use crate::system::output::print;
use crate::system::progress::Progress;

const OLDEST_GH: (u32, u32) = (2, 23);

/// What is well, or what is wrong and how to fix it.
type Finding = Result<String, Error>;

pub fn run(files: &Files) -> Result<Exit> {
    let (screen, gh, mut exit) = (Screen::stdout(), Gh::new(Cancel::default()), Exit::Complete);
    let mut show = |finding: Finding| -> Result<()> {
        gh.cancel.check()?;
        Ok(print(match finding {
            Ok(text) => screen.paragraph(("ok    ", Tone::Good), &text),
            Err(error) => {
                exit = Exit::Failed;
                screen.paragraph(("FAIL  ", Tone::Bad), &cause_and_fix(&error))
            }
        })?)
    };

    show(Ok(format!("prwatch {}", env!("CARGO_PKG_VERSION"))))?;
    // With a bad config, the other tests go by the defaults.
    let config = Config::load(files.config.as_deref());
    let usable = config.as_ref().cloned().unwrap_or_default();
    show(config.map(|config| describe(&config)).map_err(Error::from))?;
    show(gh_version(&gh))?;
    for host in engine::targets(&usable.hosts) {
        show(login(&gh, host))?;
    }
    show(Setup::with(usable, files).and_then(|setup| database(&setup.database)))?;
    Ok(exit)
}

fn cause_and_fix(error: &Error) -> String {
    let sentence = |advice| match advice {
        Advice::Cause(text) => text + ".",
        Advice::Warning(text) | Advice::Hint(text) => text,
    };
    error.advice().into_iter().map(sentence).collect::<Vec<_>>().join(" ")
}

fn describe(config: &Config) -> String {
    match (&config.file, Config::default_file()) {
        (Some(file), _) => format!("the config {} is valid", file.display()),
        (None, Some(file)) => format!("no config at {}, so the defaults apply", file.display()),
        (None, None) => "no config, so the defaults apply".into(),
    }
}

fn gh_version(gh: &Gh) -> Finding {
    let version = cancel::deferring_signals(|| gh.version())
        .map_err(|failure| Error::GitHub(vec![HostFailure { host: None, failure }]))?;
    let mut numbers = version.iter().flat_map(|it| it.split('.')).map(str::parse::<u32>);
    let hint = "Install 2.23 or later from https://cli.github.com";
    match (&version, numbers.next(), numbers.next()) {
        (Some(version), Some(Ok(major)), Some(Ok(minor))) if (major, minor) < OLDEST_GH => {
            Err(Error::BadInput { cause: format!("gh {version} is too old"), hint })
        }
        // One built from source has no number to compare.
        (Some(version), ..) => Ok(format!("gh {version}")),
        (None, ..) => Err(Error::BadInput { cause: "`gh` does not tell its version".into(), hint }),
    }
}

fn login(gh: &Gh, host: Option<&Host>) -> Finding {
    let viewer = engine::online(gh, Progress::on_terminal(), |client, _| {
        client.turn_to(host);
        client.viewer()
    });
    match viewer {
        Ok(viewer) => Ok(format!("{}: logged in as {}", viewer.host, viewer.login)),
        Err(Failure::GhMissing) => Err(Error::BadInput {
            cause: format!("the login to {} cannot be tested", host.map_or("GitHub", Host::as_str)),
            hint: "Install `gh` first.",
        }),
        Err(failure) => Err(Error::GitHub(vec![HostFailure { host: host.cloned(), failure }])),
    }
}

fn database(path: &Path) -> Finding {
    let unusable = |error| StoreError { path: path.into(), problem: Problem::Io(error) };
    if path.exists() {
        OpenOptions::new().write(true).open(path).map_err(unusable)?;
    }
    if let Some(folder) = path.ancestors().skip(1).find(|folder| folder.exists()) {
        // A file without a name, so nothing is left behind.
        tempfile::tempfile_in(folder).map_err(unusable)?;
    }
    let name = path.display();
    let Some(store) = Store::open_to_read(path)? else {
        return Ok(format!("the database {name} will be created by `prwatch check`"));
    };
    store.verify()?;
    if !store::is_private(path).map_err(unusable)? {
        let cause = format!("the database {name} can be read by others");
        return Err(Error::BadInput { cause, hint: "Run `chmod 600` on it." });
    }
    let checked_at = store.accounts()?.iter().filter_map(|account| account.checked_at).max();
    let checked = checked_at.map_or("never".into(), |at| words::ago(at, Timestamp::now()));
    Ok(format!("the database {name} is sound; last check: {checked}"))
}
