//! Fetching the quotes for a report. They are never stored, and their failure is no warning.

use std::collections::{BTreeMap, BTreeSet};

use super::Engine;
use crate::diff::{Delta, DeltaId};
use crate::github::Source;
use crate::pull::{NodeId, markdown};
use crate::warning::Warning;

impl Engine<'_> {
    /// Returns how the comment or review of each delta begins. A host that has just failed, as the
    /// `warnings` tell, is not asked again.
    pub fn quotes(&self, deltas: &[&Delta], warnings: &[Warning]) -> BTreeMap<DeltaId, String> {
        let mut quotes = BTreeMap::new();
        let store = if deltas.is_empty() { None } else { self.open_to_read().ok().flatten() };
        let Some(known) = store.and_then(|store| store.accounts().ok()) else { return quotes };
        let hosts: BTreeSet<_> = deltas.iter().map(|delta| &delta.key.repository.host).collect();
        for host in hosts {
            if warnings.iter().any(|warning| warning.silences(host)) {
                continue;
            }
            let on_host = deltas.iter().filter(|delta| delta.key.repository.host == *host);
            let causes: BTreeMap<_, _> = on_host
                .filter_map(|delta| Some((NodeId(delta.cause.clone()?), delta.id)))
                .collect();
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
