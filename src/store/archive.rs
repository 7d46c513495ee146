//! Writing to the `pull_requests` and `failed_checks` tables: every pull request that was ever seen.

use rusqlite::{OptionalExtension, named_params};

use super::accounts::{self, AccountRow};
use super::columns::Json;
use super::{Result, Store, Writer, Written};
use crate::diff::{Account, ArchiveUpdate, CheckFailure, CheckResults, Record, Watch};
use crate::pull::{NodeId, Role, Timestamp};
use crate::turn::Milestones;

impl Store {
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
            if let Some(has_landed) = record.has_landed {
                let sql =
                    "UPDATE pull_requests SET has_landed = ? WHERE id = ? AND outcome IS NULL";
                self.db.prepare_cached(sql)?.execute((has_landed, row))?;
            }
            if record.role == Role::Author {
                self.delete_follow(account.0, &record.pull.id)?;
            }
            if let Some(update) = &record.update {
                self.file(row, update)?;
                if record.role != Role::Author {
                    self.take_reviews_from_timeline(row)?;
                }
            }
            if let Some(results) = &record.checks {
                self.note_checks(row, results)?;
            }
            if let Some(aftermath) = &record.aftermath {
                let sql = "UPDATE pull_requests SET aftermath = ? WHERE id = ?";
                self.db.prepare_cached(sql)?.execute((Json(aftermath), row))?;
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
    pub(super) fn save_pull(&self, account: AccountRow, record: &Record) -> rusqlite::Result<i64> {
        let pull = &record.pull;
        let upsert = "
            INSERT INTO pull_requests (account_id, node_id, repository_id, number, title, state,
                                       is_draft, opened_at, updated_at, finished_at, your_role)
            VALUES (:account_id, :node_id, :repository_id, :number, :title, :state,
                    :is_draft, :opened_at, :updated_at, :finished_at, :your_role)
            ON CONFLICT DO UPDATE
            SET repository_id = :repository_id, number = :number, title = :title, state = :state,
                is_draft = :is_draft, updated_at = :updated_at, finished_at = :finished_at,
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
            ":opened_at": pull.opened_at,
            ":updated_at": pull.updated_at,
            ":finished_at": pull.finished_at,
            ":your_role": record.role,
            ":always": record.watch != Watch::Same,
        })?;
        let select = "SELECT id FROM pull_requests WHERE account_id = ? AND node_id = ?";
        self.db.prepare_cached(select)?.query_one((account.0, &pull.id), |row| row.get("id"))
    }

    fn file(&self, row: i64, update: &ArchiveUpdate) -> Written {
        let sql = "
            UPDATE pull_requests
            SET author = :author, additions = :additions, deletions = :deletions, branch = :branch,
                branch_repository = :branch_repository, base = :base, head = :head, totals = :totals
            WHERE id = :id";
        let profile = &update.profile;
        self.db.prepare_cached(sql)?.execute(named_params! {
            ":id": row,
            ":author": profile.author,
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

    pub(super) fn save_milestones(&self, row: i64, milestones: Milestones) -> Written {
        let sql = "
            UPDATE pull_requests
            SET ready_at = :ready_at, first_response_at = :first_response_at,
                first_approval_at = :first_approval_at, response_seconds = :response_seconds,
                paused_seconds = :paused_seconds
            WHERE id = :id";
        self.db.prepare_cached(sql)?.execute(named_params! {
            ":id": row,
            ":ready_at": milestones.ready_at,
            ":first_response_at": milestones.first_response_at,
            ":first_approval_at": milestones.first_approval_at,
            ":response_seconds": milestones.wait_for_response.map(|wait| wait.num_seconds()),
            ":paused_seconds": milestones.paused.num_seconds(),
        })?;
        Ok(())
    }

    fn note_checks(&self, row: i64, results: &CheckResults) -> Written {
        let CheckResults { commit, failures, passing } = results;
        let insert =
            "INSERT INTO failed_checks (pull_id, commit_oid, name, url, failed_at, passed_on_rerun)
                      VALUES (?, ?, ?, ?, ?, 0) ON CONFLICT DO NOTHING";
        for CheckFailure { name, url, failed_at } in failures {
            self.db.prepare_cached(insert)?.execute((row, commit, name, url, failed_at))?;
        }
        let update = "UPDATE failed_checks SET passed_on_rerun = 1
                      WHERE pull_id = ? AND commit_oid = ?
                        AND name IN (SELECT value FROM json_each(?))";
        self.db.prepare_cached(update)?.execute((row, commit, Json(passing))).map(drop)
    }
}
