//! Reading the log, the news and the status, with their caveats.

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeZone;

use super::stats::Spread;
use super::{CHECK_LASTS, Caveat, Gap, Overview, Shortfall, Status, Subject, Target, Unseen};
use crate::args::{Filter, Ignore, MissingHost, Pattern, PullName};
use crate::config::{Config, Setup};
use crate::diff::{Account, Delta, DeltaId, Kind};
use crate::error::{Error, Result};
use crate::pull::{Role, Timestamp};
use crate::query::stats::table::{self, By, Reviewers, Rows};
use crate::store::{Standing, Store, Which};
use crate::turn::{Turn, WaitingFor};

/// The database, opened for a question about the past.
pub struct Log {
    /// This is `None` until something has been recorded.
    pub store: Option<Store>,
    pub caveats: Vec<Caveat>,
}

impl Log {
    pub fn open(setup: &Setup, filter: &Filter) -> Result<Self> {
        match Store::open_to_read(&setup.database)? {
            Some(store) if !store.accounts()?.is_empty() => {
                let caveats = pattern_caveats(&store, &filter.repositories)?;
                Ok(Self { store: Some(store), caveats })
            }
            _ => Ok(Self { store: None, caveats: vec![Caveat::NoDatabase] }),
        }
    }

    /// Opens the log, with a caveat for each end of the period that it lacks.
    pub fn open_for_history(setup: &Setup, filter: &Filter, now: Timestamp) -> Result<Self> {
        let mut log = Self::open(setup, filter)?;
        let accounts = log.store.as_ref().map(Store::accounts).transpose()?.unwrap_or_default();
        let earliest = filter.period.since.or(filter.period.until);
        for account in &accounts {
            let gap = match (earliest, account.covered_since) {
                (Some(_), None) => Gap::Anywhere,
                (Some(since), Some(covered)) if since < covered => Gap::Before(covered),
                _ => continue,
            };
            let shortfall = Shortfall::of(account, &accounts, Subject::Outcomes, gap);
            log.caveats.push(Caveat::Short(shortfall));
        }
        let last_check = accounts.iter().filter_map(|it| it.checked_at.or(it.backfilled_at)).max();
        let end = filter.period.until.map_or(now, |until| until.min(now));
        log.caveats.extend(last_check.filter(|at| end - *at > CHECK_LASTS).map(Caveat::OldCheck));
        Ok(log)
    }

    /// Narrows the filter to the named pull request. If there is none such, nothing passes.
    pub fn narrow(&mut self, filter: Filter, name: Option<&PullName>) -> Result<Filter> {
        let (Some(store), Some(name)) = (&self.store, name) else { return Ok(filter) };
        if let Some(key) = name.key() {
            self.caveats.extend(pattern_caveats(store, std::slice::from_ref(&key.repository))?);
            return Ok(Filter { pull_request: Some(key.clone()), ..filter });
        }
        match Target::find(Some(store), name) {
            Ok(target) => {
                Ok(Filter { pull_request: Some((&target.standing.pull.key).into()), ..filter })
            }
            Err(Error::NoMatch(_)) => Ok(Filter { limit: Some(0), ..filter }),
            Err(error) => Err(error),
        }
    }

    pub fn history(&self, filter: &Filter, visit: impl FnMut(Delta) -> Result<()>) -> Result<()> {
        self.store.as_ref().map_or(Ok(()), |store| store.history(filter, visit))
    }

    /// Returns the rows of `stats`, and how many of the pull requests behind them lack details.
    pub fn stats(&self, by: By, filter: &Filter, zone: &impl TimeZone) -> Result<(Rows, usize)> {
        let Some(store) = &self.store else { return Ok((Rows::Groups(Vec::new()), 0)) };
        let stats_rows = store.stats_rows(filter)?;
        let rows = match by {
            By::Repo => Rows::Groups(table::by_repository(&stats_rows)),
            By::Month => Rows::Groups(table::by_month(&stats_rows, zone)),
            By::Check => Rows::Checks(table::by_check(store.check_tallies(filter)?)),
            By::Reviewer => {
                let mut reviewers = Reviewers::default();
                store.review_steps(filter, |steps, finale| reviewers.add(steps, finale))?;
                Rows::Reviewers(reviewers.into_rows())
            }
        };
        Ok((rows, stats_rows.iter().filter(|row| !row.has_details).count()))
    }
}

/// Returns a caveat for each pattern that needs a host or an owner in order to match anything.
pub fn pattern_caveats(store: &Store, patterns: &[Pattern]) -> Result<Vec<Caveat>> {
    let mut caveats: Vec<_> =
        missing_hosts(store, patterns)?.into_iter().map(Caveat::LacksHost).collect();
    let known = if patterns.is_empty() { Vec::new() } else { store.repositories()? };
    for pattern in patterns.iter().filter(|pattern| !known.iter().any(|it| pattern.matches(it))) {
        let repositories: Vec<_> =
            known.iter().filter(|it| pattern.lacks_owner_of(it)).map(ToString::to_string).collect();
        if !repositories.is_empty() {
            caveats.push(Caveat::LacksOwner { pattern: pattern.as_given().into(), repositories });
        }
    }
    Ok(caveats)
}

pub fn missing_hosts<'a>(
    store: &Store,
    patterns: impl IntoIterator<Item = &'a Pattern>,
) -> Result<BTreeSet<MissingHost>> {
    let mut patterns = patterns.into_iter().peekable();
    let repositories = if patterns.peek().is_some() { store.repositories()? } else { Vec::new() };
    let mut missing = BTreeSet::new();
    for pattern in patterns {
        if !repositories.iter().any(|repository| pattern.matches(repository)) {
            let near = repositories.iter().filter(|repository| pattern.lacks_host_of(repository));
            missing.extend(near.map(|repository| pattern.lacking(&repository.host)));
        }
    }
    Ok(missing)
}

