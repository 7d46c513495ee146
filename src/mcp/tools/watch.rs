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
    /// List every open pull request with whose move it is, and not only those that have news.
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
        closes, reviews, comments, failed checks, conflicts, releases and reverts in the user's \
        own pull requests, the outcomes of those that the user follows, and requests for and \
        answers to the user's reviews. Each change is reported once, so pass all of it on; \
        pr_history has the earlier ones. If `remaining` is above 0, call again.";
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

        let is_all = arguments.all == Some(true);
        let list = |count| if is_all { OpenList::WithTurns(count) } else { OpenList::None };
        let whole = news.clone();
        // The list of all that are open gets the room that the deltas leave.
        fit::deltas(&mut news.unseen, |unseen| {
            let part = News { unseen, ..whole.clone() };
            fit::text_fits(&news::text(&part, list(0), Screen::agent()))
                && fit::content_fits(&NewsJson::from(&part).with_only_named())
        });
        news.overview.open.sort_by_key(|open| open.verdict.turn);
        let text = |count| news::text(&news, list(count), Screen::agent());
        let text = text(fit::most(news.overview.open.len(), |count| fit::text_fits(&text(count))));
        let json =
            if is_all { NewsJson::from(&news) } else { NewsJson::from(&news).with_only_named() };

        let mut notes = warning_notes(&news.warnings);
        notes.extend(
            news::remaining(&news.unseen).into_iter().chain(news::footer(&news, Screen::agent())),
        );
        let answer =
            Self::answer(&text, Output { news: json, remaining: news.unseen.remaining }, notes);
        let taken = TakenNews { session, end: news.unseen.end, warnings: news.warnings };
        Ok(Answer { news: Some(taken), ..answer })
    }
}
