//! A pull request as the `Details` query returns it, and the joining of its pages.

use serde::Deserialize;

use super::events::{self, WireCommit, WireEvent, WireRemark};
use super::requirements::WireRequirements;
use super::results::WireStandIns;
use super::threads::{self, WireThread};
use super::{
    BackInfo, BackPage, CommitNode, Label, Name, Nodes, WireActor, WireSummary, actor_or_ghost,
    items,
};
use crate::diff::Viewer;
use crate::github::Failure;
use crate::github::reply::Loaded;
use crate::pull::{
    Actor, Details, Event, EventKind, List, Lookup, MergeMethod, MergeRequirements, NodeId,
    Profile, QueryVersion, Scope, Summary, Texts, Timeline, Timestamp,
};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WireDetails {
    #[serde(flatten)]
    summary: WireSummary,
    #[serde(flatten)]
    requirements: WireRequirements,
    #[serde(flatten)]
    lists: Lists,
    #[serde(flatten)]
    stand_ins: WireStandIns,
    author: Option<WireActor>,
    last_edited_at: Option<Timestamp>,
    editor: Option<WireActor>,

    head_repository: Option<Name>,

    additions: u32,
    deletions: u32,
    labels: Option<Nodes<Label>>,
    body: Option<String>,
    habits: Option<Habits>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Habits {
    viewer_default_merge_method: MergeMethod,
}

/// A list is absent from a further page once it has been read far enough.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Lists {
    comments: Option<BackPage<WireRemark>>,
    reviews: Option<BackPage<WireRemark>>,
    commits: Option<BackPage<CommitNode<WireCommit>>>,
    events: Option<BackPage<WireEvent>>,
    review_threads: Option<BackPage<WireThread>>,
}

/// The pages of one pull request that have been read so far.
pub struct Pages {
    summary: Summary,
    pub details: Details,
    author: Actor,
    /// Your login.
    you: String,
    keeps_texts: bool,
    cursors: [Option<String>; 4],
    threads: Vec<WireThread>,
    pub before_threads: BackInfo,
}

impl Pages {
    pub fn new(
        node: Loaded<WireDetails>,
        viewer: &Viewer,
        scope: Scope,
        version: QueryVersion,
    ) -> Result<Self, Failure> {
        let wire = node.value;
        let branch = wire.summary.head_ref_name.clone();
        let base = wire.summary.base_ref_name.clone();
        let summary = wire.summary.into_summary(&viewer.host, node.hides_checks);
        let pull = &summary.pull;
        let Lists { comments, reviews, commits, events, review_threads } = &wire.lists;
        let has_lists =
            comments.is_some() && reviews.is_some() && commits.is_some() && events.is_some();
        if !has_lists || (scope.requirements && review_threads.is_none()) {
            return Err(Failure::Unloaded("a list is missing from the reply".into()));
        }

        let author = actor_or_ghost(wire.author);
        let opening = Event::opening(pull.opened_at, author.clone());
        let merge = summary.merged_by.clone().zip(pull.finished_at);
        let merge =
            merge.map(|(by, at)| Event::new(NodeId("merged".into()), at, by, EventKind::Merged));
        let edit = events::edit(&pull.id, wire.last_edited_at, wire.editor);
        let labels: Vec<_> = items(wire.labels).map(|label| label.name).collect();
        let merge_state = wire.requirements.merge_state_status.into();
        let requirements = MergeRequirements {
            base: base.clone(),
            labels: labels.clone(),
            ..wire.requirements.into()
        };
        let details = Details {
            unlisted: [opening].into_iter().chain(merge).chain(edit).collect(),
            merge_state,
            texts: Texts {
                description: wire.body.unwrap_or_default(),
                labels: labels.clone(),
                permission: requirements.permission,
                merge_method: wire.habits.map(|habits| habits.viewer_default_merge_method),
                ..Texts::default()
            },
            requirements: if scope.requirements { Some(requirements) } else { None },
            profile: Profile {
                author: author.name(),
                branch,
                branch_repository: wire.head_repository.map(|it| it.name_with_owner),
                base,
                commit: summary.revision.head.clone(),
                additions: wire.additions,
                deletions: wire.deletions,
            },
            labels,
            stand_ins: wire.stand_ins.into(),
            version,
            ..Details::default()
        };
        let mut pages = Self {
            summary,
            details,
            author,
            you: viewer.login.clone(),
            keeps_texts: scope.texts,
            cursors: Default::default(),
            threads: Vec::new(),
            before_threads: BackInfo::default(),
        };
        pages.add(wire.lists);
        Ok(pages)
    }

    pub fn cursor(&self, list: List) -> Option<String> {
        self.cursors[list as usize].clone()
    }

    pub fn add_older(&mut self, page: WireDetails) {
        self.add(page.lists);
    }

    fn add(&mut self, lists: Lists) {
        let keeps_texts = self.keeps_texts;
        let author = self.author.clone();
        let you = self.you.clone();
        self.prepend(List::Comments, lists.comments, |comment, details| {
            comment.into_event(details, &you, keeps_texts)
        });
        self.prepend(List::Reviews, lists.reviews, |review, details| {
            review.into_event(details, &you, keeps_texts)
        });
        self.prepend(List::Commits, lists.commits, |node, details| {
            Some(node.commit.into_event(&details.profile.base, &author))
        });
        self.prepend(List::Events, lists.events, |event, _| Some(event.into()));
        if let Some(page) = lists.review_threads {
            self.before_threads = page.page_info;
            self.threads.splice(..0, page.nodes.into_iter().flatten());
        }
    }

    fn prepend<T>(
        &mut self,
        list: List,
        page: Option<BackPage<T>>,
        convert: impl Fn(T, &mut Details) -> Option<Event>,
    ) {
        let Some(page) = page else { return };
        let nodes = page.nodes.into_iter().flatten();
        let events = Vec::from_iter(nodes.filter_map(|node| convert(node, &mut self.details)));
        let window = &mut self.details.windows[list as usize];
        // The total is that of the first page, since later additions are in no window.
        if !window.has_older {
            window.total = page.total_count;
        }
        window.has_older = page.page_info.has_previous_page;
        window.events.splice(..0, events);
        self.cursors[list as usize] = page.page_info.start_cursor;
    }

    pub fn into_lookup(self, known: &Timeline) -> Lookup {
        let Self { summary, mut details, author, you, threads, .. } = self;
        threads::add(threads, &you, known, &mut details);
        let head = NodeId(summary.revision.head.clone());
        // After a change of base, the list of commits can lack the head.
        if summary.pull.is_open()
            && !details.window(List::Commits).events.iter().any(|push| push.id == head)
        {
            details.unlisted.push(Event::push(head.0, summary.pull.updated_at, author));
        }
        Lookup::Found(summary.into(), details.into())
    }
}
