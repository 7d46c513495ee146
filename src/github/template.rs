//! Turning a `.graphql` file into the text of one request.
//!
//! GitHub may charge points for what `@include` leaves out, and refuses an unknown field even
//! there. So whatever a request does not need is left out of its text:
//!
//! - The lines from `#if name` to `#end` are sent if the host has the [`Feature`] of that name, or
//!   if the variable of that name is true.
//! - The lines from `#each name` to `#end` are sent once for each of the variables `name_0`,
//!   `name_1` and so on, with that number in place of every `_N`.
//! - Unused fragments and variables are dropped, since GitHub refuses them. For that, each
//!   variable is declared on a line of its own.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::pull::Feature;

pub(super) fn fill(source: &str, variables: &Value, lacks: &BTreeSet<Feature>) -> String {
    let mut lines = source.lines().map(str::trim);
    let text = expand_block(&mut lines, variables, lacks);
    without_unused_variables(&without_unused_fragments(&text))
}

/// Takes the lines up to the `#end` of the current block.
fn expand_block<'a>(
    lines: &mut impl Iterator<Item = &'a str>,
    variables: &Value,
    lacks: &BTreeSet<Feature>,
) -> String {
    let mut text = String::new();
    while let Some(line) = lines.next().filter(|line| *line != "#end") {
        if let Some(name) = line.strip_prefix("#if ") {
            let block = expand_block(lines, variables, lacks);
            let is_sent = match name.parse() {
                Ok(feature) => !lacks.contains(&feature),
                Err(_) => variables[name] == true,
            };
            if is_sent {
                text += &block;
            }
        } else if let Some(name) = line.strip_prefix("#each ") {
            let block = expand_block(lines, variables, lacks);
            for index in (0..).take_while(|index| !variables[format!("{name}_{index}")].is_null()) {
                text += &block.replace("_N", &format!("_{index}"));
            }
        } else if !line.is_empty() && !line.starts_with('#') {
            text.extend([line, "\n"]);
        }
    }
    text
}

fn without_unused_fragments(text: &str) -> String {
    let mut definitions = text.split("\nfragment ");
    let mut used = definitions.next().unwrap_or_default().to_owned();
    let mut unused = Vec::from_iter(definitions);
    while let Some(index) = unused.iter().position(|fragment| is_spread_in(&used, fragment)) {
        used.extend(["\nfragment ", unused.remove(index)]);
    }
    used
}

fn is_spread_in(text: &str, fragment: &str) -> bool {
    let name = fragment.split(' ').next().unwrap_or_default();
    mentions(text, &format!("...{name}")) > 0
}

fn without_unused_variables(text: &str) -> String {
    let mut used = String::new();
    for line in text.lines() {
        let declared = line.split_once(':').filter(|(name, _)| name.starts_with('$'));
        if declared.is_none_or(|(variable, _)| mentions(text, variable) > 1) {
            used.extend([line, "\n"]);
        }
    }
    used
}

/// Counts where the name stands whole, and not as the start of a longer name.
fn mentions(text: &str, name: &str) -> usize {
    let goes_on = |c: char| c.is_ascii_alphanumeric() || c == '_';
    text.split(name).skip(1).filter(|rest| !rest.starts_with(goes_on)).count()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_a_request_needs_is_sent() {
        let source = "query Q(
            $size: Int!
            $sizeOfMore: Int!
            #each id
            $id_N: ID!
            #end
            ) {
            #each id
            pull_N: node(id: $id_N) { a(first: 100) ...Used }
            #end
            #if more
            #if Rulesets
            b(first: $sizeOfMore) { ...UsedLess }
            #end
            #end
            }
            fragment UsedLess on B { b }
            fragment Used on A { c(first: $size) }";
        let variables = json!({ "id_0": "x", "id_1": "y", "more": true });
        let text = fill(source, &variables, &[Feature::Rulesets].into());
        let expected = "query Q( $size: Int! $id_0: ID! $id_1: ID! ) { \
            pull_0: node(id: $id_0) { a(first: 100) ...Used } \
            pull_1: node(id: $id_1) { a(first: 100) ...Used } } \
            fragment Used on A { c(first: $size) } ";
        assert_eq!(text.replace('\n', " "), expected);
        assert!(fill(source, &variables, &BTreeSet::new()).contains("fragment UsedLess"));
    }
}