/// Returns the open pull requests that pass the filter and have one of the turns, if any are given.
pub fn status(
    store: &Store,
    config: &Config,
    filter: &Filter,
    turns: &[Turn],
    now: Timestamp,
) -> Result<Status> {
    let ignore = &config.ignore;
    let mut accounts = store.accounts()?;
    accounts.retain(|account| account.checked_at.is_some());
    let mut overview = overview_of(store, &accounts, ignore, now, |standing| {
        let has_turn = turns.contains(&standing.verdict.turn) && !standing.is_unresolved;
        filter.includes(&standing.pull.key.repository) && (turns.is_empty() || has_turn)
    })?;
    if !turns.is_empty() {
        overview.following.clear();
    }
    if !config.settings.watches_reviews {
        overview.reviews.clear();
    }
    Ok(Status {
        overview,
        accounts,
        is_narrowed: filter.is_about_repositories() || !turns.is_empty(),
        schedule_trouble: None,
        names_turns: !turns.is_empty(),
        unseen: store.count_unseen(filter, ignore)?,
    })
}

pub fn overview(
    store: &Store,
    accounts: &[Account],
    ignore: &Ignore,
    now: Timestamp,
) -> Result<Overview> {
    overview_of(store, accounts, ignore, now, |_| true)
}

fn overview_of(
    store: &Store,
    accounts: &[Account],
    ignore: &Ignore,
    now: Timestamp,
    is_wanted: impl Fn(&Standing) -> bool,
) -> Result<Overview> {
    let (mut watched, mut followed) = (Vec::new(), Vec::new());
    for account in accounts {
        for (all, which) in
            [(&mut watched, Which::OpenAndWatched), (&mut followed, Which::Followed)]
        {
            let mut standings = store.standings(account, which)?;
            standings.retain(&is_wanted);
            annotate(store, account, &mut standings, ignore, now)?;
            all.append(&mut standings);
        }
    }
    watched.retain(|standing| !ignore.hides(&standing.pull.key));
    Ok(Overview::of(watched, followed, now))
}

/// Returns where the target stands now, ignored or not.
pub fn standing(
    store: &Store,
    target: &Target,
    ignore: &Ignore,
    now: Timestamp,
) -> Result<Standing> {
    let mut standing = target.reload(store)?;
    annotate(store, &target.account, std::slice::from_mut(&mut standing), ignore, now)?;
    Ok(standing)
}

/// Adds what depends on the time of asking: whether each pull request is snoozed, and overdue.
fn annotate(
    store: &Store,
    account: &Account,
    open: &mut [Standing],
    ignore: &Ignore,
    now: Timestamp,
) -> Result<()> {
    let snoozed =
        store.snoozed(account, now, |kind| kind != Kind::Stale && !ignore.kinds.contains(&kind))?;
    let mut usual_waits = BTreeMap::new();
    for Standing { pull, verdict, is_snoozed, is_overdue, .. } in open {
        *is_snoozed = snoozed.contains(&pull.id);
        if verdict.waiting_for != Some(WaitingFor::Review) || !verdict.details.awaits_first_response
        {
            continue;
        }
        let id = &pull.key.repository.id;
        if !usual_waits.contains_key(id) {
            usual_waits.insert(id, Spread::of(store.first_responses(account, id)?).longest_usual());
        }
        *is_overdue = usual_waits[id].is_some_and(|usual| now - verdict.since > usual);
    }
    Ok(())
}

/// Returns up to `limit` of the deltas past `place`, on the target if there is one.
pub fn unseen(
    store: &Store,
    place: DeltaId,
    target: Option<&Target>,
    ignore: &Ignore,
    limit: usize,
) -> Result<Unseen> {
    let mut unseen = Unseen { end: store.end_of_log()?, ..Unseen::default() };
    store.news_after(place, target.map(|target| (&target.account, target.id())), |delta| {
        // Naming a pull request overrides `ignore`, though not `ignore_kinds`.
        let is_hidden = if target.is_some() {
            ignore.kinds.contains(&delta.kind)
        } else {
            ignore.hides_delta(&delta)
        };
        if !is_hidden && unseen.deltas.len() < limit {
            unseen.deltas.push(delta);
        } else if !is_hidden {
            unseen.end = unseen.end.min(delta.id - 1);
            unseen.remaining += 1;
        }
    })?;

    for delta in unseen.deltas.iter().filter(|delta| delta.kind == Kind::Commented) {
        if let Some(standing) = store.standing(&delta.account, &delta.pull_id)? {
            unseen.outcomes.extend(standing.outcome().map(|outcome| (delta.id, outcome)));
        }
    }
    Ok(unseen)
}

/// Returns the deltas about reviews that are no longer your move.
pub fn settled_reviews(store: &Store, deltas: &[Delta]) -> Result<BTreeSet<DeltaId>> {
    let mut settled = BTreeSet::new();
    for delta in deltas.iter().filter(|delta| delta.role == Role::Reviewer) {
        let is_owed = store.standing(&delta.account, &delta.pull_id)?.is_some_and(|review| {
            let is_listed = review.verdict.listed_review().is_some() && !review.is_unresolved;
            review.is_watched && is_listed && review.verdict.turn == Turn::You
        });
        if !is_owed {
            settled.insert(delta.id);
        }
    }
    Ok(settled)
}
