//! The text of `status`.

use super::screen::Row;
use super::table::Table;
use super::verdict;
use super::{Screen, Tone, join_paragraphs, words};
use crate::diff::Account;
use crate::pull::Timestamp;
use crate::query::{Group, Status};
use crate::store::Standing;

/// Which pull requests the text lists.
#[derive(Clone, Copy)]
pub struct Listed {
    /// The snoozed and the quiet groups are listed too.
    pub is_all: bool,
    /// Any more than so many are only counted.
    pub limit: usize,
}

pub fn text(status: &Status, listed: Listed, now: Timestamp, screen: Screen) -> String {
    let groups = status.overview.groups(|open| is_shown(open, status, listed));
    let table = screen
        .width()
        .map(|width| Table::new(&status.overview, groups.values().flatten().copied(), width, now));
    let mut paragraphs = Vec::new();
    let mut room = listed.limit;
    for (group, members) in &groups {
        let (heading, tone) = heading(*group);
        let mut text = screen.heading(&format!("{heading} ({}):", members.len()), tone);
        for open in members.iter().take(room) {
            text += &match &table {
                Some(table) => table.entry(open, screen),
                None => row(open, &verdict::note(open, now), screen),
            };
            if *group == Group::Following {
                text.extend(open.note.as_ref().map(|note| screen.aside(note)));
            }
        }
        text.extend(words::more(members.len(), room).map(|more| format!("  {more}\n")));
        paragraphs.push(text);
        room = room.saturating_sub(members.len());
    }
    if status.overview.all().next().is_none() && !status.accounts.is_empty() {
        paragraphs.push(screen.prose(if status.is_narrowed {
            "No open pull request matches."
        } else {
            "No open pull requests."
        }));
    }
    let lines = not_shown(status, listed, screen).into_iter().chain(footer(status, now, screen));
    paragraphs.push(lines.map(|line| screen.prose(&line)).collect());
    let alarms = alarms(status, now, screen);
    paragraphs.push(alarms.iter().map(|it| screen.paragraph(("❗ ", Tone::Bad), it)).collect());
    join_paragraphs(paragraphs)
}

fn is_shown(open: &Standing, status: &Status, listed: Listed) -> bool {
    listed.is_all || (!open.is_snoozed && (status.names_turns || !Group::of(open).is_quiet()))
}

/// Counts what the text does not list.
fn not_shown(status: &Status, listed: Listed, screen: Screen) -> Option<String> {
    let hidden: Vec<_> =
        status.overview.all().filter(|open| !is_shown(open, status, listed)).collect();
    let snoozed = hidden.iter().filter(|open| open.is_snoozed).count();
    let mut parts = if snoozed > 0 { vec![format!("{snoozed} snoozed")] } else { Vec::new() };
    let mut has_noun = false;
    for (group, of_one, of_many) in [
        (Group::AskedLongAgo, "asked for over a month ago", "asked for over a month ago"),
        (Group::WaitingOnAuthors, "that waits for its author", "that wait for their authors"),
        (Group::AnyoneCouldTake, "that anyone could take", "that anyone could take"),
    ] {
        let count =
            hidden.iter().filter(|open| !open.is_snoozed && Group::of(open) == group).count();
        if count > 0 {
            let number = if has_noun { count.to_string() } else { words::count(count, "review") };
            parts.push(format!("{number} {}", if count == 1 { of_one } else { of_many }));
            has_noun = true;
        }
    }
    if parts.is_empty() {
        return None;
    }
    let pronoun = if hidden.len() == 1 { "it" } else { "them" };
    let by_flag = format!("`prwatch status --all` lists {pronoun}");
    let hint = screen.hint(&by_flag, "A `turn` lists its reviews");
    Some(format!("Not shown: {}. {hint}.", parts.join(", ")))
}

pub fn footer(status: &Status, now: Timestamp, screen: Screen) -> Vec<String> {
    let mut lines = Vec::from_iter(words::unresolved(status.overview.unresolved));
    for account in &status.accounts {
        let whose = match status.accounts.len() {
            1 => String::new(),
            _ => format!(" of {} on {}", account.login, account.host),
        };
        if let Some(at) = account.checked_at {
            lines.push(format!("As of the last check{whose}, {}.", words::ago(at, now)));
        }
    }
    if status.unseen > 0 {
        let lead = screen.hint("Run `prwatch check` for", "The user has");
        lines.push(format!("{lead} {}.", words::count(status.unseen, "unseen change")));
    }
    lines
}

/// Says why the status may not be trusted.
pub fn alarms(status: &Status, now: Timestamp, screen: Screen) -> Vec<String> {
    let mut alarms = Vec::from_iter(
        status.schedule_trouble.as_ref().map(|trouble| super::schedule::trouble(trouble, now)),
    );
    if status.is_old(now) {
        alarms.push(format!("The last check is over a day old. {}.", screen.how_to_refresh()));
        return alarms;
    }
    for Account { login, host, .. } in status.neglected(now) {
        alarms.push(format!(
            "The last check of {} is over a day old. {} with that login and host.",
            words::account(login, host),
            screen.how_to_refresh()
        ));
    }
    alarms
}

/// Returns the line for a prompt, or nothing if every count is zero.
pub fn short(status: &Status, now: Timestamp) -> String {
    let count = |group| status.overview.count(group);
    let counts = [
        ("👉", count(Group::YourMove)),
        ("👀", count(Group::ToReview)),
        ("✅", count(Group::ReadyToMerge)),
        ("⏳", count(Group::WaitingOnOthers)),
        ("🔔", status.unseen),
    ];
    let counts = counts.iter().filter(|(_, count)| *count > 0);
    let mut parts = Vec::from_iter(counts.map(|(icon, count)| format!("{icon}{count}")));
    if !alarms(status, now, Screen::default()).is_empty() {
        parts.push("❗".into());
    }
    if parts.is_empty() { String::new() } else { parts.join(" ") + "\n" }
}

pub(super) fn heading(group: Group) -> (&'static str, Tone) {
    match group {
        Group::YourMove => ("👉 Your move", Tone::Caution),
        Group::ToReview => ("👀 To review", Tone::Caution),
        Group::AskedLongAgo => ("💤 Asked over a month ago", Tone::Neutral),
        Group::WaitingOnAuthors => ("💬 Waiting on their authors", Tone::Neutral),
        Group::AnyoneCouldTake => ("👥 Anyone could take", Tone::Neutral),
        Group::ReadyToMerge => ("✅ Ready to merge", Tone::Good),
        Group::WaitingOnOthers => ("⏳ Waiting on others", Tone::Neutral),
        Group::Following => ("🔭 Following", Tone::Neutral),
        Group::Drafts => ("📝 Drafts", Tone::Neutral),
        Group::Archived => ("📦 Archived", Tone::Faint),
    }
}

pub(super) fn row(Standing { pull, .. }: &Standing, note: &str, screen: Screen) -> String {
    screen.row(&Row::new(&pull.key, &pull.title, note))
}
