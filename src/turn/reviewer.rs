//! Whose move it is on another's pull request that you review.

use super::your_reviews::{after, last_full_review, your_reviews};
use super::{ChecksState, Reason, ReviewDetails, Situation, Turn, Verdict, follower_verdict};
use crate::pull::{
    Actor, ActorRole, DORMANT_AFTER, Event, EventKind, Opinion, Reviewer, Timestamp,
};

/// The events that make a review your move. The verdict and the news both follow from them.
pub struct ReviewCase<'a> {
    situation: &'a Situation<'a>,
    author: Actor,
    /// Your latest comment, reply or submitted review.
    pub last_word: Option<&'a Event>,
    pub request: Option<&'a Event>,
    /// The answers to your last word, oldest first.
    pub answers: Vec<&'a Event>,
    pub dismissal: Option<&'a Event>,
}

impl<'a> ReviewCase<'a> {
    pub fn new(situation: &'a Situation<'a>) -> Self {
        let Situation { timeline, roles, .. } = situation;
        let mut case = Self {
            situation,
            author: timeline.author().cloned().unwrap_or_else(Actor::ghost),
            last_word: timeline
                .shown()
                .rfind(|event| event.remark().is_some() && roles.is_viewer(&event.by)),
            request: None,
            answers: Vec::new(),
            dismissal: None,
        };
        case.request = case.standing_request();
        if !situation.pull.is_draft && case.has_reviewed() {
            case.answers = case.answers_to_last_word();
            case.dismissal = case.standing_dismissal();
        }
        case
    }

    pub fn verdict(&self, checks: &ChecksState) -> Verdict {
        let Situation { pull, facts, now, .. } = *self.situation;
        let reasons = self.reasons();
        let turn = if facts.is_archived {
            Turn::Nobody
        } else if !reasons.is_empty() {
            Turn::You
        } else if self.has_reviewed() || pull.is_draft {
            Turn::Them
        } else {
            Turn::Anyone
        };
        let last_word_at = self.last_word.map(|word| word.at);
        let arisen = reasons.iter().map(|(_, at)| *at);
        let since = arisen.clone().min().or(last_word_at).unwrap_or(pull.opened_at);
        let stirred_at =
            arisen.chain(last_word_at).chain(self.answers.last().map(|answer| answer.at)).max();
        let is_dormant = now - stirred_at.unwrap_or(since) >= DORMANT_AFTER;
        let reasons: Vec<_> = reasons.into_iter().map(|(reason, _)| reason).collect();
        let stays_when_dormant = turn == Turn::Anyone
            || reasons.contains(&Reason::Requested)
            || reasons.contains(&Reason::Unsent);
        let concerns_you = self.has_reviewed() || self.is_asked_by_name() || self.is_team_asked();
        let answerer = self.answers.last().map(|answer| &answer.by);
        let review = ReviewDetails {
            is_listed: turn != Turn::Nobody && concerns_you && (!is_dormant || stays_when_dormant),
            is_dormant,
            has_reviewed: self.has_reviewed(),
            is_asked_by_name: self.is_asked_by_name(),
            requester: self.request.map(|request| request.by.name()),
            mentioner: answerer.filter(|by| !self.author.is_or_alias_of(by)).map(Actor::name),
        };
        let reasons = if turn == Turn::You { reasons } else { Vec::new() };
        let mut verdict =
            Verdict { turn, reasons, since, ..follower_verdict(self.situation, checks) };
        verdict.details.review = Some(review);
        verdict
    }

    /// Returns each reason with the time when it arose.
    fn reasons(&self) -> Vec<(Reason, Timestamp)> {
        let requirements = self.situation.facts.requirements.as_ref();
        let reasons = [
            (Reason::Requested, self.request.map(|request| request.at)),
            (Reason::Answered, self.answers.first().map(|answer| answer.at)),
            (Reason::Dismissed, self.dismissal.map(|dismissal| dismissal.at)),
            (Reason::Unsent, requirements.and_then(|requirements| requirements.unsent_since)),
        ];
        reasons.into_iter().filter_map(|(reason, at)| Some((reason, at?))).collect()
    }

