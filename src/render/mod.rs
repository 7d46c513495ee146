//! Data in, text out. Whatever came from GitHub or the user passes through `escape` here.

pub mod advice;
mod escape;
pub mod history;
pub mod json;
pub mod news;
pub mod report;
mod screen;
pub mod status;
pub mod words;

pub use escape::plain;
pub use screen::{Screen, Tone};

/// Paragraphs, each ending in a line break, with a blank line between them.
fn join_paragraphs(paragraphs: impl IntoIterator<Item = String>) -> String {
    let paragraphs: Vec<_> = paragraphs.into_iter().filter(|it| !it.is_empty()).collect();
    paragraphs.join("\n")
}
