//! The text of `check`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::TimeDelta;

use super::screen::Row;
use super::words::{self, wording};
use super::{Screen, Tone, advice, join_paragraphs, status};
use crate::diff::{Delta, Kind};
use crate::engine::News;
use crate::pull::{Key, Timestamp};
use crate::query::Unseen;
use crate::store::Open;
use crate::turn::Turn;

/// How the open pull requests are listed after the news.
#[derive(Clone, Copy)]
pub enum OpenList {
    None,
    ByActivity,
    /// Up to so many, each with whose move it is.
    WithTurns(usize),
}

pub fn text(news: &News, list: OpenList, screen: Screen) -> String {
    let mut paragraphs = vec![advice::warnings(&news.warnings, screen)];
    if news.unseen.deltas.is_empty() {
        let open = words::count(news.overview.open.len(), "open pull request");
        paragraphs.push(screen.prose(&format!("No changes since the last check. {open} tracked.")));
    }
    paragraphs.push(changes(&news.unseen, |_| true, news.checked_at, screen));
    paragraphs.extend(remaining(&news.unseen).map(|line| screen.prose(&line)));
    paragraphs.push(open_list(news, list, screen));
    paragraphs.push(footer(news).iter().map(|line| screen.prose(line)).collect());
    join_paragraphs(paragraphs)
}

pub fn remaining(unseen: &Unseen) -> Option<String> {
    let more = words::count(unseen.remaining, "more change");
    (unseen.remaining > 0).then(|| format!("{more} to come. Call again for the rest."))
}

pub fn footer(news: &News) -> Vec<String> {
    let pointer = (news.is_first && !news.overview.open.is_empty()).then(|| {
        let yours = match news.overview.count(Turn::You) {
            1 => "1 is".into(),
            count => format!("{count} are"),
        };
        format!("{yours} your move. Run `prwatch status` to see where each one stands.")
    });
    words::unresolved(news.overview.unresolved).into_iter().chain(pointer).collect()
}

/// Returns the sections of the deltas that are `wanted` and have not been overtaken.
pub(super) fn changes(
    unseen: &Unseen,
    wanted: impl Fn(&Delta) -> bool,
    now: Timestamp,
    screen: Screen,
) -> String {
    let mut by_kind = BTreeMap::<Kind, Vec<&Delta>>::new();
    for delta in not_overtaken(&unseen.deltas).filter(|delta| wanted(delta)) {
        by_kind.entry(delta.kind).or_default().push(delta);
    }
    join_paragraphs(
        by_kind.into_iter().map(|(kind, deltas)| section(kind, deltas, unseen, now, screen)),
    )
}

/// Leaves out what a later delta of the same pull request has made moot.
pub(super) fn not_overtaken(deltas: &[Delta]) -> impl Iterator<Item = &Delta> {
    // Only a reviewer's own approval overtakes their request for changes.
    let identity =
        |kind, delta: &Delta| (kind, (kind == Kind::Approved).then(|| delta.actor.clone()));
    // The deltas are in order, so the map keeps the latest of each kind.
    let latest: BTreeMap<_, _> = deltas
        .iter()
        .map(|delta| ((&delta.login, &delta.key, identity(delta.kind, delta)), delta))
        .collect();
    deltas.iter().filter(move |delta| {
        let is_followed_by = |kind| {
            latest.get(&(&delta.login, &delta.key, identity(kind, delta))).is_some_and(|later| {
                match delta.kind {
                    // After a failed request, a review can be logged later than the merge
                    // that it led to.
                    Kind::Approved | Kind::ChangesRequested if kind != Kind::Approved => {
                        delta.occurred_at <= later.occurred_at
                    }
                    _ => delta.id < later.id,
                }
            })
        };
        let is_undone = match delta.kind {
            Kind::Commented => return true,
            Kind::CiFailed => is_followed_by(Kind::CiRecovered),
            Kind::CiRecovered => is_followed_by(Kind::CiFailed),
            Kind::Conflict => is_followed_by(Kind::ConflictResolved),
            Kind::ConflictResolved => is_followed_by(Kind::Conflict),
            Kind::ChangesRequested => is_followed_by(Kind::Approved),
            Kind::Closed => is_followed_by(Kind::Landed),
            _ => false,
        };
        !(is_undone || is_followed_by(Kind::Merged) || is_followed_by(Kind::Closed))
    })
}

fn section(
    kind: Kind,
    mut deltas: Vec<&Delta>,
    unseen: &Unseen,
    now: Timestamp,
    screen: Screen,
) -> String {
    let wording = wording(kind);
    let heading = format!("{} {} ({}):", wording.icon, wording.heading, deltas.len());
    deltas.sort_by_key(|delta| (Reverse(delta.occurred_at), &delta.key, Reverse(delta.id)));

    // Comments on one pull request share the line of the newest.
    let mut lines = Vec::<Vec<&Delta>>::new();
    let mut line_of = BTreeMap::<&Key, usize>::new();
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
        let mut note = note(line, now);
        if let Some(outcome) = unseen.outcomes.get(key).filter(|_| kind == Kind::Commented) {
            note += &format!("; already {}", words::wording(*outcome).event);
        }
        // The oldest of several comments is where reading starts.
        let anchor = line[line.len() - 1].anchor.as_deref();
        screen.row(&Row { lead: "", key, anchor, title, note: &note })
    });
    screen.heading(&heading, wording.tone) + &rows.collect::<String>()
}

/// Says who, what and when, for the deltas of one line. They are newest first.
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
    let is_backlog = now - newest.occurred_at >= TimeDelta::minutes(1);
    let when = (by.is_some() || is_backlog).then(|| words::ago(newest.occurred_at, now));
    let detail = words::detail(newest);
    let parts =
        if newest.kind == Kind::Dismissed { [detail, by, when] } else { [by, detail, when] };
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn last_activity(at: Timestamp, now: Timestamp) -> String {
    format!("last activity {}", words::ago(at, now))
}

fn open_list(news: &News, list: OpenList, screen: Screen) -> String {
    let now = news.checked_at;
    let (limit, note): (_, &dyn Fn(&Open) -> String) = match list {
        OpenList::None => return String::new(),
        OpenList::ByActivity => (usize::MAX, &|open| {
            let draft = if open.pull.is_draft { "draft, " } else { "" };
            format!("{draft}{}", last_activity(open.last_activity_at, now))
        }),
        OpenList::WithTurns(limit) => (limit, &|open| status::note_with_turn(open, now)),
    };
    let open = &news.overview.open;
    let mut text = screen.heading(&format!("Open pull requests ({}):", open.len()), Tone::Neutral);
    text.extend(open.iter().take(limit).map(|open| status::row(open, &note(open), screen)));
    let last = if open.is_empty() { Some("(none)".into()) } else { words::more(open.len(), limit) };
    text + &last.map(|last| format!("  {last}\n")).unwrap_or_default()
}
