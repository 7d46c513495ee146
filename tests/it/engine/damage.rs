//! Backups, and recovery from damage.

use std::fs;
use std::path::PathBuf;

use prwatch::args::Filter;
use prwatch::store::Store;
use prwatch::warning::Warning;

use crate::fake::{DAY, Fault};
use crate::rig::Rig;

const PAGE: usize = 4096;
const CHANGES: &str = "SELECT node_id, kind, cause_id FROM deltas";
const LOG: &str = "SELECT id, node_id, kind, cause_id FROM deltas WHERE source = 'check'";

/// Returns a rig whose log spans several pages, with a backup that lacks the later half of it.
fn lived_in() -> Rig {
    let mut rig = Rig::watching(12);
    for _ in 0..4 {
        rig.world.pulls.iter_mut().for_each(|pull| _ = pull.comment("carol"));
    }
    rig.world[0].merge("carol");
    rig.world[1].close("carol");
    rig.world[2].run("test", "FAILURE").mergeable = "CONFLICTING";
    rig.world[3].review("carol", "APPROVED");
    rig.world.wait(DAY);
    assert_eq!(rig.news().len(), 53);
    rig.world.wait(DAY);
    rig
}

fn beside(rig: &Rig, suffix: &str) -> PathBuf {
    rig.setup.database.with_added_extension(suffix)
}

/// Checks, and returns the news as `kind number` lines, and whether there was a recovery.
fn check(rig: &mut Rig) -> (Vec<String>, bool) {
    let news = rig.check(true).unwrap();
    let deltas = news.unseen.deltas.iter().map(|it| format!("{} {}", it.kind, it.key.number));
    (deltas.collect(), news.warnings.iter().any(|it| matches!(it, Warning::Recovered(_))))
}

/// Lets `damage` edit the file, and then checks. Whatever was lost is logged again, and only once.
fn survives(rig: &mut Rig, case: &str, damage: impl FnOnce(&mut Vec<u8>)) -> bool {
    let mut expected = rig.sql(CHANGES);
    expected.push("PR_5|merged|".into());
    let files = ["", ".backup"].map(|suffix| format!("{}{suffix}", rig.setup.database.display()));
    let sound = files.each_ref().map(|file| fs::read(file).unwrap());
    let mut damaged = sound[0].clone();
    damage(&mut damaged);
    fs::write(&files[0], damaged).unwrap();

    let (news, has_recovered) = check(rig);
    assert!(news.contains(&"merged 6".into()), "{case}: {news:?}");
    assert_eq!(check(rig), (vec![], false), "{case}");
    let mut changes = rig.sql(CHANGES);
    changes.sort();
    expected.sort();
    assert_eq!(changes, expected, "{case}");
    for (file, bytes) in files.iter().zip(sound) {
        fs::write(file, bytes).unwrap();
    }
    has_recovered
}

#[test]
fn damage_to_any_page_loses_no_change_and_repeats_none() {
    let mut rig = lived_in();
    rig.world[5].merge("carol");
    let free = rig.sql("PRAGMA freelist_count")[0].parse::<usize>().unwrap();
    let pages = rig.sql("PRAGMA page_count")[0].parse::<usize>().unwrap();
    let mut recoveries = 0;
    for page in 0..pages {
        // The noise is seeded by the page's number.
        let noise = (0..PAGE).map(|offset| (((offset + page) * 2_654_435_761) >> 7) as u8);
        let damage = |file: &mut Vec<u8>| drop(file.splice(page * PAGE..(page + 1) * PAGE, noise));
        recoveries += usize::from(survives(&mut rig, &format!("page {page}"), damage));
    }
    assert!(recoveries >= pages - free, "{recoveries} of {pages}");
}

#[test]
fn a_flipped_bit_in_the_schema_or_the_record_of_migrations_is_damage() {
    let mut rig = lived_in();
    rig.world[5].merge("carol");
    let checksum = rig.sql("SELECT checksum FROM refinery_schema_history").remove(1);
    for text in
        ["first_approval_at", "cause_id", "deltas_by_time", "create_prwatch", "checksum", &checksum]
    {
        for bit in [1, 128] {
            let flip = |file: &mut Vec<u8>| {
                while let Some(at) = file.windows(text.len()).position(|it| it == text.as_bytes()) {
                    file[at] ^= bit;
                }
            };
            assert!(survives(&mut rig, &format!("{text} ^ {bit}"), flip), "{text} ^ {bit}");
        }
    }
}

#[test]
fn no_flipped_bit_causes_a_panic() {
    let mut rig = lived_in();
    let sound = fs::read(&rig.setup.database).unwrap();
    let backup = fs::read(beside(&rig, "backup")).unwrap();
    let used: Vec<_> = (0..sound.len()).filter(|at| sound[*at] != 0).collect();
    for (trial, at) in used.iter().step_by(used.len() / 60).enumerate() {
        let mut damaged = sound.clone();
        damaged[*at] ^= 1 << (trial % 8);
        fs::write(&rig.setup.database, damaged).unwrap();
        fs::write(beside(&rig, "backup"), &backup).unwrap();
        assert!(rig.check(true).is_ok(), "byte {at}");
    }
}

