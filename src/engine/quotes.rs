//! Fetching the quotes for a report. They are never stored, and their failure is no warning.

use std::collections::{BTreeMap, BTreeSet};

use super::Engine;
use crate::config::Quotes;
use crate::diff::{Delta, DeltaId, Kind};
use crate::github::Source;
use crate::pull::{CommentClass, MAX_IDS, NodeId, markdown};
use crate::query::Unseen;
use crate::query::lines::{self, Line};
use crate::store::Store;
use crate::warning::Warning;

/// A comment or review that a line may quote.
struct Remark<'a> {
    id: NodeId,
    delta: &'a Delta,
    /// This is `None` where the check did not read the text, as on a merged pull request.
    mentions_you: Option<bool>,
}

impl Engine<'_> {
    /// Adds how the comment or review of each line begins. A host that has just failed, as the
    /// `warnings` tell, is not asked again.
    pub fn add_quotes(&self, unseen: &mut Unseen, warnings: &[Warning]) {
        if self.setup.config.quotes != Quotes::Nowhere {
            unseen.quotes = self.quotes(&lines::to_quote(unseen), warnings);
        }
    }

    fn quotes(&self, lines: &[Line], warnings: &[Warning]) -> BTreeMap<DeltaId, String> {
        let mut quotes = BTreeMap::new();
        let store = if lines.is_empty() { None } else { self.open_to_read().ok().flatten() };
        let Some(store) = store else { return quotes };
        let known = store.accounts().unwrap_or_default();
        let hosts: BTreeSet<_> = lines.iter().map(|line| &line[0].account.host).collect();
        for host in hosts {
            if warnings.iter().any(|warning| warning.silences(host)) {
                continue;
            }
            let on_host = lines.iter().filter(|line| line[0].account.host == *host);
            let choices = Vec::from_iter(on_host.map(|line| worth_reading(line, &store)));
            // The lines share one request, so each has its turn before any has a second.
            let mut wanted = Vec::from_iter(choices.iter().flat_map(|it| it.iter().enumerate()));
            wanted.sort_by_key(|(rank, _)| *rank);
            let ids = Vec::from_iter(wanted.iter().take(MAX_IDS).map(|(_, remark)| &remark.id));
            let mut client = self.client();
            client.turn_to(Some(host), &known);
            let texts = client.remarks(&ids);
            quotes.extend(choices.iter().filter_map(|remarks| choose(remarks, &texts)));
        }
        quotes
    }
}

/// Returns the line's latest remark, and then those that may mention you, newest first.
fn worth_reading<'a>(line: &Line<'a>, store: &Store) -> Vec<Remark<'a>> {
    let timeline = store.timeline(&line[0].account, &line[0].pull_id).unwrap_or_default();
    let events: BTreeMap<_, _> = timeline.events.iter().map(|it| (it.anchor(), it)).collect();
    let mut remarks = Vec::new();
    for delta in line.iter().copied() {
        let event = events.get(&delta.anchor.as_deref());
        let id = match delta.kind {
            // The cause of an answer is your own last word.
            Kind::ReviewAnswered => event.map(|event| event.id.clone()),
            _ => delta.cause.clone().map(NodeId),
        };
        let mentions_you = event.and_then(|event| Some(event.remark()?.class?.mentions_you));
        if remarks.is_empty() || mentions_you != Some(false) {
            remarks.extend(id.map(|id| Remark { id, delta, mentions_you }));
        }
    }
    remarks
}

/// Returns the quote of the latest remark that mentions you, or else of the latest.
fn choose(remarks: &[Remark], texts: &BTreeMap<NodeId, Vec<String>>) -> Option<(DeltaId, String)> {
    let mut latest = None;
    for (rank, Remark { id, delta, mentions_you }) in remarks.iter().enumerate() {
        let Some(texts) = texts.get(id) else { continue };
        let Some(quote) = texts.iter().find_map(|text| markdown::opening(text)) else { continue };
        let you = &delta.account.login;
        if *mentions_you == Some(true)
            || texts.iter().any(|text| CommentClass::of(text, you).mentions_you)
        {
            return Some((delta.id, quote));
        } else if rank == 0 {
            latest = Some((delta.id, quote));
        }
    }
    latest
}
