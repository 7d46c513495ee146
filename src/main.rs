//! Parses the command line, runs the command, and turns an error into a message and an exit code.

use std::process::ExitCode;

use clap::Parser;
use prwatch::cli::Cli;
use prwatch::{cancel, cmd, output};

fn main() -> ExitCode {
    let result = match Cli::try_parse() {
        Ok(cli) => cmd::run(cli),
        Err(usage) => cmd::explain(&usage),
    };
    let exit = result.unwrap_or_else(|error| {
        output::advise(&error.advice());
        error.exit()
    });
    cancel::resume_signal();
    exit.into()
}
