//! Reading where pull requests stand, for the commands that show or name them.

use rusqlite::Row;

use super::columns::json;
use super::conditions::Conditions;
use super::repositories::Repositories;
use super::{Result, Store, accounts};
use crate::diff::{Account, DeltaId, Kind};
use crate::pull::{Aftermath, Key, NodeId, Profile, Prospect, PullRequest, Role, State, Timestamp};
use crate::turn::Verdict;

const SELECT: &str = "
    SELECT node_id, p.repository_id, p.number, p.title, p.state, is_draft, p.opened_at, updated_at,
           finished_at, your_role, is_watched, is_unresolved, p.has_landed, p.author,
           branch, branch_repository, base, head, additions, deletions, last_activity_at, turn,
           reasons, waiting_for, since, ci, verdict_details, aftermath, followed_at, note
    FROM pull_requests AS p LEFT JOIN follows USING (account_id, node_id)";

/// Where a pull request stands, as it was last seen.
#[derive(Clone, Debug)]
pub struct Standing {
    pub pull: PullRequest,
    pub role: Role,
    pub is_watched: bool,
    pub is_followed: bool,
    pub note: Option<String>,
    pub is_unresolved: bool,
    pub has_landed: bool,
    pub aftermath: Aftermath,
    /// This is `None` until the details have been fetched.
    pub profile: Option<Profile>,
    /// Without an assessment, the verdict is a blank one.
    pub is_assessed: bool,
    pub verdict: Verdict,
    pub last_activity_at: Timestamp,
    /// When the account was last checked.
    pub checked_at: Option<Timestamp>,
    // These two depend on the time of asking, so a query sets them.
    pub is_overdue: bool,
    pub is_snoozed: bool,
}

impl Standing {
    /// Returns the standing of a pull request of which nothing else is known.
    pub fn of(pull: PullRequest, role: Role) -> Self {
        Self {
            role,
            is_watched: false,
            is_followed: false,
            note: None,
            is_unresolved: false,
            has_landed: false,
            aftermath: Aftermath::default(),
            profile: None,
            is_assessed: false,
            verdict: Verdict::nobody(pull.opened_at),
            last_activity_at: pull.updated_at,
            checked_at: None,
            is_overdue: false,
            is_snoozed: false,
            pull,
        }
    }

    /// Returns the standing if the pull request is open and has a verdict.
    pub fn if_open(&self) -> Option<&Self> {
        if self.pull.is_open() && self.is_assessed { Some(self) } else { None }
    }

    pub fn author(&self) -> Option<&str> {
        let author = self.profile.as_ref()?.author.as_str();
        if author.is_empty() { None } else { Some(author) }
    }

    /// Returns the commit that was judged, or else the last head that is known.
    pub fn head(&self) -> Option<&str> {
        let known = self.profile.as_ref().map(|profile| profile.commit.as_str());
        self.verdict.details.head.as_deref().or(known)
    }

    pub fn has_gone_in(&self) -> bool {
        matches!(self.outcome(), Some(Kind::Merged | Kind::Landed))
    }

    pub fn released_in(&self) -> Option<&str> {
        Some(&self.aftermath.release.as_ref()?.tag)
    }

    pub fn reverted_by(&self) -> Option<Key> {
        Some(self.pull.key.sibling(self.aftermath.revert.as_ref()?.number))
    }

    /// Returns whether the pull request went in, and a tag that counts may yet release it.
    pub fn awaits_release(&self) -> bool {
        let aftermath = &self.aftermath;
        self.has_gone_in() && !aftermath.is_decided() && aftermath.prospect == Prospect::Awaited
    }

    /// Returns how the pull request ended, if it has.
    pub fn outcome(&self) -> Option<Kind> {
        match self.pull.state {
            State::Open => None,
            State::Merged => Some(Kind::Merged),
            State::Closed => Some(if self.has_landed { Kind::Landed } else { Kind::Closed }),
        }
    }
}

