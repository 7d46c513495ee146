//! The value of each field. A field that the fake does not model fails the test that asks for it.
//!
//! An object is JSON. Fields that take arguments or are costly are worked out from its `index`.

use chrono::{DateTime, SecondsFormat};
use serde_json::{Value, json};

use super::lists::{self, connection};
use super::pull::has_write_access;
use super::{Deed, Pull, Sight, World, checks, merge_box, shipping};

/// A node that GitHub answers with a null and an error.
pub struct Refusal<'a>(&'a str);

impl<'a> Refusal<'a> {
    pub fn of(value: &'a Value) -> Option<Self> {
        value["refusal"].as_str().map(Self)
    }

    pub fn error(&self, path: &[Value]) -> Value {
        let kind = match self.0 {
            "Deleted" => "NOT_FOUND",
            "Broken" => "SERVICE_UNAVAILABLE",
            _ => "FORBIDDEN",
        };
        let extensions = json!({ "saml_failure": self.0 == "SingleSignOn" });
        json!({ "type": kind, "path": path, "message": "No", "extensions": extensions })
    }
}

pub fn resolve(world: &World, object: &Value, name: &str, arguments: &Value) -> Value {
    if let Some(value) = object.get(name) {
        return value.clone();
    }
    let index = || object["index"].as_u64().unwrap() as usize;
    let by_id = |id: &Value| node(world, id.as_str().unwrap());
    match (object["__typename"].as_str().unwrap_or_default(), name) {
        ("Query", "viewer") => user(world, &world.viewer),
        ("Query", "search") => lists::search(world, arguments),
        ("Query", "node") => by_id(&arguments["id"]),
        ("Query", "nodes") => arguments["ids"].as_array().unwrap().iter().map(by_id).collect(),
        ("Query", "repository") => by_name(world, arguments),
        ("User", "pullRequests") => lists::of_viewer(world, arguments),
        ("Repository", "pullRequest") => {
            let place = world[index()].repository;
            let is_meant =
                |pull: &Pull| pull.repository == place && arguments["number"] == pull.number;
            pull_node(world, world.pulls.iter().position(is_meant).unwrap_or(usize::MAX))
        }
        ("Repository", "ref") => {
            let name = arguments["qualifiedName"].as_str().unwrap();
            match name.strip_prefix("refs/tags/") {
                Some(tag) => shipping::tag_ref(world, index(), tag),
                None => {
                    merge_box::branch(world, index(), name.strip_prefix("refs/heads/").unwrap())
                }
            }
        }
        ("Repository", "refs") => shipping::tags(world, index(), arguments),
        ("Ref", "compare") => shipping::compare(world, index(), object, &arguments["headRef"]),
        ("PullRequest", _) => of_pull(world, index(), name, arguments),
        ("Repository", "object") => {
            let base = world.repositories[world[index()].repository].base_commits.iter().copied();
            let mut holders = [index()].into_iter().chain(world[index()].queue).chain(base);
            holders
                .find(|index| arguments["oid"] == world[*index].head())
                .map(|index| head_commit(world, index))
                .into()
        }
        ("Commit" | "StatusCheckRollup", _) => checks::of_commit(world, index(), name, arguments),
        ("CheckSuite", "checkRuns") => checks::of_suite(world, index(), &object["place"]),
        ("PullRequestReviewThread", "comments") => {
            let comments = object["all"].as_array().unwrap();
            connection(world, comments, arguments, Value::clone)
        }
        _ => panic!("the fake does not model `{name}` of {object}"),
    }
}

