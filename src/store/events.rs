//! The `events` table: the timelines of the archive.

use rusqlite::{Connection, OptionalExtension, named_params};

use super::columns::{Json, json};
use super::{Result, Store, Writer, Written, accounts};
use crate::diff::Account;
use crate::pull::{Actor, ActorRole, Bots, Event, NodeId, Timeline, Timelines, Totals};
use crate::turn::{Finale, Milestones};

impl Store {
    /// Returns the pull request's timeline, which is blank if the archive has none.
    pub fn timeline(&self, account: &Account, id: &NodeId) -> Result<Timeline> {
        Ok(self.timelines(account, [id])?.remove(id).unwrap_or_default())
    }

    /// Returns the timeline of each of the pull requests that the archive has.
    pub fn timelines<'a>(
        &self,
        account: &Account,
        ids: impl IntoIterator<Item = &'a NodeId>,
    ) -> Result<Timelines> {
        self.read(|db| {
            let account = accounts::row_id(db, account)?;
            let mut select = db.prepare_cached(
                "SELECT id, totals FROM pull_requests WHERE account_id = ? AND node_id = ?",
            )?;
            let mut timelines = Timelines::new();
            for id in ids {
                let found = select.query_one((account, id), |row| {
                    Ok((row.get("id")?, row.get::<_, Option<Json<Totals>>>("totals")?))
                });
                if let Some((row, totals)) = found.optional()? {
                    let mut timeline = Timeline {
                        events: events(db, row)?,
                        totals: totals.map(|Json(totals)| totals),
                    };
                    timeline.sort();
                    timelines.insert(id.clone(), timeline);
                }
            }
            Ok(timelines)
        })
    }
}

/// Returns the events in the order in which they were archived, which settles ties.
fn events(db: &Connection, row: i64) -> rusqlite::Result<Vec<Event>> {
    let sql = "SELECT node_id, at, actor, actor_id, act, is_gone, is_judged
               FROM events WHERE pull_id = ? ORDER BY +rowid";
    let mut select = db.prepare_cached(sql)?;
    let event = |row: &rusqlite::Row| {
        Ok(Event {
            id: row.get("node_id")?,
            at: row.get("at")?,
            by: Actor { id: row.get("actor_id")?, ..Actor::named(&row.get::<_, String>("actor")?) },
            kind: json(row, "act")?,
            is_gone: row.get("is_gone")?,
            is_judged: row.get("is_judged")?,
        })
    };
    select.query_map([row], event)?.collect()
}

impl Writer<'_> {
    /// Brings the archive in line with the config's `bots` and `people`, if those have changed.
    ///
    /// `reassign` is given the account's id and a timeline. It returns the role of each event, and
    /// the milestones.
    pub fn apply_bots(
        &self,
        bots: &Bots,
        reassign: impl Fn(&NodeId, &Timeline, Finale) -> (Vec<ActorRole>, Milestones),
    ) -> Written {
        let sql = "UPDATE housekeeping SET bots = ?1 WHERE bots IS NOT ?1";
        if self.db.execute(sql, [Json(bots)])? == 0 {
            return Ok(());
        }
        let mut mistaken = Vec::new();
        let mut select =
            self.db.prepare("SELECT DISTINCT actor, role FROM events WHERE role <> 'you'")?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let name: String = row.get("actor")?;
            let was_bot = row.get::<_, ActorRole>("role")? == ActorRole::Bot;
            if bots.includes(&Actor::named(&name)) != was_bot {
                mistaken.push(name);
            }
        }
        let sql = "
            SELECT p.id, a.node_id AS owner, p.ready_at IS NULL AS is_draft, p.finished_at
            FROM pull_requests AS p JOIN accounts AS a ON a.id = p.account_id
            WHERE p.totals IS NOT NULL AND p.your_role = 'author'
              AND p.id IN (SELECT pull_id FROM events
                           WHERE actor IN (SELECT value FROM json_each(?)))";
        let pulls: Vec<(i64, NodeId, Finale)> = (self.db.prepare(sql)?)
            .query_map([Json(mistaken)], |row| {
                let finale =
                    Finale { is_draft: row.get("is_draft")?, finished_at: row.get("finished_at")? };
                Ok((row.get("id")?, row.get("owner")?, finale))
            })?
            .collect::<Result<_, _>>()?;
        for (row, owner, finale) in pulls {
            let mut timeline = Timeline { events: events(&self.db, row)?, totals: None };
            timeline.sort();
            let (roles, milestones) = reassign(&owner, &timeline, finale);
            self.save_events(row, &Vec::from_iter(timeline.events.into_iter().zip(roles)))?;
            self.save_milestones(row, milestones)?;
        }
        Ok(())
    }

    pub(super) fn save_events(&self, row: i64, events: &[(Event, ActorRole)]) -> Written {
        let sql = "
            INSERT INTO events (pull_id, node_id, at, type, actor, actor_id, role, detail, anchor,
                                is_review, is_gone, is_judged, act)
            VALUES (:pull_id, :node_id, :at, :type, :actor, :actor_id, :role, :detail, :anchor,
                    :is_review, :is_gone, :is_judged, :act)
            ON CONFLICT DO UPDATE
            SET at = :at, type = :type, actor = :actor, actor_id = :actor_id, role = :role,
                detail = :detail, anchor = :anchor, is_gone = :is_gone,
                is_judged = is_judged OR :is_judged, act = :act";
        for (event, role) in events {
            self.db.prepare_cached(sql)?.execute(named_params! {
                ":pull_id": row,
                ":node_id": event.id,
                ":at": event.at,
                ":type": event.public_type(),
                ":actor": event.by.name(),
                ":actor_id": event.by.id,
                ":role": role,
                ":detail": event.detail(),
                ":anchor": event.anchor(),
                ":is_review": event.review().is_some(),
                ":is_gone": event.is_gone,
                ":is_judged": event.is_judged,
                ":act": Json(&event.kind),
            })?;
        }
        Ok(())
    }
}
