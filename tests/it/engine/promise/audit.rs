//! Judging the log by the fake's state alone, never by prwatch's rules.

use std::collections::{BTreeMap, BTreeSet};

use chrono::DateTime;

use super::audit_reviews;
use crate::fake::{DAY, Deed, Pull, Sight, World};

pub const PRUNE_AFTER: i64 = 10 * DAY;

/// A row of the log.
#[derive(Debug)]
pub struct Row {
    pub id: i64,
    pub index: usize,
    is_news: bool,
    pub is_followers: bool,
    kind: String,
    cause: String,
    detail: String,
    idle_since: String,
}

impl Row {
    pub const ALL: &str =
        "SELECT id, substr(node_id, 4), source, kind, cause_id, detail, idle_since, :role
                           FROM deltas ORDER BY id";

    pub fn parse(row: &str) -> Self {
        let cells: Vec<_> = row.split('|').collect();
        Self {
            id: cells[0].parse().unwrap(),
            index: cells[1].parse().unwrap(),
            is_news: cells[2] == "check",
            is_followers: cells[7] == "follower",
            kind: cells[3].into(),
            cause: cells[4].into(),
            detail: cells[5].into(),
            idle_since: cells[6].into(),
        }
    }
}

/// What the log says of one pull request.
#[derive(Default)]
pub struct Story {
    pub state: &'static str,
    pub has_news: bool,
    pub is_followed: bool,
    has_landed: bool,
    /// Which of `released` and `reverted` are logged.
    aftermath: BTreeSet<String>,
    has_conflict: Option<bool>,
    /// The cause of the last failure, or nothing after a recovery.
    failure: Option<String>,
    /// The checks that the last failure named.
    named: String,
    stale_since: String,
    /// Each kind with its cause.
    causes: BTreeSet<(String, String)>,
}

