//! The text of `wait`.

use super::{Screen, join_paragraphs, news, status};
use crate::engine::{Ending, Waited};
use crate::pull::Timestamp;

pub fn text(waited: &Waited, now: Timestamp, screen: Screen) -> String {
    let changes = news::changes(&waited.unseen, |_| true, now, screen);
    let remaining = news::remaining(&waited.unseen).map(|line| screen.prose(&line));
    join_paragraphs([changes, remaining.unwrap_or_default() + &screen.prose(&ending(waited))])
}

/// Says how the wait ended, and gives the cursor.
pub fn ending(waited: &Waited) -> String {
    let name = waited.key.as_ref().map_or("your pull requests".into(), ToString::to_string);
    let open = waited.open.first().filter(|_| waited.key.is_some());
    let why = open
        .map(|open| format!(" ({})", status::points(&open.verdict).join(", ")))
        .unwrap_or_default();
    let failures = open.and_then(|open| status::failures(&open.verdict.details));
    let sentence = match waited.ending {
        Ending::News => format!("There is news on {name}"),
        Ending::Merged => format!("{name} is merged"),
        Ending::Landed => format!("{name} has landed"),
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
        Ending::TimedOut if open.is_some() => {
            format!("The time ran out. {name} is still open{why}")
        }
        Ending::TimedOut => "The time ran out".into(),
        Ending::CommitNeverCame => format!("The time ran out before {name} had the awaited commit"),
    };
    format!("{sentence}. Cursor: {}.", waited.unseen.end)
}
