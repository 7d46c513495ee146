//! `pr_show`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Answer, Context, Tool, UNTRUSTED, cursor_note, fit, lines, parse, warning_notes};
use crate::engine::{Shown, Story};
use crate::error::Result;
use crate::pull::{Paging, Timestamp};
use crate::render::Screen;
use crate::render::json::StoryJson;
use crate::render::show::{self, Extent};
use crate::system::git;

/// The most that a result holds.
const WIDEST: Extent = Extent { entries: 20, items: 100, comments: 10, chars: 2000 };

pub(super) struct Show;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    /// The pull request: owner/repo#12, its URL, repo#12, 12, a branch, or . for the git branch that is
    /// checked out where the server runs.
    pr: String,
}

impl Tool for Show {
    const NAME: &str = "pr_show";
    const TITLE: &str = "One of my pull requests";
    const DESCRIPTION: &str = "Asks GitHub about one pull request that the user authored: whose \
        move it is and why, each check that does not pass with its link, each open review thread \
        with file, line and text, and the latest 20 entries of its timeline. Call it to learn what \
        must be fixed. Pass its `cursor` to pr_wait as `after`. It uses up no news.";

    type Arguments = Arguments;
    type Output<'a> = StoryJson<'a>;

    fn call(arguments: Arguments, context: &Context) -> Result<Answer> {
        let name = git::locate(parse("pr", &arguments.pr)?)?;
        let Shown { story, warnings } =
            context.online(&context.setup()?, |engine| engine.show(&name, Paging::UntilKnown))?;
        let mut notes = warning_notes(&warnings);
        notes.push(cursor_note(story.cursor));
        notes.extend(left_out(&story));

        let now = Timestamp::now();
        let head = lines(&notes) + &lines(&[format!("{UNTRUSTED} Their lines begin with │.")]);
        let text =
            |extent| format!("{head}\n{}", show::text(&story, extent, now, Screen::default()));
        // Texts are shortened first, and only then are threads and checks left out.
        let shorter = [2000, 1000, 500].map(|chars| Extent { chars, ..WIDEST });
        let text =
            shorter.into_iter().map(text).find(|text| fit::fits(text)).unwrap_or_else(|| {
                let narrow = |items| Extent { items, comments: 3, chars: 150, ..WIDEST };
                text(narrow(fit::most(WIDEST.items, |items| text(narrow(items)))))
            });
        notes.extend(show::caveats(&story));
        Ok(Self::answer(&text, StoryJson::new(&story, WIDEST), notes))
    }
}

/// Says what the structured content does not hold.
fn left_out(story: &Story) -> Vec<String> {
    let threads = story.open_threads();
    let checks = story.open.as_ref().map_or(0, |open| open.verdict.details.checks.len());
    let comments: usize =
        threads.iter().map(|thread| thread.comments.len().saturating_sub(WIDEST.comments)).sum();
    let counts = [
        (story.timeline.len().saturating_sub(WIDEST.entries), "entries of the timeline are older"),
        (threads.len().saturating_sub(WIDEST.items), "threads are open"),
        (checks.saturating_sub(WIDEST.items), "checks do not pass"),
        (comments, "comments are in the middle of long threads"),
    ];
    counts
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{count} more {what}."))
        .collect()
}
