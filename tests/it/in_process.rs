//! The engine on a fake world in this process, where a check is cheap and a pause takes no time.

use std::cell::RefCell;
use std::time::Duration;

use prwatch::cancel::Cancel;
use prwatch::diff::Rules;
use prwatch::engine::backfill::{Backfilled, backfill};
use prwatch::engine::{self, Checked, Observer, Options};
use prwatch::error::Result;
use prwatch::github::{Client, Exchange, Failure, Transport};
use prwatch::model::filter::Ignore;
use prwatch::model::{Host, Reader, Timestamp};
use prwatch::system::progress::Progress;
use rusqlite::Connection;
use tempfile::TempDir;

use crate::fake::World;
use crate::sandbox::{START, rows};

pub struct Rig {
    pub world: World,
    pub options: Options,
    /// What the latest run cost.
    pub requests: usize,
    pub paused: Duration,
    _folder: TempDir,
}

struct Direct<'a>(RefCell<(&'a mut World, Duration)>);

impl Transport for Direct<'_> {
    fn send(&self, _: Option<&Host>, body: String) -> Result<Exchange, Failure> {
        let response = self.0.borrow_mut().0.respond(&body);
        let stdout = response.ok_or(Failure::TimedOut(Duration::ZERO))?.into();
        Ok(Exchange { stdout, ..Exchange::default() })
    }

    fn pause(&self, duration: Duration) -> Result<(), Failure> {
        self.0.borrow_mut().1 += duration;
        Ok(())
    }
}

impl Rig {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let options = Options {
            database: folder.path().join("prwatch.db"),
            hosts: Vec::new(),
            rules: Rules::default(),
            ignore: Ignore::default(),
            reader: Reader::cli(),
        };
        let world = World::new("github.com", START);
        Self { world, options, requests: 0, paused: Duration::ZERO, _folder: folder }
    }

    fn run<T>(&mut self, work: impl FnOnce(&mut Client, &Options, Observer) -> T) -> T {
        let before = self.world.requests;
        let transport = Direct(RefCell::new((&mut self.world, Duration::ZERO)));
        let observer = Observer { progress: &Progress::default(), cancel: &Cancel::default() };
        let result = work(&mut Client::new(&transport, observer.progress), &self.options, observer);
        self.paused = transport.0.into_inner().1;
        self.requests = self.world.requests - before;
        result
    }

    pub fn check(&mut self) -> Result<Checked> {
        self.run(|client, options, observer| engine::check(client, options, observer))
    }

    pub fn backfill(&mut self) -> Result<Backfilled> {
        self.run(|client, options, observer| {
            backfill(client, &options.database, &[], Timestamp::MIN, observer)
        })
    }

    /// Checks, and returns the news as `kind number` lines, then each warning.
    pub fn news(&mut self) -> Vec<String> {
        let checked = self.check().unwrap();
        let deltas = checked.news.deltas.iter().map(|it| format!("{} {}", it.kind, it.key.number));
        let (shown, lines) = (deltas.len(), deltas.chain(checked.news.warnings.clone()).collect());
        checked.mark_shown(shown).unwrap();
        lines
    }

    pub fn sql(&self, query: &str) -> Vec<String> {
        rows(&Connection::open(&self.options.database).unwrap(), query).unwrap()
    }
}
