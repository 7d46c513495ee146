//! The config file, and where it and the database are.

pub mod setup;

use std::env;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::{self, Path, PathBuf};
use std::str::FromStr;

use chrono::TimeDelta;
use toml::{Table, Value};

use crate::diff::Rules;
use crate::model::Host;
use crate::model::filter::Ignore;

const MAX_BYTES: u64 = 1 << 20;
const LOOKALIKES: &str = "‘’“”„\u{a0}\u{200b}\u{202f}\u{3000}\u{feff}";
const KEYS: &str = "stale_days, prune_days, database, hosts, ignore, ignore_kinds and bots";

#[derive(Clone, Debug, Default)]
pub struct Config {
    /// The file that it was read from.
    pub file: Option<PathBuf>,
    pub rules: Rules,
    pub database: Option<PathBuf>,
    pub hosts: Vec<Host>,
    pub ignore: Ignore,
}

#[derive(Debug, thiserror::Error)]
#[error("the config {}: {mistake}", file.display())]
pub struct ConfigError {
    file: PathBuf,
    mistake: Mistake,
}

/// None of these quotes a line of the file, which might hold a pasted secret.
#[derive(Debug, thiserror::Error)]
enum Mistake {
    #[error("{0}")]
    Unreadable(#[from] io::Error),
    #[error("it is over the limit of 1 MiB")]
    TooLarge,
    #[error("it is not UTF-8 text")]
    Encoding,
    #[error("{place}: {message}")]
    Syntax { place: String, message: String },
    #[error("`{0}` is not a key")]
    UnknownKey(String),
    #[error("`{key}`: {problem}")]
    BadValue { key: String, problem: String },
}

impl ConfigError {
    pub fn hint(&self) -> String {
        match self.mistake {
            Mistake::Unreadable(_) | Mistake::TooLarge => {
                "Check the path; --config and PRWATCH_CONFIG must name a readable TOML file.".into()
            }
            Mistake::Encoding => "Save it again as UTF-8.".into(),
            Mistake::Syntax { .. } => "The file is TOML: each line is key = value, text goes in \
                                       straight quotes, and a Windows path in single ones."
                .into(),
            Mistake::UnknownKey(_) => format!("The keys are {KEYS}."),
            Mistake::BadValue { .. } => "Correct the value, or remove the key.".into(),
        }
    }
}

impl Config {
    /// Reads `--config`, else `PRWATCH_CONFIG`, else the default file, which alone may be missing.
    pub fn load(flag: Option<&Path>) -> Result<Self, ConfigError> {
        let named = flag.map(expand_home).or_else(|| path_from_env("PRWATCH_CONFIG"));
        let Some(file) = named.clone().or_else(Self::default_file) else {
            return Ok(Self::default());
        };
        match read(&file).and_then(|text| parse(&text, &file)) {
            Err(Mistake::Unreadable(error))
                if named.is_none() && error.kind() == io::ErrorKind::NotFound =>
            {
                Ok(Self::default())
            }
            result => result.map_err(|mistake| ConfigError { file, mistake }),
        }
    }

    pub fn default_file() -> Option<PathBuf> {
        Some(dirs::config_dir()?.join("prwatch").join("config.toml"))
    }

    /// `--db`, else `PRWATCH_DB`, else the config's, else the default. It is made absolute, so that
    /// SQLite never takes it for `:memory:` or a URI.
    pub fn database_path(&self, flag: Option<&Path>) -> Option<PathBuf> {
        let path = (flag.map(expand_home))
            .or_else(|| path_from_env("PRWATCH_DB"))
            .or_else(|| self.database.clone())
            .or_else(|| Some(dirs::data_local_dir()?.join("prwatch").join("prwatch.db")))?;
        path::absolute(path).ok()
    }
}

fn read(file: &Path) -> Result<String, Mistake> {
    let mut bytes = Vec::new();
    File::open(file)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Mistake::TooLarge);
    }
    decode(bytes)
}

/// UTF-8, or the UTF-16 that Notepad's "Unicode" and Windows PowerShell's `>` write.
fn decode(bytes: Vec<u8>) -> Result<String, Mistake> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16(&units).ok()
    };
    let text = match bytes[..] {
        [0xff, 0xfe, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] => utf16(u16::from_be_bytes),
        _ => String::from_utf8(bytes).ok(),
    };
    let text = text.filter(|text| !text.contains('\0')).ok_or(Mistake::Encoding)?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