    fn reviewers(&self) -> &'a [Reviewer] {
        self.situation
            .facts
            .requirements
            .as_ref()
            .map_or(&[], |requirements| &requirements.reviewers)
    }

    fn is_you(&self, reviewer: &Reviewer) -> bool {
        self.situation.roles.is_viewer(&reviewer.as_actor())
    }

    fn is_asked_by_name(&self) -> bool {
        self.reviewers().iter().any(|reviewer| self.is_you(reviewer))
    }

    fn is_team_asked(&self) -> bool {
        self.situation.facts.asks_your_team && self.reviewers().iter().any(Reviewer::is_team)
    }

    fn your_reviews(&self) -> impl DoubleEndedIterator<Item = &'a Event> {
        your_reviews(self.situation.timeline, &self.situation.roles)
    }

    fn has_reviewed(&self) -> bool {
        self.your_reviews().next().is_some()
    }

    fn standing_request(&self) -> Option<&'a Event> {
        let Situation { pull, timeline, roles, .. } = self.situation;
        if !self.is_asked_by_name() {
            return None;
        }
        let reviewed_at = self.your_reviews().next_back().map(|review| review.at);
        let is_by_bot = roles.role(&self.author) == ActorRole::Bot;
        let mut requests = timeline.shown().filter(
            |event| matches!(&event.kind, EventKind::ReviewRequested(asked) if self.is_you(asked)),
        );
        let request = if is_by_bot {
            let latest = requests.clone().next_back()?;
            let request = requests
                .rfind(|request| roles.is_person(&request.by) && Some(request.at) >= reviewed_at)?;
            // A bot that asks after a withdrawal does not renew the person's request.
            let mut between = after(timeline, request).take_while(|event| event.id != latest.id);
            if request.id != latest.id
                && between.any(|event| event.kind == EventKind::ReviewRequestRemoved)
            {
                return None;
            }
            request
        } else {
            // Where no event tells of the request, it is as old as the pull request.
            requests.next_back().or(timeline.last(|kind| *kind == EventKind::Opened))?
        };
        let is_put_off = pull.is_draft
            && after(timeline, request).any(|event| event.kind == EventKind::ConvertedToDraft);
        if is_put_off { None } else { Some(request) }
    }

    fn your_opinion(&self) -> Option<&'a Event> {
        self.your_reviews().rfind(|event| {
            event.review().is_some_and(|review| review.opinion != Some(Opinion::Comment))
        })
    }

    fn standing_dismissal(&self) -> Option<&'a Event> {
        let Situation { timeline, roles, .. } = self.situation;
        let approval = self.your_opinion().filter(|opinion| opinion.is_approval())?;
        let dismissal = timeline.last(|kind| matches!(kind, EventKind::Dismissed { review: Some(id), .. } if *id == approval.id))?;
        let is_reviewed_since =
            last_full_review(timeline, roles).is_some_and(|review| review.at > dismissal.at);
        if is_reviewed_since { None } else { Some(dismissal) }
    }

    fn answers_to_last_word(&self) -> Vec<&'a Event> {
        let Some(word) = self.last_word else { return Vec::new() };
        let approval =
            self.your_opinion().filter(|opinion| opinion.is_approval()).and_then(Event::review);
        let approval_stands = approval.is_some_and(|approval| !approval.is_dismissed);
        after(self.situation.timeline, word)
            .filter(|event| self.is_answer(event, approval_stands))
            .collect()
    }

    fn is_answer(&self, event: &Event, approval_stands: bool) -> bool {
        let is_by_author = self.author.is_or_alias_of(&event.by);
        let Some(remark) = event.remark() else {
            let is_push = matches!(
                event.kind,
                EventKind::Pushed { merges_base: false } | EventKind::ForcePushed { .. }
            );
            return is_push && is_by_author && !approval_stands;
        };
        let mentions_you = remark.class.is_some_and(|class| class.mentions_you);
        let review = event.review();
        if remark.is_hidden {
            false
        } else if mentions_you && self.situation.roles.role(&event.by) == ActorRole::OtherPerson {
            true
        } else if approval_stands {
            is_by_author && review.is_some_and(|review| review.replies_to_you)
        } else {
            let is_for_others = remark.class.is_some_and(|class| class.is_for_others());
            is_by_author
                && (!is_for_others || review.is_some_and(|review| review.line_comments > 0))
        }
    }
}
