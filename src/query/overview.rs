//! What the commands have to show, less what is ignored.

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;
use itertools::Itertools;

use crate::args::MissingHost;
use crate::diff::{Account, Delta, DeltaId, Kind};
use crate::pull::{AWAIT_RELEASE, Role, Timestamp};
use crate::query::{Shortfall, Trouble};
use crate::store::Standing;
use crate::turn::{Ci, Reason, Turn};

/// A check that is older than this is pointed out.
pub const CHECK_LASTS: TimeDelta = TimeDelta::days(1);

/// The news past a place in the log.
#[derive(Clone, Debug, Default)]
pub struct Unseen {
    /// The deltas, lowest id first.
    pub deltas: Vec<Delta>,
    /// How many more deltas there are than these.
    pub remaining: usize,
    /// The place that lies past these deltas, and before any that remain.
    pub end: DeltaId,
    /// For a comment on a finished pull request, how that ended.
    pub outcomes: BTreeMap<DeltaId, Kind>,
    /// The deltas about reviews that are no longer your move. The text of `check` leaves them out.
    pub settled: BTreeSet<DeltaId>,
    /// How the comment or review of a delta begins, as far as that was asked for and could be read.
    pub quotes: BTreeMap<DeltaId, String>,
}

impl Unseen {
    /// Returns the delta that stands for a line: the quoted one, or else the newest.
    pub fn lead_of<'a>(&self, line: &[&'a Delta]) -> &'a Delta {
        line.iter().find(|delta| self.quotes.contains_key(&delta.id)).unwrap_or(&line[0])
    }

    /// Returns the delta's quote, or your note on a pull request that you follow.
    pub fn aside<'a>(&'a self, delta: &'a Delta) -> Option<&'a String> {
        self.quotes.get(&delta.id).or(delta.note.as_ref())
    }

    /// Keeps the first deltas, and leaves the rest for later.
    pub fn truncate(&mut self, count: usize) {
        if let Some(first_left) = self.deltas.get(count) {
            self.end = first_left.id - 1;
            self.remaining += self.deltas.len() - count;
            self.deltas.truncate(count);
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Overview {
    /// The open pull requests by key, without the unresolved.
    pub open: Vec<Standing>,
    pub unresolved: usize,
    /// The reviews on the list, by whose move it is and then the longest wait first.
    pub reviews: Vec<Standing>,
    /// The followed pull requests on the list, the oldest first. Each has the role of a follower.
    pub following: Vec<Standing>,
}

impl Overview {
    /// Sorts the open pull requests that are watched, and the followed ones.
    pub fn of(watched: Vec<Standing>, mut followed: Vec<Standing>, now: Timestamp) -> Self {
        let (own, mut reviews): (Vec<_>, Vec<_>) =
            watched.into_iter().partition(|open| open.role == Role::Author);
        reviews.retain(|open| open.verdict.listed_review().is_some() && !open.is_unresolved);
        reviews.sort_by_key(|open| (open.verdict.turn, open.verdict.since, open.pull.key.clone()));
        let (unresolved, mut open): (Vec<_>, Vec<_>) =
            own.into_iter().partition(|open| open.is_unresolved);
        open.sort_by(|a, b| a.pull.key.cmp(&b.pull.key));
        followed.retain(|it| match it.pull.finished_at {
            Some(finished_at) => it.awaits_release() && now - finished_at <= AWAIT_RELEASE,
            None => true,
        });
        let mut following: Vec<_> = followed.into_iter().map(as_followed).collect();
        following.sort_by_key(|followed| (followed.verdict.since, followed.pull.key.clone()));
        Self { open, unresolved: unresolved.len(), reviews, following }
    }

    pub fn all(&self) -> impl Iterator<Item = &Standing> {
        self.open.iter().chain(&self.reviews).chain(&self.following)
    }

    /// Returns each group that has any pull requests which are `wanted`, in display order.
    pub fn groups(&self, wanted: impl Fn(&Standing) -> bool) -> BTreeMap<Group, Vec<&Standing>> {
        let mut open: Vec<_> = self.all().filter(|open| wanted(open)).collect();
        open.sort_by_key(|open| (Urgency::of(open), open.verdict.since));
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for open in open {
            groups.entry(Group::of(open)).or_default().push(open);
        }
        groups
    }

    /// Counts the pull requests of the group that are not snoozed.
    pub fn count(&self, group: Group) -> usize {
        self.all().filter(|open| Group::of(open) == group && !open.is_snoozed).count()
    }

    /// Returns the pull requests by whose move it is, and then the longest wait first.
    pub fn by_turn(&self) -> impl Iterator<Item = &Standing> {
        self.open.iter().sorted_by_key(|open| (open.verdict.turn, open.verdict.since))
    }
}

/// Returns the pull request as its follower sees it.
fn as_followed(standing: Standing) -> Standing {
    let since = standing.pull.finished_at.unwrap_or(standing.pull.opened_at);
    Standing { role: Role::Follower, verdict: standing.verdict.for_follower(since), ..standing }
}

/// Where a pull request stands within its group.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    KeepsAPersonWaiting,
    Usual,
    /// A review may turn out needless, or have to be repeated.
    CanWait,
}

impl Urgency {
    fn of(open @ Standing { verdict, .. }: &Standing) -> Self {
        let details = &verdict.details;
        let fails = details.checks.iter().any(|it| it.state == Ci::Failing && !it.is_optional);
        let awaits_answer = verdict.reasons.contains(&Reason::ChangesRequested)
            || verdict.reasons.contains(&Reason::Unanswered);
        match Group::of(open) {
            Group::YourMove if awaits_answer => Self::KeepsAPersonWaiting,
            Group::ToReview if details.mentioner.is_some() => Self::KeepsAPersonWaiting,
            Group::ToReview if details.is_approved || details.has_conflict || fails => {
                Self::CanWait
            }
            _ => Self::Usual,
        }
    }
}

/// The groups of `status`, in display order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    YourMove,
    ToReview,
    ReadyToMerge,
    WaitingOnOthers,
    Following,
    Drafts,
    Archived,
    AskedLongAgo,
    WaitingOnAuthors,
    AnyoneCouldTake,
}

