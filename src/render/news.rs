//! The text of `check`.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use itertools::Itertools;

use super::screen::Row;
use super::words::{self, wording};
use super::{Screen, Tone, advice, join_paragraphs, status, verdict};
use crate::diff::{Delta, Kind};
use crate::engine::News;
use crate::pull::Timestamp;
use crate::query::lines::{self, Line};
use crate::query::{Group, Unseen};
use crate::store::Standing;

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
    if !lines::has_lines(&news.unseen) && news.unseen.remaining == 0 {
        let open = words::count(news.overview.open.len(), "open pull request");
        paragraphs.push(screen.prose(&format!("No changes since the last check. {open} tracked.")));
    }
    paragraphs.push(changes(&news.unseen, news.checked_at, screen));
    paragraphs.extend(remaining(&news.unseen).map(|line| screen.prose(&line)));
    paragraphs.push(open_list(news, list, screen));
    paragraphs.push(footer(news, screen).iter().map(|line| screen.prose(line)).collect());
    join_paragraphs(paragraphs)
}

pub fn remaining(unseen: &Unseen) -> Option<String> {
    if unseen.remaining == 0 {
        return None;
    }
    Some(format!(
        "{} to come. Call again for the rest.",
        words::count(unseen.remaining, "more change")
    ))
}

pub fn footer(news: &News, screen: Screen) -> Vec<String> {
    let mut lines = Vec::from_iter(words::unresolved(news.overview.unresolved));
    if news.is_first && news.overview.all().next().is_some() {
        let yours = match news.overview.count(Group::YourMove) {
            0 => String::new(),
            1 => "1 is your move. ".into(),
            count => format!("{count} are your move. "),
        };
        let owed = match news.overview.count(Group::ToReview) {
            0 => String::new(),
            count => format!("You owe {}. ", words::count(count, "review")),
        };
        let status = screen.hint("Run `prwatch status`", "Call pr_status");
        lines.push(format!("{yours}{owed}{status} to see where each one stands."));
    }
    lines
}

pub(super) fn changes(unseen: &Unseen, now: Timestamp, screen: Screen) -> String {
    sections(lines::by_kind(unseen, |_| true), screen, |line| {
        row(line, unseen, now, screen) + &quote(line, unseen, screen)
    })
}

/// Puts each kind's heading above its lines, as `entry` words them.
pub(super) fn sections(
    by_kind: BTreeMap<Kind, Vec<Line>>,
    screen: Screen,
    entry: impl Fn(&Line) -> String,
) -> String {
    join_paragraphs(by_kind.into_iter().map(|(kind, lines)| {
        let wording = wording(kind);
        let heading = format!("{} {} ({}):", wording.icon, wording.heading, lines.len());
        screen.heading(&heading, wording.tone) + &lines.iter().map(&entry).collect::<String>()
    }))
}

pub(super) fn row(line: &Line, unseen: &Unseen, now: Timestamp, screen: Screen) -> String {
    let Delta { id, key, title, .. } = line[0];
    let mut note = words::with_author(line[0], note(line, now));
    if let Some(outcome) = unseen.outcomes.get(id) {
        note += &format!("; already {}", wording(*outcome).event);
    }
    // The oldest of several comments is where reading starts.
    let anchor = line[line.len() - 1].anchor.as_deref();
    screen.row(&Row { lead: "", key, anchor, title, note: &note })
}

pub(super) fn quote(line: &Line, unseen: &Unseen, screen: Screen) -> String {
    unseen.aside(unseen.lead_of(line)).map(|quote| screen.aside(quote)).unwrap_or_default()
}

/// Says who, what and when, for the deltas of one line. They are newest first.
fn note(line: &[&Delta], now: Timestamp) -> String {
    let newest = line[0];
    if let Some(idle_since) = newest.idle_since {
        return last_activity(idle_since, now);
    }
    let actors = Vec::from_iter(line.iter().filter_map(|delta| delta.actor.as_deref()).unique());
    let by = match (line.len(), words::names(&actors)) {
        (_, names) if names.is_empty() => None,
        (1, names) => Some(format!("by {names}")),
        (comments, names) => Some(format!("{comments} comments by {names}")),
    };
    // What only this check noticed has no time of its own to tell.
    let is_backlog = now - newest.occurred_at >= TimeDelta::minutes(1);
    let when =
        if by.is_some() || is_backlog { Some(words::ago(newest.occurred_at, now)) } else { None };
    let detail = words::detail(newest);
    let parts =
        if newest.kind == Kind::Dismissed { [detail, by, when] } else { [by, detail, when] };
    parts.into_iter().flatten().join(", ")
}

fn last_activity(at: Timestamp, now: Timestamp) -> String {
    format!("last activity {}", words::ago(at, now))
}

fn open_list(news: &News, list: OpenList, screen: Screen) -> String {
    let now = news.checked_at;
    let (limit, note): (_, &dyn Fn(&Standing) -> String) = match list {
        OpenList::None => return String::new(),
        OpenList::ByActivity => (usize::MAX, &|open| {
            let draft = if open.pull.is_draft { "draft, " } else { "" };
            format!("{draft}{}", last_activity(open.last_activity_at, now))
        }),
        OpenList::WithTurns(limit) => (limit, &|open| verdict::note_with_turn(open, now)),
    };
    let open = &news.overview.open;
    let mut text = screen.heading(&format!("Open pull requests ({}):", open.len()), Tone::Neutral);
    text.extend(open.iter().take(limit).map(|open| status::row(open, &note(open), screen)));
    let last = if open.is_empty() { Some("(none)".into()) } else { words::more(open.len(), limit) };
    text + &last.map(|last| format!("  {last}\n")).unwrap_or_default()
}
