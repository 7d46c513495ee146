//! `prwatch report`.

use chrono::Local;

use crate::cli::{ReportArgs, ReportFormat};
use crate::digest::Digest;
use crate::error::Result;
use crate::filter::Filter;
use crate::model::{Period, Timestamp};
use crate::output::{print, print_json, remark};
use crate::render::json::ReportJson;
use crate::render::{Screen, report};
use crate::setup::Setup;
use crate::when;

pub fn run(args: ReportArgs, setup: &Setup) -> Result<()> {
    let now = Timestamp::now();
    let asked = when::period(args.since, args.until, now, &Local)?;
    let since =
        asked.since.unwrap_or_else(|| when::week_before(asked.until.unwrap_or(now), &Local));
    // Without --until the end stays open, so that a slow clock hides no merge.
    let period = Period { since: Some(since), until: asked.until };

    let (log, filter) = (setup.open_log(period)?, Filter { period, ..args.scope.into() });
    let pulls = log.store.as_ref().map(|store| store.finished(&filter)).transpose()?;
    let until = asked.until.unwrap_or(now.max(since));
    let digest = Digest::new(pulls.unwrap_or_default(), (since, until), now, &Local);
    let printed = match args.format {
        ReportFormat::Json => print_json(&ReportJson::from(&digest)),
        _ if log.store.is_none() => Ok(()),
        ReportFormat::Text => print(report::text(&digest, Screen::stdout())),
        ReportFormat::Markdown => print(report::markdown(&digest)),
    };
    log.caveats.iter().for_each(|caveat| remark(caveat));
    Ok(printed?)
}