/// An id has the name of a list, the index of the pull request, and a place in that list.
fn node(world: &World, id: &str) -> Value {
    let parts: Vec<_> = id.split('_').collect();
    let number = |part: usize| parts[part].parse::<usize>().unwrap();
    if parts[0] == "R" {
        let index = world.pulls.iter().position(|pull| pull.repository == number(1));
        return match world.repositories[number(1)].sight {
            Sight::Shown => repository(world, index.unwrap()),
            hidden => json!({ "refusal": format!("{hidden:?}") }),
        };
    }
    let pull = pull_node(world, number(1));
    match parts[0] {
        _ if Refusal::of(&pull).is_some() => pull,
        "PR" => pull,
        "threads" => thread(world, number(1), number(2)),
        "runs" => checks::check_run(world, number(1), number(2)),
        "reviews" => review(world, number(1), number(2)),
        "comments" => match world[number(1)].comments.get(number(2)) {
            Some(comment) => remark(world, number(1), "comments", number(2), comment),
            None => json!({ "refusal": "Deleted" }),
        },
        _ => panic!("the fake does not model the node {id}"),
    }
}

pub fn pull_node(world: &World, index: usize) -> Value {
    match world.pulls.get(index).map_or(Sight::Deleted, |pull| pull.sight) {
        Sight::Shown | Sight::Unlisted => json!({ "__typename": "PullRequest", "index": index }),
        hidden => json!({ "refusal": format!("{hidden:?}") }),
    }
}

pub fn head_commit(world: &World, index: usize) -> Value {
    commit(world, index, world[index].commits.len() - 1)
}

pub fn time(seconds: i64) -> String {
    DateTime::from_timestamp(seconds, 0).unwrap().to_rfc3339_opts(SecondsFormat::Secs, true)
}

fn user(world: &World, login: &str) -> Value {
    let url = format!("https://{}/{login}", world.host);
    json!({ "__typename": "User", "login": login, "id": format!("U_{login}"), "url": url })
}

pub fn actor(world: &World, name: &str) -> Value {
    match name.strip_suffix("[bot]") {
        Some(login) => json!({ "__typename": "Bot", "login": login }),
        None if name == "ghost" => Value::Null,
        None if name.contains('/') => json!({ "__typename": "Team", "combinedSlug": name }),
        None => user(world, name),
    }
}

fn of_pull(world: &World, index: usize, name: &str, arguments: &Value) -> Value {
    let pull = &world[index];
    let merge = pull.finished.as_ref().filter(|_| pull.state == "MERGED");
    match name {
        "id" => format!("PR_{index}").into(),
        "number" => pull.number.into(),
        "title" => pull.title.as_str().into(),
        "body" => pull.body.as_str().into(),
        "files" => connection(
            world,
            &pull.files,
            arguments,
            |path| json!({ "path": path, "additions": 5, "deletions": 1 }),
        ),
        "state" => pull.state.into(),
        "isDraft" => pull.is_draft.into(),
        "author" => actor(world, pull.author()),
        "viewerDidAuthor" => (!pull.is_by_agent && pull.owner == world.viewer).into(),
        "createdAt" => time(pull.created_at).into(),
        "updatedAt" => time(pull.updated_at).into(),
        "closedAt" => pull.finished.as_ref().map(|deed| time(deed.at)).into(),
        "mergedAt" => merge.map(|deed| time(deed.at)).into(),
        "mergedBy" => merge.map(|deed| actor(world, &deed.by)).into(),
        "mergeCommit" => shipping::merge_commit(pull),
        "lastEditedAt" | "editor" => Value::Null,
        "additions" => 10.into(),
        "deletions" => 2.into(),
        "headRefOid" => pull.head().into(),
        "headRefName" => pull.branch.as_str().into(),
        "baseRefName" => pull.base.as_str().into(),
        "isCrossRepository" => pull.is_from_fork.into(),
        // Seen from a fork, the commit has none of the checks.
        "headRef" if pull.is_from_fork => {
            json!({ "target": { "__typename": "Commit", "oid": pull.head(), "statusCheckRollup": null } })
        }
        "headRef" => json!({ "target": head_commit(world, index) }),
        "repository" | "headRepository" => repository(world, index),
        "totalCommentsCount" => (pull.comments.len() + pull.reviews.len()).into(),
        "labels" => connection(world, &pull.labels, arguments, |name| json!({ "name": name })),
        "comments" | "reviews" | "commits" | "timelineItems" | "reviewThreads" => {
            timeline(world, index, name, arguments)
        }
        _ => merge_box::of_pull(world, index, name, arguments),
    }
}

