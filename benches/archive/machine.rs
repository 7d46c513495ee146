//! A user with a fake GitHub and a generated past.

use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use prwatch::store::Store;
use rusqlite::Connection;
use tempfile::TempDir;

use crate::fake::relay::ADDRESS_VARIABLE;
use crate::fake::{DAY, Server, World};
use crate::meter::{self, Usage};

const PRWATCH: &str = env!("CARGO_BIN_EXE_prwatch");

pub struct Machine {
    server: Server,
    home: TempDir,
}

impl Machine {
    /// Returns an account with so many finished pull requests, every tenth of them
    /// closed, and 50 open.
    pub fn with_career(finished: usize) -> Self {
        let home = tempfile::tempdir().unwrap();
        let mut world = World::new("github.com", chrono::Utc::now().timestamp());
        world.wait(-(finished as i64) * 120 - 2 * DAY);
        for n in 0..finished {
            let pull = world.open(&format!("acme/service-{}", n % 200), "Retry uploads");
            if n % 10 == 0 {
                pull.close("dave")
            } else {
                pull.merge("carol")
            };
        }
        world.open_many(50, |pull| _ = pull.comment("carol"));
        world.wait(DAY);
        symlink(env::current_exe().unwrap(), home.path().join("gh")).unwrap();
        Self { server: Server::start([world]), home }
    }

    /// Returns a machine whose log has so many deltas, all seen, and whose archive as many events.
    pub fn with_past(deltas: i64) -> Self {
        let machine = Self::with_career(200);
        machine.prwatch("check");
        let db = Connection::open(machine.database()).unwrap();
        let logged: i64 =
            db.query_one("SELECT count(*) FROM deltas", [], |row| row.get(0)).unwrap();
        let now = machine.server.world("github.com").now().to_string();
        let generate = |sql: &str, count: i64| {
            db.execute_batch(&sql.replace(":count", &count.to_string()).replace(":now", &now))
        };
        generate(include_str!("log.sql"), deltas - logged).unwrap();
        generate(include_str!("archive.sql"), deltas / 50).unwrap();
        drop(db);
        // A value that prwatch would not have written could make a command skip its work.
        Store::open_to_read(&machine.database()).unwrap().unwrap().verify().unwrap();
        machine
    }

    /// Returns a machine whose first pull request has five failing jobs, each with a log of 30 MB.
    pub fn with_long_logs() -> Self {
        let machine = Self::with_career(0);
        let line = "2020-03-02T09:00:00.1234567Z test parser::case ... \x1b[32mok\x1b[0m\n";
        let log = line.repeat(50_000_000 / line.len());
        for job in ["a", "b", "c", "d", "e"] {
            machine.server.world("github.com")[0].run(job, "FAILURE").log(&log);
        }
        machine.prwatch("check");
        machine
    }

    fn database(&self) -> PathBuf {
        self.home.path().join("prwatch.db")
    }

    /// Makes so many of the latest deltas unseen news.
    pub fn unsee(&self, deltas: i64) {
        let db = Connection::open(self.database()).unwrap();
        db.execute("UPDATE readers SET place = place - ?", [deltas]).unwrap();
    }

    pub fn forget(&self) {
        let _ = fs::remove_file(self.database());
        let _ = fs::remove_file(self.database().with_added_extension("backup"));
    }

    pub fn prwatch(&self, args: &str) -> Usage {
        self.measure([PRWATCH].into_iter().chain(args.split(' ')))
    }

    pub fn sqlite3(&self, mode: &str, query: &str) -> Usage {
        self.measure(["sqlite3", mode, self.database().to_str().unwrap(), query])
    }

    fn measure<'a>(&self, command: impl IntoIterator<Item = &'a str>) -> Usage {
        let home = self.home.path();
        let path = env::var("PATH").unwrap();
        let mut meter = Command::new(env::current_exe().unwrap());
        meter.arg(meter::FLAG).args(command).env_clear().env("HOME", home);
        meter.env("PATH", format!("{}:{path}", home.display())).env("PRWATCH_DB", self.database());
        let output = meter.env(ADDRESS_VARIABLE, &self.server.address).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }
}
