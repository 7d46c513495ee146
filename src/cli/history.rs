//! `prwatch history`.

use std::io::{self, BufWriter};

use chrono::Local;

use crate::cli::{HistoryArgs, HistoryFormat};
use crate::config::setup::Setup;
use crate::error::{Error, Result};
use crate::model::Timestamp;
use crate::model::filter::Filter;
use crate::model::when;
use crate::render::history::{Csv, Daily, Json, Printer};
use crate::render::{Screen, advice};
use crate::system::output::remark;

pub fn run(args: HistoryArgs, setup: &Setup) -> Result<()> {
    let filter = Filter {
        period: when::period(args.since, args.until, Timestamp::now(), &Local)?,
        kinds: args.kind,
        pull_request: args.pr,
        limit: args.limit,
        ..args.scope.into()
    };
    show(&filter, args.format, setup)
}

pub(super) fn show(filter: &Filter, format: HistoryFormat, setup: &Setup) -> Result<()> {
    let log = setup.open_log(filter.period)?;
    let result = match &log.store {
        Some(store) => {
            let (mut printer, mut is_empty) = (printer(format)?, true);
            let printed = store.history(filter, |delta| {
                is_empty = false;
                printer.print(&delta).map_err(Error::from)
            });
            if printed.is_ok() && is_empty && format == HistoryFormat::Text {
                remark(advice::NO_MATCH);
            }
            printed.and_then(|()| Ok(printer.finish()?))
        }
        None if format == HistoryFormat::Json => Ok(printer(format)?.finish()?),
        None => Ok(()),
    };
    // Last, where a long list does not scroll them away.
    log.caveats.iter().for_each(|caveat| remark(caveat));
    result
}

fn printer(format: HistoryFormat) -> io::Result<Box<dyn Printer>> {
    let out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    Ok(match format {
        HistoryFormat::Text => Box::new(Daily::text(out, Screen::stdout())),
        HistoryFormat::Markdown => Box::new(Daily::markdown(out)),
        HistoryFormat::Json => Box::new(Json::new(out)),
        HistoryFormat::Csv => Box::new(Csv::new(out)?),
    })
}
