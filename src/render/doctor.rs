//! The text of `doctor`: a line for each finding, fit to paste into a bug report.

use std::path::PathBuf;

use super::advice;
use super::{Screen, Tone, schedule, words};
use crate::args::MissingHost;
use crate::diff::Viewer;
use crate::error::Error;
use crate::pull::{Host, Timestamp};
use crate::query::{Schedule, Trouble};

/// What a test found.
pub enum Diagnosis {
    Version,
    Config(PathBuf),
    NoConfig(Option<PathBuf>),
    Gh(String),
    LoggedIn(Viewer),
    NoDatabase(PathBuf),
    Database {
        path: PathBuf,
        checked_at: Option<Timestamp>,
        backed_up_at: Option<Timestamp>,
    },
    /// What is set, and when it last ran.
    Schedule(Option<Schedule>, Option<Timestamp>),
    /// This is a failure, as every error is.
    ScheduleTrouble(Trouble),
    UncheckedHost(Host),
    LacksRepoScope(Host),
    IgnoreLacksHost(MissingHost),
}

pub fn line(result: &Result<Diagnosis, Error>, now: Timestamp, screen: Screen) -> String {
    let ok = ("ok    ", Tone::Good);
    let fail = ("FAIL  ", Tone::Bad);
    let note = ("note  ", Tone::Caution);
    let ago = |at: &Option<Timestamp>| at.map_or("never".into(), |at| words::ago(at, now));
    let (label, text) = match result {
        Err(error) => (fail, advice::cause_and_fix(error, screen)),
        Ok(Diagnosis::Version) => (ok, format!("prwatch {}", env!("CARGO_PKG_VERSION"))),
        Ok(Diagnosis::Config(file)) => (ok, format!("the config {} is valid", file.display())),
        Ok(Diagnosis::NoConfig(Some(file))) => {
            (ok, format!("no config at {}, so the defaults apply", file.display()))
        }
        Ok(Diagnosis::NoConfig(None)) => (ok, "no config, so the defaults apply".into()),
        Ok(Diagnosis::Gh(version)) => (ok, format!("gh {version}")),
        Ok(Diagnosis::LoggedIn(viewer)) => {
            (ok, format!("{}: logged in as {}", viewer.host, viewer.login))
        }
        Ok(Diagnosis::NoDatabase(path)) => {
            (ok, format!("the database {} will be created by `prwatch check`", path.display()))
        }
        Ok(Diagnosis::Database { path, checked_at, backed_up_at }) => {
            let times =
                format!("last check: {}; last backup: {}", ago(checked_at), ago(backed_up_at));
            (ok, format!("the database {} is sound; {times}", path.display()))
        }
        Ok(Diagnosis::Schedule(set, last)) => {
            (ok, schedule::state(set.as_ref(), *last, now).replacen("The", "the", 1))
        }
        Ok(Diagnosis::ScheduleTrouble(trouble)) => {
            (fail, schedule::trouble(trouble, now).replacen("The", "the", 1))
        }
        Ok(Diagnosis::UncheckedHost(host)) => (
            note,
            format!(
                "gh is logged in to {host}, which prwatch does not check. \
                 To check it, list it under `hosts` in the config."
            ),
        ),
        Ok(Diagnosis::LacksRepoScope(host)) => {
            let fix = advice::gh_auth("refresh --scopes repo", Some(host));
            (
                note,
                format!(
                    "{host}: the token lacks the `repo` scope, \
                     so private repositories are left out. Run {fix}."
                ),
            )
        }
        Ok(Diagnosis::IgnoreLacksHost(MissingHost { pattern, host })) => (
            note,
            format!(
                "`{pattern}` under `ignore` matches nothing, since it lacks its host. \
                 Put `{host}/` before it."
            ),
        ),
    };
    screen.paragraph(label, &text)
}
