//! Asking what became of the pull requests that went in. What is gone or hidden is `None`, and no
//! failure.

use serde_json::json;

use super::batches::{self, Answers, Question};
use super::client::Scale;
use super::errors::Hole;
use super::reply::Slot;
use super::wire::{WireArrival, WireComparison, WireTags};
use super::{Client, Failure, Partial, Query};
use crate::progress::Stage;
use crate::pull::{Arrival, COMPARISONS, NodeId, TagPage, WantedComparisons, WantedTags};

const PAGE: usize = 100;

pub(super) fn arrivals(client: &mut Client, ids: &[NodeId]) -> Partial<Option<Arrival>> {
    let mut partial = batches::ask::<Arrivals>(client, ids);
    let items = ids.iter().map(|id| (id.clone(), id));
    batches::finish_each(client, &mut partial, items, read_older_citations);
    let Partial { mut found, unread, failures } = partial;
    found.retain(|id, _| !unread.contains_key(id));
    let found = found.into_iter().map(|(id, it)| (id, it.map(|(arrival, _)| arrival))).collect();
    Partial { found, unread, failures }
}

fn read_older_citations(
    client: &mut Client,
    id: &NodeId,
    answer: &mut Option<(Arrival, Option<String>)>,
) -> Result<(), Failure> {
    while let Some((arrival, cursor @ Some(_))) = answer {
        client.unless_halted()?;
        let (reply, viewer) = client.retrying(&mut Scale::default(), |scale, _| {
            (Query::Arrivals, json!({ "ids": [id], "size": scale.of(PAGE), "before": cursor }))
        })?;
        for slot in reply.slots_for::<WireArrival>(&[id])? {
            let (older, next) = slot.map_err(Hole::into_unloaded)?.value.into_arrival(&viewer.host);
            arrival.citations.extend(older.citations);
            *cursor = if next == *cursor { None } else { next };
        }
    }
    Ok(())
}

fn unless_gone<T>(slot: Slot<T>) -> Result<Option<T>, Failure> {
    match slot {
        Ok(node) => Ok(Some(node.value)),
        Err(hole @ Hole::Unloaded(_)) => Err(hole.into()),
        Err(Hole::NotFound | Hole::Forbidden(_) | Hole::SingleSignOn) => Ok(None),
    }
}

struct Arrivals;

impl Question for Arrivals {
    type Item = NodeId;
    /// The arrival comes with the cursor of its older citations.
    type Answer = Option<(Arrival, Option<String>)>;

    fn id(id: &NodeId) -> &NodeId {
        id
    }

    fn stage(_: usize, _: usize) -> Stage {
        Stage::AskingAboutReleases
    }

    fn ask(client: &mut Client, ids: &[&NodeId], scale: Scale) -> Answers<Self::Answer> {
        let variables = json!({ "ids": ids, "size": scale.of(PAGE) });
        let (reply, viewer) = client.send(Query::Arrivals, &variables)?;
        let slots = reply.slots_for::<WireArrival>(ids)?.into_iter();
        Ok(slots
            .map(|slot| Ok(unless_gone(slot)?.map(|it| it.into_arrival(&viewer.host))))
            .collect())
    }
}

pub(super) struct Tags;

impl Question for Tags {
    type Item = WantedTags;
    type Answer = Option<TagPage>;

    fn id(wanted: &WantedTags) -> &NodeId {
        &wanted.repository
    }

    fn stage(_: usize, _: usize) -> Stage {
        Stage::AskingAboutReleases
    }

    fn ask(client: &mut Client, batch: &[&WantedTags], _: Scale) -> Answers<Self::Answer> {
        let mut variables = json!({ "size": PAGE });
        for (index, wanted) in batch.iter().enumerate() {
            variables[format!("id_{index}")] = json!(wanted.repository);
            variables[format!("after_{index}")] = json!(wanted.after);
        }
        let (reply, viewer) = client.send(Query::Tags, &variables)?;
        let slots = (0..batch.len()).map(|it| reply.slot::<WireTags>(&format!("repository_{it}")));
        Ok(slots
            .map(|slot| Ok(unless_gone(slot)?.and_then(|it| it.into_page(&viewer.host))))
            .collect())
    }
}

pub(super) struct Comparisons;

impl Question for Comparisons {
    type Item = WantedComparisons;
    type Answer = Vec<Option<bool>>;

    const MOST: usize = COMPARISONS;

    fn id(wanted: &WantedComparisons) -> &NodeId {
        &wanted.pull
    }

    fn stage(_: usize, _: usize) -> Stage {
        Stage::AskingAboutReleases
    }

    /// After failures, only the first of a pull request's tags are compared.
    fn ask(
        client: &mut Client,
        batch: &[&WantedComparisons],
        scale: Scale,
    ) -> Answers<Self::Answer> {
        let mut variables = json!({});
        let mut aliases = Vec::new();
        let mut indexes = 0..;
        for wanted in batch {
            let mut own = Vec::new();
            for (tag, index) in wanted.tags.iter().take(scale.of(COMPARISONS)).zip(&mut indexes) {
                variables[format!("id_{index}")] = json!(wanted.repository);
                variables[format!("tag_{index}")] = format!("refs/tags/{}", tag.name).into();
                variables[format!("commit_{index}")] = json!(wanted.commit);
                own.push(format!("repository_{index}"));
            }
            aliases.push(own);
        }
        let (reply, _) = client.send(Query::Comparisons, &variables)?;
        let answer = |alias: &String| {
            Ok(unless_gone(reply.slot::<WireComparison>(alias))?.and_then(WireComparison::contains))
        };
        Ok(aliases.iter().map(|own| own.iter().map(answer).collect()).collect())
    }
}
