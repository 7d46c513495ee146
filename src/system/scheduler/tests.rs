//! Each scheduler against a stand-in for its tool, with paths that hold spaces, quotes and `%`.

use std::cell::RefCell;
use std::process::ExitStatus;

use crate::testing::seeded;
use proptest::prelude::*;

use super::*;

fn entry(minutes: u32) -> Entry {
    Entry {
        command: ["/opt/it's 100%/prwatch", "check", "--db", "/a b/$HOME & <é>/prs.db"]
            .map(Into::into)
            .into(),
        environment: vec![("PATH", "/my %tools:/usr/bin".into())],
        every: Interval::from_minutes(minutes).unwrap(),
        first_minute: 3,
    }
}

/// Turns the scheduler on twice and then off. Returns the files and calls of the second time.
fn lifecycle(scheduler: Scheduler) -> String {
    let home = tempfile::tempdir().unwrap();
    let crontab = RefCell::new(b"0 9 * * 1 echo standup\n".to_vec());
    let seen = RefCell::new(String::new());
    let run = |program: &str, args: &[&str], input: Vec<u8>| {
        *seen.borrow_mut() +=
            &format!("$ {program} {}\n{}", args.join(" "), String::from_utf8_lossy(&input));
        let stdout = match (program, args) {
            ("crontab", ["-l"]) => crontab.borrow().clone(),
            ("crontab", _) => crontab.replace(input),
            ("schtasks", [.., "/XML", file]) => {
                *seen.borrow_mut() += &fs::read_to_string(file).unwrap();
                Vec::new()
            }
            _ => b"501\n".into(),
        };
        Ok(Exited { status: ExitStatus::default(), stdout, stderr: String::new() })
    };
    let machine =
        Machine { home: home.path().into(), config_folder: home.path().into(), run: &run };
    let backend = backend(scheduler);
    let interval =
        || backend.read(&machine).unwrap().map(|text| interval_in(&text).unwrap().minutes());

    assert_eq!(interval(), None);
    backend.install(&entry(10), &machine).unwrap();
    seen.take();
    backend.install(&entry(20), &machine).unwrap();
    let mut text = seen.take();
    assert_eq!(interval(), Some(20));
    let files = |folder| {
        let entries = fs::read_dir(home.path().join(folder)).into_iter().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        paths
    };
    let folders = ["systemd/user", "Library/LaunchAgents", "prwatch"];
    text.extend(folders.into_iter().flat_map(files).map(|path| fs::read_to_string(path).unwrap()));

    backend.remove(&machine).unwrap();
    assert_eq!((interval(), folders.into_iter().flat_map(files).count()), (None, 0));
    assert_eq!(*crontab.borrow(), b"0 9 * * 1 echo standup\n");
    text.replace(home.path().to_str().unwrap(), "~").replace('\r', "")
}

/// The snapshots hold Unix paths.
#[cfg(unix)]
#[test]
fn each_scheduler_gets_one_entry_and_is_left_as_it_was() {
    for scheduler in
        [Scheduler::Systemd, Scheduler::Cron, Scheduler::Launchd, Scheduler::TaskScheduler]
    {
        insta::assert_snapshot!(format!("{scheduler:?}").to_lowercase(), lifecycle(scheduler));
    }
}

#[test]
fn the_task_schedulers_script_doubles_each_percent_sign() {
    assert!(lifecycle(Scheduler::TaskScheduler).contains(r#""/opt/it's 100%%/prwatch" "check""#));
}

#[test]
fn an_interval_divides_an_hour() {
    let minutes = |text: &str| text.parse::<Interval>().ok().map(Interval::minutes);
    assert_eq!(["5m", "1H", "120s"].map(minutes), [Some(5), Some(60), Some(2)]);
    assert_eq!(["7m", "90s", "2h", "0m", "10"].map(minutes), [None; 5]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn cron_and_then_the_shell_read_a_word_back(text in "[a%'\\\\\" $]{1,10}") {
        let written = cron::word(&text);
        prop_assert!(!written.contains(r"\\"));
        prop_assert_eq!(written.matches('%').count(), written.matches(r"\%").count());
        prop_assert_eq!(shlex::split(&written.replace(r"\%", "%")), Some(vec![text]));
    }
}
