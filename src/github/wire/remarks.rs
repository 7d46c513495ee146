//! The `Remarks` query.

use serde::Deserialize;

use super::{Nodes, items};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WireText {
    body: String,
    #[serde(default)]
    is_minimized: bool,
    comments: Option<Nodes<WireText>>,
}

impl WireText {
    /// Returns the remark's own text and then that of its first line comment, unless hidden.
    pub fn into_texts(self) -> Vec<String> {
        if self.is_minimized {
            return Vec::new();
        }
        [self.body].into_iter().chain(items(self.comments).flat_map(Self::into_texts)).collect()
    }
}
