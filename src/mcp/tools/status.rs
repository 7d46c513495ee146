//! `pr_status`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::{bad_argument, parse_list, parse_patterns};
use super::{Answer, Context, Tool, caveat_notes, fit, lines, warning_notes};
use crate::args::Filter;
use crate::error::Result;
use crate::pull::Timestamp;
use crate::query::read::{self, Log};
use crate::render::json::StatusJson;
use crate::render::{Screen, status};

pub(super) struct Status;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    /// Only owner/repo, owner or a glob; after host/ off github.com. Commas separate several.
    repo: Option<String>,
    /// Only these turns, separated by commas: you, merge, them, nobody, anyone.
    turn: Option<String>,
}

impl Tool for Status {
    const NAME: &str = "pr_status";
    const TITLE: &str = "Whose move it is on my pull requests";
    const DESCRIPTION: &str = "Asks GitHub, and lists the open pull requests that the user \
        authored, and under `reviews` those of others that the user is to review, by whose move it \
        is: what each needs or awaits, from whom, and since when. `following` has those that \
        the user follows. Call it to decide what to do next. It uses up no news.";
    type Arguments = Arguments;
    type Output<'a> = StatusJson<'a>;

    fn call(arguments: Arguments, context: &Context) -> Result<Answer> {
        let filter = Filter { repositories: parse_patterns(arguments.repo)?, ..Filter::default() };
        let turns = parse_list("turn", arguments.turn).map_err(|_| {
            bad_argument("each `turn` must be you, merge, them, nobody or anyone".into())
        })?;
        let setup = context.setup()?;
        let mut notes = warning_notes(&context.online(&setup, |engine| engine.refresh())?.warnings);

        let now = Timestamp::now();
        let log = Log::open(&setup, &filter)?;
        let found =
            log.store.map(|store| read::status(&store, &setup.config, &filter, &turns, now));
        let found = found.transpose()?.unwrap_or_default();
        notes.extend(caveat_notes(&log.caveats));
        let text = |limit| {
            let listed = status::Listed { is_all: false, limit };
            lines(&notes) + &status::text(&found, listed, now, Screen::agent())
        };
        let text =
            text(fit::most(found.overview.all().count(), |limit| fit::text_fits(&text(limit))));
        notes.extend(status::footer(&found, now, Screen::agent()));
        notes.extend(status::alarms(&found, now, Screen::agent()));
        Ok(Self::answer(&text, (&found).into(), notes))
    }
}
