//! The text of `status`.

use super::screen::Row;
use super::{Screen, Tone, join_paragraphs, words};
use crate::model::{Ci, Reason, Status, Timestamp, Tracked, Turn};

pub fn text(status: &Status, now: Timestamp, screen: Screen) -> String {
    let open = status.by_turn();
    let mut paragraphs: Vec<_> =
        open.chunk_by(|a, b| a.turn == b.turn).map(|group| section(group, now, screen)).collect();
    if open.is_empty() {
        paragraphs.push(screen.prose("No open pull requests."));
    }

    let mut footer = Vec::from_iter(words::unresolved(status.overview.unresolved));
    for account in &status.accounts {
        let whose = match status.accounts.len() {
            1 => String::new(),
            _ => format!(" of {} on {}", account.login, account.host),
        };
        let ago = account.checked_at.map(|at| words::ago(at, now));
        footer.extend(ago.map(|ago| format!("As of the last check{whose}, {ago}.")));
    }
    if status.unseen > 0 {
        let unseen = words::count(status.unseen, "unseen change");
        footer.push(format!("Run `prwatch check` for {unseen}."));
    }
    paragraphs.push(footer.iter().map(|line| screen.prose(line)).collect());
    join_paragraphs(paragraphs)
}

fn section(group: &[&Tracked], now: Timestamp, screen: Screen) -> String {
    let (heading, tone) = match group[0].turn {
        Turn::You => ("👉 Your move", Tone::Caution),
        Turn::Merge => ("✅ Ready to merge", Tone::Good),
        Turn::Them => ("⏳ Waiting on others", Tone::Neutral),
        Turn::Nobody => ("📦 Archived", Tone::Faint),
    };
    let rows = group.iter().map(|tracked| row(tracked, &note(tracked, now), screen));
    screen.heading(&format!("{heading} ({}):", group.len()), tone) + &rows.collect::<String>()
}

fn note(tracked: &Tracked, now: Timestamp) -> String {
    let waiting = format!("waiting {}", words::duration(now - tracked.last_activity_at));
    match tracked.turn {
        Turn::You => tracked.reasons.iter().map(|it| reason(*it)).collect::<Vec<_>>().join(", "),
        Turn::Them if tracked.ci == Some(Ci::Pending) => format!("checks pending, {waiting}"),
        Turn::Merge | Turn::Them => waiting,
        Turn::Nobody => String::new(),
    }
}

fn reason(reason: Reason) -> &'static str {
    match reason {
        Reason::Conflict => "has conflicts",
        Reason::CiFailed => "checks failed",
        Reason::ChangesRequested => "changes requested",
        Reason::Unanswered => "unanswered comment",
        Reason::Draft => "draft",
    }
}

pub(super) fn row(Tracked { pull, .. }: &Tracked, note: &str, screen: Screen) -> String {
    screen.row(&Row { lead: "", key: &pull.key, anchor: None, title: &pull.title, note })
}
