//! Each scheduler against a stand-in for its tool, with paths that hold spaces, quotes and `%`.

use std::cell::{Cell, RefCell};
use std::fs;
use std::process::ExitStatus;

use crate::pull::Timestamp;
use crate::query::{ScheduleRecord, Trouble};
use crate::testing::seeded;
use chrono::TimeDelta;
use proptest::prelude::*;

use super::*;

fn entry(minutes: u32) -> Entry {
    Entry {
        command: ["/opt/it's 100%/prwatch", "check", "--db", "/a b/$HOME & <é>/prs.db"]
            .map(Into::into)
            .into(),
        environment: vec![("PATH", "/my %tools:/usr/bin".into())],
        every: Interval::from_minutes(minutes).unwrap(),
        withheld: Vec::new(),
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
    let folders = [".config/systemd/user", "Library/LaunchAgents", "prwatch"];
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
fn the_task_scheduler_runs_no_hidden_shell() {
    let text = lifecycle(Scheduler::TaskScheduler);
    assert!(text.contains("prwatch\" schedule run") && !text.contains("cmd"), "{text}");
}

#[cfg(unix)]
#[test]
fn the_saved_task_runs_with_its_variables() {
    with_refusals(|machine, _| {
        let command = ["/bin/sh", "-c", "test \"$GH_HOST\" = '100% mine'"].map(Into::into).into();
        let entry =
            Entry { command, environment: vec![("GH_HOST", "100% mine".into())], ..entry(10) };
        backend(Scheduler::TaskScheduler).install(&entry, machine).unwrap();
        assert_eq!(machine.run_task().unwrap(), Exit::Complete);
    });
}

/// Runs `work` on a machine whose tools refuse to take an entry as often as `refusals` says.
fn with_refusals(work: impl Fn(&Machine, &Cell<u32>)) {
    let home = tempfile::tempdir().unwrap();
    let refusals = Cell::new(0);
    let run = |_: &str, args: &[&str], _| {
        if ["enable", "bootstrap", "/Create"].iter().any(|verb| args.contains(verb))
            && refusals.get() > 0
        {
            refusals.update(|left| left - 1);
            return Err(ChildError::TooLarge);
        }
        Ok(Exited { status: ExitStatus::default(), stdout: Vec::new(), stderr: String::new() })
    };
    work(
        &Machine { home: home.path().into(), config_folder: home.path().into(), run: &run },
        &refusals,
    );
}

#[test]
fn a_failed_turning_on_leaves_what_was_there() {
    for (scheduler, attempts) in
        [(Scheduler::Systemd, 1), (Scheduler::Launchd, 5), (Scheduler::TaskScheduler, 1)]
    {
        with_refusals(|machine, refusals| {
            let backend = backend(scheduler);
            backend.install(&entry(10), machine).unwrap();
            let before = backend.read(machine).unwrap();
            refusals.set(attempts);
            assert!(backend.install(&entry(20), machine).is_err());
            assert_eq!(backend.read(machine).unwrap(), before);
        });
    }
}

#[test]
fn launchd_is_asked_again_while_the_old_agent_is_still_going() {
    with_refusals(|machine, refusals| {
        refusals.set(2);
        backend(Scheduler::Launchd).install(&entry(10), machine).unwrap();
    });
}

#[cfg(windows)]
#[test]
fn a_script_that_another_process_holds_open_is_named_and_left_as_it_was() {
    use std::os::windows::fs::OpenOptionsExt;
    with_refusals(|machine, _| {
        let backend = backend(Scheduler::TaskScheduler);
        backend.install(&entry(10), machine).unwrap();
        let script = machine.config_folder.join("prwatch/schedule-task.json");
        let held = fs::File::options().read(true).share_mode(0).open(script).unwrap();
        let Err(Error::System { cause, hint }) = backend.install(&entry(20), machine) else {
            panic!("expected a failure")
        };
        assert!(
            cause.contains("schedule-task.json") && hint.contains("holds the file open"),
            "{cause}"
        );
        drop(held);
        assert!(backend.read(machine).unwrap().unwrap().contains("every 10 min"));
    });
}

#[test]
fn a_schedule_has_stopped_once_it_has_missed_three_runs() {
    let start = Timestamp::MIN;
    let record = ScheduleRecord {
        program: "prwatch".into(),
        database: "a.db".into(),
        minutes: 10,
        since: start,
        last_run_at: None,
        failure: None,
    };
    let after = |minutes| record.trouble(true, start + TimeDelta::minutes(minutes));
    assert_eq!([after(29), after(31)], [None, Some(Trouble::NotRunSince(start))]);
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
        // BusyBox passes the backslash on to the shell.
for command in [written.replace(r"\%", "%"), written] { prop_assert_eq!(shlex::split(&command), Some(vec![text.clone()])); }
    }
}
