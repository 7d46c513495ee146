//! `pr_show`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::parse;
use super::{Answer, Context, Tool, UNTRUSTED, cursor_note, fit, lines, warning_notes};
use crate::engine::Shown;
use crate::error::Result;
use crate::pull::Timestamp;
use crate::query::Story;
use crate::render::Screen;
use crate::render::json::StoryJson;
use crate::render::{Extent, show};
use crate::system::git;

/// The most that a result holds.
const WIDEST: Extent = Extent { entries: 20, items: 100, comments: 10, files: 100, chars: 2000 };
const FEWER_FILES: usize = 20;
/// Texts are shortened to each of these lengths in turn, and only then are the lists cut.
const SHORTER: [usize; 6] = [2000, 1400, 1000, 500, 250, 100];

pub(super) struct Show;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Arguments {
    /// The pull request: owner/repo#12, its URL, repo#12, 12, a branch, or . for the git branch
    /// that is checked out where the server runs.
    pr: String,
}

impl Tool for Show {
    const NAME: &str = "pr_show";
    const TITLE: &str = "One pull request";
    const DESCRIPTION: &str = "Asks GitHub about anyone's pull request: whose move it is and why, \
        `gh` commands to run next, its description and files, the reviews that stand, why each \
        check fails and whether it fails on the base too, each open thread with its code and text, \
        what each bot last said, its release or revert, and the timeline's latest 20 entries. \
        Call it to learn what must be fixed or reviewed. Pass its `cursor` to pr_wait as `after`. \
        It uses up no news.";
    type Arguments = Arguments;
    type Output<'a> = StoryJson<'a>;

    fn call(arguments: Arguments, context: &Context) -> Result<Answer> {
        let name = git::locate(parse("pr", &arguments.pr)?)?;
        let Shown { story, warnings } =
            context.online(&context.setup()?, |engine| engine.show(&name, Some(WIDEST.entries)))?;
        let mut notes = warning_notes(&warnings);
        notes.push(cursor_note(story.cursor));
        let now = Timestamp::now();
        let head = lines(&notes) + &lines(&[format!("{UNTRUSTED} Their lines begin with │.")]);
        let text = |extent| format!("{head}\n{}", show::text(&story, extent, now, Screen::agent()));
        let text = text(widest(|extent| fit::text_fits(&text(extent))));

        let extent = widest(|extent| fit::content_fits(&StoryJson::new(&story, extent)));
        notes.extend(left_out(&story, extent));
        notes.extend(show::caveats(&story));
        notes.extend(
            show::commands::to_catch_up(&story)
                .map(|(sentence, ways)| format!("{sentence} {}", ways.join(" && "))),
        );
        Ok(Self::answer(&text, StoryJson::new(&story, extent), notes))
    }
}

fn widest(fits: impl Fn(Extent) -> bool) -> Extent {
    if fits(WIDEST) {
        return WIDEST;
    }
    let mut extent = Extent { files: FEWER_FILES, ..WIDEST };
    for chars in SHORTER {
        extent.chars = chars;
        if fits(extent) {
            return extent;
        }
    }
    extent.comments = 3;
    extent.items = Vec::from_iter(1..=WIDEST.items)
        .partition_point(|items| fits(Extent { items: *items, ..extent }));
    extent
}

fn json_length(story: &Story, extent: Extent) -> usize {
    fit::length(&StoryJson::new(story, extent))
}

/// Says what the structured content does not hold.
fn left_out(story: &Story, extent: Extent) -> Vec<String> {
    let threads = story.open_threads();
    let entries = story.entries(extent.entries, extent.items);
    let comments = threads.iter().map(|thread| extent.left_out_of(thread));
    let counts = [
        (story.timeline.len() - entries.len(), "older entries of the timeline"),
        (story.file_count().saturating_sub(extent.files.min(story.files().len())), "files"),
        (threads.len().saturating_sub(extent.items), "open threads"),
        (story.checks.len().saturating_sub(extent.items), "checks that do not pass"),
        (story.reviews.len().saturating_sub(extent.items), "standing reviews"),
        (comments.sum(), "comments in the middle of long threads"),
    ];
    let mut notes: Vec<_> = counts
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("Left out of the {what}: {count} more."))
        .collect();
    if json_length(story, extent) < json_length(story, Extent { chars: usize::MAX, ..extent }) {
        notes.push(
            "Long texts are cut at an ellipsis. `prwatch show` in a shell prints them whole."
                .into(),
        );
    }
    notes
}
