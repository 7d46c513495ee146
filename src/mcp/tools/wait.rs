//! `pr_wait`.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::arguments::{bad_argument, parse_after, parse_optional, parse_pull_request};
use super::{Answer, Context, Tool, cursor_note, fit, lines, warning_notes};
use crate::diff::DeltaId;
use crate::engine;
use crate::engine::{Ending, Waited};
use crate::error::Result;
use crate::pull::Timestamp;
use crate::query::Unseen;
use crate::render::json::WaitJson;
use crate::render::{Screen, news, wait};
use crate::system::git;
use crate::warning::Warning;

/// Many hosts give up on a call after a minute.
const DEFAULT_SECONDS: f64 = 50.0;
const MAX_SECONDS: f64 = 3600.0;
const MAX_DELTAS_LENGTH: usize = 30_000;

pub(super) struct Wait;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    /// The pull request: owner/repo#12, its URL, repo#12, 12, a branch, or . for the git branch
    /// that is checked out where the server runs. Leave it out to wait for news on any.
    pr: Option<String>,
    /// What to wait for: news (the default), checks, ready, merged or released. All but news need `pr`.
    r#for: Option<String>,
    /// The hash of the commit that was just pushed, so that the previous commit is not judged.
    commit: Option<String>,
    /// The `cursor` of an earlier pr_wait or pr_show. Nothing since then is missed or repeated.
    after: Option<f64>,
    /// How long to wait. The default is 50, and the most is 3600.
    seconds: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output<'a> {
    #[serde(flatten)]
    waited: WaitJson<'a>,
    remaining: usize,
}

impl Tool for Wait {
    const NAME: &str = "pr_wait";
    const TITLE: &str = "Wait for a pull request";
    const DESCRIPTION: &str = "Blocks until there is news on the user's pull requests, or until \
        one's checks finish, it is ready to merge, merged or released. Call it after a push, in place \
        of polling. `result` is met, failed (it went the other way; call pr_show) or timeout (call \
        again, with `cursor` as `after`). It uses up no news.";

    type Arguments = Arguments;
    type Output<'a> = Output<'a>;

    fn call(arguments: Arguments, context: &Context) -> Result<Answer> {
        let seconds = arguments.seconds.unwrap_or(DEFAULT_SECONDS).min(MAX_SECONDS);
        let within = Duration::try_from_secs_f64(seconds)
            .map_err(|_| bad_argument("`seconds` must not be negative".into()))?;
        let goal = parse_optional("for", arguments.r#for).map_err(|_| {
            bad_argument("`for` must be news, checks, ready, merged or released".into())
        })?;
        let wait = engine::Wait {
            name: parse_pull_request(arguments.pr)?,
            goal: goal.unwrap_or_default(),
            after: parse_after(arguments.after)?,
            commit: parse_optional("commit", arguments.commit)?,
            every: None,
            resolve: git::resolve,
            limit: fit::MAX_DELTAS,
        };

        let mut warnings = Vec::new();
        let timed = Context { cancel: &context.cancel.within(Some(within)), ..*context };
        let mut waited = timed.online(&context.setup()?, |engine| {
            engine.wait(&wait, |warning| {
                warnings.retain(|earlier: &Warning| earlier.code() != warning.code());
                warnings.push(warning.clone());
            })
        })?;
        let mut notes = warning_notes(&warnings);
        let now = Timestamp::now();
        let whole = waited.clone();
        let text = |unseen: Unseen| {
            let cursor = lines(&[how_to_go_on(whole.ending, unseen.end)]);
            lines(&notes)
                + &wait::text(&Waited { unseen, ..whole.clone() }, now, Screen::agent())
                + &cursor
        };
        fit::deltas(&mut waited.unseen, |unseen| {
            let part = Waited { unseen: unseen.clone(), open: Vec::new(), ..whole.clone() };
            // The open pull requests need room too.
            fit::length(&WaitJson::from(&part)) <= MAX_DELTAS_LENGTH
                && fit::text_fits(&text(unseen))
        });
        let text = text(waited.unseen.clone());
        notes.extend(news::remaining(&waited.unseen));
        notes.extend([wait::ending(&waited), how_to_go_on(waited.ending, waited.unseen.end)]);
        let output = Output { waited: (&waited).into(), remaining: waited.unseen.remaining };
        Ok(Self::answer(&text, output, notes))
    }
}

fn how_to_go_on(ending: Ending, cursor: DeltaId) -> String {
    let next = match ending {
        Ending::YourMove => {
            " Call pr_show to see what is needed. If nothing needs doing, \
            wait for `news` with the cursor as `after`, since the same wait would end at once."
        }
        Ending::Ready => {
            " To merge it, hold `gh pr merge` to the `commit` that was judged, \
     with `--match-head-commit`, and name a method such as `--squash`."
        }
        Ending::ChecksFail => " Call pr_show to see why they fail.",
        Ending::TimedOut | Ending::CommitNeverCame => {
            " To go on, call again with the cursor as `after`."
        }
        _ => "",
    };
    cursor_note(cursor) + next
}
