//! The GraphQL operations. All of them only read.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use strum::VariantArray;

use crate::pull::Feature;

#[derive(Clone, Copy, Debug, strum::IntoStaticStr)]
pub enum Query {
    Viewer,
    List,
    Details,
    /// The checks of so many commits.
    Checks(usize),
    Mergeability,
}

impl Query {
    /// Returns the query's text, less its comments and the features that the host lacks.
    pub fn text(self, lacks: &BTreeSet<Feature>) -> String {
        const SUMMARY: &str = include_str!("queries/summary.graphql");
        let source = match self {
            Self::Viewer => include_str!("queries/viewer.graphql").into(),
            Self::List => [include_str!("queries/list.graphql"), SUMMARY].concat(),
            Self::Details => [include_str!("queries/details.graphql"), SUMMARY].concat(),
            Self::Checks(count) => repeat_for_each(include_str!("queries/checks.graphql"), count),
            Self::Mergeability => include_str!("queries/mergeability.graphql").into(),
        };
        let mut text = String::new();
        let mut is_left_out = false;
        for line in source.lines().map(str::trim) {
            if let Some(feature) = line.strip_prefix("#if ") {
                is_left_out = feature.parse().is_ok_and(|feature| lacks.contains(&feature));
            } else if line == "#end" {
                is_left_out = false;
            } else if !is_left_out && !line.starts_with('#') {
                text.extend([line, "\n"]);
            }
        }
        text
    }

    pub(super) fn request(self, variables: &Value, lacks: &BTreeSet<Feature>) -> String {
        let name: &str = self.into();
        json!({ "operationName": name, "query": self.text(lacks), "variables": variables })
            .to_string()
    }
}

/// Repeats each line that has `$id0`, with the numbers up to `count` in place of its zeros.
fn repeat_for_each(source: &str, count: usize) -> String {
    let copies = |line: &str| if line.contains("$id0") { count } else { 1 };
    let numbered = |line: &str, index: usize| {
        if index == 0 { format!("{line}\n") } else { line.replace('0', &index.to_string()) + "\n" }
    };
    source
        .lines()
        .flat_map(|line| (0..copies(line)).map(move |index| numbered(line, index)))
        .collect()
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
        Feature::TeamNames => &["read:org", "combinedSlug"],
    };
    Feature::VARIANTS
        .iter()
        .copied()
        .filter(move |feature| names(*feature).iter().any(|name| message.contains(name)))
}
