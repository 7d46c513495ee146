//! Reading the texts of comments and reviews by their ids.

use std::collections::BTreeMap;

use super::wire::WireText;
use super::{Client, Query};
use crate::pull::NodeId;

impl Client<'_> {
    /// Returns the text of each remark, followed by that of a review's first line comment.
    pub fn remarks(&mut self, ids: &[&NodeId]) -> BTreeMap<NodeId, Vec<String>> {
        let found = self.try_nodes::<WireText>(Query::Remarks, ids);
        found.into_iter().map(|(id, remark)| (id, remark.into_texts())).collect()
    }
}
