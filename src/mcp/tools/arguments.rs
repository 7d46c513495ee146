//! Reading a tool's arguments.

use std::fmt::Display;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::args::{Pattern, Patterns, PullName};
use crate::diff::DeltaId;
use crate::error::{Error, Result};
use crate::mcp::schema;
use crate::render::words;
use crate::system::git;

/// Hosts need not validate arguments, so each mistake is named here.
pub(super) fn parse_arguments<T: DeserializeOwned + JsonSchema>(arguments: Value) -> Result<T> {
    let arguments = match arguments {
        Value::Null => json!({}),
        Value::Object(given) => with_declared_types(given, &schema::input::<T>()),
        _ => return Err(bad_argument("the arguments must be an object".into())),
    };
    serde_path_to_error::deserialize(arguments).map_err(|error| {
        let message = error.to_string().replace("expected f64", "expected a number");
        bad_argument(words::cut(&message, 400))
    })
}

/// Models often send `"5"` for 5, 12 for `"12"`, and `""` for an argument that they mean to omit.
fn with_declared_types(given: Map<String, Value>, schema: &Value) -> Value {
    let mut arguments = Map::new();
    for (name, value) in given {
        let value = match (schema["properties"][&name]["type"].as_str(), value) {
            (Some(_), Value::String(text)) if text.trim().is_empty() => continue,
            (Some("number" | "boolean"), Value::String(text)) => {
                serde_json::from_str(&text.to_lowercase()).unwrap_or(Value::String(text))
            }
            (Some("string"), Value::Number(number)) => {
                number.to_string().trim_end_matches(".0").into()
            }
            (Some("string"), Value::Array(items))
                if items.iter().all(Value::is_string) && !items.is_empty() =>
            {
                Vec::from_iter(items.iter().filter_map(Value::as_str)).join(",").into()
            }
            (_, value) => value,
        };
        arguments.insert(name, value);
    }
    arguments.into()
}

pub(super) fn parse<T: FromStr<Err: Display>>(name: &str, text: &str) -> Result<T> {
    text.parse()
        .map_err(|error| bad_argument(format!("invalid value '{text:.100}' for `{name}`: {error}")))
}

pub(super) fn parse_optional<T: FromStr<Err: Display>>(
    name: &str,
    text: Option<String>,
) -> Result<Option<T>> {
    text.map(|text| parse(name, &text)).transpose()
}

/// Parses values that are separated by commas.
pub(super) fn parse_list<T: FromStr<Err: Display>>(
    name: &str,
    text: Option<String>,
) -> Result<Vec<T>> {
    text.iter().flat_map(|text| text.split(',')).map(|item| parse(name, item.trim())).collect()
}

pub(super) fn parse_patterns(text: Option<String>) -> Result<Vec<Pattern>> {
    Ok(parse_optional::<Patterns>("repo", text)?.unwrap_or_default().0)
}

/// Reads the id of a delta.
pub(super) fn parse_after(after: Option<f64>) -> Result<Option<DeltaId>> {
    let after = after.map(|after| whole_number("after", after, 0)).transpose()?;
    Ok(after.map(|after| DeltaId::try_from(after).unwrap_or(DeltaId::MAX)))
}

pub(super) fn parse_pull_request(text: Option<String>) -> Result<Option<PullName>> {
    parse_optional("pr", text)?.map(git::locate).transpose()
}

/// JSON has one kind of number, so a model may send `5.0` for `5`.
pub(super) fn whole_number(name: &str, number: f64, least: u32) -> Result<u64> {
    if number < least.into() || number.fract() != 0.0 {
        return Err(bad_argument(format!("`{name}` must be a whole number, at least {least}")));
    }
    Ok(number as u64)
}

pub(super) fn bad_argument(cause: String) -> Error {
    Error::BadInput { cause, hint: "Correct the argument, and call again." }
}
