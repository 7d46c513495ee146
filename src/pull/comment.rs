//! The class of a comment is the little that the rules need from its text. It is kept in its place.

use serde::{Deserialize, Serialize};

const LANDING_PHRASES: [&str; 3] = ["landed in", "merged in", "pushed as commit"];
const BORS_PREFIX: &str = "[merged by bors]";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CommentClass {
    Empty,
    /// Every line is a `/command` for a bot.
    Commands,
    /// The text names the commit that the change landed as.
    NamesLanding,
    /// The text says "has been merged".
    SaysMerged,
    Prose,
}

impl CommentClass {
    pub fn of(text: &str) -> Self {
        let text = text.trim().to_lowercase();
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        if text.is_empty() {
            Self::Empty
        } else if names_landing(&text) {
            Self::NamesLanding
        } else if text.contains("has been merged") {
            Self::SaysMerged
        } else if lines.all(is_command) {
            Self::Commands
        } else {
            Self::Prose
        }
    }
}

pub fn title_says_merged(title: &str) -> bool {
    title.get(..BORS_PREFIX.len()).is_some_and(|start| start.eq_ignore_ascii_case(BORS_PREFIX))
}

/// A path such as `/usr/bin` is no command.
fn is_command(line: &str) -> bool {
    let name = line.strip_prefix('/').and_then(|rest| rest.split(char::is_whitespace).next());
    name.is_some_and(|name| name.starts_with(char::is_alphabetic) && !name.contains('/'))
}

fn names_landing(text: &str) -> bool {
    LANDING_PHRASES.iter().any(|phrase| {
        text.match_indices(phrase).any(|(start, _)| {
            let is_whole_word = !text[..start].ends_with(char::is_alphanumeric);
            let rest = text[start + phrase.len()..].trim_start_matches(':');
            // A hash is far shorter than this, even at the end of an address.
            let rest = &rest[..rest.floor_char_boundary(500)];
            let word = rest.split_whitespace().find(|word| *word != "commit");
            is_whole_word && rest.starts_with(char::is_whitespace) && word.is_some_and(is_hash)
        })
    })
}

/// Accepts a bare hash, and one in backticks, in a link, after `owner/repo@` or in an address.
fn is_hash(word: &str) -> bool {
    let prefixed = word.rsplit_once("/commit/").or_else(|| word.split_once('@'));
    let word = prefixed.filter(|(prefix, _)| prefix.contains('/')).map_or(word, |(_, hash)| hash);
    let first = word.split(|c: char| !c.is_alphanumeric()).find(|part| !part.is_empty());
    let is_hex = |hash: &str| {
        (7..=64).contains(&hash.len()) && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    !word.starts_with('#') && first.is_some_and(is_hex)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn each_text_has_its_gist() {
        for (text, expected) in [
            (" \n", CommentClass::Empty),
            ("/lgtm\r\n\r\n /retest e2e", CommentClass::Commands),
            ("/lgtm\nBut why?", CommentClass::Prose),
            ("/usr/bin is wrong here", CommentClass::Prose),
            ("Landed in 4BE91C07A2D3.", CommentClass::NamesLanding),
            ("Thanks! merged in `4be91c0`...1234567", CommentClass::NamesLanding),
            (
                "Pushed as commit https://example.com/a/b/commit/4be91c07a2",
                CommentClass::NamesLanding,
            ),
            ("Merged in commit 4be91c0", CommentClass::NamesLanding),
            ("Landed in octo/app@4be91c0", CommentClass::NamesLanding),
            ("It is still unmerged in 4be91c0", CommentClass::Prose),
            ("Merged in the next release", CommentClass::Prose),
            ("Merged in #1234567", CommentClass::Prose),
            ("merged into deadbeef", CommentClass::Prose),
            ("This has been MERGED.", CommentClass::SaysMerged),
        ] {
            assert_eq!(CommentClass::of(text), expected, "{text}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn letter_case_and_line_ends_never_matter(
            text in "(landed in|merged in|/a| |\n|:|`|é|[0-9a-f]{7}){0,8}",
        ) {
            prop_assert_eq!(CommentClass::of(&text), CommentClass::of(&text.to_uppercase().replace('\n', "\r\n")));
        }
    }
}
