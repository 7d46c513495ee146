//! The wording of a verdict, wherever it is shown.

use itertools::Itertools;

use super::words;
use crate::pull::{Parent, Prospect, Role, Timestamp};
use crate::store::Standing;
use crate::turn::{
    CheckLine, Ci, Hold, Reason, ReviewDetails, Turn, Verdict, VerdictDetails, WaitingFor,
};

/// Says what is needed or awaited, from whom, and for how long.
pub(super) fn note(open: &Standing, now: Timestamp) -> String {
    format!("{}; {}", need(open), wait(open, now))
}

/// Joins the [`points`] for a line of a list, which for a review also has the size.
pub(super) fn need(open: &Standing) -> String {
    let mut points = points(open);
    if let Some(profile) = &open.profile
        && open.role == Role::Reviewer
    {
        points.push(format!("+{} −{}", profile.additions, profile.deletions));
    }
    points.join(", ")
}

/// Says whose move it is, and then what [`note`] says.
pub(super) fn note_with_turn(open: &Standing, now: Timestamp) -> String {
    let turn = match open.verdict.turn {
        Turn::You => "your move",
        Turn::Merge => "ready to merge",
        Turn::Them => "waiting on others",
        Turn::Nobody => "nobody's move",
        Turn::Anyone => "anyone's move",
    };
    format!("{turn}: {}", note(open, now))
}

pub(super) fn wait(open: &Standing, now: Timestamp) -> String {
    let wait = words::duration(now - open.verdict.since);
    [wait].into_iter().chain(asides(open, now)).join(", ")
}

/// Returns what is said of the wait besides its length.
pub(super) fn asides(open @ Standing { verdict, .. }: &Standing, now: Timestamp) -> Vec<String> {
    let mut asides = Vec::new();
    if verdict.waiting_for == Some(WaitingFor::Review)
        && let Some(at) = verdict.details.commented_at.filter(|at| *at > verdict.since)
    {
        asides.push(format!("you last commented {}", words::ago(at, now)));
    }
    if open.is_overdue {
        asides.push("longer than usual here".into());
    }
    if open.is_snoozed {
        asides.push("snoozed".into());
    }
    asides
}

/// Returns a phrase for each thing that the verdict rests on.
pub(super) fn points(open: &Standing) -> Vec<String> {
    let verdict = &open.verdict;
    let details = &verdict.details;
    if open.role == Role::Follower {
        return of_follower(open);
    }
    let mut points: Vec<_> = match (verdict.turn, verdict.waiting_for) {
        (Turn::You, _) => verdict.reasons.iter().map(|each| reason(*each, open)).collect(),
        (Turn::Nobody, _) => vec!["its repository is archived".into()],
        _ if let Some(review) = &details.review => vec![quiet_review(open, review)],
        (_, Some(awaited)) => {
            [waiting_for(awaited, verdict)].into_iter().chain(failures(details)).collect()
        }
        (_, None) => [approval(details)].into_iter().chain(failures(details)).collect(),
    };
    if verdict.turn == Turn::Merge && details.lacks_right_to_merge {
        points.push("you lack the right to merge it".into());
    }
    if details.open_threads > 0
        && verdict.turn != Turn::Nobody
        && !verdict.reasons.contains(&Reason::Threads)
    {
        points.push(reason(Reason::Threads, open));
    }
    if let Some(Parent { number, finished_at: None }) = details.parent
        && verdict.waiting_for != Some(WaitingFor::Parent)
        && verdict.turn != Turn::Nobody
    {
        points.push(format!("stacked on #{number}"));
    }
    if details.are_checks_forbidden && verdict.turn != Turn::Nobody {
        points.push("the token may not read its checks".into());
    }
    if let Some(review) = &details.review {
        points.extend(triage(verdict));
        if !names_author(open, review) {
            points.push(format!("by {}", author(open)));
        }
    }
    points
}

/// Says where another's pull request stands.
fn of_follower(standing: &Standing) -> Vec<String> {
    let details = &standing.verdict.details;
    let state = match standing.outcome() {
        _ if standing.is_unresolved => return vec!["GitHub no longer shows it".into()],
        Some(outcome) => {
            let outcome = words::wording(outcome).event.into();
            return [outcome].into_iter().chain(aftermath(standing)).collect();
        }
        None if details.is_archived => "its repository is archived",
        None if details.is_queued => "in the merge queue",
        None if standing.pull.is_draft => "draft",
        None => "open",
    };
    let mut points = vec![state.to_owned()];
    points.extend(triage(&standing.verdict));
    points.extend(standing.author().map(|author| format!("by {author}")));
    points
}

/// Says what became of a pull request that went in, as far as there is anything to say.
pub(super) fn aftermath(standing: &Standing) -> Vec<String> {
    if standing.awaits_release() {
        return vec!["not yet released".into()];
    }
    words::aftermath(standing.released_in(), standing.reverted_by().as_ref())
}

/// Says why no release can be named, if that is so.
pub(super) fn why_no_release(standing: &Standing) -> Option<&'static str> {
    match standing.aftermath.prospect {
        Prospect::Unknown | Prospect::Awaited => None,
        Prospect::NoCommit => Some("the commit that brought it in is unknown"),
        Prospect::NoTags => Some("its repository has no version tag that counts"),
        Prospect::TooManyTags => Some("over 1,000 tags have come since"),
    }
}

