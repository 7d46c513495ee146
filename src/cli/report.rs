//! `prwatch report`.

use chrono::Local;

use crate::cli::{ReportArgs, ReportFormat};
use crate::config::setup::Setup;
use crate::error::Result;
use crate::model::filter::Filter;
use crate::model::when;
use crate::model::{Period, Timestamp};
use crate::render::json::ReportJson;
use crate::render::{Screen, report};
use crate::stats::report::Report;
use crate::system::output::{print, print_json, remark};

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
    let report = Report::new(pulls.unwrap_or_default(), (since, until), now, &Local);
    let printed = match args.format {
        ReportFormat::Json => print_json(&ReportJson::from(&report)),
        _ if log.store.is_none() => Ok(()),
        ReportFormat::Text => print(report::text(&report, Screen::stdout())),
        ReportFormat::Markdown => print(report::markdown(&report)),
    };
    log.caveats.iter().for_each(|caveat| remark(caveat));
    Ok(printed?)
}
