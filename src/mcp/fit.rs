//! Keeping texts short enough that no host cuts them.

use crate::diff::Delta;
use crate::query::Unseen;
use crate::render::words;

/// This counts UTF-16 units, as most hosts do. They are never fewer than the characters. The rest
/// of the 8,000 is for the notice that follows every text.
const MAX_LENGTH: usize = 7_900;

/// No text holds more deltas than this, so no more are read.
pub(super) const MAX_DELTAS: usize = 1000;

/// Any one delta then fits. GitHub's titles are shorter, but its lists of checks need not be.
const MAX_FIELD_CHARS: usize = 500;

pub(super) fn fits(text: &str) -> bool {
    text.encode_utf16().count() <= MAX_LENGTH
}

/// Returns the highest count up to `all` whose text fits.
pub(super) fn most(all: usize, text: impl Fn(usize) -> String) -> usize {
    // The whole can be shorter than a part, since it says nothing of more and may overtake lines.
    if fits(&text(all)) {
        all
    } else {
        Vec::from_iter(1..all).partition_point(|count| fits(&text(*count)))
    }
}

/// Keeps as many of the deltas as fit, and at least one. Returns them shortened, for the text.
pub(super) fn deltas(unseen: &mut Unseen, text: impl Fn(Unseen) -> String) -> Unseen {
    let mut short = unseen.clone();
    short.deltas.iter_mut().for_each(shorten);
    let part = |count| {
        let mut part = short.clone();
        part.truncate(count);
        part
    };
    let count = most(short.deltas.len(), |count| text(part(count))).max(1);
    unseen.truncate(count);
    part(count)
}

pub(super) fn shorten(delta: &mut Delta) {
    for text in [&mut delta.title].into_iter().chain(&mut delta.detail).chain(&mut delta.note) {
        *text = words::cut(text, MAX_FIELD_CHARS);
    }
}

/// Cuts a text that is too long whatever is left out of it.
pub(super) fn cut(text: &str) -> String {
    let mut length = 0;
    let fits = |c: &char| {
        length += c.len_utf16();
        length <= MAX_LENGTH
    };
    text.chars().take_while(fits).collect()
}
