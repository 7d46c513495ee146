//! Taking a light look at what the lists cannot show.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;

use super::Query;
use super::batches::{Answers, Question};
use super::client::{Client, Scale};
use super::errors::Hole;
use super::wire::WireProbe;
use crate::pull::{MAX_IDS, NodeId, Probe, WantedProbe};

/// So many threads still leave a request well within GitHub's ten seconds.
const MAX_THREADS: usize = 2500;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireThread {
    is_resolved: bool,
}

pub(super) struct Probes;

impl Question for Probes {
    type Item = WantedProbe;
    type Answer = Probe;

    fn id(wanted: &WantedProbe) -> &NodeId {
        &wanted.id
    }

    fn fits(batch: &[&WantedProbe]) -> bool {
        batch.iter().map(|wanted| wanted.threads.len()).sum::<usize>() <= MAX_THREADS
    }

    fn ask(client: &mut Client, batch: &[&WantedProbe], _: Scale) -> Answers<Probe> {
        let threads: Vec<_> = batch.iter().flat_map(|wanted| &wanted.threads).collect();
        let mut variables = json!({});
        for (index, wanted) in batch.iter().enumerate() {
            variables[format!("id_{index}")] = json!(wanted.id);
            variables[format!("commit_{index}")] = json!(wanted.commit);
        }
        for (index, ids) in threads.chunks(MAX_IDS).enumerate() {
            variables[format!("threads_{index}")] = json!(ids);
        }
        let (reply, viewer) = client.send(Query::Probe, &variables)?;

        let mut slots = Vec::new();
        for index in 0..threads.len().div_ceil(MAX_IDS) {
            slots.extend(reply.slots::<WireThread>(&[&format!("threads_{index}")])?);
        }
        let mut slots = slots.into_iter();
        let mut answers = Vec::new();
        for (index, wanted) in batch.iter().enumerate() {
            let mut resolutions = BTreeMap::new();
            for (id, slot) in wanted.threads.iter().zip(&mut slots) {
                let is_resolved = match slot {
                    Ok(thread) => thread.value.is_resolved,
                    Err(Hole::NotFound) => true,
                    Err(_) => continue,
                };
                resolutions.insert(id.clone(), is_resolved);
            }
            answers.push(match reply.slot::<WireProbe>(&format!("pull_{index}")) {
                Ok(node) => Ok(Probe {
                    resolutions,
                    ..node.value.into_probe(&viewer.host, node.hides_checks)
                }),
                Err(hole) => Err(hole.into_unloaded()),
            });
        }
        Ok(answers)
    }
}
