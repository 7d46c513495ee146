//! The text of `status`, and the wording of a verdict wherever it is shown.

use super::screen::Row;
use super::{Screen, Tone, join_paragraphs, words};
use crate::pull::{Key, Timestamp};
use crate::query::Status;
use crate::store::Open;
use crate::turn::{CheckLine, Ci, Reason, Turn, Verdict, VerdictDetails, WaitingFor};

/// Lists up to `limit` pull requests, and counts any more.
pub fn text(status: &Status, limit: usize, now: Timestamp, screen: Screen) -> String {
    let (snoozed, awake): (Vec<_>, Vec<_>) =
        status.overview.by_turn().into_iter().partition(|open| open.is_snoozed);
    let mut paragraphs = Vec::new();
    let mut room = limit;
    for group in awake.chunk_by(|a, b| a.verdict.turn == b.verdict.turn) {
        let (heading, tone) = heading(group[0].verdict.turn);
        let rows = group.iter().take(room).map(|open| row(open, &note(open, now), screen));
        let more = words::more(group.len(), room).map(|more| format!("  {more}\n"));
        paragraphs.push(
            screen.heading(&format!("{heading} ({}):", group.len()), tone)
                + &rows.chain(more).collect::<String>(),
        );
        room = room.saturating_sub(group.len());
    }
    if status.overview.open.is_empty() {
        paragraphs.push(screen.prose(if status.is_narrowed {
            "No open pull request matches."
        } else {
            "No open pull requests."
        }));
    }
    let snoozed = (!snoozed.is_empty()).then(|| format!("{} snoozed.", snoozed.len()));
    paragraphs.push(
        footer(status, now).into_iter().chain(snoozed).map(|line| screen.prose(&line)).collect(),
    );
    join_paragraphs(paragraphs)
}

pub fn footer(status: &Status, now: Timestamp) -> Vec<String> {
    let mut lines = Vec::from_iter(words::unresolved(status.overview.unresolved));
    for account in &status.accounts {
        let whose = match status.accounts.len() {
            1 => String::new(),
            _ => format!(" of {} on {}", account.login, account.host),
        };
        lines.extend(
            account
                .checked_at
                .map(|at| format!("As of the last check{whose}, {}.", words::ago(at, now))),
        );
    }
    if status.unseen > 0 {
        lines.push(format!(
            "Run `prwatch check` for {}.",
            words::count(status.unseen, "unseen change")
        ));
    }
    lines
}

/// Returns the line for a prompt, or nothing if every count is zero.
pub fn short(status: &Status) -> String {
    let count = |turn| status.overview.count(turn);
    let counts = [
        ("👉", count(Turn::You)),
        ("✅", count(Turn::Merge)),
        ("⏳", count(Turn::Them)),
        ("🔔", status.unseen),
    ];
    let parts: Vec<_> = counts
        .iter()
        .filter(|(_, count)| *count > 0)
        .map(|(icon, count)| format!("{icon}{count}"))
        .collect();
    if parts.is_empty() { String::new() } else { parts.join(" ") + "\n" }
}

pub fn snoozed(key: &Key, until: Option<Timestamp>) -> String {
    match until {
        Some(until) => format!(
            "{key} is snoozed until {}, or its next news.",
            until.local().format("%A %-d %B %Y, %H:%M")
        ),
        None => format!("{key} is snoozed until its next news."),
    }
}

pub fn woken(key: &Key) -> String {
    format!("{key} is not snoozed now.")
}

pub(super) fn heading(turn: Turn) -> (&'static str, Tone) {
    match turn {
        Turn::You => ("👉 Your move", Tone::Caution),
        Turn::Merge => ("✅ Ready to merge", Tone::Good),
        Turn::Them => ("⏳ Waiting on others", Tone::Neutral),
        Turn::Nobody => ("📦 Archived", Tone::Faint),
    }
}

pub(super) fn row(Open { pull, .. }: &Open, note: &str, screen: Screen) -> String {
    screen.row(&Row { lead: "", key: &pull.key, anchor: None, title: &pull.title, note })
}

/// Says what is needed or awaited, from whom, and for how long.
pub(super) fn note(open: &Open, now: Timestamp) -> String {
    format!("{}; {}", points(&open.verdict).join(", "), wait(open, now))
}

/// Says whose move it is, and then what [`note`] says.
pub(super) fn note_with_turn(open: &Open, now: Timestamp) -> String {
    let turn = match open.verdict.turn {
        Turn::You => "your move",
        Turn::Merge => "ready to merge",
        Turn::Them => "waiting on others",
        Turn::Nobody => "nobody's move",
    };
    format!("{turn}: {}", note(open, now))
}

pub(super) fn wait(open: &Open, now: Timestamp) -> String {
    let wait = words::duration(now - open.verdict.since);
    if open.is_overdue { wait + ", longer than usual here" } else { wait }
}

