//! Asking again about `UNKNOWN`. GitHub works out whether a pull request can be merged when asked.

use std::time::Duration;

use serde_json::json;

use super::client::Scale;
use super::wire::WireMergeAnswer;
use super::{Client, Failure, Partial, Query};
use crate::pull::{MergeAnswer, NodeId};

const MOMENT: Duration = Duration::from_millis(700);
const BATCH: usize = 50;

pub(super) fn ask_again(client: &mut Client, ids: &[NodeId]) -> Partial<MergeAnswer> {
    let mut partial = Partial::default();
    if !client.is_halted() && !ids.is_empty() {
        client.session.halted_by = ask(client, ids, &mut partial).err();
        partial.failures.extend(client.session.halted_by.clone());
    }
    partial
}

fn ask(
    client: &mut Client,
    mut rest: &[NodeId],
    partial: &mut Partial<MergeAnswer>,
) -> Result<(), Failure> {
    client.pause(MOMENT)?;
    let mut scale = Scale::default();
    while !rest.is_empty() {
        let mut ids = Vec::new();
        let (reply, _) = client.retrying(&mut scale, |scale, _| {
            ids = rest.iter().take(scale.of(BATCH)).collect();
            (Query::Mergeability, json!({ "ids": ids }))
        })?;
        // A pull request that does not load here simply stays unknown.
        let slots = ids.iter().zip(reply.slots_for::<WireMergeAnswer>(&ids)?);
        partial
            .found
            .extend(slots.filter_map(|(id, slot)| Some(((*id).clone(), slot.ok()?.value.into()))));
        rest = &rest[ids.len()..];
    }
    Ok(())
}
