//! `check --notify`.

use std::fs;

use super::sandbox::Sandbox;
use crate::fake::Fault;

fn take_sent(sandbox: &Sandbox) -> Option<String> {
    let sent = fs::read_to_string(sandbox.path("sent")).ok()?;
    fs::remove_file(sandbox.path("sent")).unwrap();
    Some(sent)
}

#[test]
fn the_command_gets_the_news_less_new_ones_and_your_own_merges() {
    let sandbox = Sandbox::with_pending_merge();
    sandbox.configure("notify_command = ['gh', 'save', 'sent']");
    sandbox.ok("check --notify");
    assert!(take_sent(&sandbox).unwrap().contains("octo/app#1 — A change (by carol"));

    sandbox.github()[1].merge("mona");
    sandbox.github().open("octo/app", "Another");
    sandbox.ok("check --notify");
    assert_eq!(take_sent(&sandbox), None);
}

#[test]
fn being_logged_out_is_told_once() {
    let sandbox = Sandbox::with_pending_merge();
    sandbox.configure("notify_command = ['gh', 'save', 'sent']");
    sandbox.github().outage = Some(Fault::BadCredentials);
    for is_told in [true, false] {
        assert_eq!(sandbox.run("check --notify").code, Some(4));
        assert_eq!(take_sent(&sandbox).is_some_and(|it| it.contains("gh auth login")), is_told);
    }
}

#[test]
fn a_command_that_fails_or_is_missing_uses_up_no_news() {
    let sandbox = Sandbox::with_pending_merge();
    for command in ["['false']", "['no-such-program', 'a-secret']"] {
        sandbox.configure(&format!("notify_command = {command}"));
        let run = sandbox.run("check --notify");
        assert!(run.code == Some(1) && run.stderr.contains("notify_command"), "{run}");
        assert!(!run.stderr.contains("a-secret"));
    }
    sandbox.assert_merge_is_still_news();
}

#[cfg(target_os = "linux")]
mod desktop {
    use std::collections::HashMap;
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;
    use std::sync::mpsc::{self, Sender};

    use zbus::zvariant::Value;

    use super::super::external::installed;
    use super::Sandbox;

    const BUS: &str = "DBUS_SESSION_BUS_ADDRESS";

    struct Notifications(Sender<(String, String)>);

    #[zbus::interface(name = "org.freedesktop.Notifications")]
    impl Notifications {
        #[allow(clippy::too_many_arguments, reason = "the protocol has these")]
        fn notify(
            &self,
            _app: &str,
            _replaces: u32,
            _icon: &str,
            summary: String,
            body: String,
            _actions: Vec<String>,
            _hints: HashMap<String, Value<'_>>,
            _timeout: i32,
        ) -> u32 {
            self.0.send((summary, body)).unwrap();
            1
        }
    }

    #[test]
    fn without_a_bus_no_news_is_used_up() {
        let sandbox = Sandbox::with_pending_merge();
        let nowhere = format!("unix:path={}", sandbox.path("no-bus").display());
        let run = sandbox.finish(sandbox.prwatch("check --notify").env(BUS, nowhere));
        assert!(run.code == Some(1) && run.stderr.contains("notify_command"), "{run}");
        sandbox.assert_merge_is_still_news();
    }

    #[test]
    #[ignore = "needs dbus-run-session"]
    fn a_desktop_gets_one_escaped_notification_for_each_pull_request_or_a_summary() {
        let sandbox = Sandbox::with_pending_merge();
        // The session lasts until its input closes.
        let mut session = sandbox.command(installed("dbus-run-session"));
        session.args(["--", "sh", "-c", &format!("echo ${BUS}; cat")]);
        let mut session = session.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let address =
            BufReader::new(session.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (sender, received) = mpsc::channel();
        let _server = zbus::blocking::connection::Builder::address(address.as_str())
            .and_then(|it| it.name("org.freedesktop.Notifications"))
            .and_then(|it| it.serve_at("/org/freedesktop/Notifications", Notifications(sender)))
            .and_then(|it| it.build())
            .unwrap();
        let notify = || {
            let run = sandbox.finish(sandbox.prwatch("check --notify").env(BUS, &address));
            assert_eq!(run.code, Some(0), "{run}");
            Vec::from_iter(received.try_iter())
        };

        sandbox.github()[1].run("<b>lint</b>", "FAILURE").comment("dave");
        let popups = notify();
        assert_eq!((popups.len(), popups[0].0.as_str()), (2, "octo/app#1 — A change"));
        for part in ["&lt;b&gt;lint", "What about Windows?", "https://github.com/octo/app/pull/2"] {
            assert!(popups[1].1.contains(part), "{popups:?}");
        }
        sandbox.github().open_many(6, |pull| _ = pull.comment("carol"));
        let [(summary, body)] = &notify()[..] else { panic!("expected one summary") };
        assert_eq!(summary, "News on 6 pull requests");
        assert!(body.starts_with("octo/app#8: comment by carol\n"), "{body}");
        session.wait().unwrap();
    }
}
