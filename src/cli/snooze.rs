//! `prwatch snooze`.

use chrono::Local;
use clap::Args;

use crate::args::PullName;
use crate::args::when::{BadWhen, When};
use crate::config::Setup;
use crate::error::{Error, Result};
use crate::pull::Timestamp;
use crate::render::{receipts, words};
use crate::system::git;
use crate::system::output::{print, screen};

#[derive(Args)]
#[command(after_help = examples!(
    "prwatch snooze api#415",
    "prwatch snooze 415 --until monday",
    "prwatch snooze 415 --off";
    about_pr!()
))]
pub struct Flags {
    /// The pull request
    #[arg(value_name = "PR")]
    pr: PullName,
    /// Wake it then at the latest: 3d, tomorrow, monday, 'next week', july or a date
    #[arg(long, value_name = "WHEN", value_parser = ahead)]
    until: Option<When>,
    /// Wake it now
    #[arg(long, conflicts_with = "until")]
    off: bool,
}

/// The usual message suggests times in the past, which are refused here.
fn ahead(text: &str) -> Result<When, String> {
    text.parse().map_err(|error| match error {
        BadWhen::Unknown | BadWhen::TooLong => "use a span (3d, 2w), tomorrow, a weekday, \
            next week, a month (july) or a date (2027-09-01)"
            .into(),
        other => other.to_string(),
    })
}

pub fn run(flags: Flags, setup: &Setup) -> Result<()> {
    let now = Timestamp::now();
    let until = flags.until.map(|when| when.start_ahead(now, &Local));
    if let Some(past) = until.filter(|until| *until <= now) {
        let cause = format!("--until lies in the past: it began on {}", words::day(past));
        return Err(Error::BadInput {
            cause,
            hint: "Give a time ahead, such as 3d, tomorrow or monday.",
        });
    }
    let name = git::locate(flags.pr)?;
    let text = super::offline(setup, |engine| {
        if flags.off {
            engine.wake(&name).map(|key| receipts::woken(&key))
        } else {
            engine.snooze(&name, until).map(|key| receipts::snoozed(&key, until))
        }
    })?;
    print(screen().prose(&text))
}
