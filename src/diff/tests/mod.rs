//! The rules, as tables: each row changes one pull request, checks, and names what is found.

/// Each row calls some methods of the case. Then a check finds those kinds, and another nothing.
macro_rules! table {
    ($case:expr; $($($method:ident($($argument:expr),*)).+ => $expected:literal,)+) => {{
        let mut case = $case;
        $(
            $(case.$method($($argument),*);)+
            assert_eq!(case.check(), $expected, "after {}", stringify!($($method($($argument),*)).+));
            assert_eq!(case.check(), "", "again after {}", stringify!($($method($($argument),*)).+));
        )+
        case
    }};
}

mod attention;
mod life;

use chrono::TimeDelta;

use super::*;
use crate::model::*;
use crate::testing::{key, time};

/// One pull request on GitHub, and what has been recorded about it.
struct Case {
    now: Timestamp,
    summary: Summary,
    details: Details,
    /// GitHub's answer, if it no longer shows the pull request.
    absence: Option<Absence>,
    lookups_fail: bool,
    rules: Rules,
    account: Account,
    prior: Prior,
}

fn viewer(now: Timestamp) -> Viewer {
    Viewer { host: Host::github(), id: NodeId("you".into()), login: "you".into(), now }
}

fn actor(name: &str) -> Actor {
    let login = name.trim_end_matches("[bot]");
    Actor { id: Some(NodeId(name.into())), login: login.into(), is_app: login != name }
}

impl Case {
    /// Opened a minute ago, and never checked.
    fn unchecked() -> Self {
        let (at, state) = (time("2026-01-01T00:00:00Z"), State::Open);
        let pull = PullRequest {
            id: NodeId("pull".into()),
            key: key("github.com", "octo/app", 1),
            title: String::new(),
            state,
            is_draft: false,
            opened_at: at,
            updated_at: at,
            finished_at: None,
        };
        let revision =
            Revision { updated_at: at, state, comments: 0, reviews: 0, head: "0".into() };
        Self {
            now: time("2026-01-01T00:01:00Z"),
            summary: Summary {
                pull,
                revision,
                merged_by: None,
                is_archived: false,
                mergeability: Mergeability::Mergeable,
                rollup: None,
            },
            details: Details {
                commits: vec![Commit { committed_at: at, by: vec![actor("you")] }],
                ..Details::default()
            },
            absence: None,
            lookups_fail: false,
            rules: Rules::default(),
            account: Account::of(&viewer(at), &[]),
            prior: Prior::default(),
        }
    }

    fn watched() -> Self {
        let mut case = Self::unchecked();
        assert_eq!(case.check(), "new");
        case
    }

    /// The kinds found, with the unannounced in parentheses.
    fn check(&mut self) -> String {
        let (id, now) = (self.summary.pull.id.clone(), self.now);
        let listed = self.absence.is_none().then(|| (id.clone(), self.summary.clone()));
        let listing =
            Listing { viewer: viewer(now), summaries: listed.into_iter().collect(), hits: vec![] };
        let cx = Context { now, account: &self.account, rules: &self.rules };
        let found = || Lookup::Found(self.summary.clone().into(), self.details.clone());
        let answered =
            wanted(&self.prior, &listing, &cx).into_iter().filter(|_| !self.lookups_fail);
        let lookups = answered.map(|it| (it.id, self.absence.map_or_else(found, Lookup::Absent)));
        let Diff { changes, updated, pruned } =
            diff(&self.prior, &listing, &lookups.collect(), &cx);

        self.account = coverage::after_check(&self.account, now, !self.lookups_fail);
        self.prior.snapshot.extend(updated.into_iter().map(|tracked| (id.clone(), tracked)));
        self.prior.snapshot.retain(|id, _| !pruned.contains(id));
        let logged = self.prior.log.entry(id).or_default();
        let log = |Change { finding, .. }| {
            logged.0.push((finding.kind, finding.cause));
            match finding.origin {
                Origin::Check => finding.kind.to_string(),
                Origin::Backfill => format!("({})", finding.kind),
            }
        };
        changes.into_iter().map(log).collect::<Vec<_>>().join(" ")
    }

    fn tracked(&self) -> &Tracked {
        &self.prior.snapshot[&self.summary.pull.id]
    }

    fn days(&mut self, days: i64) {
        self.now = self.now - TimeDelta::days(-days);
    }

    /// Moves `updatedAt` to five minutes on.
    fn touch(&mut self) -> Timestamp {
        self.now = self.now - TimeDelta::minutes(-5);
        (self.summary.pull.updated_at, self.summary.revision.updated_at) = (self.now, self.now);
        self.now
    }

    fn turn(&mut self, state: State) {
        let at = self.touch();
        (self.summary.pull.state, self.summary.revision.state) = (state, state);
        self.summary.pull.finished_at = (state != State::Open).then_some(at);
    }

    fn remark(&mut self, name: &str, kind: RemarkKind) {
        self.touch();
        self.remark_in_the_same_second(name, kind);
    }

    fn remark_in_the_same_second(&mut self, name: &str, kind: RemarkKind) {
        self.summary.revision.comments += 1;
        let id = NodeId(self.summary.revision.comments.to_string());
        let commit = (kind != RemarkKind::Comment).then(|| self.summary.revision.head.clone());
        let (by, at, anchor) = (actor(name), self.now, String::new());
        self.details.remarks.push(Remark { id, kind, by, at, anchor, commit });
    }

    fn comment(&mut self, name: &str) {
        self.remark(name, RemarkKind::Comment);
    }

    fn event(&mut self, name: &str, kind: EventKind) {
        let at = self.touch();
        self.details.events.push(Event { kind, by: actor(name), at });
    }

    fn push(&mut self, name: &str) {
        let committed_at = self.touch();
        self.summary.revision.head = self.details.commits.len().to_string();
        self.details.commits.push(Commit { committed_at, by: vec![actor(name)] });
        (self.summary.rollup, self.details.runs) = (None, None);
    }

    /// As on GitHub, a superseded failure keeps the rollup failing.
    fn run(&mut self, name: &str, result: Ci) {
        let runs = self.details.runs.get_or_insert_default();
        let sequence = runs.len() as u64;
        runs.push(CheckRun { name: name.into(), suite: String::new(), sequence, result });
        let has_failure = runs.iter().any(|run| run.result == Ci::Failing);
        let state = if has_failure { Ci::Failing } else { result };
        self.summary.rollup = Some(Rollup { commit: self.summary.revision.head.clone(), state });
    }

    fn mergeability(&mut self, mergeability: Mergeability) {
        self.summary.mergeability = mergeability;
    }

    fn absent(&mut self, absence: Option<Absence>) {
        self.absence = absence;
    }

    fn lookups_fail(&mut self, fail: bool) {
        self.lookups_fail = fail;
    }

    fn with(&mut self, change: impl FnOnce(&mut Self)) {
        change(self);
    }
}