impl Story {
    /// Following begins from the state that the pull request has, though nothing is logged.
    pub fn follow_from(&mut self, (state, has_landed): (&'static str, bool)) {
        (self.is_followed, self.state, self.has_landed) = (true, state, has_landed);
    }
    pub fn add(&mut self, row: &Row) {
        self.has_news |= row.is_news;
        match row.kind.as_str() {
            "new" | "reopened" => (self.state, self.has_landed) = ("OPEN", false),
            "merged" => self.state = "MERGED",
            "closed" => self.state = "CLOSED",
            "landed" => self.has_landed = true,
            "released" | "reverted" => _ = self.aftermath.insert(row.kind.clone()),
            "conflict" | "conflict_resolved" => self.has_conflict = Some(row.kind == "conflict"),
            "ci_failed" => {
                (self.failure, self.named) = (Some(row.cause.clone()), row.detail.clone())
            }
            "ci_recovered" => self.failure = Some(String::new()),
            "stale" => self.stale_since.clone_from(&row.idle_since),
            _ => _ = self.causes.insert((row.kind.clone(), row.cause.clone())),
        }
    }

    /// Returns whether the row is true now, and was not already logged. `baseline` is the time of
    /// the first check, unless this is the first check.
    pub fn admits(&self, row: &Row, world: &World, baseline: Option<i64>) -> bool {
        let pull = &world[row.index];
        let finished_at = pull.finished.as_ref().map(|deed| deed.at);
        let has_finished_since = baseline.is_some() && finished_at > baseline;
        let cause = (row.kind.clone(), row.cause.clone());
        if let "released" | "reverted" = row.kind.as_str() {
            let Some((detail, at)) = aftermath(pull, world).remove(&*row.kind) else {
                return false;
            };
            let is_announced_rightly = match row.is_followers {
                true => self.is_followed,
                false => {
                    pull.owner == world.viewer
                        && row.is_news == baseline.is_some_and(|since| at > since)
                }
            };
            return is_announced_rightly
                && detail == row.detail
                && !self.aftermath.contains(&row.kind);
        } else if row.is_followers {
            let kinds = ["merged", "closed", "landed", "reopened", "unresolved"];
            if !self.is_followed || !row.is_news || !kinds.contains(&&*row.kind) {
                return false;
            }
        } else if pull.owner != world.viewer {
            let news = baseline
                .map(|since| audit_reviews::news(row.index, world, since))
                .unwrap_or_default();
            return row.is_news && news.contains_key(&cause) && !self.causes.contains(&cause);
        }
        match row.kind.as_str() {
            "new" => pull.is_open() && row.is_news && (self.state.is_empty() || baseline.is_none()),
            "reopened" => pull.is_open() && row.is_news && self.state == "CLOSED",
            "merged" | "closed" => {
                pull.state.eq_ignore_ascii_case(&row.kind)
                    && self.state != pull.state
                    && (row.is_followers || row.is_news == has_finished_since)
            }
            "landed" => has_landed(pull) && self.state == "CLOSED" && !self.has_landed,
            _ if baseline.is_none() || !row.is_news => false,
            "commented" | "approved" | "changes_requested" => {
                events(row.index, pull, baseline.unwrap()).contains_key(&cause)
                    && !self.causes.contains(&cause)
            }
            "unresolved" => matches!(pull.sight, Sight::Deleted | Sight::SingleSignOn),
            _ if !pull.is_open() => false,
            "conflict" => pull.mergeable == "CONFLICTING" && self.has_conflict != Some(true),
            "conflict_resolved" => {
                pull.mergeable == "MERGEABLE" && self.has_conflict != Some(false)
            }
            "ci_failed" => {
                let is_another =
                    !self.named.split_terminator(", ").any(|name| row.detail.contains(name));
                fails(pull) && (!self.has_failed_on_head(pull) || is_another)
            }
            "ci_recovered" => passes(pull) && self.failure.as_deref() != Some(""),
            "stale" => {
                let idle_since = DateTime::parse_from_rfc3339(&row.idle_since).unwrap().timestamp();
                idle_since >= last_activity(pull)
                    && world.now() - idle_since >= 14 * DAY
                    && self.stale_since != row.idle_since
            }
            "ready" => {
                // While GitHub says `UNKNOWN`, its last answer stands.
                let may_merge = world.would_merge(row.index) || pull.mergeable == "UNKNOWN";
                may_merge && !self.causes.contains(&cause)
            }
            "archived" => world.repositories[pull.repository].is_archived,
            _ => {
                events(row.index, pull, baseline.unwrap()).contains_key(&cause)
                    && !self.causes.contains(&cause)
            }
        }
    }

    fn has_failed_on_head(&self, pull: &Pull) -> bool {
        self.failure.as_ref().is_some_and(|cause| cause.contains(&pull.head()))
    }

    /// After a complete check, the log has all that GitHub shows of the pull request.
    pub fn assert_complete(&self, index: usize, world: &World, baseline: i64, was_hidden: bool) {
        let pull = &world[index];
        if pull.owner != world.viewer {
            for (cause, at) in audit_reviews::news(index, world, baseline) {
                let is_dormant = cause.0 != "review_requested" && world.now() - at >= 29 * DAY;
                assert!(is_dormant || self.causes.contains(&cause), "PR_{index} lacks {cause:?}");
            }
            // A followed pull request that is closed or out of sight may have been pruned.
            if self.is_followed
                && self.state == "OPEN"
                && !self.causes.iter().any(|it| it.0 == "unresolved")
            {
                assert!(pull.is_open(), "PR_{index} lacks its outcome");
            }
            return;
        }
        assert_eq!(self.state, pull.state, "PR_{index}");
        for (cause, at) in events(index, pull, baseline) {
            if self.is_owed(&cause, at, pull, baseline) && !was_hidden {
                assert!(self.causes.contains(&cause), "PR_{index} lacks {cause:?}");
            }
        }
        // A close that followed a reopening between two checks is no change of state.
        if has_landed(pull) && pull.events.iter().all(|deed| deed.what != "ReopenedEvent") {
            assert!(self.has_landed, "PR_{index} lacks its landing");
        }
        if !pull.is_open() {
            return;
        }
        // What was already so at the first check is known without being logged.
        let may_predate = pull.pushed_at() < baseline;
        let is_on_record = |logged: Option<bool>, holds: bool| match logged {
            Some(logged) => logged == holds,
            None => !holds || may_predate || was_hidden,
        };
        if pull.mergeable != "UNKNOWN"
            && !(pull.created_at < baseline && self.has_conflict.is_none())
        {
            assert!(is_on_record(self.has_conflict, pull.mergeable == "CONFLICTING"), "PR_{index}");
        }
        // A recovery may wait for a check that has not reported on this commit.
        if fails(pull) {
            assert!(self.has_failed_on_head(pull) || may_predate, "PR_{index} lacks its failure");
        } else if passes(pull) && pull.latest_runs().len() == 2 {
            let failure = self.failure.as_ref().map(|cause| !cause.is_empty());
            assert!(is_on_record(failure, false), "PR_{index} lacks its recovery");
        }
    }

    /// A day after the last change, the log has every release and revert of what it saw merged.
    pub fn assert_has_its_aftermath(&self, index: usize, world: &World) {
        let pull = &world[index];
        if self.state == "MERGED" && (self.is_followed || pull.owner == world.viewer) {
            for kind in aftermath(pull, world).into_keys() {
                assert!(self.aftermath.contains(kind), "PR_{index} lacks {kind}");
            }
        }
    }

    /// Returns whether the event must be logged, however the checks fell.
    fn is_owed(&self, (kind, cause): &(String, String), at: i64, pull: &Pull, since: i64) -> bool {
        let closes = || pull.events.iter().filter(|deed| deed.what == "ClosedEvent");
        match kind.as_str() {
            "commented" | "approved" | "changes_requested" => {
                let is_change =
                    |deed: &&Deed| ["ClosedEvent", "ReopenedEvent"].contains(&deed.what);
                let last = pull.events.iter().filter(is_change).rfind(|deed| deed.at < at);
                // A reopening and a close between two checks leave a pull request pruned.
                let close =
                    closes().next().filter(|_| last.is_some_and(|it| it.what == "ClosedEvent"));
                close.is_none_or(|close| close.at > since && at - close.at < PRUNE_AFTER)
            }
            _ if closes().any(|close| close.at > at) => false,
            "dismissed" => {
                let (index, place) = cause["events_".len()..].split_once('_').unwrap();
                let review = &pull.events[place.parse::<usize>().unwrap()].text;
                self.causes.contains(&("approved".into(), format!("reviews_{index}_{review}")))
            }
            _ => true,
        }
    }
}

/// Returns the detail and the time of the pull request's revert and of its release.
fn aftermath(pull: &Pull, world: &World) -> BTreeMap<&'static str, (String, i64)> {
    let repository = &world.repositories[pull.repository];
    let end = |pull: &Pull| pull.finished.as_ref().unwrap().at;
    let mut found = BTreeMap::new();
    if let Some(citation) = pull.events.iter().find(|deed| deed.what == "CrossReferencedEvent") {
        let revert = &world[citation.text.parse::<usize>().unwrap()];
        if end(revert) - end(pull) <= 30 * DAY {
            found.insert(
                "reverted",
                (format!("{}#{}", repository.name, revert.number), end(revert)),
            );
        }
    }
    if let Some(tag) = repository.tags.iter().find(|tag| tag.contains(pull))
        && found.get("reverted").is_none_or(|(_, at)| tag.date() < *at)
    {
        found.insert("released", (tag.name.clone(), tag.date()));
    }
    found
}

