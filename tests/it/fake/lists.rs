//! Connections: the viewer's pull requests, search, and paging.

use serde_json::{Value, json};

use super::fields::{pull_node, time};
use super::{Sight, World};

const SEARCH_CAP: usize = 1000;

/// Cursors hold the sort key, as GitHub's do.
type SortKey = (i64, i64);

pub fn of_viewer(world: &World, arguments: &Value) -> Value {
    let states = arguments["states"].as_array().unwrap();
    let by_update = arguments["orderBy"]["field"] == "UPDATED_AT";
    let rows = listed(world, by_update).filter(|(_, index)| {
        !world[*index].is_by_agent && states.contains(&world[*index].state.into())
    });
    page(world, rows.collect(), arguments, |index| pull_node(world, index))
}

pub fn search(world: &World, arguments: &Value) -> Value {
    if world.is_search_down {
        return json!({ "refusal": "Broken" });
    }
    let query = arguments["query"].as_str().unwrap();
    if query.contains("-author:@me") {
        return search_reviews(world, query, arguments);
    }
    let wants_open = query.contains("is:open");
    let until = query.split("updated:<=").nth(1);
    let is_hit = |(_, index): &(SortKey, usize)| {
        let pull = &world[*index];
        pull.sight != Sight::SingleSignOn
            && pull.is_open() == wants_open
            && until.is_none_or(|until| *time(pull.updated_at) <= *until)
    };
    capped(world, listed(world, !wants_open).filter(is_hit).collect(), arguments)
}

fn capped(world: &World, mut rows: Vec<(SortKey, usize)>, arguments: &Value) -> Value {
    let count = rows.len();
    rows.sort_unstable();
    rows.truncate(SEARCH_CAP);
    let mut hits = page(world, rows, arguments, |index| pull_node(world, index));
    hits["issueCount"] = count.into();
    hits
}

/// The viewer is a member of `octo/core`.
fn search_reviews(world: &World, query: &str, arguments: &Value) -> Value {
    let mut rows = Vec::new();
    for (index, pull) in world.pulls.iter().enumerate() {
        let is_asked = pull.asked.contains(&world.viewer);
        let holds = |term: &str| match term {
            "is:pr" | "sort:created-desc" | "sort:updated-desc" => true,
            "is:open" => pull.is_open(),
            "archived:false" => !world.repositories[pull.repository].is_archived,
            "author:@me" => pull.owner == world.viewer,
            "user-review-requested:@me" => is_asked,
            "review-requested:@me" => is_asked || pull.asked.iter().any(|name| name == "octo/core"),
            "reviewed-by:@me" => {
                pull.reviews.iter().any(|it| it.by == world.viewer && it.what != "PENDING")
            }
            _ => is_within(&time(pull.updated_at), term.strip_prefix("updated:").unwrap()),
        };
        let matches = query
            .split(' ')
            .all(|term| term.strip_prefix('-').map_or_else(|| holds(term), |term| !holds(term)));
        if matches && matches!(pull.sight, Sight::Shown | Sight::Broken) {
            rows.push(((-pull.updated_at, index as i64), index));
        }
    }
    capped(world, rows, arguments)
}

fn is_within(time: &str, range: &str) -> bool {
    match (range.split_once(".."), range.split_at(2)) {
        (Some((since, until)), _) => (since..=until).contains(&time),
        (None, (">=", since)) => time >= since,
        (None, (_, until)) => time <= until,
    }
}

fn listed(world: &World, by_update: bool) -> impl Iterator<Item = (SortKey, usize)> {
    let pulls = world.pulls.iter().enumerate().filter(|(_, pull)| {
        pull.owner == world.viewer && !matches!(pull.sight, Sight::Unlisted | Sight::Deleted)
    });
    pulls.map(move |(index, pull)| match by_update {
        true => ((-pull.updated_at, -(index as i64)), index),
        false => ((pull.created_at, index as i64), index),
    })
}

/// Returns a page of items that are already in order.
pub fn connection<T>(
    world: &World,
    items: impl IntoIterator<Item = T>,
    arguments: &Value,
    node: impl Fn(T) -> Value,
) -> Value {
    page(world, (0..).map(|place| (place, 0)).zip(items).collect(), arguments, node)
}

fn page<T>(
    world: &World,
    mut rows: Vec<(SortKey, T)>,
    arguments: &Value,
    node: impl Fn(T) -> Value,
) -> Value {
    let cursor = |name: &str| -> Option<SortKey> {
        arguments[name].as_str().map(|it| serde_json::from_str(it).unwrap())
    };
    let size = |name: &str| {
        let size = arguments[name].as_u64()? as usize;
        assert!(size <= 100, "GitHub refuses a page of {size}");
        // Lists that prwatch reads in one go are not cut.
        let is_paged = arguments.get("after").or(arguments.get("before")).is_some();
        Some(if is_paged { size.min(world.rows_per_page) } else { size })
    };
    let total = rows.len();
    rows.sort_by_key(|(key, _)| *key);
    let after = cursor("after");
    let before = cursor("before");
    rows.retain(|(key, _)| Some(*key) > after && before.is_none_or(|before| *key < before));

    let has_next = size("first").is_some_and(|first| rows.len() > first);
    rows.truncate(size("first").or(size("last").and(Some(usize::MAX))).unwrap_or(0));
    let skipped = size("last").map_or(0, |last| rows.len().saturating_sub(last));
    let rows = rows.split_off(skipped);
    let cursor_of = |row: Option<&(SortKey, T)>| row.map(|(key, _)| json!(key).to_string());
    json!({
        "totalCount": total,
        "pageInfo": {
            "hasNextPage": has_next,
            "endCursor": cursor_of(rows.last()),
            "hasPreviousPage": skipped > 0,
            "startCursor": cursor_of(rows.first()),
        },
        "nodes": rows.into_iter().map(|(_, row)| node(row)).collect::<Value>(),
    })
}
