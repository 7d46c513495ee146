//! Keeping other people's text as text.

use std::borrow::Cow;
use std::fmt::Write as _;

use crate::pull::is_web_address;

/// Returns whether the character could move the cursor, start an escape sequence or reorder a line.
pub(super) fn is_unsafe(c: char) -> bool {
    let is_direction_mark = matches!(c, '\u{061c}' | '\u{200e}' | '\u{200f}');
    let breaks_or_embeds = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{206f}');
    c.is_control() || is_direction_mark || breaks_or_embeds
}

/// Returns one line that a terminal only displays. Breaks and tabs become spaces, and the
/// rest is dropped.
pub fn plain(text: &str) -> Cow<'_, str> {
    if is_printable_ascii(text) || !text.contains(is_unsafe) {
        return text.into();
    }
    let spaced = text.replace(|c: char| is_unsafe(c) && c.is_whitespace(), " ");
    spaced.replace(is_unsafe, "").into()
}

/// Most text passes this test. Without an early exit, the compiler checks many bytes at a time.
pub(super) fn is_printable_ascii(text: &str) -> bool {
    text.bytes().fold(true, |so_far, byte| so_far & matches!(byte, b' '..=b'~'))
}

/// Escapes a text for the middle of a line of Markdown.
pub(super) fn markdown(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in plain(text).chars() {
        if "\\`*_[]<>|~&$".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// Escapes a text for a notification server that reads markup.
pub fn markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Quotes a text as one word for a POSIX shell.
pub fn shell_word(text: &str) -> Cow<'_, str> {
    let is_bare =
        !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-:".contains(c));
    if is_bare { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")).into() }
}

/// Escapes an address so that it cannot break out of a link. Only `http` and `https` lead anywhere.
pub(super) fn url(url: &str) -> String {
    if !is_web_address(url) {
        return String::new();
    }
    let mut escaped = String::with_capacity(url.len());
    for byte in url.bytes() {
        if byte.is_ascii_graphic() && !b"()<>\\\"`".contains(&byte) {
            escaped.push(byte.into());
        } else {
            let _ = write!(escaped, "%{byte:02X}");
        }
    }
    escaped
}

/// Escapes a text for a spreadsheet, which would run a cell that starts like a formula.
pub(super) fn cell(text: &str) -> Cow<'_, str> {
    let text = plain(text);
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}").into() } else { text }
}

#[cfg(test)]
mod tests;