/// Returns a phrase for each thing that the verdict rests on.
pub(super) fn points(verdict: &Verdict) -> Vec<String> {
    let details = &verdict.details;
    let mut points: Vec<_> = match (verdict.turn, verdict.waiting_for) {
        (Turn::You, _) => verdict.reasons.iter().map(|each| reason(*each, details)).collect(),
        (Turn::Nobody, _) => vec!["its repository is archived".into()],
        (_, Some(awaited)) => {
            [waiting_for(awaited, verdict)].into_iter().chain(failures(details)).collect()
        }
        (_, None) => {
            let maintainer =
                details.lacks_right_to_merge.then(|| "you lack the right to merge it".into());
            [approval(details)].into_iter().chain(failures(details)).chain(maintainer).collect()
        }
    };
    if details.are_checks_forbidden && verdict.turn != Turn::Nobody {
        points.push("the token may not read its checks".into());
    }
    points
}

fn reason(reason: Reason, details: &VerdictDetails) -> String {
    let with = |text: &str, joint: &str, detail: &Option<String>| {
        detail.as_ref().map_or(text.into(), |detail| format!("{text}{joint}{detail}"))
    };
    match reason {
        Reason::Conflict => "has conflicts".into(),
        Reason::CiFailed => failures(details).unwrap_or("checks failed".into()),
        Reason::Dequeued => with("out of the merge queue", ": ", &details.dequeue_reason),
        Reason::ChangesRequested if details.objectors.is_empty() => "changes requested".into(),
        Reason::ChangesRequested => {
            format!("{} requested changes", words::names(&details.objectors))
        }
        Reason::Unanswered if details.askers.is_empty() => "unanswered comment".into(),
        Reason::Unanswered => format!("answer {}", words::names(&details.askers)),
        Reason::Threads => words::count(details.open_threads, "open thread"),
        Reason::Behind => "update the branch".into(),
        Reason::MarkedStale => with(
            "a bot marked it stale",
            " with the label ",
            &details.stale_label.clone().filter(|label| !label.eq_ignore_ascii_case("stale")),
        ),
        Reason::NeedsYourReview => "needs your review".into(),
        Reason::NoReviewer => "ask for a review".into(),
        Reason::Draft => "draft".into(),
    }
}

fn waiting_for(awaited: WaitingFor, verdict: &Verdict) -> String {
    let details = &verdict.details;
    match awaited {
        WaitingFor::Queue => "in the merge queue".into(),
        WaitingFor::Agent => "the agent is at work".into(),
        WaitingFor::WorkflowApproval => "a maintainer must let the workflows run".into(),
        WaitingFor::Review => review(details),
        WaitingFor::Checks => pending_checks(verdict),
        WaitingFor::Parent => details
            .parent
            .map_or("stacked on another".into(), |number| format!("stacked on #{number}")),
        WaitingFor::Rule if details.is_unconfirmed => {
            "GitHub has yet to say whether it can be merged".into()
        }
        WaitingFor::Rule => "a rule of the repository blocks the merge".into(),
        WaitingFor::AutoMerge => "auto-merge is on".into(),
    }
}

pub(super) fn pending_checks(verdict: &Verdict) -> String {
    match check_names(&verdict.details, |line| line.state == Ci::Pending) {
        Some(names) => format!("checks pending: {names}"),
        None if verdict.details.are_checks_forbidden => "not all checks pass".into(),
        None if verdict.details.awaits_workflow_approval => "a workflow awaits approval".into(),
        None => "no check has reported yet".into(),
    }
}

fn review(details: &VerdictDetails) -> String {
    if !details.reviewers.is_empty() {
        format!("review by {}", words::names(&details.reviewers))
    } else if !details.objectors.is_empty() {
        format!("needs a new review by {}", words::names(&details.objectors))
    } else if !details.approvers.is_empty() {
        format!("{}, and it needs another approval", approval(details))
    } else if let Some(latest) = details.responders.first() {
        format!("needs a review, last heard from {latest}")
    } else {
        "needs a review, and nobody is asked".into()
    }
}

fn approval(details: &VerdictDetails) -> String {
    match &details.approvers[..] {
        [] => "approved".into(),
        names => format!("{} approved", words::names(names)),
    }
}

pub(super) fn failures(details: &VerdictDetails) -> Option<String> {
    let failing = |is_cancelled| {
        check_names(details, |line| line.state == Ci::Failing && line.is_cancelled == is_cancelled)
    };
    let parts = [
        failing(false).map(|names| names + " failed"),
        failing(true).map(|names| names + " cancelled"),
    ];
    parts.into_iter().flatten().reduce(|all, part| format!("{all}, {part}"))
}

fn check_names(details: &VerdictDetails, test: impl Fn(&CheckLine) -> bool) -> Option<String> {
    let name = |line: &CheckLine| {
        if line.is_optional { format!("optional {}", line.name) } else { line.name.clone() }
    };
    let mut names: Vec<_> = details.checks.iter().filter(|line| test(line)).map(name).collect();
    names.dedup();
    (!names.is_empty()).then(|| words::names(&names))
}
