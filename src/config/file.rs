//! Reading the config file. No message repeats a value from it, which might be a pasted secret.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::num::NonZeroU32;
use std::path::Path;
use std::str::FromStr;

use chrono::TimeDelta;
use serde::Deserialize;
use serde_path_to_error::Segment;

use super::{Config, Quotes, expand_home};
use crate::args::Ignore;
use crate::glob::is_glob;
use crate::pull::Bots;
use crate::turn::Settings;

const MAX_BYTES: u64 = 1 << 20;
const MAX_GLOBS: usize = 1000;

const DAYS: &str = "a whole number of days, at least 1 and without quotes";
const SWITCH: &str = "true or false, without quotes";
const LIST: &str = r#"a list of text, such as ["one", "two"]"#;
const COMMAND: &str = r#"a program and its arguments as a list, such as ["curl", "-d", "@-"]"#;

/// Each key, and what its value must be.
pub const KEYS: [(&str, &str); 13] = [
    ("stale_days", DAYS),
    ("prune_days", DAYS),
    ("database", "a path in quotes"),
    ("hosts", LIST),
    ("ignore", LIST),
    ("ignore_kinds", LIST),
    ("ignore_checks", LIST),
    ("bots", LIST),
    ("people", LIST),
    ("accept_hidden", SWITCH),
    ("reviews", SWITCH),
    ("quotes", SWITCH),
    ("notify_command", COMMAND),
];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Keys {
    stale_days: Option<NonZeroU32>,
    prune_days: Option<NonZeroU32>,
    database: Option<String>,
    hosts: Vec<String>,
    ignore: Vec<String>,
    ignore_kinds: Vec<String>,
    ignore_checks: Vec<String>,
    bots: Vec<String>,
    people: Vec<String>,
    accept_hidden: bool,
    reviews: Option<bool>,
    quotes: Option<bool>,
    notify_command: Option<Vec<String>>,
}

#[derive(Debug, thiserror::Error)]
pub enum Mistake {
    #[error("{0}")]
    Unreadable(io::Error),
    #[error("it is over the limit of 1 MiB")]
    TooLarge,
    #[error("`ignore` and `ignore_checks` are over the limit of 1,000 globs")]
    TooManyGlobs,
    #[error("it is not UTF-8 text")]
    Encoding,
    #[error("{place}: {message}")]
    Syntax { place: String, message: String },
    #[error("{0} is not a key")]
    UnknownKey(String),
    #[error("`{key}`: {problem}")]
    BadValue { key: &'static str, problem: String },
}

pub(super) fn read(path: &Path) -> Result<Config, Mistake> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(Mistake::Unreadable)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Mistake::TooLarge);
    }
    parse(&bytes, path)
}

pub(super) fn parse(bytes: &[u8], path: &Path) -> Result<Config, Mistake> {
    // This honours a byte-order mark, also that of UTF-16.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed || text.contains('\0') {
        return Err(Mistake::Encoding);
    }
    let document =
        toml::Deserializer::parse(&text).map_err(|error| syntax_mistake(&text, &error))?;
    let keys: Keys =
        serde_path_to_error::deserialize(document).map_err(|error| key_mistake(&text, &error))?;
    if keys.ignore.iter().chain(&keys.ignore_checks).filter(|entry| is_glob(entry)).count()
        > MAX_GLOBS
    {
        return Err(Mistake::TooManyGlobs);
    }

    let defaults = Settings::default();
    let days = |days: NonZeroU32| TimeDelta::days(days.get().into());
    let logins = |key, list| {
        entries(key, list).map(|logins| logins.into_iter().map(|Login(login)| login).collect())
    };
    let folder = path.parent().unwrap_or(path);
    Ok(Config {
        file: Some(path.into()),
        settings: Settings {
            stale_after: keys.stale_days.map_or(defaults.stale_after, days),
            prune_after: keys.prune_days.map_or(defaults.prune_after, days),
            bots: Bots {
                bots: logins("bots", &keys.bots)?,
                people: logins("people", &keys.people)?,
            },
            ignored_checks: entries("ignore_checks", &keys.ignore_checks)?,
            accept_hidden: keys.accept_hidden,
            watches_reviews: keys.reviews.unwrap_or(defaults.watches_reviews),
        },
        database: keys
            .database
            .map(|text| file_name("database", &text).map(|file| folder.join(expand_home(file))))
            .transpose()?,
        hosts: entries("hosts", &keys.hosts)?,
        ignore: Ignore {
            selectors: entries("ignore", &keys.ignore)?,
            kinds: entries("ignore_kinds", &keys.ignore_kinds)?,
        },
        quotes: match keys.quotes {
            Some(false) => Quotes::Nowhere,
            None => Quotes::OnThisMachine,
            Some(true) => Quotes::Everywhere,
        },
        notify_command: match keys.notify_command {
            Some(words) if words.first().is_none_or(|program| program.trim().is_empty()) => {
                let problem = format!("expected {COMMAND}");
                return Err(Mistake::BadValue { key: "notify_command", problem });
            }
            Some(words) => {
                file_name("notify_command", &words[0])?;
                words
            }
            None => Vec::new(),
        },
    })
}

