//! `pr_watch`.

use chrono::TimeDelta;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answer, Context, TakenNews, Tool, fit, warning_notes};
use crate::engine::News;
use crate::error::Result;
use crate::render::Screen;
use crate::render::json::NewsJson;
use crate::render::news::{self, OpenList};

pub(super) struct Watch;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Arguments {
    /// Days without activity that make a pull request stale. Leave it out, or give 0, for the
    /// user's setting.
    stale_days: Option<f64>,
    /// Also list every open pull request, with whose move it is.
    all: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output<'a> {
    #[serde(flatten)]
    news: NewsJson<'a>,
    remaining: usize,
}

impl Tool for Watch {
    const NAME: &str = "pr_watch";
    const TITLE: &str = "What changed in my pull requests";
    const DESCRIPTION: &str = "Asks GitHub what changed since this tool last reported: merges, \
        closes, reviews, comments, failed checks, conflicts and staleness in the user's own pull \
        requests, and requests for and answers to the user's reviews. Each change is reported once, \
        so pass all of it on; pr_history has the earlier ones. If `remaining` is above 0, call again.";
    type Arguments = Arguments;
    type Output<'a> = Output<'a>;

    fn call(arguments: Arguments, context: &Context) -> Result<Answer> {
        let mut setup = context.setup()?;
        if let Some(days) = arguments.stale_days.filter(|days| *days > 0.0) {
            let seconds = (days * 86_400.0).ceil() as i64;
            setup.config.settings.stale_after =
                TimeDelta::try_seconds(seconds).unwrap_or(TimeDelta::MAX);
        }
        let (mut news, session) = context.online(&setup, |engine| -> Result<_> {
            let session = engine.session(context.tools.reader.clone())?;
            Ok((engine.check(&session, fit::MAX_DELTAS)?.news, session))
        })?;

        // The open list gets the room that the deltas leave.
        let list = |count| {
            if arguments.all == Some(true) { OpenList::WithTurns(count) } else { OpenList::None }
        };
        let whole = news.clone();
        let unseen = fit::deltas(&mut news.unseen, |unseen| {
            news::text(&News { unseen, ..whole.clone() }, list(0), Screen::default())
        });
        let short = News { unseen, ..whole };
        let text = |count| news::text(&short, list(count), Screen::default());
        let text = text(fit::most(short.overview.open.len(), text));

        let mut notes = warning_notes(&news.warnings);
        notes.extend(news::remaining(&news.unseen).into_iter().chain(news::footer(&news)));
        let answer = Self::answer(
            &text,
            Output { news: (&news).into(), remaining: news.unseen.remaining },
            notes,
        );
        Ok(Answer {
            news: Some(TakenNews { session, end: news.unseen.end, warnings: news.warnings }),
            ..answer
        })
    }
}
