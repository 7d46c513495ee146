//! A world as GitHub's GraphQL API presents it, with its ways of failing.

use chrono::{DateTime, SecondsFormat};
use serde_json::{Value, json};

use super::world::{Deed, Pull, Sight, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    BadGateway,
    CutShort,
    SignInPage,
    BadCredentials,
    RateLimited,
    /// With its `Retry-After`.
    Throttled(u32),
    /// The request is never answered.
    Silence,
}

const SEARCH_CAP: usize = 1000;

/// Cursors hold the sort key, as GitHub's do.
type SortKey = (i64, i64);

impl World {
    /// The HTTP response to a request's body.
    pub fn respond(&mut self, request: &str) -> Option<String> {
        self.requests += 1;
        let request: Value = serde_json::from_str(request).unwrap();
        let variables = &request["variables"];
        let page = variables["ids"].as_array().map_or(number(&variables["size"]), Vec::len);
        let is_asked_for =
            |index| variables["ids"].to_string().contains(&format!("\"PR_{index}\""));
        let is_too_heavy = page > self.max_page || self.too_heavy.is_some_and(is_asked_for);
        let too_heavy = is_too_heavy.then_some(Fault::BadGateway);
        let message = |text: &str| json!({ "message": text }).to_string();
        let (status, headers, body) = match self
            .faults
            .pop_front()
            .unwrap_or(self.outage)
            .or(too_heavy)
        {
            None => (200, String::new(), self.answer(&request).to_string()),
            Some(Fault::Silence) => return None,
            Some(Fault::BadGateway) => (502, String::new(), "<h1>Bad Gateway</h1>".into()),
            Some(Fault::CutShort) => (200, String::new(), r#"{"data":{"vie"#.into()),
            Some(Fault::SignInPage) => (200, String::new(), "<h1>Sign in</h1>".into()),
            Some(Fault::BadCredentials) => (401, String::new(), message("Bad credentials")),
            Some(Fault::Throttled(seconds)) => {
                (403, format!("Retry-After: {seconds}\r\n"), message("A secondary rate limit"))
            }
            Some(Fault::RateLimited) => (
                200,
                format!("X-Ratelimit-Remaining: 0\r\nX-Ratelimit-Reset: {}\r\n", self.now() + 1800),
                json!({ "errors": [{ "type": "RATE_LIMITED", "message": "Used up" }] }).to_string(),
            ),
        };
        let date = DateTime::from_timestamp(self.now(), 0).unwrap().format("%a, %d %b %Y %T GMT");
        let format = if body.starts_with('<') { "text/html" } else { "application/json" };
        if let Some(mut hook) = self.after_reply.take() {
            hook(self);
            self.after_reply = Some(hook);
        }
        Some(format!(
            "HTTP/1.1 {status} Status\r\nDate: {date}\r\nContent-Type: {format}\r\n\
             Content-Length: {}\r\nConnection: close\r\n{headers}\r\n{body}",
            body.len()
        ))
    }

    fn answer(&self, request: &Value) -> Value {
        let viewer = json!({
            "id": format!("U_{}", self.viewer),
            "login": self.viewer,
            "url": format!("https://{}/{}", self.host, self.viewer),
        });
        let mut reply =
            Reply { world: self, data: json!({ "viewer": viewer }), errors: Vec::new() };
        match request["operationName"].as_str().unwrap() {
            "Viewer" => {}
            "List" => reply.lists(&request["variables"]),
            "Details" => reply.details(&request["variables"]),
            other => panic!("the fake does not know the operation {other}"),
        }
        match reply.errors.is_empty() {
            true => json!({ "data": reply.data }),
            false => json!({ "data": reply.data, "errors": reply.errors }),
        }
    }
}

struct Reply<'a> {
    world: &'a World,
    data: Value,
    errors: Vec<Value>,
}

