//! `prwatch demo`.

mod sample;

use chrono::TimeDelta;

use self::sample::Sample;
use super::{history, status};
use crate::cancel::Cancel;
use crate::cli::{HistoryFormat, StatusArgs};
use crate::config::Config;
use crate::config::setup::Setup;
use crate::engine::{self, Observer};
use crate::error::{Error, Result};
use crate::model::filter::Filter;
use crate::model::{Period, Reader, Timestamp};
use crate::render::news::{self, Extent};
use crate::render::{self, Screen, Tone};
use crate::system::output::print;
use crate::system::progress::Progress;

pub fn run() -> Result<()> {
    let folder = tempfile::Builder::new().prefix("prwatch-demo-").tempdir();
    let database = folder.map_err(Error::TempFolder)?.keep().join("demo.db");
    let setup = || Setup { config: Config::default(), database: database.clone() };
    let (screen, now) = (Screen::stdout(), Timestamp::now());
    let step = |comment: &str, command: &str| {
        let comment = screen.heading(&format!("# {comment}"), Tone::Faint);
        print(comment + &screen.heading(&format!("$ prwatch {command}"), Tone::Link))
    };

    step("Sample data, with no network. A week ago, the first check:", "check")?;
    check(&mut Sample::a_week_before(now), setup())?;
    print("\n")?;
    step("Today:", "check")?;
    check(&mut Sample::at(now), setup())?;
    print("\n")?;
    step("What to do next:", "status")?;
    status::run(&StatusArgs { json: false }, &setup())?;
    print("\n")?;
    step("The log keeps all of it:", "history --since 30d")?;
    let period = Period { since: Some(now - TimeDelta::days(30)), until: None };
    history::show(&Filter { period, ..Filter::default() }, HistoryFormat::Text, &setup())?;

    let path = database.to_string_lossy();
    let is_bare = path.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    let path = if is_bare { path.into() } else { format!("'{}'", path.replace('\'', r"'\''")) };
    Ok(print(format!(
        "\n{}$ sqlite3 {} \"SELECT kind, pr FROM history\"\n",
        screen.heading("# It is plain SQLite. Try it on the demo's database:", Tone::Faint),
        render::plain(&path),
    ))?)
}

fn check(sample: &mut Sample, setup: Setup) -> Result<()> {
    let observer = Observer { progress: &Progress::default(), cancel: &Cancel::default() };
    let checked = engine::check(sample, &setup.into_check(Reader::cli()), observer)?;
    let extent = Extent::all(&checked.news, false);
    print(news::text(&checked.news, extent, Screen::stdout()))?;
    checked.mark_shown(extent.deltas)
}
