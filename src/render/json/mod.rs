//! The JSON that scripts rely on. A field may be added here, but never changed or removed.
//!
//! The MCP tools derive their output schemas from these types. The rows of `stats` are their own JSON.

mod news;
mod report;
mod story;

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::Formatter;

use super::escape;

pub use news::{DeltaJson, NewsJson, StatusJson, WaitJson};
pub use report::ReportJson;
pub use story::StoryJson;

/// Writes compact JSON that is safe on a terminal too.
pub fn write(out: impl Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, TerminalSafe))?)
}

/// Also escapes the control and direction characters that JSON allows raw. The value is the same.
struct TerminalSafe;

impl Formatter for TerminalSafe {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        if escape::is_printable_ascii(text) {
            return out.write_all(text.as_bytes());
        }
        text.chars().try_for_each(|c| {
            if escape::is_unsafe(c) {
                write!(out, "\\u{:04x}", u32::from(c))
            } else {
                out.write_all(c.encode_utf8(&mut [0; 4]).as_bytes())
            }
        })
    }
}
