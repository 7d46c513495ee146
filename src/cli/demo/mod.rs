//! `prwatch demo`.

mod sample;
mod stories;

use chrono::TimeDelta;

use self::sample::Sample;
use super::{history, status};
use crate::args::{Filter, Reader};
use crate::config::{Config, Setup};
use crate::error::{Error, Result};
use crate::pull::{Period, Timestamp};
use crate::render::news::{self, OpenList};
use crate::render::{self, Tone};
use crate::system::output::{print, screen};

pub fn run() -> Result<()> {
    let folder = tempfile::Builder::new().prefix("prwatch-demo-").tempdir().map_err(|error| {
        Error::System {
            cause: format!("no temporary folder could be made: {error}"),
            hint: "Set TMPDIR to a folder that you may write to.",
        }
    })?;
    let setup = Setup { config: Config::default(), database: folder.keep().join("demo.db") };
    let screen = screen();
    let now = Timestamp::now();
    let comment = |text: &str| screen.heading(&format!("# {text}"), Tone::Faint);
    let step = |text: &str, command: &str| {
        print(comment(text) + &screen.heading(&format!("$ prwatch {command}"), Tone::Link))
    };

    step("Sample data, with no network. A week ago, the first check:", "check")?;
    check(&mut Sample::new(now, TimeDelta::weeks(1)), &setup)?;
    print("\n")?;
    step("Today:", "check")?;
    check(&mut Sample::new(now, TimeDelta::zero()), &setup)?;
    print("\n")?;
    step("What to do next:", "status")?;
    status::run(status::Flags::default(), &setup)?;
    print("\n")?;
    step("The log keeps all of it:", "history --since 3d")?;
    let period = Period { since: Some(now - TimeDelta::days(3)), until: None };
    history::show(Filter { period, ..Filter::default() }, None, history::Format::Text, &setup)?;

    let path = render::plain(&setup.database.to_string_lossy()).into_owned();
    let place = screen.paint(&format!("# The demo's database is {path}"), Tone::Faint);
    let invitation = comment("Try the other commands on it. It is plain SQLite:");
    print(format!("\n{place}\n{invitation}{}", hints(&path, cfg!(windows))))
}

fn hints(path: &str, is_powershell: bool) -> String {
    let (set, database, unset) = if is_powershell {
        (
            format!("$env:PRWATCH_DB = '{}'", path.replace('\'', "''")),
            "$env:PRWATCH_DB",
            "Remove-Item Env:PRWATCH_DB",
        )
    } else {
        (
            format!("export PRWATCH_DB={}", render::shell_word(path)),
            "\"$PRWATCH_DB\"",
            "unset PRWATCH_DB",
        )
    };
    let query = format!("sqlite3 {database} 'SELECT kind, pr FROM history'");
    [&set, "prwatch show 415 --offline", "prwatch stats", &query, unset]
        .map(|line| format!("$ {line}\n"))
        .concat()
}

fn check(sample: &mut Sample, setup: &Setup) -> Result<()> {
    super::offline(setup, |engine| {
        let session = engine.session(Reader::cli())?;
        let news = engine.check_from(sample, &session, usize::MAX)?.news;
        print(news::text(&news, OpenList::None, screen()))?;
        if news.is_first {
            engine.import(Sample::viewer(sample), &sample.career(), &sample.reviewed())?;
            let followed = sample.followed();
            engine.follow_from(sample, &followed, stories::NOTE)?;
        }
        session.mark_shown(Some(news.unseen.end), &news.warnings)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_hints_quote_the_path_for_each_shell() {
        assert!(
            super::hints("/it's/a.db", false).starts_with(r"$ export PRWATCH_DB='/it'\''s/a.db'")
        );
        assert!(
            super::hints(r"C:\it's\a.db", true).starts_with(r"$ $env:PRWATCH_DB = 'C:\it''s\a.db'")
        );
    }
}
