//! The database as a file: whose it is, its formats, damage, and the log's guards.

use std::fs::{self, File};

use insta::assert_snapshot;
use rusqlite::Connection;

use super::sandbox::Sandbox;
use crate::rig::FORMAT_2;

fn restored() -> Sandbox {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("data")).unwrap();
    Connection::open(sandbox.database()).unwrap().execute_batch(FORMAT_2).unwrap();
    sandbox
}

#[test]
fn an_older_format_is_read_during_a_check_and_migrated_by_the_next() {
    let sandbox = restored();
    let before = fs::read(sandbox.database()).unwrap();
    let lock = File::create(sandbox.path("data/prwatch.db.lock")).unwrap();
    lock.lock().unwrap();
    assert_eq!(sandbox.json("report --offline --since 2020-03")["merged"], 2);
    assert_eq!(sandbox.json("status")["unseen"], 18);
    assert!(fs::read(sandbox.database()).unwrap() == before);
    drop(lock);

    sandbox.ok("backfill");
    assert_eq!(sandbox.sql("SELECT max(version) FROM refinery_schema_history"), ["5"]);
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&fs::metadata(sandbox.database()).unwrap()) & 0o077,
        0
    );
}

#[test]
fn the_log_cannot_be_rewritten() {
    let sandbox = Sandbox::with_pending_merge();
    let db = Connection::open(sandbox.database()).unwrap();
    let columns = sandbox.sql("SELECT name FROM pragma_table_info('deltas')").join(", ");
    for sql in [
        "UPDATE deltas SET kind = 'closed'".into(),
        "DELETE FROM deltas".into(),
        format!("REPLACE INTO deltas SELECT {columns} FROM deltas"),
        format!(
            "INSERT INTO deltas SELECT {columns} FROM deltas WHERE true ON CONFLICT DO UPDATE SET title = ''"
        ),
    ] {
        assert!(db.execute(&sql, []).unwrap_err().to_string().contains("append-only"), "{sql}");
    }
}

#[test]
fn a_check_is_one_transaction() {
    let sandbox = Sandbox::with_pending_merge();
    let tables = ["accounts", "pull_requests", "deltas", "events", "checks"];
    let dump = || tables.map(|table| sandbox.sql(&format!("SELECT * FROM {table}")));
    let before = dump();
    sandbox.sql("CREATE TRIGGER t AFTER INSERT ON checks BEGIN SELECT RAISE(ABORT, 'no'); END");
    assert_eq!((sandbox.run("check").code, dump()), (Some(1), before));
    sandbox.sql("DROP TRIGGER t");
    sandbox.assert_merge_is_still_news();
}

#[test]
fn a_corrupt_database_is_set_aside_by_check_alone() {
    let sandbox = Sandbox::with_pending_merge();
    sandbox.write("data/prwatch.db.corrupt-1", "older");
    sandbox.write("data/prwatch.db", "not a database, though long enough to be taken for one");
    for command in ["history", "status", "report", "backfill", "doctor"] {
        assert_eq!(sandbox.run(command).code, Some(1), "{command}");
    }
    assert_snapshot!(sandbox.run("check"), @"
    exit 0
    --- stdout
    Warning: The database was corrupt, and is kept as ~/data/prwatch.db.corrupt-2. It was rebuilt from the backup of 2 March 2020, and kept 2 changes of the log. You may be shown a change again.

    ✅ Merged (1):
      octo/app#1 — A change (by carol, just now)

    🆕 Newly noticed (1):
      octo/app#2 — A change (1 minute ago)
    ");
    let kept =
        |n| fs::read_to_string(sandbox.path(&format!("data/prwatch.db.corrupt-{n}"))).unwrap();
    assert!(kept(1) == "older" && kept(2).starts_with("not a database"));
}

#[test]
fn a_newer_or_foreign_database_is_left_untouched() {
    for (sql, expected) in [
        ("INSERT INTO refinery_schema_history VALUES (99, 'later', '', '')", "upgrade prwatch"),
        ("UPDATE refinery_schema_history SET name = 'initial'", "another program"),
        ("DROP TABLE refinery_schema_history", "another program"),
    ] {
        let sandbox = restored();
        sandbox.sql(sql);
        let before = fs::read(sandbox.database()).unwrap();
        for command in ["check", "backfill", "history"] {
            let run = sandbox.run(command);
            assert!(run.code == Some(1) && run.stderr.contains(expected), "{run}");
        }
        assert!(fs::read(sandbox.database()).unwrap() == before);
    }
}
