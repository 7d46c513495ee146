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

    let path = setup.database.to_string_lossy();
    let path = render::plain(&render::shell_word(&path)).into_owned();
    print(format!(
        "\n{}{}$ export PRWATCH_DB={path}\n$ prwatch show 415 --offline\n$ prwatch stats\n\
         $ sqlite3 \"$PRWATCH_DB\" 'SELECT kind, pr FROM history'\n$ unset PRWATCH_DB\n",
        comment(&format!("The demo's database is {path}")),
        comment("Try the other commands on it. It is plain SQLite:"),
    ))
}

fn check(sample: &mut Sample, setup: &Setup) -> Result<()> {
    super::offline(setup, |engine| {
        let session = engine.session(Reader::cli())?;
        let news = engine.check_from(sample, &session, usize::MAX)?.news;
        print(news::text(&news, OpenList::None, screen()))?;
        if news.is_first {
            engine.import(Sample::viewer(sample), &sample.career())?;
        }
        session.mark_shown(Some(news.unseen.end), &news.warnings)
    })
}
