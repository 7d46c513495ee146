//! Data in, text out. Whatever came from GitHub or the user passes through `escape` here.

pub mod advice;
pub mod doctor;
mod escape;
mod extent;
mod grid;
pub mod history;
pub mod json;
pub mod news;
pub mod notification;
pub mod page;
pub mod progress;
pub mod receipts;
pub mod report;
pub mod schedule;
mod screen;
pub mod show;
pub mod stats;
pub mod status;
mod table;
mod verdict;
pub mod wait;
pub mod words;

use itertools::Itertools;

pub use escape::{markup, plain, shell_word};
pub use extent::Extent;
pub use screen::{Screen, Tone};

/// Joins paragraphs, each of which ends in a line break, with a blank line between them.
fn join_paragraphs(paragraphs: impl IntoIterator<Item = String>) -> String {
    paragraphs.into_iter().filter(|paragraph| !paragraph.is_empty()).join("\n")
}
