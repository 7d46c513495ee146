//! Kills, signals, a full disk, a read-only folder and the stated limits.

use std::fs::{self, Permissions};
use std::io::Read;
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, geteuid};

use super::sandbox::{Run, Sandbox};
use crate::fake::Fault;

pub fn signal(child: &Child, signal: Signal) {
    kill(Pid::from_raw(child.id().try_into().unwrap()), signal).unwrap();
}

#[test]
fn a_kill_during_any_request_loses_nothing_and_blocks_no_reader() {
    let sandbox = Sandbox::with_pending_merge();
    for answered in 0..2 {
        sandbox.github().faults = vec![None; answered].into();
        let (mut check, _gh) = sandbox.start_hanging_check();
        assert_eq!(sandbox.json("history").as_array().unwrap().len(), 2);
        assert_eq!(sandbox.json("status")["open"].as_array().unwrap().len(), 2);
        check.kill().unwrap();
        check.wait().unwrap();
    }
    sandbox.assert_merge_is_still_news();
}

#[test]
fn an_interrupt_ends_gh_too() {
    let sandbox = Sandbox::with_pending_merge();
    for interrupt in [Signal::SIGINT, Signal::SIGTERM] {
        let (mut check, assert_gh_ends) = sandbox.start_hanging_check();
        signal(&check, interrupt);
        assert_eq!(check.wait().unwrap().signal(), Some(interrupt as i32));
        assert_gh_ends();
    }
    sandbox.assert_merge_is_still_news();
}

/// Runs a first check, and a later one, under ever larger caps on the size of a file, so that
/// the write that fails comes ever later. `prelude` decides what failing means.
fn survives_every_failing_write(prelude: &str, is_expected: impl Fn(&Run) -> bool) {
    for is_first in [true, false] {
        for blocks in (0..).step_by(24) {
            let sandbox = if is_first { Sandbox::new() } else { Sandbox::with_pending_merge() };
            sandbox.github().open("octo/lib", "The latest");
            let script = format!("{prelude} ulimit -c 0; ulimit -f {blocks}; exec prwatch check");
            let capped = sandbox.finish(&mut sandbox.shell(&script));
            if capped.code == Some(0) {
                assert!(blocks > 50, "the cap never got in the way");
                break;
            }
            assert!(is_expected(&capped), "{capped}");

            let shown = capped.stdout + &sandbox.ok("check");
            assert!(shown.contains("The latest") && (is_first || shown.contains("Merged")));
            assert!(!shown.contains("corrupt"), "{shown}");
            assert_eq!(
                sandbox.sql("SELECT count(*) FROM history"),
                [if is_first { "1" } else { "4" }]
            );
        }
    }
}

#[test]
fn a_kill_during_any_write_loses_nothing() {
    survives_every_failing_write("", |run| run.code.is_none());
}

#[test]
fn a_full_disk_at_any_write_loses_nothing() {
    let says_why = |run: &Run| run.code == Some(1) && run.stderr.contains("disk has room");
    survives_every_failing_write("trap '' XFSZ;", says_why);
}

#[test]
fn a_full_disk_can_be_read() {
    let sandbox = Sandbox::with_pending_merge();
    let run = sandbox.finish(&mut sandbox.shell("trap '' XFSZ; ulimit -f 0; exec prwatch history"));
    assert_eq!(run.stdout.matches("newly noticed").count(), 2, "{run}");
}

#[test]
fn a_read_only_folder_can_be_read_and_loses_nothing() {
    const NOBODY: u32 = 65_534;
    let sandbox = Sandbox::with_pending_merge();
    let set_mode =
        |path, mode| fs::set_permissions(sandbox.path(path), Permissions::from_mode(mode));
    // Permissions do not bind root, so another user runs a copy that they can reach.
    let is_root = geteuid().is_root();
    assert!(sandbox.shell("cp bin/prwatch copy").status().unwrap().success());
    if is_root {
        for path in ["", "data", "data/prwatch.db", "data/prwatch.db.lock"] {
            chown(sandbox.path(path), Some(NOBODY), None).unwrap();
        }
    }
    let run = |args: &[&str]| {
        let mut command = sandbox.command(sandbox.path("copy"));
        if is_root {
            command.uid(NOBODY);
        }
        sandbox.finish(command.args(args))
    };

    set_mode("data", 0o500).unwrap();
    let check = run(&["check"]);
    let history = run(&["history"]);
    set_mode("data", 0o700).unwrap();
    assert!(check.code == Some(1) && check.stderr.contains("may write"), "{check}");
    assert_eq!(history.stdout.matches("newly noticed").count(), 2, "{history}");
    sandbox.assert_merge_is_still_news();
}

#[test]
fn each_limit_is_refused_within_a_cap_on_memory_and_time() {
    let sandbox = Sandbox::new();
    sandbox.install("gh", "exec yes");
    for (script, code, expected) in [
        ("prwatch check --config /dev/zero", 2, "limit of 1 MiB"),
        ("prwatch check", 1, "limit of 64 MiB"),
        ("head -c 500000000 /dev/zero | prwatch mcp", 0, "limit of 1 MiB"),
    ] {
        let run = sandbox
            .finish(&mut sandbox.shell(&format!("ulimit -d 300000; ulimit -t 20; {script}")));
        assert!(run.code == Some(code) && run.to_string().contains(expected), "{script}\n{run}");
    }
}

#[test]
fn a_secondary_rate_limit_is_waited_out_through_gh() {
    let sandbox = Sandbox::with_pending_merge();
    sandbox.github().faults = [Some(Fault::Throttled(1)), Some(Fault::CutShort)].into();
    sandbox.assert_merge_is_still_news();
}

#[test]
fn a_recovery_survives_a_kill_or_a_full_disk_at_any_write() {
    for prelude in ["", "trap '' XFSZ;"] {
        for blocks in (0..).step_by(24) {
            let sandbox = Sandbox::with_pending_merge();
            sandbox.ok("check --reader cron");
            let mut damaged = fs::read(sandbox.database()).unwrap();
            damaged[..100].fill(0);
            sandbox.write("data/prwatch.db", damaged);
            let script = format!("{prelude} ulimit -c 0; ulimit -f {blocks}; exec prwatch check");
            let capped = sandbox.finish(&mut sandbox.shell(&script));

            let shown = capped.to_string() + &sandbox.ok("check");
            assert!(shown.contains("corrupt-") && shown.contains("Merged"), "{shown}");
            assert_eq!(
                sandbox.sql("SELECT kind FROM history ORDER BY id"),
                ["new", "new", "merged"]
            );
            if capped.code == Some(0) {
                break;
            }
        }
    }
}

#[test]
fn a_reader_that_stops_reading_holds_up_no_other() {
    let sandbox = Sandbox::new();
    sandbox.github().open_many(60, |pull| pull.title = "long ".repeat(500));
    let mut slow = sandbox.prwatch("check").stdout(Stdio::piped()).spawn().unwrap();
    slow.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    sandbox.github()[0].merge("carol");
    assert_eq!(sandbox.news("--reader cron").last().unwrap(), "merged octo/app#1");
    slow.kill().unwrap();
    slow.wait().unwrap();
    assert_eq!(sandbox.news("").len(), 61);
}
