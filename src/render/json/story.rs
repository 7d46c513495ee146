//! The JSON of `show`.

use schemars::JsonSchema;
use serde::Serialize;

use super::Text;
use crate::diff::{DeltaId, Kind};
use crate::engine::Story;
use crate::pull::{Discussion, Event, EventType, Key, LineComment, Timestamp};
use crate::render::show::Extent;
use crate::render::words;
use crate::turn::{CheckLine, Ci, Reason, Turn, WaitingFor};

/// What a finished pull request lacks is null or empty, as is what has not been fetched.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StoryJson<'a> {
    key: Text<&'a Key>,
    title: &'a str,
    url: String,
    state: &'static str,
    branch: Option<&'a str>,
    base: Option<&'a str>,
    commit: Option<&'a str>,
    additions: Option<u32>,
    deletions: Option<u32>,
    turn: Option<Text<Turn>>,
    reasons: Vec<Text<Reason>>,
    waiting_for: Option<Text<WaitingFor>>,
    reviewers: &'a [String],
    since: Option<Text<Timestamp>>,
    ci: Option<Text<Ci>>,
    cursor: DeltaId,
    checks: Vec<CheckJson<'a>>,
    threads: Vec<ThreadJson<'a>>,
    timeline: Vec<EntryJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct CheckJson<'a> {
    name: &'a str,
    state: Text<Ci>,
    optional: bool,
    url: Option<&'a str>,
}

#[derive(Serialize, JsonSchema)]
struct ThreadJson<'a> {
    path: &'a str,
    line: Option<u32>,
    url: String,
    comments: Vec<CommentJson>,
}

#[derive(Serialize, JsonSchema)]
struct CommentJson {
    actor: String,
    at: Text<Timestamp>,
    text: String,
}

#[derive(Serialize, JsonSchema)]
struct EntryJson<'a> {
    at: Text<Timestamp>,
    r#type: Text<EventType>,
    actor: String,
    detail: Option<&'a str>,
    url: String,
    text: Option<String>,
}

impl<'a> StoryJson<'a> {
    pub fn new(story: &'a Story, extent: Extent) -> Self {
        let pull = &story.archived.pull;
        let profile = story.archived.profile.as_ref();
        let verdict = story.open.as_ref().map(|open| &open.verdict);
        let checks = verdict.map_or(&[][..], |verdict| &verdict.details.checks);
        let threads = story.open_threads();
        let thread = |thread| ThreadJson::new(thread, &pull.key, extent);
        let entry = |event| EntryJson::new(event, story, extent);
        Self {
            key: Text(&pull.key),
            title: &pull.title,
            url: pull.key.url(),
            state: story.archived.outcome().map_or("open", Kind::name),
            branch: profile.map(|profile| profile.branch.as_str()),
            base: profile.map(|profile| profile.base.as_str()),
            commit: profile.map(|profile| profile.commit.as_str()),
            additions: profile.map(|profile| profile.additions),
            deletions: profile.map(|profile| profile.deletions),
            turn: verdict.map(|verdict| Text(verdict.turn)),
            reasons: verdict
                .iter()
                .flat_map(|verdict| &verdict.reasons)
                .copied()
                .map(Text)
                .collect(),
            waiting_for: verdict.and_then(|verdict| verdict.waiting_for).map(Text),
            reviewers: verdict.map_or(&[], |verdict| &verdict.details.reviewers),
            since: verdict.map(|verdict| Text(verdict.since)),
            ci: verdict.and_then(|verdict| verdict.ci).map(Text),
            cursor: story.cursor,
            checks: checks.iter().take(extent.items).map(Into::into).collect(),
            threads: threads.iter().take(extent.items).map(thread).collect(),
            timeline: extent.entries_of(story).iter().filter_map(entry).collect(),
        }
    }
}

impl<'a> From<&'a CheckLine> for CheckJson<'a> {
    fn from(line: &'a CheckLine) -> Self {
        Self {
            name: &line.name,
            state: Text(line.state),
            optional: line.is_optional,
            url: line.url.as_deref(),
        }
    }
}

impl<'a> ThreadJson<'a> {
    fn new(thread: &'a Discussion, key: &Key, extent: Extent) -> Self {
        let comment = |comment: &LineComment| CommentJson {
            actor: comment.by.name(),
            at: Text(comment.at),
            text: words::cut(&comment.text, extent.chars),
        };
        Self {
            path: &thread.path,
            line: thread.line,
            url: key.url_of(thread.comments.first().map(|first| first.anchor.as_str())),
            comments: extent.comments_of(&thread.comments).map(comment).collect(),
        }
    }
}

impl<'a> EntryJson<'a> {
    /// Returns `None` for an event that only the rules see.
    fn new(event: &'a Event, story: &Story, extent: Extent) -> Option<Self> {
        let text = story.texts.as_ref().and_then(|texts| texts.remarks.get(&event.id));
        Some(Self {
            at: Text(event.at),
            r#type: Text(event.public_type()?),
            actor: event.by.name(),
            detail: event.detail(),
            url: story.archived.pull.key.url_of(event.anchor()),
            text: text.map(|text| words::cut(text, extent.chars)),
        })
    }
}
