//! The class of a comment is the little that the rules need from its text. It is stored
//! instead of the text.

use serde::{Deserialize, Serialize};

use super::markdown;

const LANDING_PHRASES: [&str; 3] = ["landed in", "merged in", "pushed as commit"];
const BORS_PREFIX: &str = "[merged by bors]";
const AGREEMENTS: [&str; 11] = [
    "lgtm",
    "looks good",
    "ack",
    "utack",
    "tack",
    "crack",
    "reack",
    "bors r+",
    "bors r=",
    "bors merge",
    "maintainer merge",
];
/// Any of these words makes an agreement conditional.
const RESERVATIONS: [&str; 7] = ["but", "not", "please", "once", "after", "before", "if"];
const MAX_AGREEMENT_CHARS: usize = 100;

const NO_FINDINGS: [&str; 2] = ["generated no comments", "generated no new comments"];

/// This is stored as JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommentClass {
    #[serde(rename = "gist")]
    pub purpose: Purpose,
    #[serde(default)]
    pub mentions_you: bool,
    #[serde(default)]
    pub begins_with_mention: bool,
    /// The text has prose, and not that of a bot which found nothing to say.
    #[serde(default)]
    pub has_substance: bool,
    pub landing: Option<LandingSign>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Empty,
    /// Every line is a `/command` for a bot.
    Commands,
    /// The prose only agrees.
    Agreement,

    Prose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LandingSign {
    /// The text names the commit that the change landed as.
    NamesCommit,
    /// The text says "has been merged".
    SaysMerged,
}

impl CommentClass {
    /// `you` is your login.
    pub fn of(text: &str, you: &str) -> Self {
        let prose = markdown::prose(text);
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let purpose = if text.trim().is_empty() {
            Purpose::Empty
        } else if lines.all(is_command) {
            Purpose::Commands
        } else if only_agrees(&prose) {
            Purpose::Agreement
        } else {
            Purpose::Prose
        };
        Self {
            purpose,
            begins_with_mention: begins_with_mention(&prose),
            mentions_you: mentions(&prose, you),
            has_substance: !prose.is_empty() && !NO_FINDINGS.iter().any(|it| prose.contains(it)),
            landing: landing_sign(text),
        }
    }

    /// Returns whether the text speaks only to a bot, or to someone else.
    pub fn is_for_others(self) -> bool {
        self.purpose == Purpose::Commands || (self.begins_with_mention && !self.mentions_you)
    }
}

fn only_agrees(prose: &str) -> bool {
    prose.chars().nth(MAX_AGREEMENT_CHARS).is_none()
        && !prose.contains(['?', '？'])
        && !RESERVATIONS.iter().any(|word| has_words(prose, word))
        && AGREEMENTS.iter().any(|words| has_words(prose, words))
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn has_words(prose: &str, words: &str) -> bool {
    prose.match_indices(words).any(|(start, _)| {
        let runs_on =
            words.ends_with(is_in_word) && prose[start + words.len()..].starts_with(is_in_word);
        !prose[..start].ends_with(is_in_word) && !runs_on
    })
}

fn begins_with_mention(prose: &str) -> bool {
    let after_greeting =
        ["cc", "/cc", "ping", "fyi"].iter().find_map(|word| prose.strip_prefix(word));
    let rest = after_greeting.unwrap_or(prose).trim_start_matches([' ', ':', ',']);
    rest.strip_prefix('@')
        .is_some_and(|login| login.starts_with(|c: char| c.is_ascii_alphanumeric()))
}

/// Neither `@mona-lisa` nor the team `@mona/core` mentions mona, and `@mona/@erin` does.
fn mentions(prose: &str, login: &str) -> bool {
    let is_in_login = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mention = format!("@{}", login.to_lowercase());
    prose.match_indices(&mention).any(|(start, _)| {
        let rest = &prose[start + mention.len()..];
        let runs_on = rest.strip_prefix(['-', '/']).unwrap_or(rest).starts_with(is_in_login);
        !prose[..start].ends_with(is_in_login) && !runs_on
    })
}

fn landing_sign(text: &str) -> Option<LandingSign> {
    let text = text.to_lowercase();
    if names_landing(&text) {
        Some(LandingSign::NamesCommit)
    } else if text.contains("has been merged") {
        Some(LandingSign::SaysMerged)
    } else {
        None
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
    let Some(hash) = first else { return false };
    let is_hex = hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hex && (7..=64).contains(&hash.len()) && !word.starts_with('#')
}

#[cfg(test)]
mod tests;
