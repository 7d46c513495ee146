//! The config file, ignoring, and several hosts.

use insta::assert_snapshot;

use super::sandbox::{ENTERPRISE, Sandbox, lines};
use crate::fake::{DAY, Fault};

#[test]
fn flags_win_over_the_file() {
    let sandbox = Sandbox::new();
    sandbox.configure("stale_days = 3");
    sandbox.github().open("octo/app", "Quiet");
    sandbox.ok("check");
    sandbox.github().wait(4 * DAY);
    assert!(sandbox.news("--stale-days 10").is_empty());
    assert_eq!(sandbox.news(""), ["stale octo/app#1"]);
}

/// Windows takes no home folder from a variable.
#[cfg(unix)]
#[test]
fn the_database_is_the_flag_else_the_variable_else_the_configs() {
    let sandbox = Sandbox::new();
    sandbox.configure("database = '~/my notes/prs.db'");
    let path =
        |args, variable| sandbox.finish(sandbox.prwatch(args).env("PRWATCH_DB", variable)).stdout;
    assert!(path("db-path --db :memory:", "env.db").ends_with("/:memory:\n"));
    assert_eq!(path("db-path", "~/env.db"), "~/env.db\n");
    assert_eq!(path("db-path", "  "), "~/my notes/prs.db\n");
    sandbox.configure("");
    assert!(path("db-path", "").ends_with("/prwatch/prwatch.db\n"));
}

#[test]
fn a_bad_or_missing_file_is_exit_2_and_reaches_nobody() {
    let sandbox = Sandbox::new();
    sandbox.configure("stale_dayz = 3");
    assert_snapshot!(format!("{}{}", sandbox.run("check"), sandbox.run("check --config none.toml")).replace("File not found.", "No such file or directory").replace("The system cannot find the file specified.", "No such file or directory"), @"
    exit 2
    --- stderr
    Error: the config ~/config.toml: `stale_dayz` is not a key
    Hint: The keys are stale_days, prune_days, database, hosts, ignore, ignore_kinds, ignore_checks, bots, people, accept_hidden, reviews, quotes and notify_command.
    exit 2
    --- stderr
    Error: the config none.toml: No such file or directory (os error 2)
    Hint: Check the path; --config and PRWATCH_CONFIG must name a readable TOML file.
    ");
    assert_eq!(sandbox.github().requests, 0);
}

#[test]
fn ignoring_hides_and_still_logs_and_raises_no_alarm() {
    let sandbox = Sandbox::with_pending_merge();
    sandbox.configure("ignore = ['octo/app#1', 'Noisy']\nignore_kinds = ['commented']");
    sandbox.github().open("noisy/repo", "Hidden");
    sandbox.github()[1].comment("carol").review("carol", "APPROVED");
    sandbox.ok("check --reader cron");
    let status = sandbox.json("status");
    assert_eq!((status["unseen"].as_u64(), status["open"].as_array().unwrap().len()), (Some(1), 1));
    assert_eq!(sandbox.news(""), ["approved octo/app#2"]);

    sandbox.configure("");
    assert!(sandbox.news("").is_empty());
    assert_eq!(lines(&sandbox.json("history --kind merged,commented")).len(), 2);
}

#[test]
fn hosts_stay_apart_and_one_being_down_holds_back_no_other() {
    let sandbox = Sandbox::with_pending_merge();
    sandbox.configure(&format!("hosts = ['github.com', '{ENTERPRISE}', 'GitHub.com']"));
    sandbox.server.world(ENTERPRISE).open("octo/app", "Same name, same id");
    sandbox.server.world(ENTERPRISE).outage = Some(Fault::BadCredentials);
    assert_snapshot!(sandbox.run("check"), @"
    exit 3
    --- stdout
    Warning: ghe.example.com: GitHub rejected the token of `gh`. Run `gh auth login --hostname ghe.example.com`. If it works in a terminal, note that cron may not reach the keyring; set GH_ENTERPRISE_TOKEN there.

    ✅ Merged (1):
      octo/app#1 — A change (by carol, just now)
    ");

    sandbox.server.world(ENTERPRISE).outage = None;
    assert!(sandbox.news("--host github.com").is_empty());
    assert_eq!(sandbox.news(""), ["new ghe.example.com/octo/app#1"]);
    assert_eq!(
        sandbox.sql("SELECT pr FROM open_prs ORDER BY 1"),
        ["ghe.example.com/octo/app#1", "octo/app#2"]
    );
}
