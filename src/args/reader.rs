//! Who news is shown to.

use std::str::FromStr;

/// Someone with a place of their own in the log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reader(String);

impl Reader {
    /// The person at the terminal.
    pub const CLI: &str = "cli";

    pub fn cli() -> Self {
        Self(Self::CLI.into())
    }

    pub fn name(&self) -> &str {
        &self.0
    }
}

impl FromStr for Reader {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let name = text.trim();
        let is_valid = !name.is_empty() && !name.contains(char::is_control);
        if is_valid { Ok(Self(name.into())) } else { Err("expected a name, such as cron") }
    }
}
