//! `schedule` on Linux, against stand-ins for systemd and cron.

#![cfg(target_os = "linux")]

use std::fs;

use super::external::installed;
use super::sandbox::{ENTERPRISE, Sandbox};
use crate::fake::Fault;
use crate::fake::relay::ADDRESS_VARIABLE;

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
    cron.env_clear().env("HOME", sandbox.path("")).env(ADDRESS_VARIABLE, &sandbox.server.address);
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

const SCHEDULED: &str = "check --quiet --notify --reader notify";

/// Every command that could tell of trouble does, or with `None` none does.
fn assert_trouble(sandbox: &Sandbox, cause: Option<&str>) {
    for command in ["schedule", "doctor", "status"] {
        let run = sandbox.run(command);
        let code = i32::from(cause.is_some() && command != "status");
        assert!(
            run.code == Some(code) && run.stdout.contains(cause.unwrap_or("")),
            "{command}: {run}"
        );
    }
    assert_eq!(sandbox.ok("status --short").contains('❗'), cause.is_some());
}

fn scheduled() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.start_github_ago(0);
    sandbox.github().open("octo/app", "A change");
    sandbox.ok("schedule on --every 1h");
    sandbox.ok(SCHEDULED);
    sandbox
}

#[test]
fn a_failed_run_shows_everywhere_until_one_works() {
    let sandbox = scheduled();
    assert_trouble(&sandbox, None);
    sandbox.configure("stale_dayz = 3");
    sandbox.run(SCHEDULED);
    sandbox.configure("notify_command = ['false']");
    assert_trouble(&sandbox, Some("`stale_dayz` is not a key"));

    sandbox.github().faults.push_back(Some(Fault::BadCredentials));
    sandbox.run(SCHEDULED);
    assert_trouble(&sandbox, Some("gh auth login"));

    sandbox.github()[0].comment("carol");
    sandbox.run(SCHEDULED);
    assert_trouble(&sandbox, Some("`notify_command` false failed"));
    sandbox.configure("notify_command = ['true']");
    sandbox.ok(SCHEDULED);
    assert_trouble(&sandbox, None);
}

#[test]
fn off_and_on_start_with_a_clean_record() {
    let sandbox = scheduled();
    for command in ["schedule on", "schedule off"] {
        sandbox.github().faults.push_back(Some(Fault::RateLimited));
        sandbox.run(SCHEDULED);
        assert_trouble(&sandbox, Some("rate limit"));
        sandbox.ok(command);
        assert_trouble(&sandbox, None);
    }
    sandbox.github().faults.push_back(Some(Fault::RateLimited));
    sandbox.run(SCHEDULED);
    assert_trouble(&sandbox, None);
}

#[test]
fn a_program_that_is_gone_is_named() {
    let sandbox = scheduled();
    fs::remove_file(sandbox.path("bin/prwatch")).unwrap();
    assert_trouble(&sandbox, Some("~/bin/prwatch, is gone"));
}

#[test]
fn the_entry_has_the_proxy_and_the_certificates_and_never_a_password() {
    let sandbox = Sandbox::new();
    let run = sandbox.finish(sandbox.prwatch("schedule on").envs([
        ("HTTPS_PROXY", "http://mona:hunter2@proxy.example.com"),
        ("http_proxy", "proxy.example.com:3128"),
        ("SSL_CERT_FILE", "/etc/corp.pem"),
        ("DBUS_SESSION_BUS_ADDRESS", "unix:path=/run/bus,guid=0123"),
    ]));
    let table = fs::read_to_string(sandbox.path("crontab")).unwrap();
    assert!(
        ["example.com:3128", "/etc/corp.pem", "'unix:path=/run/bus'"]
            .iter()
            .all(|part| table.contains(part)),
        "{table}"
    );
    assert!(
        run.stderr.contains("HTTPS_PROXY") && !format!("{run}{table}").contains("hunter2"),
        "{run}"
    );
}

#[test]
fn a_timer_that_would_stop_at_logout_is_warned_of() {
    let sandbox = Sandbox::new();
    sandbox.write("has-systemd", "");
    for (linger, is_warned) in [("no", true), ("yes", false)] {
        sandbox.install("loginctl", &format!("echo Linger={linger}"));
        assert_eq!(sandbox.run("schedule on").stderr.contains("enable-linger"), is_warned);
    }
}

#[test]
fn busybox_has_its_own_words_for_an_empty_crontab() {
    let sandbox = Sandbox::new();
    let complaint = "crontab: can't open 'mona': No such file or directory";
    sandbox.install(
        "crontab",
        &format!(r#"[ "$1" = - ] && exec cat >crontab; echo "{complaint}" >&2; exit 1"#),
    );
    sandbox.ok("schedule on");
    assert!(sandbox.path("crontab").exists());
}

#[test]
fn a_host_that_the_schedule_has_not_reached_for_a_day_is_trouble() {
    let sandbox = scheduled();
    sandbox
        .configure(&format!("hosts = ['github.com', '{ENTERPRISE}']\nnotify_command = ['true']"));
    sandbox.server.world(ENTERPRISE).faults = [Some(Fault::RateLimited)].into();
    assert_eq!(sandbox.run(SCHEDULED).code, Some(3));
    assert_trouble(&sandbox, Some(ENTERPRISE));
}

#[test]
fn on_names_the_accounts_that_it_leaves_out_and_tries_a_first_notification() {
    let sandbox = Sandbox::new();
    sandbox.ok("check");
    sandbox.github().viewer = "mona-at-work".into();
    let run = sandbox.run("schedule on");
    assert_eq!(run.code, Some(0));
    for warning in ["will not check mona on github.com", "could not be sent"] {
        assert!(run.stderr.contains(warning), "{run}");
    }
}
