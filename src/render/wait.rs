//! The text of `wait`.

use super::verdict;
use super::{Screen, join_paragraphs, news};
use crate::args::Goal;
use crate::engine::{Ending, Waited};
use crate::pull::Timestamp;
use crate::turn::Turn;

pub fn text(waited: &Waited, now: Timestamp, screen: Screen) -> String {
    let changes = news::changes(&waited.unseen, now, screen);
    let remaining = news::remaining(&waited.unseen).map(|line| screen.prose(&line));
    join_paragraphs([changes, remaining.unwrap_or_default() + &screen.prose(&ending(waited))])
}

/// Says how the wait ended.
pub fn ending(waited: &Waited) -> String {
    let target = waited.target.as_ref();
    let name = target.map_or("your pull requests".into(), |target| target.pull.key.to_string());
    let open = target.and_then(|target| target.if_open());
    let why =
        open.map(|open| format!(" ({})", verdict::points(open).join(", "))).unwrap_or_default();
    let failures = open.and_then(|open| verdict::failures(&open.verdict.details));
    let sentence = match waited.ending {
        Ending::News => format!("There is news on {name}"),
        Ending::Merged => format!("{name} is merged"),
        Ending::Landed => format!("{name} has landed"),
        Ending::Released | Ending::Reverted => {
            let aftermath = target.map(verdict::aftermath).unwrap_or_default();
            format!("{name} was {}", aftermath.join(", and "))
        }
        Ending::Unreleasable => {
            let why = target.and_then(verdict::why_no_release).unwrap_or_default();
            format!("No release of {name} can be named, since {why}")
        }
        Ending::ChecksPass => format!("The checks of {name} pass"),
        Ending::Ready => format!("{name} is ready to merge"),
        Ending::Closed => format!("{name} was closed without merge"),
        Ending::Unresolved => format!("GitHub no longer shows {name}"),
        Ending::Archived => format!("The repository of {name} is archived"),
        Ending::ChecksFail => format!(
            "The checks of {name} fail{}",
            failures.map(|failures| format!(" ({failures})")).unwrap_or_default()
        ),
        Ending::NoChecks => {
            format!("{name} has had no checks that the token can read for two minutes")
        }
        Ending::YourMove => format!("{name} is your move{why}"),
        Ending::ReviewOver => format!("{name} is finished, so your review will have no more news"),
        Ending::Conflict => format!("{name} has conflicts, which keep its workflows from starting"),
        Ending::WentInWithout => format!("{name} went in without the awaited commit"),
        Ending::TimedOut => match waited.goal {
            Goal::News => format!("The time ran out with no news on {name}"),
            Goal::Checks => {
                let pending =
                    open.map(|open| format!(" ({})", verdict::pending_checks(&open.verdict)));
                format!(
                    "The time ran out before the checks of {name} finished{}",
                    pending.unwrap_or_default()
                )
            }
            Goal::Ready => format!("The time ran out before {name} was ready to merge{why}"),
            Goal::Merged if open.is_some_and(|open| open.verdict.turn == Turn::Merge) => {
                format!("The time ran out: {name} is ready, and nothing will merge it by itself")
            }
            Goal::Released => format!("The time ran out before {name} was released{why}"),
            Goal::Merged => format!("The time ran out before {name} was merged{why}"),
        },
        Ending::CommitNeverCame => format!("The time ran out before {name} had the awaited commit"),
    };
    match target.and_then(|target| target.head()) {
        Some(head) => format!("{sentence}. Its head is {head:.7}."),
        None => sentence + ".",
    }
}
