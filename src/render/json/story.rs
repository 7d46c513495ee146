//! The JSON of `show`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::diff::{DeltaId, Kind};
use crate::pull::{
    ChangedFile, Discussion, Event, EventType, Explanation, Key, LineComment, Role, Timestamp,
};
use crate::query::{ShownCheck, Story};
use crate::render::Extent;
use crate::render::show::commands;
use crate::turn::{Ci, Reason, Turn, WaitingFor};

/// What a finished pull request lacks is null or empty, as is what has not been fetched.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StoryJson<'a> {
    key: &'a Key,
    title: &'a str,
    url: String,
    state: &'static str,
    branch: Option<&'a str>,
    base: Option<&'a str>,
    commit: Option<&'a str>,
    additions: Option<u32>,
    deletions: Option<u32>,
    turn: Option<Turn>,
    reasons: &'a [Reason],
    waiting_for: Option<WaitingFor>,
    reviewers: &'a [String],
    since: Option<Timestamp>,
    ci: Option<Ci>,
    cursor: DeltaId,
    role: Role,
    reviewed_commit: Option<&'a str>,
    author: Option<&'a str>,
    description: Option<String>,
    labels: Vec<&'a String>,
    released_in: Option<&'a str>,
    reverted_by: Option<Key>,
    files: Vec<&'a ChangedFile>,
    commands: Vec<String>,
    reviews: Vec<ReviewJson>,
    checks: Vec<CheckJson<'a>>,
    threads: Vec<ThreadJson<'a>>,
    timeline: Vec<EntryJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct CheckJson<'a> {
    name: &'a str,
    state: Ci,
    optional: bool,
    url: Option<&'a str>,
    in_queue: bool,
    fails_on_base: bool,
    flaky: u32,
    #[serde(flatten)]
    why: Explanation,
}

#[derive(Serialize, JsonSchema)]
struct ReviewJson {
    actor: String,
    state: EventType,
    at: Timestamp,
    url: String,
    text: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ThreadJson<'a> {
    id: &'a str,
    path: &'a str,
    line: Option<u32>,
    start_line: Option<u32>,
    outdated: bool,
    code: Option<String>,
    url: String,
    left_out: usize,
    comments: Vec<CommentJson>,
}

#[derive(Serialize, JsonSchema)]
struct CommentJson {
    actor: String,
    at: Timestamp,
    text: String,
    unsent: bool,
}

#[derive(Serialize, JsonSchema)]
struct EntryJson<'a> {
    at: Timestamp,
    r#type: EventType,
    actor: String,
    detail: Option<&'a str>,
    url: String,
    text: Option<String>,
}

impl<'a> StoryJson<'a> {
    pub fn new(story: &'a Story, extent: Extent) -> Self {
        let pull = &story.standing.pull;
        let profile = story.standing.profile.as_ref();
        let verdict = story.open().map(|open| &open.verdict);

        let threads = story.open_threads().iter().take(extent.items);
        let (reviews, checks) =
            (story.reviews.iter().take(extent.items), story.checks.iter().take(extent.items));

        Self {
            key: &pull.key,
            title: &pull.title,
            url: pull.key.url(),
            state: story.standing.outcome().map_or("open", Kind::name),
            branch: profile.map(|profile| profile.branch.as_str()),
            base: profile.map(|profile| profile.base.as_str()),
            commit: profile.map(|profile| profile.commit.as_str()),
            additions: profile.map(|profile| profile.additions),
            deletions: profile.map(|profile| profile.deletions),
            turn: match story.standing.role {
                Role::Follower => Some(Turn::Nobody),
                Role::Author | Role::Reviewer => verdict.map(|verdict| verdict.turn),
            },
            reasons: verdict.map_or(&[], |verdict| &verdict.reasons),
            waiting_for: verdict.and_then(|verdict| verdict.waiting_for),
            reviewers: verdict.map_or(&[], |verdict| &verdict.details.reviewers),
            since: verdict.map(|verdict| verdict.since),
            ci: verdict.and_then(|verdict| verdict.ci),
            cursor: story.cursor,
            role: story.standing.role,
            author: story.standing.author(),
            reviewed_commit: story.since_your_review.as_ref().map(|it| &*it.reviewed_commit),
            description: story.description().map(|text| extent.start_of(text)),
            labels: story.labels(),
            released_in: story.standing.released_in(),
            reverted_by: story.standing.reverted_by(),
            files: story.files().iter().take(extent.files).collect(),
            commands: commands::next(story),
            reviews: reviews.filter_map(|it| ReviewJson::new(it, story, extent)).collect(),
            checks: checks.map(|it| CheckJson::new(it, extent)).collect(),
            threads: threads.map(|it| ThreadJson::new(it, &pull.key, extent)).collect(),
            timeline: timeline(story, extent),
        }
    }
}

impl ReviewJson {
    fn new(review: &Event, story: &Story, extent: Extent) -> Option<Self> {
        Some(Self {
            actor: review.by.name(),
            state: review.public_type()?,
            at: review.at,
            url: story.standing.pull.key.url_of(review.anchor()),
            text: story.own_text(review).map(|text| extent.start_of(text)),
        })
    }
}

impl<'a> CheckJson<'a> {
    fn new(check @ ShownCheck { line, why, .. }: &'a ShownCheck, extent: Extent) -> Self {
        Self {
            name: &line.name,
            state: line.state,
            optional: line.is_optional,
            url: line.url.as_deref(),
            in_queue: check.is_in_queue,
            fails_on_base: check.failure_on_base.is_some(),
            flaky: check.times_flaky,
            why: extent.explanation(why),
        }
    }
}

impl<'a> ThreadJson<'a> {
    fn new(thread: &'a Discussion, key: &Key, extent: Extent) -> Self {
        let comment = |comment: &LineComment| CommentJson {
            actor: comment.by.name(),
            at: comment.at,
            text: extent.start_of(&comment.text),
            unsent: comment.is_unsent,
        };
        Self {
            id: &thread.id.0,
            path: &thread.path,
            line: thread.line,
            start_line: thread.start_line,
            outdated: thread.is_outdated,
            code: thread.code.as_ref().map(|code| extent.end_of_code(code)),
            url: key.url_of(thread.comments.first().map(|first| first.anchor.as_str())),
            left_out: extent.left_out_of(thread),
            comments: extent.comments_of(&thread.comments).map(comment).collect(),
        }
    }
}

fn timeline(story: &Story, extent: Extent) -> Vec<EntryJson<'_>> {
    let mut in_open_threads = BTreeMap::<_, Vec<&str>>::new();
    for comment in story.open_threads().iter().flat_map(|thread| &thread.comments) {
        in_open_threads.entry(comment.review.as_ref()).or_default().push(&comment.text);
    }
    let mut entries = Vec::new();
    for event in story.entries(extent.entries, extent.items) {
        let Some(r#type) = event.public_type() else { continue };
        // A review without a text of its own says what its line comments say.
        let mut texts = Vec::from_iter(story.own_text(event));
        if texts.is_empty() {
            texts.extend(story.resolved_texts(event).iter().map(String::as_str));
            texts.extend(in_open_threads.remove(&Some(&event.id)).unwrap_or_default());
        }
        entries.push(EntryJson {
            at: event.at,
            r#type,
            actor: event.by.name(),
            detail: event.detail(),
            url: story.standing.pull.key.url_of(event.anchor()),
            text: if texts.is_empty() { None } else { Some(extent.start_of(&texts.join("\n\n"))) },
        });
    }
    entries
}
