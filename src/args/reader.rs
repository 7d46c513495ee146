//! Who news is shown to.

use std::str::FromStr;

/// Someone with a place of their own in the log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reader(String);

impl Reader {
    /// The person at the terminal.
    pub const CLI: &str = "cli";

    pub fn cli() -> Self {
        Self::builtin(Self::CLI)
    }

    /// Returns a reader whose name prwatch itself has chosen.
    pub fn builtin(name: &'static str) -> Self {
        Self(name.into())
    }

    pub fn name(&self) -> &str {
        &self.0
    }
}

#[derive(Debug, thiserror::Error)]
#[error("expected a name, such as cron")]
pub struct BadReader;

impl FromStr for Reader {
    type Err = BadReader;

    fn from_str(text: &str) -> Result<Self, BadReader> {
        let name = text.trim();
        let is_valid = !name.is_empty() && !name.contains(char::is_control);
        is_valid.then(|| Self(name.into())).ok_or(BadReader)
    }
}
