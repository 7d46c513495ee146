//! The kinds about the reviews that you owe.

use super::Candidate;
use crate::diff::Kind;
use crate::pull::Event;
use crate::turn::ReviewCase;

pub fn candidates(case: &ReviewCase) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    candidates.extend(
        case.dismissal.map(|event| Candidate::of_event(Kind::ReviewDismissed, event, None)),
    );
    candidates.extend(case.request.map(|request| of_request(request, case)));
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

/// However often a bot asks again, that is news once per word of yours.
fn of_request(request: &Event, case: &ReviewCase) -> Candidate {
    let mut candidate = Candidate::of_event(Kind::ReviewRequested, request, None);
    let at = case.answers.first().map_or(request.at, |answer| answer.at.max(request.at));
    if case.is_asked_again_by_bot(request)
        && let Some(word) = case.word_before(at)
    {
        candidate.finding.cause = Some(word.id.0.clone());
        (candidate.finding.occurred_at, candidate.evidence_at) = (at, at);
    }
    candidate
}
