//! The queries `Arrivals`, `Tags` and `Comparisons`.

use serde::Deserialize;

use super::{BackPage, Id, Nodes, PageInfo, WireActor, WireSummary, actor_or_ghost, items};
use crate::pull::{
    Arrival, Citation, DatedCommit, Host, NodeId, Repository, Revert, State, Tag, TagPage,
    Timestamp,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WireArrival {
    #[serde(flatten)]
    summary: WireSummary,
    merge_commit: Option<DatedCommit>,
    closes: Option<Nodes<Close>>,
    files: Option<Nodes<File>>,
    citations: BackPage<Reference>,
}

#[derive(Deserialize)]
struct Close {
    closer: Option<Closer>,
}

#[derive(Deserialize)]
#[serde(tag = "__typename")]
enum Closer {
    Commit(DatedCommit),
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct File {
    path: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reference {
    created_at: Timestamp,
    source: Option<Source>,
}

#[derive(Deserialize)]
#[serde(tag = "__typename")]
enum Source {
    PullRequest(Box<Citing>),
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Citing {
    number: u32,
    title: String,
    body: String,
    base_ref_name: String,
    repository: Id,
    merged_at: Option<Timestamp>,
    merged_by: Option<WireActor>,
    merge_commit: Option<DatedCommit>,
}

impl WireArrival {
    /// Also returns the cursor of the older citations, if a revert may be among those.
    pub fn into_arrival(self, host: &Host) -> (Arrival, Option<String>) {
        let base = self.summary.base_ref_name.clone();
        let pull = self.summary.into_summary(host, false).pull;
        let commit = match (pull.state, items(self.closes).next().and_then(|it| it.closer)) {
            (State::Closed, Some(Closer::Commit(commit))) => Some(commit),
            _ => self.merge_commit,
        };

        let BackPage { page_info, nodes, .. } = self.citations;
        let mut has_older = page_info.has_previous_page;
        let mut citations = Vec::new();
        for Reference { created_at, source } in nodes.into_iter().flatten() {
            has_older &= pull.finished_at.is_none_or(|at| created_at >= at);
            if let Some(Source::PullRequest(source)) = source
                && let Some(merged_at) = source.merged_at
                && (&source.repository.id, &source.base_ref_name)
                    == (&pull.key.repository.id, &base)
            {
                let merge = Revert {
                    number: source.number,
                    merged_at,
                    merged_by: Some(actor_or_ghost(source.merged_by).name()),
                    committed_at: source.merge_commit.map(|commit| commit.committed_date),
                };
                citations.push(Citation { title: source.title, description: source.body, merge });
            }
        }
        let paths = items(self.files).map(|file| file.path).collect();
        let older = if has_older { page_info.start_cursor } else { None };
        (Arrival { pull, commit, paths, citations }, older)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WireTags {
    id: NodeId,
    name_with_owner: String,
    url: String,
    /// This is null where the token may not read the tags.
    refs: Option<Refs>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Refs {
    page_info: PageInfo,
    nodes: Vec<Option<TagRef>>,
}

#[derive(Deserialize)]
struct TagRef {
    name: String,
    target: Option<Target>,
}

/// A commit, or an annotated tag with a target of its own.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Target {
    oid: String,
    committed_date: Option<Timestamp>,
    tagger: Option<Tagger>,
    target: Option<Box<Target>>,
}

#[derive(Deserialize)]
struct Tagger {
    date: Option<Timestamp>,
}

impl WireTags {
    pub fn into_page(self, host: &Host) -> Option<TagPage> {
        let Refs { page_info, nodes } = self.refs?;
        let (id, name, url) = (self.id, self.name_with_owner, self.url);
        Some(TagPage {
            repository: Repository { id, host: host.clone(), name, url },
            tags: nodes.into_iter().flatten().filter_map(TagRef::into_tag).collect(),
            next: page_info.next(),
        })
    }
}

impl TagRef {
    fn into_tag(self) -> Option<Tag> {
        let mut target = self.target?;
        let tagged_at = target.tagger.take().and_then(|tagger| tagger.date);
        let commit = target.target.take().map_or(target, |commit| *commit);
        Some(Tag { name: self.name, at: tagged_at.or(commit.committed_date)?, commit: commit.oid })
    }
}

#[derive(Deserialize)]
pub struct WireComparison {
    r#ref: Option<Compared>,
}

#[derive(Deserialize)]
struct Compared {
    /// This is null for a commit that the repository does not have.
    compare: Option<Comparison>,
}

#[derive(Deserialize)]
struct Comparison {
    status: String,
}

impl WireComparison {
    /// Returns whether the tag contains the commit, unless the tag is gone.
    pub fn contains(self) -> Option<bool> {
        Some(self.r#ref?.compare.is_some_and(|it| ["BEHIND", "IDENTICAL"].contains(&&*it.status)))
    }
}
