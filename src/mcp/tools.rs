//! `pr_watch` and `pr_history`. Each call reads the config and opens the database afresh.

use std::fmt::Display;
use std::str::FromStr;

use chrono::{Local, TimeDelta};
use serde_json::{Value, json};

use super::fit;
use super::message::RpcError;
use crate::cancel::Cancel;
use crate::cli::Files;
use crate::config::setup::Setup;
use crate::engine::{self, Checked};
use crate::error::{Error, Result};
use crate::github::Gh;
use crate::model::filter::Filter;
use crate::model::when;
use crate::model::{Reader, Timestamp};
use crate::render::Screen;
use crate::render::advice::{self, Advice};
use crate::render::json::{DeltaJson, NewsJson};
use crate::system::progress::Progress;

const DEFAULT_LIMIT: u8 = 50;

pub(super) enum Call {
    Watch(Arguments),
    History(Arguments),
}

impl Call {
    pub fn parse(params: &Value) -> Result<Self, RpcError> {
        let arguments = Arguments(params["arguments"].clone());
        match params["name"].as_str() {
            Some("pr_watch") => Ok(Self::Watch(arguments)),
            Some("pr_history") => Ok(Self::History(arguments)),
            _ => Err(RpcError::UnknownTool),
        }
    }
}

pub(super) struct Answer {
    pub result: Value,
    /// Those that no later call would repeat.
    pub warnings: Vec<Advice>,
    /// A check, and how many of its deltas the result holds.
    shown: Option<(Checked, usize)>,
}

impl Answer {
    fn new(text: &str, data: Value) -> Self {
        let result = json!({ "content": content(text), "structuredContent": data });
        Self { result, warnings: Vec::new(), shown: None }
    }

    fn failure(error: &Error) -> Self {
        let mut warnings = error.advice();
        let text = advice::text(&warnings, Screen::default());
        warnings.retain(|advice| matches!(advice, Advice::Warning(_)));
        Self {
            result: json!({ "content": content(&text), "isError": true }),
            warnings,
            shown: None,
        }
    }

    /// Call it once the result is flushed.
    pub fn mark_shown(self) -> Result<()> {
        self.shown.map_or(Ok(()), |(checked, count)| checked.mark_shown(count))
    }
}

fn content(text: &str) -> Value {
    json!([{ "type": "text", "text": fit::cut(text) }])
}

pub(super) struct Tools {
    pub files: Files,
    pub reader: Reader,
}

impl Tools {
    pub fn call(&self, call: Call, cancel: &Cancel) -> Answer {
        let answer = cancel.check().map_err(Error::from).and_then(|()| match call {
            Call::Watch(arguments) => self.watch(&arguments, cancel),
            Call::History(arguments) => self.history(&arguments),
        });
        answer.unwrap_or_else(|error| Answer::failure(&error))
    }

    fn watch(&self, arguments: &Arguments, cancel: &Cancel) -> Result<Answer> {
        arguments.allow(&["staleDays", "all"])?;
        let stale_days = arguments.get("staleDays", "a number", Value::as_f64)?;
        let all = arguments.get("all", "true or false", Value::as_bool)?;
        let mut options = Setup::load(&self.files)?.into_check(self.reader.clone());
        if let Some(days) = stale_days.filter(|days| *days > 0.0) {
            let seconds = (days * 86_400.0).ceil() as i64;
            options.rules.stale_after = TimeDelta::try_seconds(seconds).unwrap_or(TimeDelta::MAX);
        }

        let gh = Gh::new(cancel.clone());
        let checked = engine::online(&gh, Progress::default(), |client, observer| {
            engine::check(client, &options, observer)
        })?;
        let (text, count) = fit::news(&checked.news, all == Some(true));
        let mut data = NewsJson::from(&checked.news);
        let remaining = data.deltas.split_off(count).len();
        let mut data = json!(data);
        data["remaining"] = remaining.into();
        Ok(Answer {
            warnings: checked.set_aside.iter().cloned().map(Advice::Warning).collect(),
            shown: Some((checked, count)),
            ..Answer::new(&text, data)
        })
    }

    fn history(&self, arguments: &Arguments) -> Result<Answer> {
        let mut filter = arguments.filter()?;
        // One beyond the default, to tell whether the default is what ended the list.
        let is_default = filter.limit.is_none();
        filter.limit.get_or_insert(u32::from(DEFAULT_LIMIT) + 1);
        let mut log = Setup::load(&self.files)?.open_log(filter.period)?;
        let mut deltas = Vec::new();
        if let Some(store) = &log.store {
            store.history::<Error>(&filter, |delta| {
                deltas.push(delta);
                Ok(())
            })?;
            if deltas.is_empty() {
                log.caveats.insert(0, advice::NO_MATCH.into());
            } else if is_default && deltas.len() > DEFAULT_LIMIT.into() {
                deltas.pop();
                log.caveats.insert(0, "There are older ones. Give a `limit` to see more.".into());
            }
        }
        let footer: String = log.caveats.iter().map(|it| Screen::default().prose(it)).collect();
        let data = json!({ "deltas": deltas.iter().map(DeltaJson::from).collect::<Vec<_>>() });
        Ok(Answer::new(&fit::history(&deltas, &footer), data))
    }
}

/// As the model gave them: hosts need not validate. A null counts as left out.
pub(super) struct Arguments(Value);

impl Arguments {
    fn filter(&self) -> Result<Filter> {
        self.allow(&["since", "until", "kind", "repo", "pr", "limit"])?;
        let kinds = self.get("kind", "a string", Value::as_str)?;
        let kinds = kinds.into_iter().flat_map(|kinds| kinds.split(','));
        let limit = self.get("limit", "a whole number, at least 1", |value| {
            value.as_f64().filter(|it| *it >= 1.0 && it.fract() == 0.0).map(|it| it as u32)
        })?;
        let (since, until) = (self.parsed("since")?, self.parsed("until")?);
        Ok(Filter {
            period: when::period(since, until, Timestamp::now(), &Local)?,
            repositories: Vec::from_iter(self.parsed("repo")?),
            only_public: false,
            kinds: kinds.map(|kind| parse("kind", kind)).collect::<Result<_>>()?,
            pull_request: self.parsed("pr")?,
            limit,
        })
    }

    fn allow(&self, names: &[&str]) -> Result<()> {
        let unknown = match &self.0 {
            Value::Null => None,
            Value::Object(given) => given.keys().find(|name| !names.contains(&name.as_str())),
            _ => return Err(bad_argument("the arguments must be an object".into())),
        };
        unknown.map_or(Ok(()), |name| {
            let names = names.join(", ");
            Err(bad_argument(format!("`{name:.100}` is not an argument; there are {names}")))
        })
    }

    fn get<'a, T>(
        &'a self,
        name: &str,
        expected: &str,
        convert: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Result<Option<T>> {
        let wrong = || bad_argument(format!("`{name}` must be {expected}"));
        let given = self.0.get(name).filter(|value| !value.is_null());
        given.map(|value| convert(value).ok_or_else(wrong)).transpose()
    }

    fn parsed<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>> {
        self.get(name, "a string", Value::as_str)?.map(|text| parse(name, text)).transpose()
    }
}

fn parse<T: FromStr<Err: Display>>(name: &str, text: &str) -> Result<T> {
    text.parse()
        .map_err(|error| bad_argument(format!("invalid value '{text:.100}' for `{name}`: {error}")))
}

fn bad_argument(cause: String) -> Error {
    Error::BadInput { cause, hint: "Correct the argument, and call again." }
}
