//! `schedule` on Linux, against stand-ins for systemd and cron.

#![cfg(target_os = "linux")]

use std::fs;

use super::external::installed;
use super::sandbox::Sandbox;
use crate::fake::Fault;
use crate::fake::relay::SOCKET_VARIABLE;

const ODD_DATABASE: &str = r#"my "50%" it's $HOME/prs.db"#;

fn turn_on(sandbox: &Sandbox) {
    let mut on = sandbox.prwatch("schedule on --every 15m");
    let run =
        sandbox.finish(on.env("PRWATCH_DB", sandbox.path(ODD_DATABASE)).env("GH_TOKEN", "t0ken"));
    assert_eq!(run.code, Some(0), "{run}");
}

#[test]
fn crons_entry_works_in_a_bare_environment_and_leaves_other_lines_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("crontab", "0 3 * * * backup\n");
    turn_on(&sandbox);
    turn_on(&sandbox);
    let table = fs::read_to_string(sandbox.path("crontab")).unwrap();
    let entries: Vec<_> = table.lines().filter(|line| line.contains("--notify")).collect();
    assert!(entries.len() == 1 && !table.contains("t0ken"), "{table}");

    let command = entries[0].splitn(6, ' ').last().unwrap().replace(r"\%", "%");
    let mut cron = sandbox.shell(&command);
    cron.env_clear().env("HOME", sandbox.path("")).env(SOCKET_VARIABLE, sandbox.path("socket"));
    assert_eq!(sandbox.finish(&mut cron).code, Some(0));
    let state =
        sandbox.finish(sandbox.prwatch("schedule").env("PRWATCH_DB", sandbox.path(ODD_DATABASE)));
    assert!(state.stdout.contains("15 minutes") && state.stdout.contains("last ran"), "{state}");

    sandbox.ok("schedule off");
    assert_eq!(fs::read_to_string(sandbox.path("crontab")).unwrap(), "0 3 * * * backup\n");
}

#[test]
fn a_crontab_that_cannot_be_read_is_not_replaced() {
    let sandbox = Sandbox::new();
    sandbox.install("crontab", r#"[ "$1" = -l ] || touch written; echo denied >&2; exit 1"#);
    let run = sandbox.run("schedule on");
    assert!(run.code == Some(1) && !sandbox.path("written").exists(), "{run}");
    assert_eq!(sandbox.run("schedule on --every 7m").code, Some(2));
}

#[test]
#[ignore = "needs systemd-analyze"]
fn systemd_accepts_the_units() {
    let sandbox = Sandbox::new();
    sandbox.write("has-systemd", "");
    turn_on(&sandbox);
    let folder = sandbox.path(".config/systemd/user");
    let units = ["service", "timer"].map(|it| folder.join("prwatch-schedule").with_extension(it));
    let run =
        sandbox.finish(sandbox.command(installed("systemd-analyze")).arg("verify").args(&units));
    assert!(run.code == Some(0) && !run.stderr.contains("prwatch"), "{run}");
    sandbox.ok("schedule off");
    assert!(units.iter().all(|unit| !unit.exists()));
}

#[test]
fn a_host_whose_only_login_is_a_token_is_warned_of() {
    let sandbox = Sandbox::new();
    for (host, is_warned) in [("github.com", false), ("ghe.example.com", true)] {
        sandbox.configure(&format!("hosts = ['{host}']"));
        let run = sandbox.finish(sandbox.prwatch("schedule on").env("GH_ENTERPRISE_TOKEN", "t"));
        assert_eq!(run.stderr.contains("only login"), is_warned, "{run}");
    }
}

#[test]
fn a_relative_folder_of_gh_is_made_absolute() {
    let sandbox = Sandbox::new();
    sandbox.finish(sandbox.prwatch("schedule on").env("GH_CONFIG_DIR", "gh-config"));
    let table = fs::read_to_string(sandbox.path("crontab")).unwrap();
    assert!(table.contains("GH_CONFIG_DIR=/") && table.contains("/gh-config"), "{table}");
}

#[test]
fn a_schedule_whose_checks_fail_says_so() {
    let sandbox = Sandbox::new();
    sandbox.ok("schedule on");
    sandbox.github().outage = Some(Fault::RateLimited);
    sandbox.run("check --quiet --notify --reader notify");
    assert!(sandbox.ok("schedule").contains("has failed since"));
}