/// Which pull requests of an account to read.
#[derive(Clone, Copy)]
pub enum Which<'a> {
    Id(&'a NodeId),
    Number(u32),
    Branch(&'a str),
    /// The open pull requests whose head is this commit.
    OpenAt(&'a str),
    OpenAndWatched,
    Followed,
    /// The pull requests that have a delta past this id.
    LoggedAfter(DeltaId),
    /// Your pull requests without details that were open at this time or later.
    LackingDetails(Timestamp),
    /// Your own and the followed pull requests that were merged or landed at this time or later.
    WentInSince(Timestamp),
}

impl Store {
    pub fn standings(&self, account: &Account, which: Which) -> Result<Vec<Standing>> {
        self.read(|db| {
            let mut conditions = Conditions::default();
            let row = accounts::row_id(db, account)?;
            // The plus keeps SQLite from preferring an index that begins with the account.
            let mut by_account = "+account_id = ?";
            match which {
                Which::Id(id) => {
                    by_account = "account_id = ?";
                    conditions.add("node_id = ?", Some(id.clone()));
                }
                Which::Number(number) => conditions.add("p.number = ?", Some(number)),
                Which::Branch(branch) => conditions.add("branch = ?", Some(branch.to_owned())),
                Which::OpenAt(commit) => {
                    let sql = "is_watched AND p.state = 'open' AND head = ?";
                    conditions.add(sql, Some(commit.to_owned()));
                }
                Which::OpenAndWatched => {
                    by_account = "p.id IN (
                        SELECT id FROM pull_requests INDEXED BY pull_requests_watched
                        WHERE is_watched AND account_id = ? AND state = 'open')";
                }
                Which::Followed => {
                    by_account = "(account_id, node_id) IN (
                        SELECT account_id, node_id FROM follows WHERE account_id = ?)";
                }
                Which::LoggedAfter(id) => {
                    conditions
                        .add("node_id IN (SELECT node_id FROM deltas WHERE id > ?)", Some(id));
                }
                Which::WentInSince(since) => conditions.add(
                    "(p.state = 'merged' OR p.state = 'closed' AND p.has_landed)
                    AND (outcome IS NOT NULL OR followed_at IS NOT NULL) AND finished_at >= ?",
                    Some(since),
                ),
                Which::LackingDetails(since) => conditions.add(
                    "your_role = 'author' AND totals IS NULL
                     AND (finished_at IS NULL OR finished_at >= ?)",
                    Some(since),
                ),
            }
            conditions.add(by_account, Some(row));
            let mut repositories = Repositories::new(db)?;
            db.prepare_cached(&format!("{SELECT} WHERE {conditions}"))?
                .query_map(conditions.values(), |row| standing(row, account, &mut repositories))?
                .collect()
        })
    }

    pub fn standing(&self, account: &Account, id: &NodeId) -> Result<Option<Standing>> {
        Ok(self.standings(account, Which::Id(id))?.pop())
    }
}

fn standing(
    row: &Row,
    account: &Account,
    repositories: &mut Repositories,
) -> rusqlite::Result<Standing> {
    let mut standing = Standing {
        is_watched: row.get("is_watched")?,
        is_followed: row.get::<_, Option<Timestamp>>("followed_at")?.is_some(),
        note: row.get("note")?,
        is_unresolved: row.get::<_, Option<_>>("is_unresolved")?.unwrap_or(false),
        has_landed: row.get("has_landed")?,
        aftermath: json(row, "aftermath")?,
        profile: profile(row)?,
        checked_at: account.checked_at,
        ..Standing::of(pull(row, repositories)?, row.get("your_role")?)
    };
    if let Some(last_activity_at) = row.get("last_activity_at")? {
        standing.is_assessed = true;
        standing.verdict = verdict(row)?;
        standing.last_activity_at = last_activity_at;
    }
    Ok(standing)
}

pub(super) fn pull(row: &Row, repositories: &mut Repositories) -> rusqlite::Result<PullRequest> {
    Ok(PullRequest {
        id: row.get("node_id")?,
        key: repositories.key(row.get("repository_id")?, row.get("number")?)?,
        title: row.get("title")?,
        state: row.get("state")?,
        is_draft: row.get("is_draft")?,
        opened_at: row.get("opened_at")?,
        updated_at: row.get("updated_at")?,
        finished_at: row.get("finished_at")?,
    })
}

pub(super) fn verdict(row: &Row) -> rusqlite::Result<Verdict> {
    Ok(Verdict {
        turn: row.get("turn")?,
        reasons: json(row, "reasons")?,
        waiting_for: row.get("waiting_for")?,
        since: row.get("since")?,
        ci: row.get("ci")?,
        details: json(row, "verdict_details")?,
    })
}

fn profile(row: &Row) -> rusqlite::Result<Option<Profile>> {
    let Some(branch) = row.get("branch")? else { return Ok(None) };
    let or_blank = |column| row.get::<_, Option<_>>(column).map(Option::unwrap_or_default);
    let or_zero = |column| row.get::<_, Option<_>>(column).map(Option::unwrap_or_default);
    Ok(Some(Profile {
        author: or_blank("author")?,
        branch,
        branch_repository: row.get("branch_repository")?,
        base: or_blank("base")?,
        commit: or_blank("head")?,
        additions: or_zero("additions")?,
        deletions: or_zero("deletions")?,
    }))
}