impl Reply<'_> {
    fn lists(&mut self, variables: &Value) {
        for name in ["open", "finished", "openHits", "finishedHits"] {
            if variables[name] != true {
                continue;
            }
            let (world, is_search) = (self.world, name.ends_with("Hits"));
            let until = variables["finishedSearch"].as_str().unwrap().split("updated:<=").nth(1);
            let rows = world.pulls.iter().enumerate().filter_map(|(index, pull)| {
                let is_listed = match pull.sight {
                    Sight::Unlisted | Sight::Deleted => false,
                    Sight::SingleSignOn if is_search => false,
                    _ => pull.owner == world.viewer && (is_search || !pull.is_by_agent),
                };
                let key = match (name, pull.state == "OPEN") {
                    ("open" | "openHits", true) => (pull.created_at, index as i64),
                    ("finishedHits", _) if until.is_some_and(|it| *time(pull.updated_at) > *it) => {
                        return None;
                    }
                    ("finished" | "finishedHits", false) => (-pull.updated_at, -(index as i64)),
                    _ => return None,
                };
                is_listed.then_some((key, index))
            });
            let size = &variables[if name == "open" { "openSize" } else { "size" }];
            let mut rows: Vec<_> = rows.collect();
            let count = rows.len();
            rows.sort_unstable();
            rows.truncate(if is_search { SEARCH_CAP } else { count });
            let (rows, info) = page(world, rows, size, &variables[format!("{name}After")]);
            let path = if is_search { vec![name, "nodes"] } else { vec!["viewer", name, "nodes"] };
            let nodes = self.nodes(&path, rows, |index| match is_search {
                true => hit(index, &world[index]),
                false => summary(world, index),
            });
            let parent = if is_search { &mut self.data } else { &mut self.data["viewer"] };
            parent[name] = json!({ "issueCount": count, "pageInfo": info, "nodes": nodes });
        }
    }

    fn details(&mut self, variables: &Value) {
        let ids = variables["ids"].as_array().unwrap().iter();
        let indexes = ids.map(|id| id.as_str().unwrap()["PR_".len()..].parse().unwrap());
        let world = self.world;
        let nodes = self.nodes(&["nodes"], indexes.collect(), |it| details(world, it, variables));
        self.data["nodes"] = nodes.into();
    }

    fn nodes(
        &mut self,
        list: &[&str],
        rows: Vec<usize>,
        view: impl Fn(usize) -> Value,
    ) -> Vec<Value> {
        let node = |(place, index): (usize, usize)| {
            let (pull, mut path) = (&self.world[index], json!(list));
            path.as_array_mut().unwrap().push(place.into());
            let (error, node) = match pull.sight {
                Sight::Deleted => ("NOT_FOUND", Value::Null),
                Sight::SingleSignOn => ("FORBIDDEN", Value::Null),
                Sight::Broken => ("SERVICE_UNAVAILABLE", Value::Null),
                _ if self.world.repositories[pull.repository].hides_checks => {
                    path.as_array_mut().unwrap().push("statusCheckRollup".into());
                    ("FORBIDDEN", view(index))
                }
                Sight::Shown | Sight::Unlisted => return view(index),
            };
            let extensions = json!({ "saml_failure": pull.sight == Sight::SingleSignOn });
            self.errors.push(
                json!({ "type": error, "path": path, "message": "No", "extensions": extensions }),
            );
            node
        };
        rows.into_iter().enumerate().map(node).collect()
    }
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap_or(0) as usize
}

fn page<T>(
    world: &World,
    mut rows: Vec<(SortKey, T)>,
    size: &Value,
    after: &Value,
) -> (Vec<T>, Value) {
    let after: Option<SortKey> = after.as_str().map(|it| serde_json::from_str(it).unwrap());
    rows.retain(|(key, _)| Some(*key) > after);
    rows.sort_by_key(|(key, _)| *key);
    let size = number(size).min(world.rows_per_page);
    let has_next_page = rows.len() > size;
    rows.truncate(size);
    let end = rows.last().map(|(key, _)| json!(key).to_string());
    let info = json!({ "hasNextPage": has_next_page, "endCursor": end });
    (rows.into_iter().map(|(_, row)| row).collect(), info)
}

fn time(seconds: i64) -> String {
    DateTime::from_timestamp(seconds, 0).unwrap().to_rfc3339_opts(SecondsFormat::Secs, true)
}

fn actor(name: &str) -> Value {
    match name.strip_suffix("[bot]") {
        Some(login) => json!({ "__typename": "Bot", "login": login }),
        None if name == "ghost" => Value::Null,
        None => json!({ "__typename": "User", "login": name, "id": format!("U_{name}") }),
    }
}

fn hit(index: usize, pull: &Pull) -> Value {
    json!({
        "id": format!("PR_{index}"),
        "state": pull.state,
        "updatedAt": time(pull.updated_at),
        "closedAt": pull.finished.as_ref().map(|deed| time(deed.at)),
        "viewerDidAuthor": !pull.is_by_agent,
    })
}

