//! The real executable, in a home of its own, against a fake GitHub.

#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod archive;
mod check;
mod client;
mod config;
mod database;
mod external;
#[allow(dead_code, reason = "the stand-in and the benchmark use the rest")]
mod fake;
mod hardening;
mod history;
mod in_process;
mod mcp;
mod promise;
mod sandbox;
mod terminal;
mod tools;
