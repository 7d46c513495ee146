//! The figures in `docs/performance.md`: `cargo bench`. It needs `sqlite3` and 1 GB of disk.
//!
//! This program also plays the stand-in `gh`, and the meter that runs one command.

#![allow(clippy::unwrap_used, clippy::print_stdout, reason = "a tool for developers")]

#[cfg(unix)]
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/it/fake/mod.rs"]
mod fake;
#[cfg(unix)]
mod machine;
#[cfg(unix)]
mod meter;
#[cfg(unix)]
mod targets;

#[cfg(unix)]
fn main() -> std::process::ExitCode {
    let args: Vec<_> = std::env::args().collect();
    match args.get(1).map(String::as_str) {
        Some("api") => fake::relay::run().unwrap(),
        Some(meter::FLAG) => meter::run(&args[2..]),
        // `cargo test --all-targets` runs this too, without the flag and without optimization.
        _ if !args.iter().any(|arg| arg == "--bench") => std::process::ExitCode::SUCCESS,
        _ => targets::run(),
    }
}

#[cfg(not(unix))]
fn main() -> Result<(), &'static str> {
    Err("the benchmark measures memory with a call that only Unix has")
}
