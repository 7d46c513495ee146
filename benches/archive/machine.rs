//! A user with a fake GitHub and a generated past.

use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use rusqlite::Connection;
use tempfile::TempDir;

use crate::fake::relay::SOCKET_VARIABLE;
use crate::fake::{DAY, Server, World};
use crate::meter::{self, Usage};

const PRWATCH: &str = env!("CARGO_BIN_EXE_prwatch");

/// Ten years of deltas, five to a pull request, over 200 repositories. Each happened up to three
/// days before it was noticed, so the order of time is not that of the ids.
const GENERATE: &str = "
    WITH RECURSIVE
    counter(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counter WHERE n + 1 < ?1),
    timed(n, noticed, occurred) AS (
        SELECT n, strftime('%FT%TZ', ?2 - (?1 - n) * 315360000 / ?1, 'unixepoch'),
                  strftime('%FT%TZ', ?2 - (?1 - n) * 315360000 / ?1 - n * 7919 % 259200, 'unixepoch')
        FROM counter
    )
    INSERT INTO deltas (account_id, node_id, repository_id, number, title, opened_at, updated_at,
                        kind, source, occurred_at, noticed_at, actor, detail, cause_id, anchor)
    SELECT 1, printf('PR_kwDO%010d', n / 5), n / 5 % 200 + 1, n / 5 + 1000,
           'Retry uploads after a connection reset, part ' || (n / 5), occurred, occurred,
           '[\"new\", \"commented\", \"ci_failed\", \"approved\", \"merged\"]' ->> (n % 5),
           'check', occurred, noticed, iif(n % 5 IN (0, 2), NULL, 'carol'),
           iif(n % 5 = 2, 'lint, test', NULL), iif(n % 5 IN (1, 3), 'IC_kwDO' || n, NULL),
           iif(n % 5 IN (1, 3), '#issuecomment-' || n, NULL)
    FROM timed";

/// Ten years of merged pull requests over 200 repositories, each with 50 events. A tenth have a
/// check that failed.
const GENERATE_ARCHIVE: &str = "
    WITH RECURSIVE
    counter(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counter WHERE n + 1 < :count),
    timed(n, opened, answered, merged) AS (
        SELECT n, strftime('%FT%TZ', 'now', -((:count - n) * 315360000 / :count + 999999) || ' seconds'),
                  strftime('%FT%TZ', 'now', -((:count - n) * 315360000 / :count + 899999) || ' seconds'),
                  strftime('%FT%TZ', 'now', -((:count - n) * 315360000 / :count + n * 7919 % 800000) || ' seconds')
        FROM counter
    )
    INSERT INTO archive (account_id, node_id, repository_id, number, title, state, opened_at,
                         updated_at, finished_at, outcome, outcome_at, ready_at, first_response_at,
                         response_seconds, additions, deletions, totals)
    SELECT 1, printf('PR_kwDO%010d', n), n % 200 + 1, n + 1000,
           'Retry uploads after a connection reset, part ' || n, 'merged', opened, merged, merged,
           'merged', merged, opened, answered, 100000, n % 300, n % 70,
           (SELECT totals FROM archive WHERE totals IS NOT NULL)
    FROM timed;

    WITH RECURSIVE counter(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counter WHERE n < 49)
    INSERT INTO events (pull_id, node_id, at, type, actor, role, detail, is_review, is_gone,
                        is_judged, act)
    SELECT id, printf('IC_kwDO%08d%02d', id, n), iif(n = 0, opened_at, first_response_at),
           iif(n = 0, 'review_requested', 'commented'), iif(n = 0, 'mona', 'reviewer-' || (id % 40)),
           iif(n = 0, 'you', 'person'), iif(n = 0, 'reviewer-' || (id % 40), NULL), n % 10 = 1, 0, 1,
           (SELECT act FROM events WHERE type = 'commented')
    FROM archive CROSS JOIN counter WHERE number >= 1000;

    INSERT INTO failed_checks (pull_id, commit_oid, name, failed_at, passed_on_rerun)
    SELECT id, printf('%040x', id), 'test', opened_at, id % 20 = 0 FROM archive WHERE id % 10 = 0";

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
        Self { server: Server::start(&home.path().join("socket"), [world]), home }
    }

    /// Returns a machine whose log has so many deltas, all seen, and whose archive as many events.
    pub fn with_past(deltas: i64) -> Self {
        let machine = Self::with_career(200);
        machine.prwatch("check");
        let db = Connection::open(machine.database()).unwrap();
        let logged: i64 =
            db.query_one("SELECT count(*) FROM deltas", [], |row| row.get(0)).unwrap();
        db.execute(GENERATE, (deltas - logged, machine.server.world("github.com").now())).unwrap();
        db.execute_batch(&GENERATE_ARCHIVE.replace(":count", &(deltas / 50).to_string())).unwrap();
        db.execute_batch(
            "UPDATE readers SET place = (SELECT max(id) FROM deltas);
             UPDATE accounts SET covered_since = '2000-01-01T00:00:00Z'",
        )
        .unwrap();
        machine
    }

    fn database(&self) -> PathBuf {
        self.home.path().join("prwatch.db")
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
        let output = meter.env(SOCKET_VARIABLE, home.join("socket")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }
}
