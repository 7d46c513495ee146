//! The GraphQL operations. All of them only read.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use strum::VariantArray;

use super::template;
use crate::pull::Feature;

#[derive(Clone, Copy, Debug, strum::IntoStaticStr, strum::VariantArray)]
pub enum Query {
    Viewer,
    List,
    Find,
    Details,
    StackRules,
    Probe,
    Checks,
    Mergeability,
    Remarks,
    Failures,
    Surroundings,
    GivenReviews,
    Visibility,
    Arrivals,
    Tags,
    Comparisons,
}

/// Any operation may use any of these.
const FRAGMENTS: &str = concat!(
    include_str!("queries/summary.graphql"),
    include_str!("queries/requirements.graphql"),
    include_str!("queries/timeline.graphql"),
);

impl Query {
    /// Returns the query's text for these variables, less the features that the host lacks.
    pub fn text(self, variables: &Value, lacks: &BTreeSet<Feature>) -> String {
        let operation = match self {
            Self::Viewer => include_str!("queries/viewer.graphql"),
            Self::List => include_str!("queries/list.graphql"),
            Self::Find => include_str!("queries/find.graphql"),
            Self::Details => include_str!("queries/details.graphql"),
            Self::StackRules => include_str!("queries/stack_rules.graphql"),
            Self::Probe => include_str!("queries/probe.graphql"),
            Self::Checks => include_str!("queries/checks.graphql"),
            Self::Remarks => include_str!("queries/remarks.graphql"),
            Self::Failures => include_str!("queries/failures.graphql"),
            Self::Surroundings => include_str!("queries/surroundings.graphql"),
            Self::GivenReviews => include_str!("queries/given_reviews.graphql"),
            Self::Visibility => include_str!("queries/visibility.graphql"),
            Self::Arrivals => include_str!("queries/arrivals.graphql"),
            Self::Tags => include_str!("queries/tags.graphql"),
            Self::Comparisons => include_str!("queries/comparisons.graphql"),
            Self::Mergeability => include_str!("queries/mergeability.graphql"),
        };
        template::fill(&[operation, FRAGMENTS].concat(), variables, lacks)
    }

    pub(super) fn request(self, variables: &Value, lacks: &BTreeSet<Feature>) -> String {
        let name: &str = self.into();
        let query = self.text(variables, lacks);
        json!({ "operationName": name, "query": query, "variables": variables }).to_string()
    }
}

/// Returns the features that GitHub's complaint about a query is about.
pub(super) fn blamed_by(message: &str) -> impl Iterator<Item = Feature> {
    let names = |feature| match feature {
        Feature::QueueFlag => &["isInMergeQueue"][..],
        Feature::QueueEvents => &["MergeQueueEvent", "MERGE_QUEUE_EVENT"],
        Feature::MergeState => &["mergeStateStatus"],
        Feature::Rulesets => {
            &["'rules'", "PullRequestParameters", "RequiredStatusChecksParameters"]
        }
        Feature::HiddenReviews => &["isMinimized"],
        Feature::Stacks => &["'stack'"],
        Feature::TeamNames => &["read:org", "combinedSlug"],
    };
    Feature::VARIANTS
        .iter()
        .copied()
        .filter(move |feature| names(*feature).iter().any(|name| message.contains(name)))
}