fn by_name(world: &World, arguments: &Value) -> Value {
    let name = ["owner", "name"].map(|part| arguments[part].as_str().unwrap()).join("/");
    let is_in_it = |pull: &Pull| world.repositories[pull.repository].name == name;
    match world.pulls.iter().position(is_in_it) {
        Some(index) => repository(world, index),
        None => json!({ "refusal": "Deleted" }),
    }
}

/// A repository is known by one of its pull requests.
fn repository(world: &World, index: usize) -> Value {
    let repository = &world.repositories[world[index].repository];
    json!({
        "__typename": "Repository",
        "index": index,
        "id": format!("R_{}", world[index].repository),
        "nameWithOwner": repository.name,
        "url": format!("https://{}/{}", world.host, repository.name),
        "isPrivate": repository.is_private,
        "isArchived": repository.is_archived,
        "viewerPermission": repository.permission,
        "viewerDefaultMergeMethod": "REBASE",
        "defaultBranchRef": { "name": "main" },
    })
}

fn timeline(world: &World, index: usize, list: &str, arguments: &Value) -> Value {
    let pull = &world[index];
    let is_among = |argument: &str, name: &str| {
        let spelled = |it: &Value| it.as_str().unwrap().replace('_', "");
        let wanted = arguments[argument].as_array();
        let name = name.replace('_', "");
        wanted.is_none_or(|all| all.iter().any(|it| spelled(it).eq_ignore_ascii_case(&name)))
    };
    match list {
        "comments" => connection(world, 0..pull.comments.len(), arguments, |place| {
            remark(world, index, list, place, &pull.comments[place])
        }),
        "reviews" => {
            let author = arguments["author"].as_str();
            let places = (0..pull.reviews.len()).filter(|it| {
                let review = &pull.reviews[*it];
                is_among("states", review.what) && author.is_none_or(|author| author == review.by)
            });
            connection(world, places, arguments, |place| review(world, index, place))
        }
        "commits" => connection(
            world,
            pull.replaced_commits..pull.commits.len(),
            arguments,
            |place| json!({ "commit": commit(world, index, place) }),
        ),
        "reviewThreads" => {
            connection(world, 0..pull.threads.len(), arguments, |place| thread(world, index, place))
        }
        _ => {
            let places =
                (0..pull.events.len()).filter(|it| is_among("itemTypes", pull.events[*it].what));
            connection(world, places, arguments, |place| event(world, index, place))
        }
    }
}

fn remark(world: &World, index: usize, list: &str, place: usize, deed: &Deed) -> Value {
    let pull = &world[index];
    let repository = &world.repositories[pull.repository].name;
    json!({
        "__typename": "IssueComment",
        "id": format!("{list}_{index}_{place}"),
        "url": format!("https://{}/{repository}/pull/{}#{list}-{place}", world.host, pull.number),
        "createdAt": time(deed.at),
        "author": actor(world, &deed.by),
        "lastEditedAt": null,
        "editor": null,
        "isMinimized": deed.is_hidden,
        "viewerDidAuthor": deed.by == world.viewer,
        "body": deed.text,
    })
}

