//! The config file, and what it and the flags come to.

mod file;
#[cfg(test)]
mod tests;

use std::path::{self, Path, PathBuf};
use std::{env, io};

use crate::args::Ignore;
use crate::pull::Host;
use crate::turn::Settings;

pub use file::{KEYS, Mistake};

#[derive(Clone, Debug, Default)]
pub struct Config {
    /// The file that the config was read from.
    pub file: Option<PathBuf>,
    pub settings: Settings,
    pub database: Option<PathBuf>,
    pub hosts: Vec<Host>,
    pub ignore: Ignore,
    pub quotes: Quotes,
    /// A program and its arguments. Without one, notifications go to the desktop.
    pub notify_command: Vec<String>,
}

/// Where comments are quoted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Quotes {
    Nowhere,
    /// What may leave the machine has none: `--quiet`, and the text for `notify_command`.
    #[default]
    OnThisMachine,
    Everywhere,
}

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("the config {}: {mistake}", file.display())]
    Mistaken { file: PathBuf, mistake: Mistake },
    #[error("there is no folder to keep the database in")]
    NoDataFolder,
}

/// The files that the flags name.
#[derive(Clone, Debug, Default)]
pub struct Paths {
    pub database: Option<PathBuf>,
    pub config: Option<PathBuf>,
}

/// The config and the database that a command works with.
#[derive(Clone, Debug)]
pub struct Setup {
    pub config: Config,
    pub database: PathBuf,
}

impl Paths {
    /// Returns the config that `--config` or else `PRWATCH_CONFIG` names.
    pub fn named_config(&self) -> Option<PathBuf> {
        self.config.as_deref().map(expand_home).or_else(|| path_from_env("PRWATCH_CONFIG"))
    }
}

impl Config {
    /// Reads the config that is named, or else the default file, which alone may be missing.
    pub fn load(paths: &Paths) -> Result<Self, ConfigError> {
        let named = paths.named_config();
        let Some(path) = named.clone().or_else(Self::default_file) else {
            return Ok(Self::default());
        };
        match file::read(&path) {
            Err(Mistake::Unreadable(error))
                if named.is_none() && error.kind() == io::ErrorKind::NotFound =>
            {
                Ok(Self::default())
            }
            result => result.map_err(|mistake| ConfigError::Mistaken { file: path, mistake }),
        }
    }

    /// Returns whether a text may quote comments. A text that travels ends up in mail or a log.
    pub fn may_quote(&self, travels: bool) -> bool {
        match self.quotes {
            Quotes::Nowhere => false,
            Quotes::OnThisMachine => !travels,
            Quotes::Everywhere => true,
        }
    }

    pub fn default_file() -> Option<PathBuf> {
        Some(dirs::config_dir()?.join("prwatch").join("config.toml"))
    }
}

impl Setup {
    pub fn load(paths: &Paths) -> Result<Self, ConfigError> {
        Self::with(Config::load(paths)?, paths)
    }

    /// Takes the database of `--db`, else `PRWATCH_DB`, else the config, else the default.
    pub fn with(config: Config, paths: &Paths) -> Result<Self, ConfigError> {
        let database = (paths.database.as_deref().map(expand_home))
            .or_else(|| path_from_env("PRWATCH_DB"))
            .or_else(|| config.database.clone())
            .or_else(|| Some(dirs::data_local_dir()?.join("prwatch").join("prwatch.db")));
        // SQLite never takes an absolute path for `:memory:` or a URI.
        let database =
            database.and_then(|file| path::absolute(file).ok()).ok_or(ConfigError::NoDataFolder)?;
        log::debug!("the database is {}", database.display());
        Ok(Self { config, database })
    }
}

/// Returns the environment variable, unless it is blank.
pub fn variable(name: &str) -> Option<std::ffi::OsString> {
    env::var_os(name).filter(|value| !value.to_string_lossy().trim().is_empty())
}

fn path_from_env(name: &str) -> Option<PathBuf> {
    Some(expand_home(variable(name)?.as_ref()))
}

/// Expands a leading `~`, which no shell does in a config, an agent's settings or `--db=~/x`.
pub fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), dirs::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}