fn fails(pull: &Pull) -> bool {
    pull.latest_runs().values().any(|conclusion| *conclusion == "FAILURE")
}

fn passes(pull: &Pull) -> bool {
    !pull.runs.is_empty() && pull.latest_runs().values().all(|conclusion| *conclusion == "SUCCESS")
}

pub fn has_landed(pull: &Pull) -> bool {
    pull.state == "CLOSED" && pull.is_closed_by_commit
}

fn last_activity(pull: &Pull) -> i64 {
    let deeds = [&pull.comments, &pull.reviews, &pull.events].into_iter().flatten();
    let times = deeds.filter(|deed| !deed.by.ends_with("[bot]")).map(|deed| deed.at);
    times.chain(pull.commits.iter().copied()).max().unwrap()
}

/// Returns the kind, the id and the time of each event after `baseline` that can be news.
fn events(index: usize, pull: &Pull, baseline: i64) -> BTreeMap<(String, String), i64> {
    let mut found = BTreeMap::new();
    let lists =
        [("comments", &pull.comments), ("reviews", &pull.reviews), ("events", &pull.events)];
    for (list, deeds) in lists {
        for (place, deed) in deeds.iter().enumerate().filter(|(_, deed)| deed.at > baseline) {
            let kind = match (deed.what, deed.by.as_str()) {
                ("COMMENTED", "rabbit[bot]") => "bot_review",
                ("", "mona" | "ci[bot]") => continue,
                ("" | "COMMENTED", _) => "commented",
                ("APPROVED", _) => "approved",
                ("CHANGES_REQUESTED", _) => "changes_requested",
                ("ReviewDismissedEvent", _) => "dismissed",
                ("RemovedFromMergeQueueEvent", _) => "dequeued",
                ("LabeledEvent", _) => "marked_stale",
                ("ReviewRequestedEvent", _) => "needs_your_review",
                _ => continue,
            };
            found.insert((kind.into(), format!("{list}_{index}_{place}")), deed.at);
        }
    }
    found
}
