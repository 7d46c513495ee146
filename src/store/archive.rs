//! The `pull_requests` and `failed_checks` tables: every pull request that was ever seen.

use std::collections::BTreeSet;

use rusqlite::{OptionalExtension, Row, named_params};

use super::accounts::{self, AccountRow};
use super::columns::Json;
use super::conditions::Conditions;
use super::repositories::Repositories;
use super::{Archived, Result, Store, Writer, Written, watched};
use crate::diff::{Account, ArchiveUpdate, CheckResults, DeltaId, Record, Watch};
use crate::pull::{NodeId, Profile, PullRequest, Role, Timestamp};
use crate::turn::Milestones;

/// Which pull requests of an account's archive to read. Only a name can also find a review.
#[derive(Clone, Copy)]
pub enum ArchiveQuery<'a> {
    /// The pull requests that have a delta past this id.
    LoggedAfter(DeltaId),
    Id(&'a NodeId),
    Number(u32),
    Branch(&'a str),
    /// The pull requests from this branch, outside a fork.
    OwnBranch(&'a str),
    /// The open pull requests whose head is this commit.
    OpenAt(&'a str),
    /// The pull requests without details that were open at this time or later.
    LackingDetails(Timestamp),
}

impl Store {
    pub fn archived(&self, account: &Account, search: ArchiveQuery) -> Result<Vec<Archived>> {
        self.read(|db| {
            let mut conditions = Conditions::default();
            match search {
                ArchiveQuery::LoggedAfter(id) => {
                    conditions
                        .add("node_id IN (SELECT node_id FROM deltas WHERE id > ?)", Some(id));
                }
                ArchiveQuery::Id(id) => conditions.add("node_id = ?", Some(id.clone())),
                ArchiveQuery::Number(number) => conditions.add("number = ?", Some(number)),
                ArchiveQuery::Branch(branch) => {
                    conditions.add("branch = ?", Some(branch.to_owned()));
                }
                ArchiveQuery::OwnBranch(branch) => {
                    conditions.add("(state <> 'open' OR (is_watched AND NOT is_unresolved)) AND own_branch = ?", Some(branch.to_owned()));
                }
                ArchiveQuery::OpenAt(commit) => {
                    conditions
                        .add("is_watched AND state = 'open' AND head = ?", Some(commit.to_owned()));
                }
                ArchiveQuery::LackingDetails(since) => {
                    let sql = "totals IS NULL AND (finished_at IS NULL OR finished_at >= ?)";
                    conditions.add(sql, Some(since));
                }
            }
            let is_a_name = matches!(
                search,
                ArchiveQuery::Id(_)
                    | ArchiveQuery::Number(_)
                    | ArchiveQuery::Branch(_)
                    | ArchiveQuery::OpenAt(_)
            );
            conditions.add("your_role = ?", Some(Role::Author).filter(|_| !is_a_name));
            // The plus keeps SQLite from preferring an index that begins with the account.
            let by_account = if matches!(search, ArchiveQuery::Id(_)) {
                "account_id = ?"
            } else {
                "+account_id = ?"
            };
            conditions.add(by_account, Some(accounts::row_id(db, account)?));
            let mut repositories = Repositories::new(db)?;
            let sql = format!("SELECT * FROM pull_requests WHERE {conditions}");
            db.prepare_cached(&sql)?
                .query_map(conditions.values(), |row| {
                    Ok(Archived {
                        pull: watched::pull(row, &mut repositories)?,
                        your_role: row.get("your_role")?,
                        is_watched: row.get("is_watched")?,
                        has_landed: row.get("has_landed")?,
                        profile: profile(row)?,
                    })
                })?
                .collect()
        })
    }

    /// Returns your pull requests from any of the branches.
    pub fn on_branches(
        &self,
        account: &Account,
        branches: &BTreeSet<&str>,
    ) -> Result<Vec<PullRequest>> {
        let mut pulls = Vec::new();
        for branch in branches {
            let found = self.archived(account, ArchiveQuery::OwnBranch(branch))?;
            pulls.extend(found.into_iter().map(|archived| archived.pull));
        }
        Ok(pulls)
    }

    /// Returns whether a closed pull request has been searched for a sign that it landed.
    pub fn is_examined(&self, account: &Account, id: &NodeId) -> Result<bool> {
        let sql = "SELECT is_examined FROM pull_requests WHERE account_id = ? AND node_id = ?";
        let found = self.read(|db| {
            let account = accounts::row_id(db, account)?;
            db.prepare_cached(sql)?
                .query_one((account, id), |row| row.get("is_examined"))
                .optional()
        });
        Ok(found?.unwrap_or(false))
    }
}

fn profile(row: &Row) -> rusqlite::Result<Option<Profile>> {
    let Some(branch) = row.get("branch")? else { return Ok(None) };
    let or_blank = |column| row.get::<_, Option<_>>(column).map(Option::unwrap_or_default);
    let or_zero = |column| row.get::<_, Option<_>>(column).map(Option::unwrap_or_default);
    Ok(Some(Profile {
        branch,
        branch_repository: row.get("branch_repository")?,
        base: or_blank("base")?,
        commit: or_blank("head")?,
        additions: or_zero("additions")?,
        deletions: or_zero("deletions")?,
    }))
}

impl Writer<'_> {
    /// Writes the account, and all that a check, a round or a backfill found for it.
    pub fn apply(&self, account: &Account, records: &[Record], noticed_at: Timestamp) -> Written {
        let account = self.save_account(account)?;
        for record in records {
            let row = self.save_pull(account, record)?;
            if record.is_examined {
                let sql = "UPDATE pull_requests SET is_examined = 1 WHERE id = ?";
                self.db.prepare_cached(sql)?.execute([row])?;
            }
            if let Some(update) = &record.update {
                self.file(row, update)?;
            }
            if let Some(results) = &record.checks {
                self.note_checks(row, results)?;
            }
            match &record.watch {
                Watch::Same => {}
                Watch::Set(snapshot) => self.save_snapshot(row, snapshot)?,
                Watch::End => self.end_watch(account, &record.pull.id)?,
            }
        }
        self.append(account, records, noticed_at)
    }

    /// Returns the pull request's row. A backfill fetches without the lock, so a record that
    /// leaves the watch alone overwrites neither a watched row nor a newer one.
    fn save_pull(&self, account: AccountRow, record: &Record) -> rusqlite::Result<i64> {
        let pull = &record.pull;
        let upsert = "
            INSERT INTO pull_requests (account_id, node_id, repository_id, number, title, state,
                                       is_draft, own_branch, opened_at, updated_at, finished_at,
                                       your_role)
            VALUES (:account_id, :node_id, :repository_id, :number, :title, :state,
                    :is_draft, :own_branch, :opened_at, :updated_at, :finished_at, :your_role)
            ON CONFLICT DO UPDATE
            SET repository_id = :repository_id, number = :number, title = :title, state = :state,
                is_draft = :is_draft, own_branch = :own_branch,
                updated_at = :updated_at, finished_at = :finished_at,
                your_role = iif(your_role = 'author', your_role, :your_role)
            WHERE :always OR (updated_at <= :updated_at AND NOT is_watched)";
        self.db.prepare_cached(upsert)?.execute(named_params! {
            ":account_id": account.0,
            ":node_id": pull.id,
            ":repository_id": self.repository_row(&pull.key.repository)?,
            ":number": pull.key.number,
            ":title": pull.title,
            ":state": pull.state,
            ":is_draft": pull.is_draft,
            ":own_branch": pull.own_branch,
            ":opened_at": pull.opened_at,
            ":updated_at": pull.updated_at,
            ":finished_at": pull.finished_at,
            ":your_role": record.role,
            ":always": record.watch != Watch::Same,
        })?;
        let select = "SELECT id FROM pull_requests WHERE account_id = ? AND node_id = ?";
        self.db.prepare_cached(select)?.query_one((account.0, &pull.id), |row| row.get("id"))
    }

    fn file(&self, row: i64, update: &ArchiveUpdate) -> rusqlite::Result<()> {
        let sql = "
            UPDATE pull_requests
            SET additions = :additions, deletions = :deletions, branch = :branch,
                branch_repository = :branch_repository, base = :base, head = :head, totals = :totals
            WHERE id = :id";
        let profile = &update.profile;
        self.db.prepare_cached(sql)?.execute(named_params! {
            ":id": row,
            ":additions": profile.additions,
            ":deletions": profile.deletions,
            ":branch": profile.branch,
            ":branch_repository": profile.branch_repository,
            ":base": profile.base,
            ":head": profile.commit,
            ":totals": Json(&update.totals),
        })?;
        self.save_milestones(row, update.milestones)?;
        self.save_events(row, &update.events)
    }

    pub(super) fn save_milestones(&self, row: i64, milestones: Milestones) -> rusqlite::Result<()> {
        let sql = "
            UPDATE pull_requests
            SET ready_at = :ready_at, first_response_at = :first_response_at,
                first_approval_at = :first_approval_at, response_seconds = :response_seconds,
                draft_seconds = :draft_seconds
            WHERE id = :id";
        self.db.prepare_cached(sql)?.execute(named_params! {
            ":id": row,
            ":ready_at": milestones.ready_at,
            ":first_response_at": milestones.first_response_at,
            ":first_approval_at": milestones.first_approval_at,
            ":response_seconds": milestones.wait_for_response.map(|wait| wait.num_seconds()),
            ":draft_seconds": milestones.later_time_as_draft.num_seconds(),
        })?;
        Ok(())
    }

    fn note_checks(&self, row: i64, results: &CheckResults) -> rusqlite::Result<()> {
        let insert =
            "INSERT INTO failed_checks (pull_id, commit_oid, name, url, failed_at, passed_on_rerun)
                      VALUES (?, ?, ?, ?, ?, 0) ON CONFLICT DO NOTHING";
        for failure in &results.failures {
            self.db.prepare_cached(insert)?.execute((
                row,
                &results.commit,
                &failure.name,
                &failure.url,
                failure.failed_at,
            ))?;
        }
        let update = "UPDATE failed_checks SET passed_on_rerun = 1
                      WHERE pull_id = ? AND commit_oid = ?
                        AND name IN (SELECT value FROM json_each(?))";
        self.db
            .prepare_cached(update)?
            .execute((row, &results.commit, Json(&results.passing)))
            .map(drop)
    }
}
