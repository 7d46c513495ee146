//! `pr_history`.

use std::io;

use chrono::Local;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::arguments::{
    bad_argument, parse_after, parse_list, parse_optional, parse_patterns, parse_pull_request,
    whole_number,
};
use super::{Answer, Context, Tool, caveat_notes, fit, lines};
use crate::args::{Filter, when};
use crate::diff::Delta;
use crate::error::Result;
use crate::pull::Timestamp;
use crate::query::read::Log;
use crate::render::history::{Daily, Printer};
use crate::render::json::DeltaJson;
use crate::render::{Screen, advice, words};

const DEFAULT_LIMIT: u64 = 50;

pub(super) struct History;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    /// From this time on: a span (12h, 30d, 2w, 6mo, 1y), today, yesterday, a weekday, last week,
    /// a period (july, 2026-09, 2026-Q3, 2026), a date (2026-09-01) or an RFC 3339 time.
    since: Option<String>,
    /// Up to the end of this time, spelled like `since`.
    until: Option<String>,
    /// Only these kinds, separated by commas, such as merged,landed,closed or approved,commented.
    kind: Option<String>,
    /// Only owner/repo, owner or a glob; after host/ off github.com. Commas separate several.
    repo: Option<String>,
    /// Only this pull request: owner/repo#12, its URL, repo#12 or 12.
    pr: Option<String>,
    /// Only these roles of the user's, separated by commas: author, reviewer, follower.
    role: Option<String>,
    /// At most this many. The default is 50, and the most is 1000.
    limit: Option<f64>,
    /// The `id` of the last change in a result that was cut, to go on from there.
    after: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output<'a> {
    deltas: Vec<DeltaJson<'a>>,
}

impl Tool for History {
    const NAME: &str = "pr_history";
    const TITLE: &str = "The history of my pull requests";
    const DESCRIPTION: &str = "Searches the local log of what happened to the pull requests that \
        the user authored, reviews or follows, newest first. Call it for questions about the \
        past, such as what was merged last month. It uses no network and no news, and knows only \
        what checks have recorded, so call pr_status first if the latest matters.";
    const ASKS_GITHUB: bool = false;

    type Arguments = Arguments;
    type Output<'a> = Output<'a>;

    fn call(arguments: Arguments, context: &Context) -> Result<Answer> {
        let limit =
            arguments.limit.map_or(Ok(DEFAULT_LIMIT), |limit| whole_number("limit", limit, 1))?;
        let limit = limit.min(fit::MAX_DELTAS as u64) as usize;
        let since = parse_optional("since", arguments.since)?;
        let until = parse_optional("until", arguments.until)?;
        let filter = Filter {
            period: when::period(since, until, Timestamp::now(), &Local)
                .map_err(|_| bad_argument("`since` is after `until`".into()))?,
            repositories: parse_patterns(arguments.repo)?,
            after: parse_after(arguments.after)?.filter(|after| *after > 0),
            kinds: parse_list("kind", arguments.kind)?,
            roles: parse_list("role", arguments.role).map_err(|_| {
                bad_argument("each `role` must be author, reviewer or follower".into())
            })?,
            // One delta beyond the limit tells whether the limit is what ended the list.
            limit: Some(limit as u32 + 1),
            ..Filter::default()
        };
        let mut log = Log::open_for_history(&context.setup()?, &filter, Timestamp::now())?;
        let filter = log.narrow(filter, parse_pull_request(arguments.pr)?.as_ref())?;
        let mut deltas = Vec::new();
        log.history(&filter, |mut delta| {
            fit::shorten(&mut delta);
            deltas.push(delta);
            Ok(())
        })?;

        let mut notes = Vec::from_iter(caveat_notes(&log.caveats));
        if deltas.is_empty() && log.store.is_some() {
            notes.insert(0, advice::NO_MATCH.into());
        }
        let limit = limit.min(deltas.len());
        let text = |count| {
            let more = Vec::from_iter(how_to_go_on(&deltas, count, limit));
            text(&deltas[..count]) + &lines(&more) + &lines(&notes)
        };
        let text = text(fit::most(limit, |count| fit::text_fits(&text(count))));
        let output =
            |count: usize| Output { deltas: deltas[..count].iter().map(Into::into).collect() };
        let count = fit::most(limit, |count| fit::content_fits(&output(count)));
        notes.extend(how_to_go_on(&deltas, count, limit));
        Ok(Self::answer(&text, output(count), notes))
    }
}

/// `limit` of the deltas were asked for, and `count` are shown.
fn how_to_go_on(deltas: &[Delta], count: usize, limit: usize) -> Option<String> {
    if count == deltas.len() {
        return None;
    }
    let more = words::more(limit, count).unwrap_or("There are older ones".into());
    Some(format!("{more}. To go on, call again with `after`: {}.", deltas[..count].last()?.id))
}

fn text(deltas: &[Delta]) -> String {
    let mut bytes = Vec::new();
    let mut printer = Daily::text(&mut bytes, Screen::agent());
    // Writing to memory does not fail.
    let _: io::Result<()> = deltas.iter().try_for_each(|delta| printer.print(delta));
    String::from_utf8_lossy(&bytes).into()
}
