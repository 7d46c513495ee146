//! Backups, and recovery from damage.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use prwatch::args::Filter;
use prwatch::engine::Warning;
use prwatch::store::Store;

use crate::fake::{DAY, Fault};
use crate::rig::Rig;

const PAGE: usize = 4096;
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

#[test]
fn damage_to_any_page_costs_at_most_that_page_and_repeats_nothing() {
    let mut rig = lived_in();
    let before = BTreeSet::from_iter(rig.sql(LOG));
    let sound = fs::read(&rig.setup.database).unwrap();
    let backup = fs::read(beside(&rig, "backup")).unwrap();
    let pages =
        rig.sql("SELECT pageno, ncell FROM dbstat WHERE name = 'deltas' AND pagetype = 'leaf'");
    assert!(pages.len() > 2);
    rig.world[5].merge("carol");

    for page in 0..sound.len() / PAGE {
        let mut damaged = sound.clone();
        // The noise is seeded by the page's number.
        let noise = (0..PAGE).map(|offset| (((offset + page) * 2_654_435_761) >> 7) as u8);
        damaged.splice(page * PAGE..(page + 1) * PAGE, noise);
        fs::write(&rig.setup.database, damaged).unwrap();
        fs::write(beside(&rig, "backup"), &backup).unwrap();

        assert_eq!(check(&mut rig), (vec!["merged 6".into()], true), "page {page}");
        assert_eq!(check(&mut rig), (vec![], false), "page {page}");
        let after = BTreeSet::from_iter(rig.sql(LOG));
        let on_page = pages.iter().find_map(|row| row.strip_prefix(&format!("{}|", page + 1)));
        let allowed = on_page.map_or(0, |cells| cells.parse().unwrap());
        assert!(before.difference(&after).count() <= allowed, "page {page}");
        assert_eq!(after.difference(&before).count(), 1, "page {page}");
        let outcomes = "SELECT number, outcome FROM finished_prs ORDER BY 1";
        assert_eq!(rig.sql(outcomes), ["1|merged", "2|closed", "6|merged"], "page {page}");
    }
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
    rig.sql("UPDATE housekeeping SET backed_up_at = '2000-01-01T00:00:00Z'");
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
    damaged[..100].fill(0);
    fs::write(&rig.setup.database, damaged).unwrap();
    rig.world.faults = [Some(Fault::RateLimited)].into();
    assert!(rig.check(true).is_err());
    assert_eq!(check(&mut rig), (vec!["merged 6".into()], true));
}

#[test]
fn a_new_database_keeps_the_old_backup() {
    let mut rig = lived_in();
    let backup = fs::read(beside(&rig, "backup")).unwrap();
    fs::remove_file(&rig.setup.database).unwrap();
    rig.news();
    assert!(fs::read(beside(&rig, "backup-1")).unwrap() == backup);
}

#[test]
fn the_next_check_repairs_what_another_command_found_damaged_whatever_the_size() {
    for padding in [0, 3 << 20] {
        let mut rig = lived_in();
        rig.sql(&format!("UPDATE checks SET warning = printf('%{padding}s', '') WHERE id = 1"));
        rig.sql("UPDATE archive SET opened_at = 'noon' WHERE number = 1");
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
