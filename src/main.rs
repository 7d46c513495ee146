//! Parses the command line, runs the command, and turns an error into a message and an exit code.

use std::process::ExitCode;

use clap::Parser;
use prwatch::cli::Cli;
use prwatch::system::output;
use prwatch::{cancel, cli};

fn main() -> ExitCode {
    let result = match Cli::try_parse() {
        Ok(cli) => cli::run(cli),
        Err(usage) => cli::explain(&usage),
    };
    let exit = result.unwrap_or_else(|error| {
        output::advise(&error.advice());
        error.exit()
    });
    cancel::resume_signal();
    exit.into()
}