/// Says what would change your mind about opening another's pull request.
fn triage(verdict @ Verdict { ci, details, .. }: &Verdict) -> Vec<String> {
    let mut points = Vec::new();
    if !is_answered_by_mention(verdict) {
        points.extend(details.mentioner.as_ref().map(|name| format!("{name} mentioned you")));
    }
    if *ci == Some(Ci::Failing) {
        points.extend(failures(details));
    }
    if details.has_conflict {
        points.push("has conflicts".into());
    }
    points.extend(details.hold.as_ref().map(hold));
    if !details.approvers.is_empty() {
        points.push(approval(details));
    }
    points
}

fn is_answered_by_mention(Verdict { reasons, details, .. }: &Verdict) -> bool {
    let answerer = details.review.as_ref().and_then(|review| review.answerer.as_ref());
    reasons.contains(&Reason::Answered) && answerer == details.mentioner.as_ref()
}

fn hold(hold: &Hold) -> String {
    match hold {
        Hold::Label(label) => format!("held by the label {label}"),
        Hold::Title => "held by its title".into(),
    }
}

fn author(standing: &Standing) -> &str {
    standing.author().unwrap_or("its author")
}

/// Returns whether the other phrases about a review already say whose pull request it is.
fn names_author(open: &Standing, review: &ReviewDetails) -> bool {
    let verdict = &open.verdict;
    let named = [&review.requester, &review.answerer];
    (verdict.turn == Turn::Them && !verdict.details.is_queued)
        || named.iter().any(|name| name.as_deref() == open.author())
}

/// Words a review that is not your move.
fn quiet_review(open: &Standing, review: &ReviewDetails) -> String {
    if open.pull.is_draft {
        format!("{}'s draft", author(open))
    } else if open.verdict.details.is_queued {
        "in the merge queue".into()
    } else if review.has_reviewed {
        format!("waiting for {}", author(open))
    } else if review.is_asked_by_name {
        "a bot asked you".into()
    } else if review.is_listed {
        "your team is asked".into()
    } else {
        "you are not asked".into()
    }
}

fn reason(reason: Reason, open: &Standing) -> String {
    let details = &open.verdict.details;
    let with = |text: &str, joint: &str, detail: &Option<String>| {
        detail.as_ref().map_or(text.into(), |detail| format!("{text}{joint}{detail}"))
    };
    let review = details.review.clone().unwrap_or_default();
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
        Reason::WaitingOnAuthor => {
            with("it waits for you", ", says the label ", &details.waiting_label)
        }
        Reason::Behind => "update the branch".into(),
        Reason::MarkedStale => with(
            "a bot marked it stale",
            " with the label ",
            &details.stale_label.clone().filter(|label| !label.eq_ignore_ascii_case("stale")),
        ),
        Reason::NeedsYourReview => "needs your review".into(),
        Reason::WorkflowApproval => "let the workflows run".into(),
        Reason::Retarget => match details.parent {
            Some(Parent { number, .. }) => format!("change its base, since #{number} is finished"),
            None => "change its base".into(),
        },
        Reason::NoReviewer => whom_to_ask(details),
        Reason::Draft => "draft".into(),
        Reason::Requested => {
            let again = if review.has_reviewed { " again" } else { "" };
            format!("{} asked you{again}", review.requester.as_deref().unwrap_or(author(open)))
        }
        Reason::Answered => {
            let deed =
                if is_answered_by_mention(&open.verdict) { "mentioned you" } else { "answered" };
            format!("{} {deed}", review.answerer.as_deref().unwrap_or(author(open)))
        }
        Reason::Dismissed => "your approval was dismissed".into(),
        Reason::Unsent => "your review is not submitted".into(),
    }
}

fn whom_to_ask(details: &VerdictDetails) -> String {
    let mut names = Vec::from_iter(&details.objectors);
    if names.is_empty() {
        names.extend(&details.responders);
        names.retain(|name| !details.approvers.contains(name) && *name != "ghost");
    }
    if !names.is_empty() {
        format!("ask {} again", words::names(&names))
    } else if details.approvers.is_empty() {
        "ask for a review".into()
    } else {
        "ask for another review".into()
    }
}

fn waiting_for(awaited: WaitingFor, verdict: &Verdict) -> String {
    let details = &verdict.details;
    match awaited {
        WaitingFor::Queue => "in the merge queue".into(),
        WaitingFor::Agent => "the agent is at work".into(),
        WaitingFor::Hold => details.hold.as_ref().map_or("on hold".into(), hold),
        WaitingFor::WorkflowApproval => "a maintainer must let the workflows run".into(),
        WaitingFor::Review => review(details),
        WaitingFor::Checks => pending_checks(verdict),
        WaitingFor::Parent => details
            .parent
            .map_or("stacked on another".into(), |parent| format!("stacked on #{}", parent.number)),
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
        [] => "needs no approval".into(),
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
    if names.is_empty() { None } else { Some(words::names(&names)) }
}
