//! The promise, over random lives: each change is recorded exactly once and shown at least once.

mod audit;
mod audit_reviews;
mod steps;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use chrono::TimeDelta;
use proptest::sample::select;
use proptest::test_runner::TestRunner;
use prwatch::args::{Goal, PullName};
use prwatch::diff::Kind;
use prwatch::engine::Wait;
use prwatch::error::Exit;
use rusqlite::Connection;

use self::audit::{PRUNE_AFTER, Row, Story};
use self::steps::{Act, Step, before_the_upgrade, step};
use crate::fake::{DAY, Fault, Pull, Sight, World};
use crate::rig::{Rig, seeded};
use proptest::prelude::*;

const BEFORE_THE_UPGRADE: &str = include_str!("../../../fixtures/format-3-life.sql");

struct Life {
    rig: Rig,
    /// When the first check ran.
    baseline: Option<i64>,
    stories: Vec<Story>,
    /// The pull requests that GitHub has left out of its lists without a trace.
    hidden: BTreeSet<usize>,
    /// For each followed pull request, the end of the log and its state when you began.
    follows: BTreeMap<usize, (i64, (&'static str, bool))>,
    last_audited: i64,
    shown: Vec<i64>,
    was_damaged: bool,
}

impl Life {
    fn new() -> Self {
        let mut rig = Rig::new();
        rig.setup.config.settings.prune_after = TimeDelta::seconds(PRUNE_AFTER);
        let (stories, hidden, follows, shown) = Default::default();
        Self {
            rig,
            baseline: None,
            stories,
            hidden,
            follows,
            last_audited: 0,
            shown,
            was_damaged: false,
        }
    }

    /// Returns a life that began under an earlier release.
    fn upgraded() -> Self {
        let mut life = Self::new();
        for step in before_the_upgrade() {
            if let Step::Check { .. } = step {
                life.baseline.get_or_insert(life.rig.world.now() + 1);
                life.rig.world.wait(2);
            } else {
                life.live(step);
            }
        }
        let database = Connection::open(&life.rig.setup.database).unwrap();
        database.execute_batch(BEFORE_THE_UPGRADE).unwrap();
        fs::copy(&life.rig.setup.database, life.rig.setup.database.with_added_extension("backup"))
            .unwrap();
        life.last_audited = i64::MAX;
        life.read_stories_anew();
        life.shown = life.news_ids();
        life
    }

    fn live(&mut self, step: Step) {
        let world = &mut self.rig.world;
        // Each pull request has a repository of its own.
        let repository = format!("octo/app{}", world.pulls.len());
        match step {
            Step::Open { by_agent } => world.open(&repository, "A change").is_by_agent = by_agent,
            Step::OpenTheirs => {
                world.open(&repository, "Theirs").owner = audit_reviews::AUTHOR.into()
            }
            Step::Tag => {
                let name = format!("v1.{}", world.now());
                for index in 0..world.repositories.len() {
                    world.tag(&world.repositories[index].name.clone(), &name);
                }
            }
            Step::Revert => {
                let is_open_to_it = |pull: &Pull| pull.state == "MERGED" && pull.number == 1;
                if let Some(index) = world.pulls.iter().rposition(is_open_to_it) {
                    world.revert(index);
                }
            }
            Step::OnTheirs(act) => {
                if let Some(index) = latest_of_theirs(world) {
                    apply(act, index, world);
                }
            }
            Step::ToggleFollow => self.toggle_follow(),
            Step::Land(sight) => world.open(&repository, "Quick").merge("carol").sight = sight,
            // A known limit: what is left out without a trace is found again only on the
            // first page.
            Step::Act(_, Act::Sight(Sight::Unlisted | Sight::Deleted))
                if world.rows_per_page < 100 => {}
            Step::Act(age, act) => {
                let index = pick(world, age);
                apply(act, index, world);
                if matches!(act, Act::Sight(Sight::Unlisted | Sight::Deleted)) {
                    self.hidden.insert(index);
                }
            }
            Step::Pass(seconds) => world.wait(seconds),
            Step::Check { faults, delivered } => {
                world.faults = faults.into();
                let exit = self.check(delivered);
                self.rig.world.faults.clear();
                if exit == Some(Exit::Complete) && !self.awaits_sweep() {
                    self.assert_nothing_is_missing();
                }
            }
            Step::Show(age) => {
                if let Some(name) = self.name_with_news(age) {
                    self.rig.run(|engine| engine.show(&name, Some(20))).unwrap();
                    self.audit();
                }
            }
            Step::Wait(age) => {
                if let name @ Some(_) = self.name_with_news(age) {
                    // The news that is already there ends the wait after one round.
                    let (goal, after, limit) = (Goal::News, Some(0), usize::MAX);
                    let resolve = |_: &str| None;
                    let wait =
                        Wait { name, goal, after, commit: None, every: None, resolve, limit };
                    self.rig.run(|engine| engine.wait(&wait, |_| {})).unwrap();
                    self.audit();
                }
            }
            Step::Backfill => {
                self.rig.backfill(true).unwrap();
                self.audit();
            }
            // Before the first check there is no backup, and so nothing to age or to recover.
            Step::AgeBackup | Step::Damage(_) if self.baseline.is_none() => {}
            Step::AgeBackup => self.rig.age_backup(),
            Step::Damage(table) => self.damage(table),
        }
        self.stories.resize_with(self.rig.world.pulls.len(), Story::default);
    }

    /// What finished while single sign-on hid it may take a day to be found.
    fn awaits_sweep(&self) -> bool {
        self.rig.sql("SELECT skim FROM accounts") != ["null"]
    }

    fn toggle_follow(&mut self) {
        let world = &self.rig.world;
        let Some(index) = latest_of_theirs(world).filter(|_| self.baseline.is_some()) else {
            return;
        };
        let name = format!("octo/app{index}#1").parse().unwrap();
        let start = (world[index].state, audit::has_landed(&world[index]));
        if self.follows.remove(&index).is_some() {
            self.rig.run(|engine| engine.unfollow(&name)).unwrap();
            self.stories[index].is_followed = false;
            // Only a check brings the backup up to date.
            self.check(false);
            return;
        }
        let is_followed = self.rig.run(|engine| engine.follow(&name, None)).is_ok();
        self.audit();
        if is_followed {
            self.follows.insert(index, (self.last_audited, start));
            self.stories[index].follow_from(start);
        }
    }

    fn damage(&mut self, table: Option<&str>) {
        let database = &self.rig.setup.database;
        let mut file = Vec::new();
        if let Some(table) = table {
            let sql =
                format!("SELECT pgoffset FROM dbstat WHERE name = '{table}' AND pagetype = 'leaf'");
            let start: usize = self.rig.sql(&sql)[0].parse().unwrap();
            file = fs::read(database).unwrap();
            file[start..start + 4096].fill(0);
        }
        fs::write(database, file).unwrap();
        // The check recovers before it asks anything.
        self.rig.world.faults = [Some(Fault::RateLimited)].into();
        assert!(self.rig.check(true).is_err());
        self.read_stories_anew();
        self.was_damaged = true;
    }

    fn name_with_news(&self, age: usize) -> Option<PullName> {
        let index = pick(&self.rig.world, age);
        let key = format!("octo/app{index}#1");
        let is_known = || {
            self.rig.world[index].owner == self.rig.world.viewer
                || self.rig.sql("SELECT pr FROM open_reviews").contains(&key)
        };
        if self.stories[index].has_news && is_known() { key.parse().ok() } else { None }
    }

    fn check(&mut self, delivered: bool) -> Option<Exit> {
        // Nothing shares the first check's second, where an event's side can be unknowable.
        self.rig.world.wait(1);
        let news = self.rig.check(delivered).ok()?;
        if delivered {
            self.shown.extend(news.unseen.deltas.iter().map(|delta| delta.id));
        }
        self.audit();
        self.baseline.get_or_insert(self.rig.world.now());
        self.rig.world.wait(1);
        Some(Exit::after(&news.warnings))
    }

    fn log(&self) -> Vec<Row> {
        // A database of an older format has no roles until a check migrates it.
        let roles =
            self.rig.sql("SELECT name FROM pragma_table_xinfo('deltas') WHERE name = 'your_role'");
        let sql = Row::ALL.replace(":role", roles.first().map_or("''", String::as_str));
        self.rig.sql(&sql).iter().map(|row| Row::parse(row)).collect()
    }

    fn news_ids(&self) -> Vec<i64> {
        let ids = self.rig.sql("SELECT id FROM deltas WHERE source = 'check' ORDER BY id");
        ids.iter().map(|id| id.parse().unwrap()).collect()
    }

    /// Takes the audited part of the log as it now is.
    fn read_stories_anew(&mut self) {
        self.stories.fill_with(Story::default);
        let mut log = self.log();
        log.retain(|row| row.id <= self.last_audited);
        for row in &log {
            self.stories[row.index].add(row);
        }
        for (index, (after, start)) in &self.follows {
            self.stories[*index].follow_from(*start);
            for row in log.iter().filter(|row| row.index == *index && row.id > *after) {
                self.stories[*index].add(row);
            }
        }
        self.last_audited = log.last().map_or(0, |row| row.id);
    }

    /// Nothing is invented or doubled.
    fn audit(&mut self) {
        for row in self.log() {
            if row.id > self.last_audited {
                let story = &mut self.stories[row.index];
                let is_true = story.admits(&row, &self.rig.world, self.baseline);
                assert!(is_true, "invented or doubled: {row:?}");
                story.add(&row);
                self.last_audited = row.id;
            }
        }
    }

    /// After a complete check, the log agrees with all that shows, and another check adds nothing.
    fn assert_nothing_is_missing(&mut self) {
        let world = &self.rig.world;
        for (index, story) in self.stories.iter().enumerate() {
            let is_looked_up = world[index].sight == Sight::Unlisted && story.state == "OPEN";
            if world[index].sight == Sight::Shown || is_looked_up {
                let was_hidden = self.hidden.contains(&index);
                story.assert_complete(index, world, self.baseline.unwrap(), was_hidden);
            }
        }
        let logged = self.last_audited;
        self.rig.check(false).unwrap();
        self.audit();
        assert_eq!(self.last_audited, logged, "a repeated check added to the log");
    }

    fn assert_the_archive_has_each_event_once(&mut self) {
        self.rig.backfill(true).unwrap();
        // What is said on a finished pull request is followed only until it is pruned.
        for (index, pull) in self.rig.world.pulls.iter().enumerate().filter(|it| it.1.is_open()) {
            let sql = format!("SELECT count(*) FROM timeline WHERE repo = 'octo/app{index}'");
            let lists = [&pull.comments, &pull.reviews, &pull.events].map(Vec::len);
            let expected = 1 + pull.commits.len() + lists.iter().sum::<usize>();
            let expected = if pull.owner == self.rig.world.viewer { expected } else { 0 };
            assert_eq!(self.rig.sql(&sql), [expected.to_string()], "PR_{index}");
        }
    }

    fn end(&mut self) {
        self.rig.world.pulls.iter_mut().for_each(|pull| pull.sight = Sight::Shown);
        self.rig.world.wait(DAY);
        assert_eq!(self.check(true), Some(Exit::Complete));
        self.assert_nothing_is_missing();
        for (index, story) in self.stories.iter().enumerate() {
            story.assert_has_its_aftermath(index, &self.rig.world);
        }
        self.assert_the_archive_has_each_event_once();
        let news = self.news_ids();
        if self.was_damaged {
            assert!(news.iter().all(|id| self.shown.contains(id)), "{news:?} {:?}", self.shown);
        } else {
            assert_eq!(self.shown, news);
        }
    }
}

fn latest_of_theirs(world: &World) -> Option<usize> {
    world.pulls.iter().rposition(|pull| pull.owner == audit_reviews::AUTHOR)
}

/// Those that are merged get a turn only now and then.
fn pick(world: &World, age: usize) -> usize {
    let latest = world
        .pulls
        .iter()
        .rposition(|pull| pull.state != "MERGED" && pull.owner == world.viewer)
        .filter(|_| age == 0);
    latest.unwrap_or(age % world.pulls.len())
}

fn apply(act: Act, index: usize, world: &mut World) {
    let pull = &mut world.pulls[index];
    match (act, pull.state) {
        (Act::Merge, "OPEN") => _ = pull.merge("carol"),
        (Act::CloseOrReopen, "OPEN") => pull.close("carol").is_closed_by_commit = false,
        (Act::CloseByCommit, "OPEN") => pull.close("carol").is_closed_by_commit = true,
        (Act::CloseOrReopen, "CLOSED") => _ = pull.reopen("carol"),
        (Act::Push, "OPEN") => _ = pull.push(),
        (Act::ReviewByBot, "OPEN") => _ = pull.open_thread("rabbit[bot]", "A nit"),
        (Act::Dismiss, "OPEN") => _ = pull.dismiss_approvals("carol"),
        (Act::AskYou, "OPEN") if pull.is_by_agent || pull.owner != world.viewer => {
            _ = pull.ask("mona")
        }
        (Act::ReviewByYou(state), "OPEN") => _ = pull.review("mona", state),
        (Act::MarkStale, "OPEN") => _ = pull.label("stale[bot]", &pull.labels.len().to_string()),
        (Act::ToggleQueue, "OPEN") if pull.is_queued => _ = pull.dequeue("failed_checks"),
        (Act::ToggleQueue, "OPEN") => _ = pull.enqueue("carol"),
        (Act::ToggleArchived, _) => world.repositories[pull.repository].is_archived ^= true,
        (Act::Comment(by), _) => _ = pull.comment(by),
        (Act::Review(state), _) => _ = pull.review("dave", state),
        (Act::Run(name, conclusion), _) => _ = pull.run(name, conclusion),
        (Act::Mergeable(state), _) => pull.mergeable = state,
        (Act::Sight(sight), _) => pull.sight = sight,
        _ => {}
    }
}

#[test]
fn each_change_is_recorded_once_and_shown() {
    let lives =
        (prop::collection::vec(step(), 24..108), select(&[2, 100][..]), prop::bool::weighted(0.25));
    let kinds = std::cell::RefCell::new(BTreeSet::new());
    let result = TestRunner::new(seeded(64)).run(&lives, |(steps, rows_per_page, is_upgraded)| {
        let mut life = if is_upgraded { Life::upgraded() } else { Life::new() };
        life.rig.world.rows_per_page = rows_per_page;
        for step in [Step::Open { by_agent: false }].into_iter().chain(steps) {
            life.live(step);
        }
        life.end();
        let logged = "SELECT kind FROM deltas UNION SELECT your_role FROM deltas";
        kinds.borrow_mut().extend(life.rig.sql(logged));
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
    let untried: Vec<_> =
        Kind::names().chain(["follower"]).filter(|kind| !kinds.borrow().contains(*kind)).collect();
    assert!(untried.is_empty(), "no life had {untried:?}");
}