fn head(pull: &Pull) -> String {
    format!("c0ffee{}", pull.commits.len()).repeat(5)
}

/// Like GitHub's, the rollup's state counts superseded runs.
fn head_commit(world: &World, pull: &Pull, contexts: Value) -> Value {
    let has = |conclusion| pull.runs.iter().any(|(_, it)| *it == conclusion);
    let state = if has("FAILURE") || has("CANCELLED") { "FAILURE" } else { "SUCCESS" };
    let is_shown = !pull.runs.is_empty() && !world.repositories[pull.repository].hides_checks;
    let rollup = is_shown.then(|| json!({ "state": state, "contexts": contexts }));
    json!({ "nodes": [{ "commit": { "oid": head(pull), "statusCheckRollup": rollup } }] })
}

fn summary(world: &World, index: usize) -> Value {
    let pull = &world[index];
    let repository = &world.repositories[pull.repository];
    let merge = pull.finished.as_ref().filter(|_| pull.state == "MERGED");
    let fields = json!({
        "number": pull.number,
        "title": pull.title,
        "isDraft": false,
        "createdAt": time(pull.created_at),
        "mergedAt": merge.map(|deed| time(deed.at)),
        "mergedBy": merge.map(|deed| actor(&deed.by)),
        "headRefOid": head(pull),
        "totalCommentsCount": pull.comments.len(),
        "reviewCount": { "totalCount": pull.reviews.len() },
        "mergeable": pull.mergeable,
        "head": head_commit(world, pull, Value::Null),
        "repository": {
            "id": format!("R_{}", pull.repository),
            "nameWithOwner": repository.name,
            "url": format!("https://{}/{}", world.host, repository.name),
            "isPrivate": repository.is_private,
            "isArchived": repository.is_archived,
        },
    });
    joined(hit(index, pull), fields)
}

fn details(world: &World, index: usize, variables: &Value) -> Value {
    let pull = &world[index];
    let connection = |name: &str, items: Vec<Value>| {
        let rows = (0..).zip(items).map(|(place, item)| ((place, 0), item)).collect();
        let (nodes, info) =
            page(world, rows, &variables["size"], &variables[format!("{name}After")]);
        json!({ "pageInfo": info, "nodes": nodes })
    };
    let remarks = |name: &str, deeds: &[Deed], time_field: &str| {
        let remark = |(place, deed): (usize, &Deed)| {
            let (id, url) =
                (format!("{name}_{index}_{place}"), format!("https://x#{name}-{place}"));
            let (by, state) = (actor(&deed.by), (!deed.what.is_empty()).then_some(deed.what));
            json!({ "id": id, "url": url, "author": by, "state": state, time_field: time(deed.at) })
        };
        connection(name, deeds.iter().enumerate().map(remark).collect())
    };
    let event = |deed: &Deed| {
        let closer = pull.is_closed_by_commit.then(|| json!({ "oid": head(pull) }));
        let (at, by) = (time(deed.at), actor(&deed.by));
        json!({ "__typename": deed.what, "createdAt": at, "actor": by, "closer": closer })
    };
    let always = json!({
        "author": actor(if pull.is_by_agent { "copilot[bot]" } else { &pull.owner }),
        "comments": remarks("comments", &pull.comments, "createdAt"),
        "reviews": remarks("reviews", &pull.reviews, "submittedAt"),
        "closing": { "nodes": Vec::from_iter(pull.finished.as_ref().map(event)) },
    });
    let view = joined(summary(world, index), always);
    if variables["mayBeOpen"] != true {
        return view;
    }
    let runs = pull.runs.iter().enumerate().map(|(id, (name, conclusion))| {
        json!({ "__typename": "CheckRun", "databaseId": id, "name": name, "conclusion": conclusion })
    });
    let commit = |at: &i64| json!({ "commit": { "committedDate": time(*at) } });
    let activity = json!({
        "events": connection("events", pull.events.iter().map(event).collect()),
        "recent": { "nodes": pull.commits.iter().map(commit).collect::<Vec<_>>() },
        "runs": head_commit(world, pull, connection("runs", runs.collect())),
    });
    joined(view, activity)
}

fn joined(mut object: Value, mut more: Value) -> Value {
    object.as_object_mut().unwrap().append(more.as_object_mut().unwrap());
    object
}
