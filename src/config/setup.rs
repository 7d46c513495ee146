//! The config and the database that a command works with.

use std::path::PathBuf;

use crate::cli::Files;
use crate::config::Config;
use crate::diff::coverage;
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::model::{Period, Reader};
use crate::render::advice;
use crate::store::Store;

pub struct Setup {
    pub config: Config,
    pub database: PathBuf,
}

impl Setup {
    pub fn load(files: &Files) -> Result<Self> {
        Self::with(Config::load(files.config.as_deref())?, files)
    }

    pub fn with(config: Config, files: &Files) -> Result<Self> {
        let database =
            config.database_path(files.db.as_deref()).ok_or_else(|| Error::BadInput {
                cause: "there is no folder to keep the database in".into(),
                hint: "Give a full path with --db or PRWATCH_DB.",
            })?;
        Ok(Self { config, database })
    }

    pub fn into_check(self, reader: Reader) -> Options {
        let Config { hosts, rules, ignore, .. } = self.config;
        Options { database: self.database, hosts, rules, ignore, reader }
    }

    /// Opens the log for a question about `period`.
    pub fn open_log(&self, period: Period) -> Result<Log> {
        let store = Store::open_to_read(&self.database)?;
        let accounts = store.as_ref().map(Store::accounts).transpose()?.unwrap_or_default();
        if accounts.is_empty() {
            return Ok(Log { store: None, caveats: vec![advice::NO_DATABASE.into()] });
        }
        let earliest = period.since.or(period.until);
        let short = earliest.into_iter().flat_map(|since| coverage::short_of(&accounts, since));
        Ok(Log { store, caveats: short.map(advice::short_coverage).collect() })
    }
}

pub struct Log {
    /// Absent until something has been recorded.
    pub store: Option<Store>,
    /// Why an answer from it may be short.
    pub caveats: Vec<String>,
}
