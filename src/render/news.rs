//! The text of `check`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::TimeDelta;

use super::screen::Row;
use super::words::{self, wording};
use super::{Screen, Tone, advice, join_paragraphs};
use crate::model::{Delta, Key, Kind, News, Timestamp, Tracked};

/// Which parts of the news to show.
#[derive(Clone, Copy)]
pub struct Extent {
    /// So many of the deltas, lowest id first.
    pub deltas: usize,
    /// So many of the open pull requests, if their list is wanted.
    pub open: Option<usize>,
}

impl Extent {
    pub fn all(news: &News, with_open: bool) -> Self {
        Self { deltas: news.deltas.len(), open: with_open.then_some(news.overview.open.len()) }
    }
}

pub fn text(news: &News, extent: Extent, screen: Screen) -> String {
    let warnings = news.warnings.iter().map(|text| advice::warning(text, screen)).collect();
    let mut paragraphs = vec![warnings];
    if news.deltas.is_empty() {
        let open = words::count(news.overview.open.len(), "open pull request");
        paragraphs.push(screen.prose(&format!("No changes since the last check. {open} tracked.")));
    }
    let (shown, left) = news.deltas.split_at(extent.deltas.min(news.deltas.len()));
    let mut by_kind = BTreeMap::<Kind, Vec<&Delta>>::new();
    for delta in not_overtaken(shown) {
        by_kind.entry(delta.kind).or_default().push(delta);
    }
    let sections = by_kind.into_iter();
    paragraphs
        .extend(sections.map(|(kind, deltas)| section(kind, deltas, news.checked_at, screen)));
    if !left.is_empty() {
        let more = words::count(left.len(), "more change");
        paragraphs.push(screen.prose(&format!("{more} to come. Call again for the rest.")));
    }
    paragraphs.extend(extent.open.map(|limit| open_list(news, limit, screen)));
    paragraphs.extend(words::unresolved(news.overview.unresolved).map(|it| screen.prose(&it)));
    join_paragraphs(paragraphs)
}

/// Leaves out what a later delta of the same pull request has made moot.
fn not_overtaken(deltas: &[Delta]) -> impl Iterator<Item = &Delta> {
    // The deltas are in order, so the latest of each kind is the one that stays.
    let latest: BTreeMap<_, _> =
        deltas.iter().map(|it| ((&it.login, &it.key, it.kind), it)).collect();
    deltas.iter().filter(move |delta| {
        let is_followed_by = |kind| {
            latest.get(&(&delta.login, &delta.key, kind)).is_some_and(|later| match delta.kind {
                // After a failed request, a review can be logged later than the merge it led to.
                Kind::Approved | Kind::ChangesRequested => delta.occurred_at <= later.occurred_at,
                _ => delta.id < later.id,
            })
        };
        let has_recovered = match delta.kind {
            Kind::Commented => return true,
            Kind::CiFailed => is_followed_by(Kind::CiRecovered),
            Kind::Conflict => is_followed_by(Kind::ConflictResolved),
            _ => false,
        };
        !(has_recovered || is_followed_by(Kind::Merged) || is_followed_by(Kind::Closed))
    })
}

fn section(kind: Kind, mut deltas: Vec<&Delta>, now: Timestamp, screen: Screen) -> String {
    let wording = wording(kind);
    let heading = format!("{} {} ({}):", wording.icon, wording.heading, deltas.len());
    deltas.sort_by_key(|delta| (Reverse(delta.occurred_at), &delta.key, Reverse(delta.id)));

    // Comments on one pull request share the line of the newest.
    let (mut lines, mut line_of) = (Vec::<Vec<&Delta>>::new(), BTreeMap::<&Key, usize>::new());
    for delta in deltas {
        match line_of.get(&delta.key) {
            Some(&line) if kind == Kind::Commented => lines[line].push(delta),
            _ => {
                line_of.insert(&delta.key, lines.len());
                lines.push(vec![delta]);
            }
        }
    }
    let rows = lines.iter().map(|line| {
        let Delta { key, title, .. } = line[0];
        // The oldest of several comments is where reading starts.
        let anchor = line[line.len() - 1].anchor.as_deref();
        screen.row(&Row { lead: "", key, anchor, title, note: &note(line, now) })
    });
    screen.heading(&heading, wording.tone) + &rows.collect::<String>()
}

/// Who, what and when, for the deltas of one line, newest first.
fn note(line: &[&Delta], now: Timestamp) -> String {
    let newest = line[0];
    if let Some(idle_since) = newest.idle_since {
        return last_activity(idle_since, now);
    }
    let mut actors = Vec::new();
    for actor in line.iter().filter_map(|delta| delta.actor.as_deref()) {
        if !actors.contains(&actor) {
            actors.push(actor);
        }
    }
    let by = match (line.len(), words::names(&actors)) {
        (_, names) if names.is_empty() => None,
        (1, names) => Some(format!("by {names}")),
        (comments, names) => Some(format!("{comments} comments by {names}")),
    };
    // What only this check noticed has no time of its own to tell.
    let is_dated = by.is_some() && newest.kind != Kind::Reopened;
    let is_backlog = now - newest.occurred_at >= TimeDelta::minutes(1);
    let when = (is_dated || is_backlog).then(|| words::ago(newest.occurred_at, now));
    [by, newest.detail.clone(), when].into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn last_activity(at: Timestamp, now: Timestamp) -> String {
    format!("last activity {}", words::ago(at, now))
}

fn open_list(news: &News, limit: usize, screen: Screen) -> String {
    let open = &news.overview.open;
    let mut text = screen.heading(&format!("Open pull requests ({}):", open.len()), Tone::Neutral);
    let row = |tracked: &Tracked| {
        let draft = if tracked.pull.is_draft { "draft, " } else { "" };
        let note = format!("{draft}{}", last_activity(tracked.last_activity_at, news.checked_at));
        super::status::row(tracked, &note, screen)
    };
    text.extend(open.iter().take(limit).map(row));
    match open.len().saturating_sub(limit) {
        0 if open.is_empty() => text + "  (none)\n",
        0 => text,
        more => text + &format!("  … and {more} more\n"),
    }
}
