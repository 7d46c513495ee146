//! What `report` and `stats` share: fetching a period, and saying what it still lacks.

use clap::Args;

use super::flags::{Hosts, Past};
use crate::args::Filter;
use crate::args::when::Span;
use crate::config::Setup;
use crate::engine::{Engine, Needs, Refreshed};
use crate::error::{Exit, Result};
use crate::github::Rationed;
use crate::pull::{Host, Stretch, Timestamp};
use crate::query::read::Log;
use crate::query::{Caveat, Coverage};
use crate::system::output::{print_caveats, print_warnings};
use crate::warning::Warning;

#[derive(Args)]
pub struct PeriodFlags {
    #[command(flatten)]
    past: Past,
    /// Fetch nothing, and go by what the database has
    #[arg(long)]
    offline: bool,
    #[command(flatten)]
    hosts: Hosts,
}

/// The database, once it has as much of the period as could be had.
pub struct Basis {
    pub log: Log,
    pub filter: Filter,
    pub period: Stretch,
    pub coverage: Coverage,
    warnings: Vec<Warning>,
}

impl PeriodFlags {
    /// Without `--since`, the period is of the usual length.
    pub fn fetch(self, usual: Span, needs: Needs, setup: &mut Setup) -> Result<Basis> {
        let is_public = self.past.public;
        let (mut filter, period) = self.past.with_default(usual, Timestamp::now())?;
        setup.config.hosts = self.hosts.or(setup.config.hosts.clone());
        let mut refreshed = Refreshed::default();
        super::online(setup, |engine| -> Result<()> {
            let engine = Engine { transport: &Rationed::new(engine.transport), ..engine };
            if !self.offline {
                refreshed = engine.refresh_period(&filter, needs)?;
            }
            if is_public {
                filter.public = Some(engine.public_repositories(&filter)?);
            }
            Ok(())
        })?;

        let mut log = Log::open(setup, &filter)?;
        let mut coverage = Coverage::default();
        if let Some(store) = &log.store {
            // The machine's clock may be ahead of GitHub's.
            let until = period.until.min(refreshed.at.unwrap_or_else(Timestamp::now));
            let (hosts, wanted) = (&setup.config.hosts, Stretch { until, ..period });
            coverage = Coverage::read(store, &filter, hosts, wanted, needs.reviews)?;
        }
        for host in refreshed.warnings.iter().filter_map(|it| it.cause()?.host.as_ref()) {
            if !is_public || *host == Host::github() {
                coverage.add_unreached(host);
            }
        }
        log.caveats.extend(coverage.shortfalls.iter().cloned().map(Caveat::Short));
        Ok(Basis { log, filter, period, coverage, warnings: refreshed.warnings })
    }
}

impl Basis {
    /// The warnings and caveats come last, where a long result does not scroll them away.
    pub fn finish(mut self, printed: Result<()>, without_details: usize) -> Result<Exit> {
        if without_details > 0 {
            self.log.caveats.push(Caveat::WithoutDetails(without_details));
        }
        print_warnings(&self.warnings);
        print_caveats(&self.log.caveats);
        printed.map(|()| Exit::after(&self.warnings))
    }
}
