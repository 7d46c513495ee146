//! The parts of `prwatch`, as a library for its own tests and benchmark.
//!
//! This is not a stable interface. The command line, the JSON, the SQL views and the MCP tools are.
//! `docs/architecture.md` says how the parts fit.

pub mod cancel;
mod child;
pub mod cli;
pub mod config;
pub mod diff;
pub mod engine;
pub mod error;
pub mod github;
mod mcp;
pub mod model;
pub mod render;
pub mod stats;
pub mod store;
pub mod system;
#[cfg(test)]
mod testing;
