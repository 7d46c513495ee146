//! How much of a story is shown.

use super::words;
use crate::pull::{Annotation, Discussion, Explanation};

/// An excerpt of a log may be so many times as long as another text.
const LOG_FACTOR: usize = 5;

#[derive(Clone, Copy)]
pub struct Extent {
    /// So many of the latest entries of the timeline, not counting bots' comments.
    pub entries: usize,
    /// So many of the open threads, of the checks, and of the standing reviews.
    pub items: usize,
    /// So many of a thread's comments: its first, and its latest.
    pub comments: usize,
    pub files: usize,
    /// So many characters of each text.
    pub chars: usize,
}

impl Extent {
    pub const ALL: Self = Self {
        entries: usize::MAX,
        items: usize::MAX,
        comments: usize::MAX,
        files: usize::MAX,
        chars: usize::MAX,
    };
    pub const TERMINAL: Self =
        Self { entries: 20, comments: 10, files: 10, chars: 700, ..Self::ALL };

    /// Returns the comments of a thread that are shown.
    pub fn comments_of<T>(self, comments: &[T]) -> impl Iterator<Item = &T> {
        let left_out = comments.len().saturating_sub(self.comments);
        comments.iter().take(1).chain(comments.iter().skip(1 + left_out))
    }

    /// Counts the comments of a thread that were not read or are not shown.
    pub fn left_out_of(self, thread: &Discussion) -> usize {
        thread.left_out + thread.comments.len().saturating_sub(self.comments)
    }

    pub fn start_of(self, text: &str) -> String {
        words::cut(text, self.chars)
    }

    /// Code ends at the line that is meant and a path at its file, so the end is kept.
    pub fn end_of_code(self, code: &str) -> String {
        match code.char_indices().nth_back(self.chars) {
            Some((cut, _)) => format!("…{}", code[cut..].chars().skip(2).collect::<String>()),
            None => code.into(),
        }
    }

    /// Cuts each text of the explanation.
    pub fn explanation(self, why: &Explanation) -> Explanation {
        let annotations = why.annotations.iter().map(|annotation| Annotation {
            path: self.end_of_code(&annotation.path),
            line: annotation.line,
            text: self.start_of(&annotation.text),
        });
        Explanation {
            step: why.step.as_ref().map(|step| self.start_of(step)),
            summary: why.summary.as_ref().map(|summary| self.start_of(summary)),
            annotations: annotations.collect(),
            log: why.log.as_ref().map(|log| log.shortened(self.chars.saturating_mul(LOG_FACTOR))),
            job: why.job,
        }
    }
}