impl Group {
    /// Returns whether the group is listed only on request.
    pub fn is_quiet(self) -> bool {
        matches!(self, Self::AskedLongAgo | Self::WaitingOnAuthors | Self::AnyoneCouldTake)
    }

    pub fn of(Standing { verdict, role, .. }: &Standing) -> Self {
        let is_only_a_draft = verdict.reasons.contains(&Reason::Draft)
            && verdict.reasons.iter().all(|reason| {
                matches!(reason, Reason::Draft | Reason::Conflict | Reason::CiFailed)
            });
        let review = verdict.details.review.as_ref();
        match verdict.turn {
            _ if *role == Role::Follower => Self::Following,
            Turn::You if review.is_some_and(|review| review.is_dormant) => Self::AskedLongAgo,
            Turn::You if review.is_some() => Self::ToReview,
            Turn::Them if review.is_some() => Self::WaitingOnAuthors,
            Turn::Anyone => Self::AnyoneCouldTake,
            Turn::You if is_only_a_draft => Self::Drafts,
            Turn::You => Self::YourMove,
            Turn::Merge => Self::ReadyToMerge,
            Turn::Them => Self::WaitingOnOthers,
            Turn::Nobody => Self::Archived,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Status {
    /// The accounts that have been checked.
    pub accounts: Vec<Account>,
    pub overview: Overview,
    /// Whether a filter may have left pull requests out.
    pub is_narrowed: bool,
    /// The turns were named, so each group with such a turn is wanted.
    pub names_turns: bool,
    /// Only the command line looks into this.
    pub schedule_trouble: Option<Trouble>,
    /// How much news awaits the person at the terminal.
    pub unseen: usize,
}

impl Status {
    pub fn checked_at(&self) -> Option<Timestamp> {
        self.accounts.iter().filter_map(|account| account.checked_at).max()
    }

    pub fn is_old(&self, now: Timestamp) -> bool {
        self.checked_at().is_some_and(|at| now - at > CHECK_LASTS)
    }

    /// Returns the accounts whose last check is old, and for which a prompt counts something.
    pub fn neglected(&self, now: Timestamp) -> impl Iterator<Item = &Account> {
        self.accounts.iter().filter(move |account| {
            account.checked_at.is_some_and(|at| now - at > CHECK_LASTS)
                && self.counts_any_of(account)
        })
    }

    fn counts_any_of(&self, account: &Account) -> bool {
        self.overview.all().any(|open| {
            open.checked_at == account.checked_at
                && open.pull.key.repository.host == account.host
                && !open.is_snoozed
                && Group::of(open) <= Group::WaitingOnOthers
        })
    }
}

/// Why an answer from the database may be short.
#[derive(Clone, Debug)]
pub enum Caveat {
    NoDatabase,
    Short(Shortfall),
    /// The period reaches more than a day past the last check, which was at this time.
    OldCheck(Timestamp),
    LacksHost(MissingHost),
    /// The pattern matches no owner, and is the name of these repositories.
    LacksOwner {
        pattern: String,
        repositories: Vec<String>,
    },
    WithoutDetails(usize),
}
