//! prwatch against a fake GitHub: the engine in this process, and the real executable.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod engine;
#[allow(dead_code, reason = "the stand-in and the benchmark use the rest")]
mod fake;
mod program;
mod rig;
