//! The subcommands, one to a file.

mod args;
mod backfill;
mod check;
mod demo;
mod doctor;
mod history;
mod report;
mod status;

use clap::CommandFactory;

pub use self::args::*;
use crate::config::setup::Setup;
use crate::error::{Exit, Result};
use crate::mcp;
use crate::render;
use crate::system::output::{print, print_aside};

pub fn run(Cli { command, files }: Cli) -> Result<Exit> {
    let setup = || Setup::load(&files);
    match command {
        Command::Check(args) => return check::run(args, setup()?),
        Command::Backfill(args) => return backfill::run(args, setup()?),
        Command::Doctor => return doctor::run(&files),
        Command::History(args) => history::run(args, &setup()?)?,
        Command::Status(args) => status::run(&args, &setup()?)?,
        Command::Report(args) => report::run(args, &setup()?)?,
        Command::Mcp(args) => mcp::serve(files, args.reader)?,
        Command::Demo => demo::run()?,
        Command::DbPath => {
            print([setup()?.database.as_os_str().as_encoded_bytes(), b"\n"].concat())?
        }
        Command::Completions { shell } => {
            // Into memory first, since the generator panics on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "prwatch", &mut script);
            print(script)?;
        }
    }
    Ok(Exit::Complete)
}

/// Prints the help, the version or what is wrong with the command line.
pub fn explain(usage: &clap::Error) -> Result<Exit> {
    if !usage.use_stderr() {
        usage.print()?;
        return Ok(Exit::Complete);
    }
    // In the style of the other errors, and plain, since it quotes what the user gave.
    let message = usage.render().to_string().replacen("error: ", "Error: ", 1);
    print_aside(&message.lines().map(|line| render::plain(line) + "\n").collect::<String>());
    Ok(Exit::BadInput)
}
