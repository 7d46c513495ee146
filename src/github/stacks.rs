//! Reading the rules of a stack's base, which every layer of one of GitHub's own stacks follows.

use std::collections::BTreeMap;

use serde_json::json;

use super::batches::{self, Answers, Question};
use super::client::Scale;
use super::errors::Hole;
use super::wire::WireStackRules;
use super::{Client, Partial, Query};
use crate::pull::{BaseRules, Lookup, NodeId};

/// Gives each layer the rules of its stack's base. A layer whose rules fail to load is unread.
pub(super) fn apply_rules(client: &mut Client, lookups: &mut Partial<Lookup>) {
    let mut stacks = BTreeMap::<_, Vec<_>>::new();
    for (id, lookup) in &mut lookups.found {
        if let Lookup::Found(summary, details) = lookup
            && let Some(requirements) = &details.requirements
            && let Some(base) = requirements.stack_base.clone()
            && base != requirements.base
        {
            let repository = summary.pull.key.repository.id.clone();
            stacks.entry((repository, base)).or_default().push((id, details));
        }
    }
    let bases = stacks.iter().map(|((_, base), layers)| (layers[0].0.clone(), base.clone()));
    let rules = batches::ask::<Rules>(client, &Vec::from_iter(bases));
    lookups.failures.extend(rules.failures);
    for layers in stacks.into_values() {
        let asked = layers[0].0;
        for (id, details) in layers {
            match (rules.found.get(asked), &mut details.requirements) {
                (Some(rules), Some(requirements)) => requirements.rules = rules.clone(),
                _ => details.is_complete = false,
            }
            lookups.unread.extend(rules.unread.get(asked).map(|why| (id.clone(), why.clone())));
        }
    }
}

struct Rules;

impl Question for Rules {
    /// A layer, and the base of its stack.
    type Item = (NodeId, String);
    type Answer = BaseRules;

    fn id((id, _): &Self::Item) -> &NodeId {
        id
    }

    fn ask(client: &mut Client, batch: &[&Self::Item], _: Scale) -> Answers<BaseRules> {
        let mut variables = json!({});
        for (index, (id, base)) in batch.iter().enumerate() {
            variables[format!("id_{index}")] = json!(id);
            variables[format!("branch_{index}")] = format!("refs/heads/{base}").into();
        }
        let (reply, _) = client.send(Query::StackRules, &variables)?;
        let slots =
            (0..batch.len()).map(|index| reply.slot::<WireStackRules>(&format!("pull_{index}")));
        Ok(slots.map(|slot| Ok(slot.map_err(Hole::into_unloaded)?.value.into())).collect())
    }
}
