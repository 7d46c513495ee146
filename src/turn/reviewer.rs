//! Whose move it is on another's pull request that you review.

use chrono::TimeDelta;

use super::your_reviews::{after, is_your_word, last_full_review, mentions_you, your_reviews};
use super::{ChecksState, Reason, ReviewDetails, Situation, Turn, Verdict, follower_verdict};
use crate::pull::{
    Actor, ActorRole, DORMANT_AFTER, Event, EventKind, Opinion, Purpose, Reviewer, Timestamp,
};

/// Some bots ask again whenever a request ends. A request this soon after your review is such.
const BOTS_REFLEX: TimeDelta = TimeDelta::hours(1);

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
        let timeline = situation.timeline;
        let mut case = Self {
            situation,
            author: timeline.author().cloned().unwrap_or_else(Actor::ghost),
            last_word: None,
            request: None,
            answers: Vec::new(),
            dismissal: None,
        };
        case.last_word = case.word_before(Timestamp::MAX);
        if !situation.pull.is_draft && case.has_reviewed() {
            case.answers = case.answers_to_last_word();
            case.dismissal = case.standing_dismissal();
        }
        case.request = case.standing_request();
        case
    }

    pub fn verdict(&self, checks: &ChecksState) -> Verdict {
        let Situation { pull, facts, now, .. } = *self.situation;
        let reasons = self.reasons();
        let turn = if facts.is_archived {
            Turn::Nobody
        } else if !reasons.is_empty() {
            Turn::You
        } else if self.has_reviewed() || pull.is_draft || self.is_queued() {
            Turn::Them
        } else {
            Turn::Anyone
        };
        let last_word_at = self.last_word.map(|word| word.at);
        let arisen = reasons.iter().map(|(_, at)| *at);
        let since = arisen.clone().min().or(last_word_at).unwrap_or(pull.opened_at);
        let stirred_at = arisen.chain(self.last_stir()).fold(since, Timestamp::max);
        let is_dormant = now - stirred_at >= DORMANT_AFTER;
        let reasons: Vec<_> = reasons.into_iter().map(|(reason, _)| reason).collect();
        let stays_when_dormant = turn == Turn::Anyone
            || reasons.contains(&Reason::Requested)
            || reasons.contains(&Reason::Unsent);
        let concerns_you = self.has_reviewed() || self.is_asked_by_name() || self.is_team_asked();
        let review = ReviewDetails {
            is_listed: turn != Turn::Nobody && concerns_you && (!is_dormant || stays_when_dormant),
            is_dormant,
            has_reviewed: self.has_reviewed(),
            is_asked_by_name: self.is_asked_by_name(),
            requester: self.request.map(|request| request.by.name()),
            answerer: self.answers.last().map(|answer| answer.by.name()),
        };
        let reasons = if turn == Turn::You { reasons } else { Vec::new() };
        let mut verdict =
            Verdict { turn, reasons, since, ..follower_verdict(self.situation, checks) };
        verdict.details.review = Some(review);
        verdict
    }

    /// Returns your last word before this time.
    pub fn word_before(&self, at: Timestamp) -> Option<&'a Event> {
        let Situation { timeline, roles, .. } = self.situation;
        timeline.shown().rfind(|event| event.at <= at && is_your_word(event, roles))
    }

    /// Returns whether the request is a bot's, on a pull request that you have already reviewed.
    pub fn is_asked_again_by_bot(&self, request: &Event) -> bool {
        self.has_reviewed() && !self.situation.roles.is_person(&request.by)
    }

    fn last_stir(&self) -> Option<Timestamp> {
        let left_draft = self.situation.timeline.last(|kind| *kind == EventKind::ReadyForReview);
        let answer = self.answers.last().copied();
        let events = [self.last_word, self.requests().next_back(), left_draft, answer];
        events.into_iter().flatten().map(|event| event.at).max()
    }

    fn is_queued(&self) -> bool {
        self.situation.facts.merge_status.is_queued == Some(true)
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
        self.situation.facts.requirements.as_ref().map_or(&[], |it| &it.reviewers)
    }

    fn is_asked_by_name(&self) -> bool {
        self.reviewers().iter().any(|reviewer| self.situation.roles.is_you(reviewer))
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

    fn requests(&self) -> impl DoubleEndedIterator<Item = &'a Event> {
        let Situation { timeline, roles, .. } = self.situation;
        timeline.shown().filter(
            |it| matches!(&it.kind, EventKind::ReviewRequested(asked) if roles.is_you(asked)),
        )
    }

    fn counts(&self, request: &Event) -> bool {
        let roles = &self.situation.roles;
        let is_reflex = self.answers.is_empty()
            && self.your_reviews().any(|review| {
                (TimeDelta::zero()..=BOTS_REFLEX).contains(&(request.at - review.at))
            });
        roles.is_person(&request.by) || (roles.is_person(&self.author) && !is_reflex)
    }

    /// Returns a person's request that neither your review nor a withdrawal has ended.
    fn request_before(&self, latest: &Event) -> Option<&'a Event> {
        let Situation { timeline, roles, .. } = self.situation;
        let request = self.requests().rfind(|request| roles.is_person(&request.by))?;
        let is_reviewed = self.your_reviews().any(|review| review.at > request.at);
        let mut between = after(timeline, request).take_while(|event| event.id != latest.id);
        let is_withdrawn = between.any(|event| match &event.kind {
            EventKind::ReviewRequestRemoved(None) => true,
            EventKind::ReviewRequestRemoved(Some(whose)) => roles.is_you(whose),
            _ => false,
        });
        if is_reviewed || is_withdrawn { None } else { Some(request) }
    }

    fn standing_request(&self) -> Option<&'a Event> {
        let Situation { pull, timeline, .. } = self.situation;
        if !self.is_asked_by_name() || self.is_queued() {
            return None;
        }
        // Where no event tells of the request, it is as old as the pull request.
        let latest = self.requests().next_back().or(timeline.opening())?;
        let request = if self.counts(latest) { latest } else { self.request_before(latest)? };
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
            let is_by_person = self.situation.roles.role(&event.by) == ActorRole::OtherPerson;
            return is_push && (is_by_author || is_by_person) && !approval_stands;
        };
        let review = event.review();
        let replies_to_you = review.is_some_and(|review| review.replies_to_you);
        let speaks_outside_threads = match remark.class {
            Some(class) if class.purpose != Purpose::Empty => !class.is_for_others(),
            _ => review.is_none_or(|review| review.line_comments == 0),
        };
        let answers = replies_to_you || (speaks_outside_threads && !approval_stands);
        mentions_you(event, &self.situation.roles) || (is_by_author && answers && !remark.is_hidden)
    }
}
