//! Databases of the released formats. Never regenerate a fixture: add another beside it.

use insta::assert_snapshot;
use prwatch::store::Store;
use rusqlite::Connection;

use crate::fake::{DAY, Fault, START, Sight, World};
use crate::rig::{FORMAT_2, FORMAT_3, FORMAT_4, FORMAT_5, Rig};

/// The columns that the views of format 2 had.
const FIRST_VIEWS: [&str; 3] = [
    "SELECT id, occurred_at, noticed_at, kind, pr, repo, number, title, url, actor, detail, source,
            host, login FROM history",
    "SELECT pr, repo, number, title, url, is_draft, opened_at, last_activity_at, host, login, turn, ci
     FROM open_prs",
    "SELECT pr, repo, number, title, url, outcome, opened_at, finished_at, hours_open, host, login
     FROM finished_prs",
];

fn restored(fixture: &str) -> Rig {
    let rig = Rig::new();
    Connection::open(&rig.setup.database).unwrap().execute_batch(fixture).unwrap();
    rig
}

/// Migrates the database with a check that learns nothing.
fn migrate(rig: &mut Rig) {
    rig.world.faults = [Some(Fault::RateLimited)].into();
    assert!(rig.check(true).is_err());
}

fn dump(rig: &Rig, queries: &[&str]) -> String {
    let rows = |query| rig.sql(&format!("{query} ORDER BY 1")).join("\n");
    Vec::from_iter(queries.iter().map(rows)).join("\n\n")
}

fn assert_views_keep_their_columns_and_rows(rig: &mut Rig, more: &[&str]) {
    let views = ["history", "open_prs", "finished_prs", "prs", "timeline", "check_failures"];
    let mut queries = Vec::new();
    for view in views.iter().chain(more) {
        let columns = rig.sql(&format!("SELECT name FROM pragma_table_info('{view}')"));
        queries.push(format!("SELECT {} FROM {view}", columns.join(", ")));
    }
    let queries = Vec::from_iter(queries.iter().map(String::as_str));
    let before = dump(rig, &queries);
    migrate(rig);
    assert_eq!(dump(rig, &queries), before);
    assert!(queries.iter().all(|query| !rig.sql(query).is_empty()));
}

#[test]
fn a_database_of_format_2_opens_whole_and_is_backed_up_first() {
    let mut rig = restored(FORMAT_2);
    let before = dump(&rig, &FIRST_VIEWS);
    migrate(&mut rig);
    assert_eq!(dump(&rig, &FIRST_VIEWS), before);
    assert_snapshot!(before + "\n\n" + &dump(&rig, &["SELECT * FROM prs"]));
    assert_eq!(rig.sql("SELECT name, place FROM readers ORDER BY 1"), ["cli|10", "cron|28"]);
    assert!(rig.setup.database.with_added_extension("backup").exists());
}

#[test]
fn a_database_of_format_3_opens_whole() {
    let mut rig = restored(FORMAT_3);
    rig.sql("CREATE VIEW mine AS SELECT pr FROM open_prs");
    assert_views_keep_their_columns_and_rows(&mut rig, &["mine"]);
}

#[test]
fn a_database_of_format_4_opens_whole() {
    let mut rig = restored(FORMAT_4);
    rig.sql("CREATE VIEW mine AS SELECT pr FROM history");
    rig.sql("CREATE VIEW broken AS SELECT * FROM a_table_that_is_gone");
    assert_views_keep_their_columns_and_rows(&mut rig, &["mine", "open_reviews"]);
    let roles = rig.sql("SELECT DISTINCT role, kind LIKE 'review%' FROM history ORDER BY 1");
    assert_eq!(roles, ["author|0", "reviewer|1"]);
    Store::open_to_read(&rig.setup.database).unwrap().unwrap().verify().unwrap();
}

#[test]
fn a_database_of_format_5_opens_whole() {
    let mut rig = restored(FORMAT_5);
    let more = ["open_reviews", "followed_prs", "reviews_given"];
    assert_views_keep_their_columns_and_rows(&mut rig, &more);
    Store::open_to_read(&rig.setup.database).unwrap().unwrap().verify().unwrap();
}

