//! Whether the database has all of a period.

use std::ops::RangeInclusive;

use chrono::{NaiveDate, TimeDelta, TimeZone};

use crate::args::Filter;
use crate::diff::{Account, coverage};
use crate::error::Result;
use crate::pull::{Host, Stretch, Timestamp};
use crate::store::Store;

/// A result may lack so much of its end, and is still whole.
const TOLERANCE: TimeDelta = TimeDelta::hours(1);

/// Whose figures a result has, and what it lacks of them.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    pub accounts: Vec<Account>,
    pub shortfalls: Vec<Shortfall>,
}

#[derive(Clone, Debug)]
pub struct Shortfall {
    pub host: Host,
    /// This is `None` for a host that has never answered.
    pub login: Option<String>,
    /// `gh` was last logged in to the host as somebody else.
    pub is_left: bool,
    pub subject: Subject,
    pub gap: Gap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Outcomes,
    Reviews,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    Anywhere,
    Before(Timestamp),
    After(Timestamp),
}

impl Shortfall {
    pub fn of(account: &Account, all: &[Account], subject: Subject, gap: Gap) -> Self {
        let (host, login) = (account.host.clone(), Some(account.login.clone()));
        Self { host, login, is_left: !account.is_latest_of(all), subject, gap }
    }
}

impl Coverage {
    /// An account counts if a check of the `hosts` would fetch it, or if it has a matching pull
    /// request. `wanted` ends no later than now.
    pub fn read(
        store: &Store,
        filter: &Filter,
        hosts: &[Host],
        wanted: Stretch,
        needs_reviews: bool,
    ) -> Result<Self> {
        let all = store.accounts()?;
        let last_check = all.iter().map(|account| account.checked_at).max().flatten();
        let mut found = Self::default();
        for account in &all {
            let is_current = match hosts {
                [] => account.checked_at == last_check,
                _ => hosts.contains(&account.host) && account.is_latest_of(&all),
            };
            let may_count = filter.public.is_none() || account.host == Host::github();
            if !may_count || !(is_current || store.has_any_matching(account, filter)?) {
                continue;
            }
            for subject in [Subject::Outcomes, Subject::Reviews] {
                let known = match subject {
                    _ if account.is_demo() => continue,
                    Subject::Outcomes => coverage::of_outcomes(account),
                    Subject::Reviews if needs_reviews => account.reviews_covered,
                    Subject::Reviews => continue,
                };
                let gaps = gaps(known, wanted).into_iter();
                found.shortfalls.extend(gaps.map(|gap| Shortfall::of(account, &all, subject, gap)));
            }
            // A public result must not tell that two accounts are one person's.
            if filter.public.is_none() || account.is_latest_of(&all) {
                found.accounts.push(account.clone());
            }
        }
        Ok(found)
    }

    /// Notes a host that was to be fetched and failed, unless it has an account that counts.
    pub fn add_unreached(&mut self, host: &Host) {
        if self.accounts.iter().all(|account| account.host != *host) {
            let (host, subject, gap) = (host.clone(), Subject::Outcomes, Gap::Anywhere);
            self.shortfalls.push(Shortfall { host, login: None, is_left: false, subject, gap });
        }
    }

    /// Without any account, nothing has been fetched at all.
    pub fn is_complete(&self) -> bool {
        self.shortfalls.is_empty() && !self.accounts.is_empty()
    }

    /// Returns the days of which nothing is lacking.
    pub fn whole_days(&self, subject: Subject, zone: &impl TimeZone) -> RangeInclusive<NaiveDate> {
        let day = |at: Timestamp| at.in_zone(zone).date_naive();
        let (mut first, mut last) = (NaiveDate::MIN, NaiveDate::MAX);
        for shortfall in self.shortfalls.iter().filter(|it| it.subject == subject) {
            match shortfall.gap {
                Gap::Anywhere => first = NaiveDate::MAX,
                Gap::Before(at) => first = first.max(day(at) + TimeDelta::days(1)),
                Gap::After(at) => last = last.min(day(at) - TimeDelta::days(1)),
            }
        }
        first..=last
    }
}

fn gaps(known: Option<Stretch>, wanted: Stretch) -> Vec<Gap> {
    let Some(known) = known else { return vec![Gap::Anywhere] };
    let mut gaps = Vec::new();
    if wanted.since < known.since {
        gaps.push(Gap::Before(known.since));
    }
    if wanted.until - known.until > TOLERANCE {
        gaps.push(Gap::After(known.until));
    }
    gaps
}
