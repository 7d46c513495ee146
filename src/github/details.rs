//! Looking pull requests up by id, in batches, with all their comments and checks.

use std::cmp::Reverse;

use serde_json::{Value, json};

use super::reply::{Hole, Slot};
use super::wire::WirePull;
use super::{Client, Failure, Partial, Query};
use crate::model::{Absence, Depth, Host, Lookup, Lookups, NodeId, Wanted};

/// So many timelines fit in the ten seconds that GitHub gives a query.
const BATCH: usize = 25;
/// Finished ones come without timeline, commits and checks.
pub const FINISHED_BATCH: usize = 50;
const INNER_PAGE: usize = 100;

pub(super) fn look_up(client: &mut Client, wanted: &[Wanted]) -> Partial<Lookups> {
    let mut queue: Vec<_> = wanted.iter().collect();
    queue.sort_by_key(|wanted| Reverse(wanted.depth));
    let mut found = Partial::<Lookups>::default();
    let (mut done, mut just_failed) = (0, false);
    while done < queue.len() {
        client.progress.say(format!("Reading pull requests: {done} of {}", queue.len()));
        // After a failure, the next one alone tells whether it was that one or an outage.
        let end = if just_failed { done + 1 } else { queue.len() };
        match read_batch(client, &queue[done..end], &mut found) {
            Ok(count) => (done, just_failed) = (done + count, false),
            Err(failure) => {
                // A single pull request that always fails must not hold back those after it.
                let may_be_one = matches!(failure, Failure::Unavailable(_)) && !just_failed;
                found.failures.push(failure);
                if !may_be_one {
                    break;
                }
                (done, just_failed) = (done + 1, true);
            }
        }
    }
    found
}

/// Looks up the first few of `queue`, and returns how many it dealt with.
fn read_batch(
    client: &mut Client,
    queue: &[&Wanted],
    found: &mut Partial<Lookups>,
) -> Result<usize, Failure> {
    let Some(&&Wanted { depth, .. }) = queue.first() else { return Ok(0) };
    let may_be_open = depth == Depth::Activity;
    let full_size = if may_be_open { BATCH } else { FINISHED_BATCH };
    let mut ids = Vec::new();
    let (reply, viewer) = client.request(Query::Details, |scale| {
        ids = queue.iter().take(scale.of(full_size)).map(|wanted| &wanted.id).collect();
        let size = match (depth, ids.len()) {
            (Depth::Outcome, _) => 1,
            (_, 1) => scale.of(INNER_PAGE),
            _ => INNER_PAGE,
        };
        json!({ "ids": ids, "mayBeOpen": may_be_open, "size": size })
    })?;
    let slots = reply.slots::<WirePull>(&["nodes"])?;
    let matches = |(slot, id): (&Slot<WirePull>, &&NodeId)| match slot {
        Ok(pull) => pull.id() == *id,
        Err(_) => true,
    };
    if slots.len() != ids.len() || !slots.iter().zip(&ids).all(matches) {
        return Err(Failure::Unexpected("it is about other pull requests".into()));
    }

    // Long ones go last, so that a failure among their further pages costs the others nothing.
    let mut slots: Vec<_> = ids.iter().zip(slots).collect();
    slots.sort_by_key(|(_, slot)| slot.as_ref().is_ok_and(WirePull::has_more));
    for (id, slot) in slots {
        let slot = match slot {
            Ok(pull) if depth > Depth::Outcome => match read_rest(client, pull, may_be_open) {
                Err(Failure::Unavailable(message)) => Err(Hole::Unloaded(message)),
                other => other?,
            },
            other => other,
        };
        record(id, slot, &viewer.host, found);
    }
    Ok(ids.len())
}

/// Pages through the lists that did not fit.
fn read_rest(
    client: &mut Client,
    mut pull: WirePull,
    may_be_open: bool,
) -> Result<Slot<WirePull>, Failure> {
    while pull.has_more() {
        let cursors = pull.cursors();
        let (reply, _) = client.request(Query::Details, |scale| {
            let size = scale.of(INNER_PAGE);
            let mut variables =
                json!({ "ids": [pull.id()], "mayBeOpen": may_be_open, "size": size });
            for (name, cursor) in &cursors {
                variables[name] = Value::from(cursor.clone());
            }
            variables
        })?;
        match reply.slots(&["nodes"])?.pop() {
            Some(Ok(next)) => pull.append(next),
            Some(hole) => return Ok(hole),
            None => {}
        }
        if pull.has_more() && pull.cursors() == cursors {
            return Err(Failure::Unexpected("a list's cursor does not advance".into()));
        }
    }
    Ok(Ok(pull))
}

fn record(id: &NodeId, slot: Slot<WirePull>, host: &Host, found: &mut Partial<Lookups>) {
    let lookup = match slot {
        Ok(pull) => pull.into_lookup(host),
        Err(Hole::NotFound) => Some(Lookup::Absent(Absence::NotFound)),
        Err(Hole::Forbidden(_)) => Some(Lookup::Absent(Absence::Forbidden)),
        Err(Hole::SingleSignOn) => {
            found.failures.push(Failure::SingleSignOn);
            Some(Lookup::Absent(Absence::Forbidden))
        }
        Err(hole @ Hole::Unloaded(_)) => return found.failures.push(hole.into()),
    };
    match lookup {
        Some(lookup) => drop(found.value.insert(id.clone(), lookup)),
        None => found.failures.push(Failure::Unloaded("one changed while it was read".into())),
    }
}
