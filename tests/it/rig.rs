//! The engine on a fake world in this process, where a check is cheap and a pause takes no time.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use proptest::prelude::ProptestConfig;
use proptest::test_runner::{RngSeed, contextualize_config};
use prwatch::args::{Goal, Reader};
use prwatch::cancel::Cancel;
use prwatch::config::{Config, Setup};
use prwatch::engine::{Backfilled, Ending, Engine, News, Wait};
use prwatch::error::{Error, Result};
use prwatch::github::{Exchange, Failure, Transport};
use prwatch::progress::{Progress, Silent, Stage};
use prwatch::pull::{Excerpt, Host, Timestamp, WantedLog};
use prwatch::render;
use rusqlite::Connection;
use rusqlite::types::Value as Sql;
use serde_json::Value;
use tempfile::TempDir;

use crate::fake::{DAY, START, World};

pub const FORMAT_2: &str = include_str!("../fixtures/format-2.sql");
pub const FORMAT_3: &str = include_str!("../fixtures/format-3.sql");
pub const FORMAT_4: &str = include_str!("../fixtures/format-4.sql");
pub const FORMAT_5: &str = include_str!("../fixtures/format-5.sql");

pub struct Rig {
    pub world: World,
    pub setup: Setup,
    /// What the latest run cost.
    pub requests: usize,
    pub points: u64,
    pub paused: Duration,
    _folder: TempDir,
}

struct Direct<'a> {
    world: RefCell<&'a mut World>,
    paused: Cell<Duration>,
}

impl Transport for Direct<'_> {
    fn send(&self, _: Option<&Host>, body: String) -> Result<Exchange, Failure> {
        let response = self.world.borrow_mut().respond(&body);
        let stdout = response.ok_or(Failure::TimedOut(Duration::ZERO))?.into();
        Ok(Exchange { stdout, ..Exchange::default() })
    }

    fn excerpts(&self, _: Option<&Host>, logs: &[WantedLog]) -> Vec<Option<Excerpt>> {
        let world = self.world.borrow();
        logs.iter()
            .map(|it| Excerpt::of(world.log(&it.path)?.as_bytes(), it.failed_step_at))
            .collect()
    }

    fn pause(&self, duration: Duration) -> Result<(), Failure> {
        self.paused.update(|paused| paused + duration);
        Ok(())
    }
}

struct AfterRound<F>(RefCell<F>);

impl<F: FnMut()> Progress for AfterRound<F> {
    fn report(&self, stage: Stage) {
        if matches!(stage, Stage::Waiting(_)) {
            self.0.borrow_mut()();
        }
    }
}

impl Rig {
    pub fn new() -> Self {
        Self::on(World::new("github.com", START))
    }

    /// Returns a rig with no database yet.
    pub fn on(world: World) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let setup = Setup { config: Config::default(), database: folder.path().join("prwatch.db") };
        Self { world, setup, requests: 0, points: 0, paused: Duration::ZERO, _folder: folder }
    }

    /// Returns a rig whose first check saw so many open pull requests.
    pub fn watching(open: usize) -> Self {
        let mut rig = Self::new();
        rig.world.open_many(open, |_| {});
        rig.world.wait(DAY);
        assert_eq!(rig.news().len(), open);
        rig
    }

    pub fn run<T>(&mut self, work: impl FnOnce(Engine) -> T) -> T {
        let (requests, points) = (self.world.requests, self.world.points);
        let cancel = &Cancel::default();
        let transport = Direct { world: RefCell::new(&mut self.world), paused: Cell::default() };
        let result =
            work(Engine { setup: &self.setup, transport: &transport, progress: &Silent, cancel });
        self.paused = transport.paused.get();
        self.requests = self.world.requests - requests;
        self.points = self.world.points - points;
        result
    }

    /// Checks for `cli`, and moves its place only if the news `is_delivered`.
    pub fn check(&mut self, is_delivered: bool) -> Result<News> {
        self.run(|engine| {
            let session = engine.session(Reader::cli())?;
            let news = engine.check(&session, usize::MAX)?.news;
            if is_delivered {
                session.mark_shown(Some(news.unseen.end), &news.warnings)?;
            }
            Ok(news)
        })
    }

    /// Waits on the first pull request for at most so many rounds. `between` runs after each.
    pub fn wait(
        &mut self,
        goal: Goal,
        rounds: usize,
        mut between: impl FnMut(&mut World),
    ) -> Option<Ending> {
        let wait = Wait {
            name: "1".parse().ok(),
            goal,
            after: None,
            commit: None,
            every: Some(Duration::ZERO),
            resolve: |_| None,
            limit: usize::MAX,
        };
        let cancel = &Cancel::default();
        let transport = Direct { world: RefCell::new(&mut self.world), paused: Cell::default() };
        let mut left = rounds;
        let progress = AfterRound(RefCell::new(|| {
            between(&mut transport.world.borrow_mut());
            left -= 1;
            if left == 0 {
                cancel.cancel();
            }
        }));
        let engine =
            Engine { setup: &self.setup, transport: &transport, progress: &progress, cancel };
        match engine.wait(&wait, |_| {}) {
            Err(Error::Cancelled(_)) => None,
            waited => Some(waited.unwrap().ending),
        }
    }

    pub fn backfill(&mut self, with_details: bool) -> Result<Backfilled> {
        self.run(|engine| engine.backfill(Timestamp::MIN, with_details))
    }

    /// Checks, and returns the news as `kind number` lines, then each warning.
    pub fn news(&mut self) -> Vec<String> {
        let news = self.check(true).unwrap();
        let deltas = news.unseen.deltas.iter().map(|it| format!("{} {}", it.kind, it.key.number));
        deltas
            .chain(
                news.warnings
                    .iter()
                    .map(|it| render::advice::warning(it, render::Screen::default())),
            )
            .collect()
    }

    /// Checks, and returns the `open` of its JSON.
    pub fn open(&mut self) -> Value {
        let news = self.check(true).unwrap();
        serde_json::to_value(render::json::NewsJson::from(&news)).unwrap()["open"].take()
    }

    /// Makes the next check verify the database and back it up.
    pub fn age_backup(&self) {
        self.sql("UPDATE housekeeping SET backed_up_at = '2000-01-01T00:00:00Z'");
    }

    pub fn sql(&self, query: &str) -> Vec<String> {
        rows(&Connection::open(&self.setup.database).unwrap(), query).unwrap()
    }
}

/// Returns each row with its cells joined by `|`.
pub fn rows(db: &Connection, query: &str) -> rusqlite::Result<Vec<String>> {
    let mut statement = db.prepare(query)?;
    let columns = statement.column_count();
    let row = |row: &rusqlite::Row| {
        let cells = (0..columns).map(|column| match row.get_unwrap(column) {
            Sql::Text(text) => text,
            Sql::Integer(number) => number.to_string(),
            Sql::Real(number) => format!("{number:.2}"),
            Sql::Null | Sql::Blob(_) => String::new(),
        });
        Ok(cells.collect::<Vec<_>>().join("|"))
    };
    statement.query_map([], row)?.collect()
}

/// Returns the settings of a property test. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` override them.
pub fn seeded(cases: u32) -> ProptestConfig {
    contextualize_config(ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })
}
