//! Whose move it is, and why.

use crate::model::{Ci, Reason, Tracked, Turn};

pub(super) fn decide(tracked: &Tracked) -> (Turn, Vec<Reason>) {
    let (memory, talk) = (&tracked.memory, tracked.memory.conversation);
    if memory.is_archived || !tracked.pull.is_open() {
        return (Turn::Nobody, Vec::new());
    }
    let reasons: Vec<_> = [
        (Reason::Conflict, memory.has_conflict),
        (Reason::CiFailed, tracked.ci == Some(Ci::Failing)),
        (Reason::ChangesRequested, talk.request_is_unmet),
        (Reason::Unanswered, talk.ends_with_their_comment && !talk.approval_stands),
        (Reason::Draft, tracked.pull.is_draft),
    ]
    .into_iter()
    .filter_map(|(reason, applies)| applies.then_some(reason))
    .collect();

    let turn = if !reasons.is_empty() {
        Turn::You
    } else if talk.approval_stands && !talk.request_stands && tracked.ci != Some(Ci::Pending) {
        Turn::Merge
    } else {
        Turn::Them
    };
    (turn, reasons)
}
