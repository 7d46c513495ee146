//! Fetching the quotes for a report. They are never stored, and their failure is no warning.

use std::collections::{BTreeMap, BTreeSet};

use super::Engine;
use crate::config::Quotes;
use crate::diff::{Delta, DeltaId, Kind};
use crate::github::Source;
use crate::pull::{NodeId, markdown};
use crate::query::{Unseen, lines};
use crate::store::Store;
use crate::warning::Warning;

impl Engine<'_> {
    /// Adds how the comment or review of each line begins. A host that has just failed, as the
    /// `warnings` tell, is not asked again.
    pub fn add_quotes(&self, unseen: &mut Unseen, warnings: &[Warning]) {
        if self.setup.config.quotes != Quotes::Nowhere {
            unseen.quotes = self.quotes(&lines::to_quote(unseen), warnings);
        }
    }

    fn quotes(&self, deltas: &[&Delta], warnings: &[Warning]) -> BTreeMap<DeltaId, String> {
        let mut quotes = BTreeMap::new();
        let store = if deltas.is_empty() { None } else { self.open_to_read().ok().flatten() };
        let Some(store) = store else { return quotes };
        let known = store.accounts().unwrap_or_default();
        let hosts: BTreeSet<_> = deltas.iter().map(|delta| &delta.key.repository.host).collect();
        for host in hosts {
            if warnings.iter().any(|warning| warning.silences(host)) {
                continue;
            }
            let on_host = deltas.iter().filter(|delta| delta.key.repository.host == *host);
            let causes: BTreeMap<_, _> =
                on_host.filter_map(|delta| Some((remark_of(delta, &store)?, delta.id))).collect();
            let mut client = self.client();
            client.turn_to(Some(host), &known);
            for (cause, texts) in client.remarks(&Vec::from_iter(causes.keys())) {
                if let Some(quote) = texts.iter().find_map(|text| markdown::opening(text)) {
                    quotes.insert(causes[&cause], quote);
                }
            }
        }
        quotes
    }
}

/// The cause of an answer is your own last word, so the answer is found by its address.
fn remark_of(delta: &Delta, store: &Store) -> Option<NodeId> {
    if delta.kind != Kind::ReviewAnswered {
        return delta.cause.clone().map(NodeId);
    }
    let timeline = store.timeline(&delta.account, &delta.pull_id).ok()?;
    timeline
        .events
        .into_iter()
        .find(|event| event.anchor() == delta.anchor.as_deref())
        .map(|event| event.id)
}