fn line_of(text: &str, error: &toml::de::Error) -> usize {
    let offset = text.floor_char_boundary(error.span().map_or(0, |span| span.start));
    text[..offset].matches('\n').count() + 1
}

fn syntax_mistake(text: &str, error: &toml::de::Error) -> Mistake {
    let number = line_of(text, error);
    let line = text.lines().nth(number - 1).unwrap_or_default().trim_start();
    let place = match KEYS.iter().rfind(|(key, _)| line.starts_with(key)) {
        Some((key, _)) => format!("line {number}, `{key}`"),
        None => format!("line {number}"),
    };
    Mistake::Syntax { place, message: error.message().into() }
}

fn key_mistake(text: &str, error: &serde_path_to_error::Error<toml::de::Error>) -> Mistake {
    let name = match error.path().iter().next() {
        Some(Segment::Map { key }) => key.as_str(),
        _ => "",
    };
    // A token is longer than any misspelt key, and has digits.
    let may_be_secret =
        name.is_empty() || name.len() > 32 || name.matches(char::is_numeric).count() > 2;
    match KEYS.into_iter().find(|(key, _)| *key == name) {
        Some((key, expected)) => Mistake::BadValue { key, problem: format!("expected {expected}") },
        None if may_be_secret => {
            Mistake::UnknownKey(format!("the name on line {}", line_of(text, error.inner())))
        }
        None => Mistake::UnknownKey(format!("`{name}`")),
    }
}

fn file_name<'a>(key: &'static str, text: &'a str) -> Result<&'a Path, Mistake> {
    let problem = match text.trim() {
        "" => "expected a path in quotes",
        // In double quotes, `C:\notes` holds a line break.
        _ if text.contains(char::is_control) => {
            "it has a control character; put a path with backslashes in single quotes"
        }
        path => return Ok(path.as_ref()),
    };
    Err(Mistake::BadValue { key, problem: problem.into() })
}

fn entries<T: FromStr<Err: Display>>(
    key: &'static str,
    list: &[String],
) -> Result<Vec<T>, Mistake> {
    let entry = |(text, number): (&String, usize)| {
        text.parse()
            .map_err(|error| Mistake::BadValue { key, problem: format!("entry {number}: {error}") })
    };
    list.iter().zip(1..).map(entry).collect()
}

/// A login as the rules compare it: in lower case, without `@` or `[bot]`.
struct Login(String);

impl FromStr for Login {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let login = text.trim().trim_start_matches('@').to_lowercase();
        let login = login.trim_end_matches("[bot]");
        let is_valid = !login.is_empty() && !login.contains([' ', ',', '/']);
        if is_valid { Ok(Self(login.into())) } else { Err("expected one login, such as rustbot") }
    }
}
