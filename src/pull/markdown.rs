//! The little that prwatch must know of a comment's Markdown: its code, quotes and HTML comments.
//!
//! Anyone can write a comment, so each function takes time in proportion to the text's length.

/// A quote shows so many characters.
const QUOTE_CHARS: usize = 100;
/// Stands for code until the quoted lines are gone, so that a `>` after code begins no line.
const CODE_MARK: &str = "\0";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Words,
    Code,
    HtmlComment,
}

pub fn without_html_comments(text: &str) -> String {
    let visible = parts(text).into_iter().filter(|(part, _)| *part != Part::HtmlComment);
    visible.map(|(_, piece)| piece).collect()
}

/// Returns how the text begins, on one line, or `None` if it says nothing of its own.
pub fn opening(text: &str) -> Option<String> {
    let visible = without_html_comments(text);
    let line = Vec::from_iter(unquoted_words(&visible).take(QUOTE_CHARS)).join(" ");
    match line.char_indices().nth(QUOTE_CHARS) {
        Some((end, _)) => Some(format!("{}…", line[..end].trim_end())),
        None => Some(line).filter(|line| !line.is_empty()),
    }
}

/// Returns the words in lower case, without code, quoted lines, addresses and HTML comments.
pub(super) fn prose(text: &str) -> String {
    let mut marked = String::new();
    for (part, piece) in parts(text) {
        match part {
            Part::Words => marked += piece,
            Part::Code if piece.ends_with('\n') => marked += "\n",
            Part::Code => marked += CODE_MARK,
            Part::HtmlComment => {}
        }
    }
    let words = unquoted_words(&marked).flat_map(|word| word.split(CODE_MARK));
    let words = words.map(without_address).filter(|word| !word.is_empty());
    Vec::from_iter(words).join(" ").to_lowercase()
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

/// Cuts the text into pieces that together are the whole text.
fn parts(text: &str) -> Vec<(Part, &str)> {
    let last_comment_end = text.rfind("-->");
    let mut parts = Vec::new();
    let mut start = 0;
    while start < text.len() {
        let (before, rest) = text.split_at(start);
        let (part, length) = if let Some(length) = code_block(before, rest) {
            (Part::Code, length)
        } else if let Some(length) = code_span(rest) {
            (Part::Code, length)
        } else if rest.starts_with("<!--")
            && last_comment_end > Some(start)
            && let Some(end) = rest.find("-->")
        {
            (Part::HtmlComment, end + "-->".len())
        } else {
            (Part::Words, words(rest))
        };
        parts.push((part, &rest[..length]));
        start += length;
    }
    parts
}

/// Returns the length of the fenced or indented code that `rest` begins with.
fn code_block(before: &str, rest: &str) -> Option<usize> {
    if !before.is_empty() && !before.ends_with('\n') {
        return None;
    }
    let mut lines = rest.split_inclusive('\n');
    let first = lines.next()?;
    let is_indented = |line: &&str| line.starts_with("    ") || line.starts_with('\t');
    if is_indented(&first) && before.lines().next_back().is_none_or(|line| line.trim().is_empty()) {
        return Some(first.len() + lines.take_while(is_indented).map(str::len).sum::<usize>());
    }
    let opening = first.trim_start();
    let fence = ["```", "~~~"].into_iter().find(|fence| opening.starts_with(fence))?;
    if opening.trim_start_matches('`').contains('`') {
        return None;
    }
    let mut length = first.len();
    for line in lines {
        length += line.len();
        if line.trim_start().starts_with(fence) {
            break;
        }
    }
    Some(length)
}

/// Returns the length of the code in backticks that `rest` begins with.
fn code_span(rest: &str) -> Option<usize> {
    let ticks = ["```", "``", "`"].into_iter().find(|ticks| rest.starts_with(ticks))?;
    let (code, _) = rest[ticks.len()..].split_once(ticks)?;
    let has_blank_line = code.contains("\n\n") || code.contains("\n\r\n");
    if has_blank_line { None } else { Some(code.len() + 2 * ticks.len()) }
}

/// Returns the length up to the next place where another part could begin.
fn words(rest: &str) -> usize {
    for (index, c) in rest.char_indices() {
        match c {
            '\n' => return index + 1,
            '`' | '<' if index > 0 => return index,
            _ => {}
        }
    }
    rest.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn html_comments_go_unless_they_are_code_or_never_end() {
        for (text, expected) in [
            ("a <!-- b\n\nc --> d", "a  d"),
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