#[test]
fn after_an_upgrade_only_what_happened_since_is_news() {
    // The fixture was last checked on 16 March. Only the last comment comes after that.
    let mut world = World::new("github.com", START);
    world.open("octo/app", "Land before the first check").merge("dave");
    world.open("octo/app", "Fix a lost wakeup").wait(12 * DAY).merge("carol");
    world.open("octo/app", "Add --dry-run").close("lander[bot]").is_closed_by_commit = true;
    world.open("octo/app", "Cache templates").run("lint", "FAILURE").label("stale[bot]", "Stale");
    world.open("octo/app", "Retry uploads").open_thread("rabbit[bot]", "A nit");
    world[4].enqueue("carol").dequeue("failed_checks").mergeable = "CONFLICTING";
    world[4].comment("erin").comment("ghost").comment("erin").wait(3 * DAY).comment("carol");

    let mut rig = restored(&FORMAT_2.replace(&"c0ffee1".repeat(5), &world[3].head()));
    rig.sql("UPDATE readers SET place = (SELECT max(id) FROM deltas)");
    rig.world = world;
    let is_about_these = |line: &String| !line.starts_with("unresolved");
    assert_eq!(Vec::from_iter(rig.news().into_iter().filter(is_about_these)), ["commented 5"]);
    rig.backfill(false).unwrap();
    assert_eq!(
        rig.sql("SELECT pr, source FROM history WHERE kind = 'landed'"),
        ["octo/app#3|backfill"]
    );
    assert!(rig.news().is_empty());
}

#[test]
fn a_draft_that_becomes_ready_after_the_last_check_of_an_older_release_is_news() {
    let mut world = World::new("github.com", START);
    world.open_many(3, |pull| pull.sight = Sight::Deleted);
    world.open("octo/app", "Cache templates").toggle_draft().review("carol", "APPROVED");
    world[3].wait(20 * DAY).toggle_draft();

    let mut rig = restored(FORMAT_2);
    rig.sql(
        "UPDATE pull_requests SET is_draft = 1, memory = json_remove(memory, '$.failed_commits')",
    );
    rig.world = world;
    assert!(rig.news().contains(&"ready 4".into()));
}

#[test]
fn an_upgrade_brings_up_no_failure_that_only_the_new_queries_see() {
    let mut world = World::new("github.com", START);
    world.open_many(3, |pull| pull.sight = Sight::Deleted);
    world.open("octo/app", "Cache templates").run("lint", "FAILURE").is_from_fork = true;
    world[3].start("Broken", Some("pull_request")).suite_is(Some("STARTUP_FAILURE")).wait(20 * DAY);

    let mut rig = restored(FORMAT_2);
    rig.sql("UPDATE readers SET place = (SELECT max(id) FROM deltas)");
    rig.world = world;
    assert!(!rig.news().contains(&"ci_failed 4".into()));
    assert_eq!(rig.sql("SELECT ci FROM open_prs WHERE number = 4"), ["failing"]);
    rig.world[3].push().run("lint", "FAILURE");
    assert_eq!(rig.news(), ["ci_failed 4"]);
}

#[test]
fn the_migration_takes_time_as_a_draft_out_of_the_waits() {
    let mut rig = restored(FORMAT_3);
    let id = rig.sql("SELECT min(id) FROM archive WHERE totals IS NOT NULL").remove(0);
    rig.sql(&format!(
        "UPDATE archive SET ready_at = '2019-01-01T00:00:00Z', response_seconds = 5 * 60,
             first_response_at = '2019-01-01T00:05:00Z', finished_at = '2019-01-01T00:09:00Z'
         WHERE id = {id}"
    ));
    for (minute, kind) in
        [(1, "converted_to_draft"), (3, "ready_for_review"), (8, "converted_to_draft")]
    {
        rig.sql(&format!(
            "INSERT INTO events (pull_id, node_id, at, type, actor, role, is_review, is_gone, is_judged, act)
             VALUES ({id}, {minute}, '2019-01-01T00:0{minute}:00Z', '{kind}', 'mona', 'you', 0, 0, 1, '\"{kind}\"')"
        ));
    }
    migrate(&mut rig);
    let waits = rig.sql(&format!(
        "SELECT response_seconds, paused_seconds FROM pull_requests WHERE id = {id}"
    ));
    assert_eq!(waits, ["180|180"]);
}

#[test]
fn the_migration_drops_a_first_response_that_came_after_the_end() {
    let mut rig = restored(FORMAT_4);
    rig.sql(
        "UPDATE pull_requests SET first_response_at = '2030-01-01T00:00:00Z', response_seconds = 1
         WHERE finished_at IS NOT NULL",
    );
    migrate(&mut rig);
    let responses = "SELECT DISTINCT first_response_at FROM prs WHERE finished_at IS NOT NULL";
    assert_eq!(rig.sql(responses), [""]);
}
