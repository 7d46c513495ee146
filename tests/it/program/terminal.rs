//! What a terminal gets that a pipe does not.

use std::fs::File;
use std::io::Read;
use std::process::{Child, Command};

use insta::assert_snapshot;
use nix::pty::{Winsize, openpty};
use nix::sys::signal::Signal;

use super::check::eventful;
use super::hardening::signal;
use super::sandbox::Sandbox;
use crate::fake::{DAY, Fault};

struct Terminal {
    child: Child,
    screen: File,
    seen: Vec<u8>,
}

impl Terminal {
    fn run(mut command: Command, columns: u16) -> Self {
        let size = Winsize { ws_col: columns, ws_row: 24, ws_xpixel: 0, ws_ypixel: 0 };
        let pty = openpty(&size, None).unwrap();
        // Copies are closed on exec, so other tests' processes do not hold the terminal open.
        let screen = pty.master.try_clone().unwrap();
        let end = || pty.slave.try_clone().unwrap();
        let child = command.env("TERM", "xterm").stdout(end()).stderr(end()).spawn().unwrap();
        Self { child, screen: screen.into(), seen: Vec::new() }
    }

    /// Reads until the text shows or the program ends. Escapes come back as `␛`.
    fn until(&mut self, text: &str) -> String {
        let mut buffer = [0; 4096];
        while !String::from_utf8_lossy(&self.seen).contains(text) {
            let Ok(count @ 1..) = self.screen.read(&mut buffer) else { break };
            self.seen.extend(&buffer[..count]);
        }
        String::from_utf8_lossy(&self.seen).replace('\x1b', "␛").replace("\r\n", "\n")
    }

    fn finish(mut self) -> String {
        let seen = self.until("\0");
        self.child.wait().unwrap();
        seen
    }
}

#[test]
fn a_terminal_gets_colour_links_and_lines_that_fit() {
    let sandbox = eventful();
    sandbox.ok("check");
    let history = || sandbox.prwatch("history --kind merged,ci_failed --since 2020-03-03");
    let mut without_colour = history();
    without_colour.env("NO_COLOR", "1");
    assert_snapshot!(
        Terminal::run(history(), 60).finish() + &Terminal::run(without_colour, 40).finish()
    );
}

#[test]
fn long_work_shows_progress_and_an_interrupt_erases_it() {
    let sandbox = Sandbox::new();
    sandbox.github().outage = Some(Fault::Silence);
    for command in ["check", "backfill"] {
        let mut terminal = Terminal::run(sandbox.prwatch(command), 80);
        terminal.until("Asking GitHub");
        signal(&terminal.child, Signal::SIGINT);
        let seen = terminal.finish();
        assert!(seen.ends_with("Asking GitHub\r␛[2K") && !seen.contains('\n'), "{seen:?}");
    }
}

#[test]
fn status_is_a_table_in_which_no_need_is_cut() {
    let sandbox = Sandbox::new();
    sandbox.start_github_ago(3 * DAY);
    let mut github = sandbox.github();
    github
        .open("octo/app", "修复在重置之后重新上传时丢失的文件 🎉 and a tail that is too long")
        .run("lint", "FAILURE");
    github.open("fork/app", "A draft").toggle_draft().mergeable = "CONFLICTING";
    github
        .open("octo/documentation", "Fix")
        .open_thread("carol", "Why?")
        .review("dave", "CHANGES_REQUESTED");
    github[2]
        .run("a-check-with-a-name-that-is-longer-than-any-column-on-a-narrow-screen", "FAILURE");
    drop(github);
    sandbox.ok("check");
    let at_width = |columns| plain_status(&sandbox, columns);
    assert_snapshot!(at_width(60) + "\n" + &at_width(120));
}

#[test]
fn a_need_stands_under_its_title_where_the_keys_are_short() {
    let sandbox = Sandbox::new();
    sandbox.github().open("octo/scheduler", "Retry").run("lint", "FAILURE");
    sandbox.ok("check");
    let text = plain_status(&sandbox, 80);
    let column = |word| text.lines().find_map(|line| line.find(word));
    assert_eq!([column("Retry"), column("lint failed")], [Some(15); 2], "{text}");
}

#[test]
fn titles_line_up_however_long_the_keys_are() {
    let sandbox = Sandbox::new();
    for repository in ["a/api", "b/documentation-site", "c/a-name-that-takes-most-of-the-screen"] {
        sandbox.github().open(repository, "Fix a lost wakeup in the broadcast channel");
    }
    sandbox.ok("check");
    let text = plain_status(&sandbox, 60);
    let starts = Vec::from_iter(text.lines().filter_map(|line| line.find("Fix a lost")));
    assert_eq!(starts, [30, 30, 30], "{text}");
}

/// Returns what `status` prints on a terminal of this width, without colours or links.
fn plain_status(sandbox: &Sandbox, columns: u16) -> String {
    let mut status = sandbox.prwatch("status");
    status.env("NO_COLOR", "1");
    without_links(&Terminal::run(status, columns).finish())
}

fn without_links(text: &str) -> String {
    text.split("␛]8;;").map(|part| part.split_once("␛\\").map_or(part, |(_, rest)| rest)).collect()
}
