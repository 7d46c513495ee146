//! `demo`, `doctor`, the help and the completions.

use std::fs;

use clap::CommandFactory;
use insta::assert_snapshot;
use prwatch::cli::Cli;
use rusqlite::Connection;

use super::sandbox::{ENTERPRISE, Sandbox};
use crate::fake::Fault;
use crate::rig::rows;

#[test]
fn the_demo_needs_no_gh_and_leaves_the_users_files_alone() {
    let sandbox = Sandbox::new();
    sandbox.configure("not even valid");
    let run = sandbox.finish(sandbox.prwatch("demo").env("PATH", ""));
    assert!(run.code == Some(0) && !sandbox.path("data").exists(), "{run}");
    // The history is under the machine's dates.
    let (checks, history) = run.stdout.split_once("# The log").unwrap();
    assert_snapshot!(checks);

    let database = history.split_whitespace().find(|word| word.ends_with(".db")).unwrap();
    let db = Connection::open(sandbox.path(&database["~/".len()..])).unwrap();
    let merges = "SELECT pr FROM history WHERE kind = 'merged' AND source = 'check'";
    assert_eq!(rows(&db, merges).unwrap(), ["ferris/runtime#712", "acme/api#412"]);
}

#[test]
fn doctor_runs_every_test_and_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.configure("hosts = ['github.com', 'ghe.example.com']");
    assert_snapshot!(sandbox.run("doctor").to_string().replace(env!("CARGO_PKG_VERSION"), "N"), @"
    exit 0
    --- stdout
    ok    prwatch N
    ok    the config ~/config.toml is valid
    ok    gh 2.40.0
    ok    github.com: logged in as mona
    ok    ghe.example.com: logged in as mona
    ok    the database ~/data/prwatch.db will be created by `prwatch check`
    ok    the schedule is off. `prwatch schedule on` checks in the background.
    ");
    assert!(!sandbox.path("data").exists());

    sandbox.configure("stale_dayz = 3");
    sandbox.github().outage = Some(Fault::BadCredentials);
    sandbox.write("data/prwatch.db", "not a database, though long enough to be taken for one");
    assert_snapshot!(sandbox.run("doctor").to_string().replace(env!("CARGO_PKG_VERSION"), "N"), @"
    exit 1
    --- stdout
    ok    prwatch N
    FAIL  the config ~/config.toml: `stale_dayz` is not a key. The keys are stale_days, prune_days, database, hosts, ignore, ignore_kinds, ignore_checks, bots, people, accept_hidden, reviews, quotes and notify_command.
    ok    gh 2.40.0
    FAIL  GitHub rejected the token of `gh`. Run `gh auth login`. If it works in a terminal, note that cron may not reach the keyring; set GH_TOKEN there.
    FAIL  the database ~/data/prwatch.db is corrupt. Run `prwatch check`. It keeps this file, and builds a new one from the backup and from the log, as far as that can still be read.
    ok    the schedule is off. `prwatch schedule on` checks in the background.
    ");
    assert_eq!(fs::read_dir(sandbox.path("data")).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn doctor_refuses_an_old_gh() {
    let sandbox = Sandbox::new();
    sandbox.install("gh", "echo 'gh version 2.4.0+dfsg1 (2022-03-23)'");
    assert!(sandbox.run("doctor").stdout.contains("FAIL  gh 2.4.0+dfsg1 is too old"));
}

#[test]
fn every_command_has_an_example_and_is_completed() {
    let sandbox = Sandbox::new();
    let scripts = ["bash", "zsh", "fish"].map(|shell| sandbox.ok(&format!("completions {shell}")));
    Cli::command().debug_assert();
    for command in Cli::command().get_subcommands().map(clap::Command::get_name) {
        let help = sandbox.ok(&format!("{command} --help"));
        let (_, examples) = help.split_once("Examples:").unwrap();
        assert!(examples.contains(&format!("prwatch {command}")), "{help}");
        assert!(scripts.iter().all(|script| script.contains(command)));
    }
}

#[test]
fn doctor_names_an_ignored_pattern_that_lacks_its_host() {
    let sandbox = Sandbox::new();
    sandbox.server.world(ENTERPRISE).open("corp/app", "A change");
    sandbox.configure("hosts = ['ghe.example.com']\nignore = ['corp/*', 'ghe.example.com/corp']");
    for before in ["db-path", "check"] {
        sandbox.ok(before);
        let notes = sandbox.ok("doctor");
        assert_eq!(notes.matches("lacks its host").count(), 1, "{notes}");
        assert!(notes.contains("`corp/*`") && notes.contains("`ghe.example.com/`"), "{notes}");
    }
    let history = sandbox.run("history --repo corp");
    assert!(history.stderr.contains("Try `ghe.example.com/corp`"), "{history}");
}