fn review(world: &World, index: usize, place: usize) -> Value {
    let deed = &world[index].reviews[place];
    let mut lines = Vec::new();
    for thread in &world[index].threads {
        let is_reply = thread.replies.contains(&place);
        if is_reply || thread.review == place {
            let reply_to =
                is_reply.then(|| json!({ "id": format!("lines_{index}_{}", thread.review) }));
            lines.push(json!({ "body": thread.text, "isMinimized": false, "replyTo": reply_to }));
        }
    }
    let head = world[index].commits.iter().rposition(|pushed_at| *pushed_at <= deed.at).unwrap();
    let mut review = remark(world, index, "reviews", place, deed);
    review["state"] = deed.what.into();
    review["commit"] =
        json!({ "oid": world[index].hash(world[index].reviews_are_of.unwrap_or(head)) });
    review["submittedAt"] = time(deed.at).into();
    review["authorCanPushToRepository"] = has_write_access(&deed.by).into();
    review["comments"] = json!({ "totalCount": lines.len(), "nodes": lines });
    review["__typename"] = "PullRequestReview".into();
    review
}

fn thread(world: &World, index: usize, place: usize) -> Value {
    let thread = &world[index].threads[place];
    let review = &world[index].reviews[thread.review];
    let is_outdated = review.at < world[index].pushed_at();
    let places = [&thread.review].into_iter().chain(&thread.replies);
    let mut comments: Vec<_> =
        places.map(|place| line_comment(world, index, *place, &thread.text)).collect();
    let first = comments[0].clone();
    for reply in &mut comments[1..] {
        reply["replyTo"] = first.clone();
    }
    json!({
        "__typename": "PullRequestReviewThread",
        "id": format!("threads_{index}_{place}"),
        "isResolved": thread.is_resolved,
        "path": "src/lib.rs",
        "isOutdated": is_outdated,
        "line": (!is_outdated).then_some(10),
        "startLine": null,
        "originalLine": 10,
        "originalStartLine": 9,
        "all": comments,
    })
}

fn line_comment(world: &World, index: usize, place: usize, text: &str) -> Value {
    let review = &world[index].reviews[place];
    let mut comment = remark(world, index, "lines", place, review);
    comment["__typename"] = "PullRequestReviewComment".into();
    comment["state"] = if review.what == "PENDING" { "PENDING" } else { "SUBMITTED" }.into();
    comment["diffHunk"] = "@@ -8,2 +8,3 @@\n fn retry() {\n+    loop {".into();
    comment["body"] = text.into();
    comment["replyTo"] = Value::Null;
    comment["pullRequestReview"] = json!({ "id": format!("reviews_{index}_{place}") });
    comment
}

fn commit(world: &World, index: usize, place: usize) -> Value {
    let pull = &world[index];
    let author = json!({ "user": user(world, &pull.owner) });
    let results = checks::results(world, index, &pull.earlier_results);
    let parent = json!({ "__typename": "Commit", "statusCheckRollup": results });
    json!({
        "__typename": "Commit",
        "index": index,
        "oid": pull.hash(place),
        "committedDate": time(pull.commits[place] - pull.commit_lag),
        "messageHeadline": "Change something",
        "parents": { "totalCount": 1, "nodes": [parent] },
        "author": author,
        "committer": author,
    })
}

/// Returns an event with the fields of every type of event. The query picks those of its type.
fn event(world: &World, index: usize, place: usize) -> Value {
    let pull = &world[index];
    let deed = &pull.events[place];
    let dismissed = deed.text.parse().ok().filter(|_| deed.what == "ReviewDismissedEvent");
    json!({
        "__typename": deed.what,
        "id": format!("events_{index}_{place}"),
        "createdAt": time(deed.at),
        "actor": actor(world, &deed.by),
        "closer": pull.is_closed_by_commit.then(|| head_commit(world, index)),
        "source": deed.text.parse().ok().map(|citing| pull_node(world, citing)),
        "label": { "name": deed.text },
        "reason": deed.text,
        "beforeCommit": pull.queue.map(|twin| json!({ "oid": world[twin].head() })),
        "afterCommit": { "oid": deed.text },
        "requestedReviewer": actor(world, &deed.text),
        "previousReviewState": "APPROVED",
        "review": dismissed.map(|place| review(world, index, place)),
    })
}
