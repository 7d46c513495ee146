//! The kinds about the reviews that you owe.

use super::Candidate;
use crate::diff::Kind;
use crate::turn::ReviewCase;

pub fn candidates(case: &ReviewCase) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    candidates.extend(
        case.dismissal.map(|event| Candidate::of_event(Kind::ReviewDismissed, event, None)),
    );
    candidates
        .extend(case.request.map(|event| Candidate::of_event(Kind::ReviewRequested, event, None)));
    if let Some(word) = case.last_word
        && candidates.is_empty()
    {
        // All answers to one word are the same news, so the first that is not old is logged.
        for answer in &case.answers {
            let mut candidate = Candidate::of_event(Kind::ReviewAnswered, answer, None);
            candidate.finding.cause = Some(word.id.0.clone());
            candidates.push(candidate);
        }
    }
    candidates
}
