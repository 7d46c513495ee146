//! The GraphQL operations. All of them only read.

use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, strum::IntoStaticStr, strum::VariantArray)]
pub enum Query {
    Viewer,
    List,
    Details,
}

impl Query {
    pub fn text(self) -> &'static str {
        macro_rules! with_summary {
            ($file:literal) => {
                concat!(include_str!($file), include_str!("queries/summary.graphql"))
            };
        }
        match self {
            Self::Viewer => include_str!("queries/viewer.graphql"),
            Self::List => with_summary!("queries/list.graphql"),
            Self::Details => with_summary!("queries/details.graphql"),
        }
    }

    pub(super) fn request(self, variables: Value) -> String {
        let name: &str = self.into();
        json!({ "operationName": name, "query": self.text(), "variables": variables }).to_string()
    }
}
