//! Fetching what the period of a report or of the statistics lacks.

use std::collections::BTreeSet;

use super::{Backfill, Backfilled, WithoutBatches};
use crate::args::Filter;
use crate::diff::{Account, Viewer};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::github::{Client, Lists, Source};
use crate::pull::{Host, NodeId, PullRequest, Timestamp};
use crate::warning::{Warning, Warnings};

/// What a command needs besides the merges and closes.
#[derive(Clone, Copy)]
pub struct Needs {
    pub details: Detailed,
    pub reviews: bool,
}

/// Which pull requests need their details.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detailed {
    None,
    Opened,
    Finished,
}

#[derive(Default)]
pub struct Refreshed {
    /// When GitHub answered, if it did.
    pub at: Option<Timestamp>,
    pub warnings: Vec<Warning>,
}

impl Engine<'_> {
    /// Checks for no reader, and fetches what the filter's period lacks. A failure of GitHub's is
    /// only a warning. Without a database, or on the demo's, nothing is fetched.
    pub fn refresh_period(&self, filter: &Filter, needs: Needs) -> Result<Refreshed> {
        let known = self.open_to_read()?.map(|store| store.accounts()).transpose()?;
        if known.is_none_or(|known| known.is_empty() || known.iter().any(Account::is_demo)) {
            return Ok(Refreshed::default());
        }
        let checked = match self.refresh() {
            Err(Error::GitHub(failures)) => {
                let warnings = failures.into_iter().map(Warning::Failed).collect();
                return Ok(Refreshed { at: None, warnings });
            }
            checked => checked?,
        };
        let mut warnings = Warnings { list: checked.warnings, ..self.warnings() };
        for account in &checked.accounts {
            if !warnings.list.iter().any(|warning| warning.silences(&account.host)) {
                self.fill(account, filter, needs, &mut warnings)?;
            }
        }
        Ok(Refreshed { at: Some(checked.checked_at), warnings: warnings.list })
    }

    fn fill(
        &self,
        account: &Account,
        filter: &Filter,
        needs: Needs,
        warnings: &mut Warnings,
    ) -> Result<()> {
        let Account { host, id, login, checked_at, .. } = account.clone();
        let viewer = Viewer { host, id, login, now: checked_at.unwrap_or_else(Timestamp::now) };
        let since = filter.period.since.unwrap_or(Timestamp::MIN).min(viewer.now);
        let progress = WithoutBatches(self.progress);
        let client = &mut Client::new(self.transport, &progress);
        client.resume(&viewer, std::slice::from_ref(account));
        let total = &mut Backfilled::default();
        let mut backfill = Backfill { engine: *self, client, viewer, since, total, warnings };

        let mut lists = Lists::finished_only();
        if account.covered_since.is_none_or(|covered| since < covered)
            && let Some(page) = backfill.next_page(&mut lists, since)
        {
            backfill.log_outcomes(page, lists)?;
        }
        backfill.fetch_details(|pull| needs.details.includes(pull, filter))?;
        if needs.reviews {
            backfill.fetch_reviews(account.reviews_covered)?;
        }
        Ok(())
    }

    /// Asks github.com which of the filter's repositories are public now.
    pub fn public_repositories(&self, filter: &Filter) -> Result<BTreeSet<NodeId>> {
        let host = Host::github();
        let known = self.open_to_read()?.map(|store| store.repositories()).transpose()?;
        let wanted = known.iter().flatten().filter(|it| it.host == host && filter.includes(it));
        let mut client = self.client();
        client.turn_to(Some(&host), &[]);
        let public = client.public_among(&Vec::from_iter(wanted.map(|it| &it.id)));
        public.map_err(|failure| Error::on_host(Some(host), failure))
    }
}

impl Detailed {
    fn includes(self, pull: &PullRequest, filter: &Filter) -> bool {
        let at = match self {
            Self::None => None,
            Self::Opened => Some(pull.opened_at),
            Self::Finished => pull.finished_at,
        };
        at.is_some_and(|at| filter.period.contains(at)) && filter.includes(&pull.key.repository)
    }
}
