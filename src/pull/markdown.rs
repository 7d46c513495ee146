//! The little that prwatch must know of a comment's Markdown: its code, quotes and HTML comments.
use itertools::Itertools;
use pulldown_cmark::{Event, Parser, Tag};

/// A quote shows so many characters.
const QUOTE_CHARS: usize = 100;
/// Stands for code until the quoted lines are gone, so that a `>` after code begins no line.
const CODE_MARK: &str = "\0";

pub fn without_html_comments(text: &str) -> String {
    rewrite(text, |code| code)
}

/// Returns whether GitHub would show anything of the text.
pub fn is_visible(text: &str) -> bool {
    !without_html_comments(text).trim().is_empty()
}

/// Returns how the text begins, on one line, or `None` if it says nothing of its own.
pub fn opening(text: &str) -> Option<String> {
    let visible = without_html_comments(text);
    let line = unquoted_words(&visible).take(QUOTE_CHARS).join(" ");
    match line.char_indices().nth(QUOTE_CHARS) {
        Some((end, _)) => Some(format!("{}…", line[..end].trim_end())),
        None => Some(line).filter(|line| !line.is_empty()),
    }
}

/// Returns the words in lower case, without code, quoted lines, addresses and HTML comments.
pub(super) fn prose(text: &str) -> String {
    let marked = rewrite(text, |code| if code.ends_with('\n') { "\n" } else { CODE_MARK });
    let words = unquoted_words(&marked).flat_map(|word| word.split(CODE_MARK));
    words.map(without_address).filter(|word| !word.is_empty()).join(" ").to_lowercase()
}

fn unquoted_words(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.trim_start().starts_with('>')).flat_map(str::split_whitespace)
}

/// Returns what comes before a web address in the word, and nothing of an e-mail address.
fn without_address(word: &str) -> &str {
    if let Some((before, _)) = word.split_once("://") {
        return before.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    }
    let is_mail = word.split_once('@').is_some_and(|(name, domain)| {
        name.ends_with(char::is_alphanumeric) && domain.trim_end_matches('.').contains('.')
    });
    if is_mail || word.starts_with("www.") { "" } else { word }
}

/// Returns the text without its HTML comments, and with each piece of code replaced.
fn rewrite<'a>(text: &'a str, replace_code: impl Fn(&'a str) -> &'a str) -> String {
    let mut rewritten = String::new();
    let mut done = 0;
    for (event, place) in Parser::new(text).into_offset_iter() {
        let replacement = match event {
            Event::Code(_) | Event::Start(Tag::CodeBlock(_)) => {
                replace_code(&text[place.clone()]).into()
            }
            Event::InlineHtml(_) | Event::Start(Tag::HtmlBlock) => {
                uncommented(&text[place.clone()])
            }
            _ => continue,
        };
        rewritten.extend([text.get(done..place.start).unwrap_or_default(), &replacement]);
        done = place.end;
    }
    rewritten + &text[done..]
}

fn uncommented(mut html: &str) -> String {
    let mut visible = String::new();
    while let Some((before, rest)) = html.split_once("<!--")
        && let Some((_, after)) = rest.split_once("-->")
    {
        visible += before;
        html = after;
    }
    visible + html
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn html_comments_go_unless_they_are_code_or_never_end() {
        for (text, expected) in [
            ("a <!-- b\nc --> d", "a  d"),
            ("<!-- a\n\nb --> c", " c"),
            ("`<!-- a -->`\n```\n<!-- b -->\n```", "`<!-- a -->`\n```\n<!-- b -->\n```"),
            ("a <!-- b", "a <!-- b"),
        ] {
            assert_eq!(without_html_comments(text), expected);
        }
    }

    #[test]
    fn an_opening_is_one_short_line_of_the_writers_own() {
        assert_eq!(opening("> Why?\r\n\r\nFor\t`speed`.<!-- x -->").unwrap(), "For `speed`.");
        assert_eq!(opening(&"é".repeat(1 << 20)).unwrap(), "é".repeat(100) + "…");
        assert_eq!(opening("> Why?\n<!-- x -->\n"), None);
    }
}
