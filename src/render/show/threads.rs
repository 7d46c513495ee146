//! The open threads, with the code that they are about.

use super::{Extent, INDENT, barred, item, quote, section, threads_without_texts};
use crate::pull::{Discussion, Key, Timestamp};
use crate::query::Story;
use crate::render::{Screen, Tone, words};

pub(super) fn text(story: &Story, extent: Extent, now: Timestamp, screen: Screen) -> String {
    if let Some(line) = threads_without_texts(story) {
        return screen.prose(&line);
    }
    let all = story.open_threads();
    let shown = all
        .iter()
        .take(extent.items)
        .map(|it| thread(it, &story.standing.pull.key, extent, now, screen));
    let more = words::more(all.len(), extent.items).map(|more| item(&more, screen));
    section(&format!("Open threads ({}):", all.len()), shown.chain(more), screen)
}

fn thread(
    thread: &Discussion,
    key: &Key,
    extent: Extent,
    now: Timestamp,
    screen: Screen,
) -> String {
    let Discussion { comments, code, .. } = thread;
    let url = key.url_of(comments.first().map(|first| first.anchor.as_str()));
    let mut text =
        format!("{INDENT}{}\n", screen.link(&screen.fit_end(&place(thread), INDENT.len()), &url));
    text.extend(code.as_ref().map(|code| barred(extent.end_of_code(code).lines(), screen)));
    let left_out = extent.left_out_of(thread);
    for (index, comment) in extent.comments_of(comments).enumerate() {
        if index == 1 && left_out > 0 {
            text += &format!("    … {left_out} more from the middle are left out\n");
        }
        let when =
            if comment.is_unsent { "not submitted".into() } else { words::ago(comment.at, now) };
        text += &screen.heading(&format!("    {}, {when}:", comment.by.name()), Tone::Faint);
        text += &quote(&comment.text, extent, screen);
    }
    text
}

fn place(Discussion { path, line, start_line, is_outdated, .. }: &Discussion) -> String {
    let lines = match (start_line, line) {
        (Some(start), Some(end)) if start != end => format!(":{start}-{end}"),
        (_, Some(line)) => format!(":{line}"),
        (_, None) => String::new(),
    };
    format!("{path}{lines}{}", if *is_outdated { " (outdated)" } else { "" })
}
