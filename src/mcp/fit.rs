//! Texts short enough that no host cuts them.

use std::io;

use crate::model::{Delta, News};
use crate::render::Screen;
use crate::render::history::{Daily, Printer};
use crate::render::news::{self, Extent};

/// In UTF-16 units, which is how most hosts count and never less than the characters.
const MAX_LENGTH: usize = 7_999;

/// So that any one delta fits. GitHub's titles are shorter, but its lists of checks need not be.
const MAX_FIELD_CHARS: usize = 500;

/// The text of as many deltas as fit, and their number. The open list gets the room that is left.
pub(super) fn news(news: &News, with_open: bool) -> (String, usize) {
    let mut news = news.clone();
    news.deltas.iter_mut().for_each(shorten_delta);
    let titles = news.overview.open.iter_mut().map(|tracked| &mut tracked.pull.title);
    titles.chain(&mut news.warnings).for_each(shorten);

    let text = |deltas, open| {
        let extent = Extent { deltas, open: with_open.then_some(open) };
        news::text(&news, extent, Screen::default())
    };
    let all = news.deltas.len();
    let deltas = most_that_fit(all, |deltas| text(deltas, 0)).max(all.min(1));
    let open = most_that_fit(news.overview.open.len(), |open| text(deltas, open));
    (text(deltas, open), deltas)
}

pub(super) fn history(deltas: &[Delta], footer: &str) -> String {
    let text = |count: usize| {
        let mut bytes = Vec::new();
        let mut printer = Daily::text(&mut bytes, Screen::default());
        // Writing to memory does not fail.
        let _: io::Result<()> = deltas[..count].iter().cloned().try_for_each(|mut delta| {
            shorten_delta(&mut delta);
            printer.print(&delta)
        });
        let more = match deltas.len() - count {
            0 => String::new(),
            more => format!("… and {more} more. Narrow the search to see them.\n"),
        };
        format!("{}{more}{footer}", String::from_utf8_lossy(&bytes))
    };
    text(most_that_fit(deltas.len(), text))
}

/// The last resort, for a text that is too long whatever is left out.
pub(super) fn cut(text: &str) -> String {
    let mut length = 0;
    let fits = |c: &char| {
        length += c.len_utf16();
        length <= MAX_LENGTH
    };
    text.chars().take_while(fits).collect()
}

fn most_that_fit(all: usize, text: impl Fn(usize) -> String) -> usize {
    let fits = |count| text(count).encode_utf16().count() <= MAX_LENGTH;
    // The whole can be shorter than a part: it says nothing of more, and may overtake lines.
    if fits(all) {
        return all;
    }
    Vec::from_iter(1..all).partition_point(|count| fits(*count))
}

fn shorten_delta(delta: &mut Delta) {
    shorten(&mut delta.title);
    delta.detail.iter_mut().for_each(shorten);
}

fn shorten(text: &mut String) {
    if let Some((end, _)) = text.char_indices().nth(MAX_FIELD_CHARS) {
        text.replace_range(end.., "…");
    }
}
