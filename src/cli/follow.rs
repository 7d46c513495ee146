//! `prwatch follow`.

use clap::Args;

use crate::args::PullName;
use crate::config::Setup;
use crate::error::{Exit, Result};
use crate::render::receipts;
use crate::system::git;
use crate::system::output::{print, print_warnings, screen};

#[derive(Args)]
#[command(after_help = examples!(
    "prwatch follow https://github.com/tokio-rs/tokio/pull/7012",
    "prwatch follow tokio-rs/tokio#7012 --note 'then drop the workaround'",
    "prwatch follow 7012 --off";
    "It tells GitHub nothing."
))]
pub struct Flags {
    /// Anyone's pull request, by its key or URL
    #[arg(value_name = "PR")]
    pr: PullName,
    /// Why you follow it, to be shown with its news
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
    /// Stop following it
    #[arg(long, conflicts_with = "note")]
    off: bool,
}

pub fn run(flags: Flags, setup: &Setup) -> Result<Exit> {
    let name = git::locate(flags.pr)?;
    if flags.off {
        let key = super::offline(setup, |engine| engine.unfollow(&name))?;
        print(screen().prose(&receipts::unfollowed(&key)))?;
        return Ok(Exit::Complete);
    }
    let followed = super::online(setup, |engine| engine.follow(&name, flags.note.as_deref()))?;
    print(receipts::followed(&followed.standing, screen()))?;
    print_warnings(&followed.warnings);
    Ok(Exit::after(&followed.warnings))
}
