//! Keeping results short enough that no host cuts them.

use serde::Serialize;
use serde_json::Value;

use crate::diff::Delta;
use crate::query::Unseen;
use crate::render::words;

// These count UTF-16 units, as most hosts do. They are never fewer than the characters.
/// The rest of the 8,000 is for the notice that follows every text.
const MAX_TEXT: usize = 7_900;
/// The rest of the 40,000 is for the notes.
const MAX_CONTENT: usize = 36_000;

/// No result holds more deltas than this, so no more are read.
pub(super) const MAX_DELTAS: usize = 1000;
/// Any one delta then fits. GitHub's titles are shorter, but its lists of checks need not be.
const MAX_FIELD_CHARS: usize = 500;

pub(super) fn text_fits(text: &str) -> bool {
    text.encode_utf16().count() <= MAX_TEXT
}

pub(super) fn content_fits(content: &impl Serialize) -> bool {
    length(content) <= MAX_CONTENT
}

pub(super) fn length(content: &impl Serialize) -> usize {
    serde_json::to_string(content).map_or(0, |json| json.encode_utf16().count())
}

/// Returns the highest count up to `all` that fits.
pub(super) fn most(all: usize, fits: impl Fn(usize) -> bool) -> usize {
    // The whole can be shorter than a part, since it says nothing of more and may overtake lines.
    if fits(all) { all } else { Vec::from_iter(1..all).partition_point(|count| fits(*count)) }
}

/// Keeps as many of the deltas as fit, and at least one.
pub(super) fn deltas(unseen: &mut Unseen, fits: impl Fn(Unseen) -> bool) {
    unseen.deltas.iter_mut().for_each(shorten);
    let count = most(unseen.deltas.len(), |count| {
        let mut part = unseen.clone();
        part.truncate(count);
        fits(part)
    });
    unseen.truncate(count.max(1));
}

pub(super) fn shorten(delta: &mut Delta) {
    for text in [&mut delta.title].into_iter().chain(&mut delta.detail).chain(&mut delta.note) {
        *text = words::cut(text, MAX_FIELD_CHARS);
    }
}

/// Makes the content fit, and returns a note on each cut. Texts go first, then the ends of the
/// lists of pull requests, and what is your move last of all.
pub(super) fn cut_content(content: &mut Value) -> Vec<String> {
    const LISTS: [&str; 3] = ["following", "reviews", "open"];
    let mut notes = Vec::new();
    if !content_fits(content) && cut_texts(content) {
        notes.push("Long texts are cut at an ellipsis.".into());
    }
    let mut excess = length(content).saturating_sub(MAX_CONTENT);
    let mut left_out = [0; LISTS.len()];
    for may_be_yours in [false, true] {
        for (name, left_out) in LISTS.into_iter().zip(&mut left_out) {
            let Some(list) = content.get_mut(name).and_then(Value::as_array_mut) else { continue };
            for place in (0..list.len()).rev() {
                if excess > 0 && (may_be_yours || list[place]["turn"] != "you") {
                    excess = excess.saturating_sub(length(&list.remove(place)));
                    *left_out += 1;
                }
            }
        }
    }
    for (name, count) in LISTS.into_iter().zip(left_out).filter(|(_, count)| *count > 0) {
        notes.push(format!("Left out of `{name}`: {count} more. Call pr_status with a `repo` or a `turn` to see them."));
    }
    notes
}

/// Returns whether any title or note was cut.
fn cut_texts(content: &mut Value) -> bool {
    const MAX_CHARS: usize = 120;
    let lists = content.as_object_mut().into_iter().flat_map(|fields| fields.values_mut());
    let mut has_cut = false;
    for item in lists.filter_map(Value::as_array_mut).flatten() {
        for field in ["title", "note"] {
            if let Some(Value::String(text)) = item.get_mut(field) {
                has_cut |= text.chars().count() > MAX_CHARS;
                *text = words::cut(text, MAX_CHARS);
            }
        }
    }
    has_cut
}

/// Cuts a text that is too long whatever is left out of it.
pub(super) fn cut_text(text: &str) -> String {
    let mut length = 0;
    let fits = |c: &char| {
        length += c.len_utf16();
        length <= MAX_TEXT
    };
    text.chars().take_while(fits).collect()
}
