//! `prwatch backfill`.

use chrono::Local;

use crate::cancel::Cancel;
use crate::cli::BackfillArgs;
use crate::config::setup::Setup;
use crate::engine;
use crate::engine::backfill::{Backfilled, backfill};
use crate::error::{Exit, Result};
use crate::github::Gh;
use crate::model::Timestamp;
use crate::model::when;
use crate::render::Screen;
use crate::render::advice::Advice;
use crate::system::output::{advise, print, remark};
use crate::system::progress::Progress;

pub fn run(args: BackfillArgs, setup: Setup) -> Result<Exit> {
    let since = when::period(args.since, None, Timestamp::now(), &Local)?.since;
    let (since, hosts) = (since.unwrap_or(Timestamp::MIN), args.hosts.or(setup.config.hosts));
    let gh = Gh::new(Cancel::default());
    let Backfilled { merged, closed, warnings } =
        engine::online(&gh, Progress::on_terminal(), |client, observer| {
            backfill(client, &setup.database, &hosts, since, observer)
        })?;

    advise(&warnings.iter().cloned().map(Advice::Warning).collect::<Vec<_>>());
    print(Screen::stdout().prose(&match merged + closed {
        0 => "No older merges or closes were added to the log.".into(),
        _ => format!("Added to the log: {merged} merged, {closed} closed without merge."),
    }))?;
    if warnings.is_empty() {
        return Ok(Exit::Complete);
    }
    remark("What was fetched is kept. Run `prwatch backfill` again for the rest.");
    Ok(Exit::Incomplete)
}