#[test]
fn what_the_user_added_is_no_damage_and_outlives_a_recovery() {
    let mut rig = lived_in();
    rig.sql("CREATE INDEX mine ON deltas (kind)");
    rig.age_backup();
    assert_eq!(check(&mut rig), (vec![], false));
    fs::write(&rig.setup.database, "").unwrap();
    assert_eq!(check(&mut rig), (vec![], true));
    assert_eq!(rig.sql("SELECT count(*) FROM sqlite_schema WHERE name = 'mine'"), ["1"]);
}

#[test]
fn without_a_backup_the_deltas_that_can_be_read_are_kept() {
    let mut rig = lived_in();
    let log = rig.sql(LOG);
    fs::remove_file(beside(&rig, "backup")).unwrap();
    rig.sql("UPDATE pull_requests SET opened_at = 'noon'");
    assert_eq!(check(&mut rig), (vec![], true));
    assert_eq!(rig.sql(LOG), log);
}

#[test]
fn two_recoveries_give_out_no_id_twice() {
    let mut rig = Rig::watching(1);
    for first_new_id in ["1000002", "2000002"] {
        fs::write(&rig.setup.database, "").unwrap();
        rig.world[0].comment("carol");
        rig.news();
        assert_eq!(rig.sql("SELECT min(id) FROM deltas WHERE kind <> 'new'"), [first_new_id]);
    }
}

#[test]
fn a_backup_with_deltas_that_the_database_lacks_is_kept() {
    let mut rig = Rig::watching(1);
    let earlier = fs::read(&rig.setup.database).unwrap();
    rig.world[0].comment("carol").wait(60);
    rig.age_backup();
    rig.news();
    let backup = fs::read(beside(&rig, "backup")).unwrap();
    fs::write(&rig.setup.database, earlier).unwrap();
    rig.world.wait(60);
    rig.age_backup();
    rig.news();
    assert!(fs::read(beside(&rig, "backup-1")).unwrap() == backup);
}

#[test]
fn a_value_that_cannot_be_read_is_damage() {
    for damage in ["pull_requests SET memory = '{#'", "accounts SET checked_at = 'noon'"] {
        let mut rig = lived_in();
        let log = rig.sql(LOG);
        rig.sql(&format!("UPDATE {damage} WHERE rowid = 1"));
        assert_eq!(check(&mut rig), (vec![], true), "{damage}");
        assert_eq!(rig.sql(LOG), log);
    }
}

#[test]
fn an_empty_file_is_rebuilt_from_the_backup_and_repeats_nothing() {
    let mut rig = lived_in();
    rig.age_backup();
    rig.news();
    let log = rig.sql(LOG);
    fs::write(&rig.setup.database, "").unwrap();
    assert_eq!(check(&mut rig), (vec![], true));
    assert_eq!(rig.sql(LOG), log);
}

#[test]
fn news_that_was_waiting_survives_and_so_does_the_warning() {
    let mut rig = lived_in();
    rig.world[5].merge("carol");
    rig.check(false).unwrap();
    let mut damaged = fs::read(&rig.setup.database).unwrap();
    let column = b"first_approval_at";
    while let Some(at) = damaged.windows(column.len()).position(|it| it == column) {
        damaged[at] ^= 1;
    }
    fs::write(&rig.setup.database, damaged).unwrap();
    rig.world.faults = [Some(Fault::RateLimited)].into();
    assert!(rig.check(true).is_err());
    assert_eq!(check(&mut rig), (vec!["merged 6".into()], true));
}

#[test]
fn a_missing_file_is_rebuilt_from_its_backup() {
    let mut rig = lived_in();
    rig.age_backup();
    rig.news();
    let log = rig.sql(LOG);
    fs::remove_file(&rig.setup.database).unwrap();
    assert!(rig.news()[0].contains("To start afresh"));
    assert_eq!(rig.sql(LOG), log);
}

#[test]
fn a_recovery_keeps_the_snoozes_and_failed_checks_as_they_last_were() {
    let mut rig = Rig::watching(2);
    let [first, second] = ["1", "2"].map(|name| name.parse().unwrap());
    rig.run(|engine| engine.snooze(&first, None)).unwrap();
    rig.age_backup();
    rig.news();
    rig.run(|engine| engine.wake(&first).and(engine.snooze(&second, None))).unwrap();
    rig.world.open("octo/app", "After the backup").run("lint", "FAILURE");
    rig.news();
    rig.world[2].push();

    rig.sql("UPDATE checks SET checked_at = 'noon'");
    assert!(check(&mut rig).1);
    assert_eq!(rig.sql("SELECT node_id FROM snoozes"), ["PR_1"]);
    assert_eq!(rig.sql("SELECT pr, name FROM check_failures"), ["octo/app#3|lint"]);
}

#[test]
fn the_next_check_repairs_what_another_command_found_damaged_whatever_the_size() {
    for padding in [0, 3 << 20] {
        let mut rig = lived_in();
        rig.sql(&format!("UPDATE checks SET warning = printf('%{padding}s', '') WHERE id = 1"));
        rig.sql("UPDATE pull_requests SET opened_at = 'noon' WHERE number = 1");
        let report = |rig: &Rig| {
            let store = Store::open_to_read(&rig.setup.database).unwrap().unwrap();
            store.finished(&Filter::default()).map(|pulls| pulls.len())
        };
        assert!(report(&rig).unwrap_err().problem.is_damage());
        assert_eq!(check(&mut rig), (vec![], true), "padding {padding}");
        assert_eq!(check(&mut rig), (vec![], false));
        assert_eq!(report(&rig).unwrap(), 2);
        assert!(!beside(&rig, "suspect").exists());
    }
}
