//! The parts of `prwatch`, as a library for its own tests and benchmark.
//!
//! This is not a stable interface. The command line, the JSON, the SQL views and the MCP tools are.
//! `docs/architecture.md` says how the parts fit.

pub mod cancel;
pub mod cli;
pub mod cmd;
pub mod config;
pub mod diff;
pub mod digest;
pub mod engine;
pub mod error;
pub mod filter;
pub mod github;
pub mod mcp;
pub mod model;
pub mod output;
pub mod progress;
pub mod render;
pub mod sample;
pub mod setup;
pub mod store;
#[cfg(test)]
mod testing;
pub mod when;
