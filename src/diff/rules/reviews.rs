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
        for (at, answer) in &case.answers {
            let mut finding = Candidate::of_event(Kind::ReviewAnswered, answer, None).finding;
            finding.cause = Some(word.id.0.clone());
            finding.occurred_at = *at;
            candidates.push(Candidate::of(finding));
        }
    }
    candidates
}
