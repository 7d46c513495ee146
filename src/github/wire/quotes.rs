//! The `Quotes` query.

use serde::Deserialize;

use super::{Nodes, items};
use crate::pull::markdown;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WireQuote {
    body: String,
    #[serde(default)]
    is_minimized: bool,
    comments: Option<Nodes<WireQuote>>,
}

impl WireQuote {
    /// A review without a text of its own begins with its first line comment.
    pub fn opening(self) -> Option<String> {
        if self.is_minimized {
            return None;
        }
        markdown::opening(&self.body).or_else(|| items(self.comments).next()?.opening())
    }
}
