//! Sending a notification: through the config's `notify_command`, or else to the desktop.

use std::process::Command;
use std::time::Duration;

use super::complaint;
use crate::cancel::Cancel;
use crate::child::{self, Limits};
use crate::config::{expand_home, variable};
use crate::error::{Error, Result};
use crate::render::notification::{Notice, Popup};

/// Fails unless the notice was taken within `limit`.
pub fn send(notice: Notice, command: &[String], limit: Duration) -> Result<()> {
    let Some((program, args)) = command.split_first() else {
        let sent = notice.popups.into_iter().try_for_each(|popup| pop_up(popup, limit));
        return sent.map_err(|problem| Error::System {
            cause: format!("the notification could not be sent to the desktop: {problem}"),
            hint: match variable(super::SESSION_BUS) {
 Some(_) => "The news stays unread. The session bus in DBUS_SESSION_BUS_ADDRESS may be from \
                            an earlier login. Without a desktop, set `notify_command` in the config.",
 None => "The news stays unread. Without a desktop, set `notify_command` in the config.",
},
        });
    };
    // The arguments are not repeated, since an address among them may be a secret.
    let mut command = Command::new(expand_home(program.as_ref()));
    command.args(args);
    let sent = run(command, notice.text, limit);
    sent.map_err(|problem| Error::System {
        cause: format!("the `notify_command` {program:.100} failed: {problem}"),
        hint: "The news stays unread, and the next check sends it again. \
               See that the command works by itself.",
    })
}

fn run(command: Command, input: String, limit: Duration) -> Result<(), String> {
    let limits = Limits { time: limit, output_bytes: None };
    let exited = child::run(command, input.into(), limits, &Cancel::default())
        .map_err(|error| error.to_string())?;
    if exited.status.success() { Ok(()) } else { Err(complaint(&exited)) }
}

/// The texts are arguments of the script, and never part of it.
#[cfg(target_os = "macos")]
fn pop_up(Popup { summary, body }: Popup, limit: Duration) -> Result<(), String> {
    let script = [
        "on run argv",
        "display notification (item 2 of argv) with title (item 1 of argv)",
        "end run",
    ];
    let mut osascript = Command::new("osascript");
    osascript
        .args(script.into_iter().flat_map(|line| ["-e", line]))
        .arg("--")
        .args([summary, body]);
    run(osascript, String::new(), limit)
}

#[cfg(not(target_os = "macos"))]
fn pop_up(Popup { summary, body }: Popup, limit: Duration) -> Result<(), String> {
    // On Windows the crate escapes the text itself.
    let body = if cfg!(windows) { body } else { crate::render::markup(&body) };
    let (sender, outcome) = std::sync::mpsc::channel();
    // A server that never answers would block the call for good, so the thread is left behind.
    std::thread::spawn(move || {
        let shown = notify_rust::Notification::new()
            .appname("prwatch")
            .summary(&summary)
            .body(&body)
            .show();
        sender.send(shown.map(drop).map_err(|error| error.to_string()))
    });
    outcome
        .recv_timeout(limit)
        .unwrap_or_else(|_| Err(format!("it did not answer in {} s", limit.as_secs())))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_command_that_hangs_has_failed() {
        let notice = Notice { text: String::new(), popups: Vec::new() };
        let sent = send(notice, &["sleep".into(), "600".into()], Duration::from_millis(50));
        assert!(sent.unwrap_err().to_string().contains("did not finish"));
    }
}