fn parse(text: &str, file: &Path) -> Result<Config, Mistake> {
    let table: Table = text.parse().map_err(|error| syntax_mistake(text, &error))?;
    let mut config = Config { file: Some(file.into()), ..Config::default() };
    for (key, value) in table {
        let Config { rules, database, hosts, ignore, .. } = &mut config;
        let folder = file.parent().unwrap_or(file);
        let set = match key.as_str() {
            "stale_days" => days(&value).map(|days| rules.stale_after = days),
            "prune_days" => days(&value).map(|days| rules.prune_after = days),
            "database" => path(&value).map(|path| *database = Some(folder.join(path))),
            "hosts" => list(&value).map(|list| *hosts = list),
            "ignore" => list(&value).map(|list| ignore.selectors = list),
            "ignore_kinds" => list(&value).map(|list| ignore.kinds = list),
            "bots" => {
                list(&value).map(|it| rules.bots = it.into_iter().map(|Login(it)| it).collect())
            }
            _ => return Err(Mistake::UnknownKey(key)),
        };
        set.map_err(|problem| Mistake::BadValue { key, problem })?;
    }
    Ok(config)
}

fn syntax_mistake(text: &str, error: &toml::de::Error) -> Mistake {
    let offset = text.floor_char_boundary(error.span().map_or(0, |span| span.start));
    let line = text[..offset].matches('\n').count() + 1;
    // A list can span lines, so the key is on the nearest line that starts with one.
    let lines: Vec<_> = text.lines().take(line).collect();
    let key = lines.iter().rev().find_map(|line| {
        let key = line.split_once(['=', ':'])?.0.trim();
        key.chars().all(|c| c.is_ascii_lowercase() || c == '_').then_some(key)
    });
    let place = match key {
        Some(key) => format!("line {line}, `{key}`"),
        None => format!("line {line}"),
    };
    // Pasted from a web page or a word processor, these look right and are not.
    let message = match lines.last().and_then(|line| line.chars().find(|c| LOOKALIKES.contains(*c)))
    {
        Some(c) => format!("it has a curly quote or a special space (U+{:04X})", u32::from(c)),
        None => error.message().into(),
    };
    Mistake::Syntax { place, message }
}

fn days(value: &Value) -> Result<TimeDelta, String> {
    match value.as_integer().map(u32::try_from) {
        Some(Ok(days @ 1..)) => Ok(TimeDelta::days(days.into())),
        _ => Err("expected a whole number of days, at least 1 and without quotes".into()),
    }
}

fn path(value: &Value) -> Result<PathBuf, String> {
    match value.as_str().map(str::trim) {
        // In double quotes, `C:\notes` holds a line break.
        Some(path) if path.contains(char::is_control) => {
            Err("it has a control character; put a path with backslashes in single quotes".into())
        }
        Some(path) if !path.is_empty() => Ok(expand_home(path.as_ref())),
        _ => Err("expected a path in quotes".into()),
    }
}

fn list<T: FromStr<Err: Display>>(value: &Value) -> Result<Vec<T>, String> {
    let expected = || r#"expected a list of text, such as ["one", "two"]"#.to_owned();
    let entry = |(index, entry): (usize, &Value)| {
        let text = entry.as_str().ok_or_else(expected)?;
        text.parse().map_err(|error| format!("entry {}, {text:?}: {error}", index + 1))
    };
    value.as_array().ok_or_else(expected)?.iter().enumerate().map(entry).collect()
}

/// A login as the rules compare it: in lower case, without `@` or `[bot]`.
struct Login(String);

impl FromStr for Login {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let login = text.trim().trim_start_matches('@').to_lowercase();
        let login = login.trim_end_matches("[bot]");
        let is_valid = !login.is_empty() && !login.contains([' ', ',', '/']);
        is_valid.then(|| Self(login.into())).ok_or("expected one login, such as rustbot")
    }
}

/// A blank variable counts as unset.
fn path_from_env(name: &str) -> Option<PathBuf> {
    let value = env::var_os(name).filter(|value| !value.to_string_lossy().trim().is_empty())?;
    Some(expand_home(value.as_ref()))
}

/// No shell expands `~` in a config, an agent's settings or `--db=~/x`.
fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), dirs::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}

#[cfg(test)]
mod tests;
