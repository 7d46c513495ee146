//! `history`: its filters and formats.

use insta::assert_snapshot;

use super::check::eventful;
use super::sandbox::{Sandbox, lines};

/// Its clocks change at midnight.
#[cfg(unix)]
const HAVANA: &str = "CST5CDT,M3.2.0/0,M11.1.0/1";

#[test]
fn each_format_shows_the_log_newest_first() {
    let sandbox = eventful();
    sandbox.ok("check");
    for format in ["text", "markdown", "csv"] {
        assert_snapshot!(
            format,
            sandbox.ok(&format!("history --format {format} --since 2020-03-03"))
        );
    }
}

#[test]
fn filters_combine() {
    let sandbox = eventful();
    sandbox.ok("check");
    for (filters, expected) in [
        ("--kind merged", &["merged octo/app#2", "merged octo/app#1"][..]),
        ("--kind MERGED,closed --limit 2", &["closed octo/app#7", "closed octo/app#3"]),
        ("--kind closed --until 2020-03-02", &["closed octo/lib#2"]),
        (
            "--kind stale,archived --repo CORP --repo */old",
            &["archived octo/old#1", "stale corp/secret#1"],
        ),
        ("--kind stale --public", &[]),
        (
            "--pr https://github.com/octo/lib/pull/2/files",
            &["reopened octo/lib#2", "closed octo/lib#2"],
        ),
        ("--pr octo/app#1 --since 1y", &[]),
    ] {
        assert_eq!(lines(&sandbox.json(&format!("history {filters}"))), expected, "{filters}");
    }
}

/// Windows takes no time zone from a variable.
#[cfg(unix)]
#[test]
fn a_day_is_local_also_when_the_clocks_change() {
    let sandbox = Sandbox::new();
    // 03:30 UTC on 9 March 2020, which is 23:30 on the day that lost an hour.
    sandbox.github().open("octo/app", "Late").wait(6 * 86_400 + 66_480).merge("carol");
    sandbox.ok("check");
    for (zone, day, expected) in [("UTC", 8, 0), ("UTC", 9, 1), (HAVANA, 8, 1), (HAVANA, 9, 0)] {
        let args = format!("history --since 2020-03-0{day} --until 2020-03-0{day}");
        let run = sandbox.finish(sandbox.prwatch(&args).env("TZ", zone));
        assert_eq!(run.stdout.matches("Late").count(), expected, "{zone} {day}\n{run}");
    }
}

/// Windows takes no time zone from a variable.
#[cfg(unix)]
#[test]
fn a_day_starts_once_where_midnight_is_skipped_or_repeated() {
    let sandbox = Sandbox::new();
    for (flags, since) in [
        ("--since 2020-03-08", "2020-03-08T05:00:00Z"),
        ("--since 2020-11-01", "2020-11-01T04:00:00Z"),
        ("--until 2020-03-10", "2020-03-04T05:00:00Z"),
    ] {
        let run =
            sandbox.finish(sandbox.prwatch(&format!("report --json {flags}")).env("TZ", HAVANA));
        assert!(run.stdout.starts_with(&format!(r#"{{"since":"{since}""#)), "{flags}\n{run}");
    }
}

#[test]
fn an_unclear_time_is_refused_with_the_spellings_that_work() {
    let sandbox = Sandbox::new();
    let flags =
        ["--since 3m", "--since 30", "--until 01/02/2026", "--since 2020-02-01 --until 2020-01-01"];
    assert_snapshot!(
        flags.map(|flags| sandbox.run(&format!("history {flags}")).to_string()).join("\n")
    );
}

#[test]
fn without_a_database_nothing_is_created() {
    let sandbox = Sandbox::new();
    for command in ["history", "status", "report"] {
        let run = sandbox.run(command);
        assert!(
            run.code == Some(0) && run.stdout.is_empty() && run.stderr.contains("prwatch check")
        );
    }
    assert_eq!(sandbox.ok("history --json"), "[]\n");
    assert_eq!(
        sandbox.ok("status --json"),
        "{\"checkedAt\":null,\"unseen\":0,\"open\":[],\"reviews\":[],\"following\":[]}\n"
    );
    assert_eq!(sandbox.json("report")["merged"], 0);
    assert!(!sandbox.path("data").exists());
}

#[test]
fn a_title_stays_text_in_every_format() {
    let sandbox = Sandbox::new();
    let title = "=cmd|\x1b[2J\u{9b}\n  a/b#9 — [x](y) <b> \"q\", \u{202e}'); DROP TABLE deltas";
    sandbox.github().open("octo/app", title);
    let commands = ["check", "history", "history --format markdown", "history --format csv"];
    assert_snapshot!(commands.map(|command| sandbox.ok(command)).concat());
    assert_eq!(sandbox.json("history")[0]["title"], title);
    assert_eq!(sandbox.sql("SELECT title FROM history"), [title]);
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let sandbox = Sandbox::with_pending_merge();
    for args in ["history", "history --json", "history --format csv", "completions bash", "--help"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = sandbox.finish(sandbox.prwatch(args).stdout(writer));
        assert_eq!(run.to_string(), "exit 0\n", "{args}");
    }
}
