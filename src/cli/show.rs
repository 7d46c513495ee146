//! `prwatch show`.

use clap::Args;

use crate::args::PullName;
use crate::config::Setup;
use crate::engine::Shown;
use crate::error::{Exit, Result};
use crate::pull::Timestamp;
use crate::render::json::StoryJson;
use crate::render::{Extent, show};
use crate::system::output::{print, print_json, print_note, print_warnings, screen};
use crate::system::{browser, git};

#[derive(Args)]
#[command(after_help = examples!(
    "prwatch show",
    "prwatch show api#415",
    "prwatch show 415 --web";
    about_pr!()
))]
pub struct Flags {
    /// The pull request
    #[arg(value_name = "PR", default_value = ".")]
    pr: PullName,
    /// Ask GitHub nothing, and show what the database has, without texts
    #[arg(long)]
    offline: bool,
    /// Open it in the browser instead
    #[arg(long, conflicts_with = "json")]
    web: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(flags: Flags, setup: &Setup) -> Result<Exit> {
    let name = git::locate(flags.pr)?;
    if flags.web {
        let target = if flags.offline {
            super::offline(setup, |engine| engine.find_known(&name))?
        } else {
            super::online(setup, |engine| engine.find(&name))?
        };
        return browser::open(&target.standing.pull.key.url()).map(|()| Exit::Complete);
    }

    let screen = screen();
    let (extent, entries) = if screen.is_terminal() && !flags.json {
        (Extent::TERMINAL, Some(Extent::TERMINAL.entries))
    } else {
        (Extent::ALL, None)
    };
    let shown = if flags.offline {
        let story = super::offline(setup, |engine| engine.show_offline(&name))?;
        Shown { story, warnings: Vec::new() }
    } else {
        super::online(setup, |engine| engine.show(&name, entries))?
    };
    if flags.json {
        print_json(&StoryJson::new(&shown.story, extent))?
    } else {
        print(show::text(&shown.story, extent, Timestamp::now(), screen))?
    }
    // The warnings come last, where a long story does not scroll them away.
    print_warnings(&shown.warnings);
    if flags.json {
        for caveat in show::caveats(&shown.story) {
            print_note(&caveat);
        }
    }
    Ok(shown.exit())
}
