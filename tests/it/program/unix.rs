//! What a sandbox has only on Unix: a shell, and stand-ins that are scripts.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Once};

use signal_hook::consts::SIGINT;

use super::sandbox::{PRWATCH, Sandbox};
use crate::fake::{Fault, START};

impl Sandbox {
    pub(super) fn furnish(&self, gh: &Path) {
        stop_ignoring_interrupts();
        symlink(gh, self.path("bin/gh")).unwrap();
        symlink(PRWATCH, self.path("bin/prwatch")).unwrap();
        // No test may reach the machine's own schedulers.
        for scheduler in ["systemctl", "loginctl", "crontab", "launchctl"] {
            symlink(in_project("tests/stand-ins/scheduler"), self.path("bin").join(scheduler))
                .unwrap();
        }
    }

    /// Sets GitHub's clock, before anything has moved it, to so many seconds before prwatch's.
    /// The time is read in the sandbox, since `faketime` moves only the clock of the test.
    pub fn start_github_ago(&self, seconds: i64) {
        let date = self.finish(self.command("date").arg("+%s"));
        let now: i64 = date.stdout.trim().parse().unwrap();
        self.github().wait(now - seconds - START);
    }

    /// Starts a check, and returns once it is waiting for GitHub.
    pub fn start_hanging_check(&self) -> (Child, impl FnOnce() + use<>) {
        self.github().faults.push_back(Some(Fault::Silence));
        let child = self.prwatch("check").stdout(Stdio::null()).spawn().unwrap();
        let request = self.server.silenced_request();
        (child, || request.assert_gh_ends())
    }

    /// Puts a shell script on the `PATH`, in place of any program of that name.
    pub fn install(&self, name: &str, script: &str) {
        let path = self.path("bin").join(name);
        let _ = fs::remove_file(&path);
        // Written by a child: a fork of this process would keep the file open, and so busy.
        self.shell(r#"printf '#!/bin/sh\n%s\n' "$1" > "bin/$2""#)
            .args(["sh", script, name])
            .status()
            .unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn shell(&self, script: &str) -> Command {
        let mut command = self.command("/bin/sh");
        command.args(["-c", script]);
        command
    }
}

/// A shell's background job ignores Ctrl-C, and its children would too. A handler is not inherited.
fn stop_ignoring_interrupts() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        signal_hook::flag::register_conditional_default(SIGINT, Arc::new(true.into())).unwrap();
    });
}

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
