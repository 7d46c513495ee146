//! Reading how comments and reviews begin.

use std::collections::BTreeMap;

use serde_json::json;

use super::wire::WireQuote;
use super::{Client, Failure, Query};
use crate::pull::NodeId;

impl Client<'_> {
    /// Sends one request and never another, since nothing depends on a quote.
    pub fn quotes(&self, ids: &[&NodeId]) -> Result<BTreeMap<NodeId, String>, Failure> {
        let slots =
            self.exchange(Query::Quotes, &json!({ "ids": ids }))?.slots_for::<WireQuote>(ids)?;
        let mut quotes = BTreeMap::new();
        for (id, slot) in ids.iter().zip(slots) {
            if let Some(quote) = slot.ok().and_then(|remark| remark.value.opening()) {
                quotes.insert((*id).clone(), quote);
            }
        }
        Ok(quotes)
    }
}
