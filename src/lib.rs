//! The parts of `prwatch`, as a library for its own tests and benchmark.
//!
//! This is not a stable interface. The command line, the JSON, the SQL views and the MCP tools are.
//! `docs/architecture.md` says how the parts fit.

/// Serializes each type as the text that it displays.
macro_rules! serialize_as_text {
    ($($type:ty),+) => {$(
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                String::schema_name()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                String::json_schema(generator)
            }
        }
    )+};
}

/// Also reads each type back, by parsing.
macro_rules! serde_as_text {
    ($($type:ty),+) => {$(
        serialize_as_text!($type);

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    )+};
}

pub mod args;
pub mod cancel;
mod child;
pub mod cli;
pub mod config;
pub mod diff;
pub mod engine;
pub mod error;
pub mod github;
mod glob;
mod mcp;
pub mod progress;
pub mod pull;
pub mod query;
pub mod render;
pub mod store;
pub mod system;
#[cfg(test)]
mod testing;
pub mod turn;
pub mod warning;
