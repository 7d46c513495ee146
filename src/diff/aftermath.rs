//! Finding out what became of the pull requests that went in.
//!
//! An [`Inquiry`] says what to ask next and takes in the answers: first each pull request's commit
//! and citations, then its repository's tags, and last which of those contain the commit.

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::gate::Gate;
use super::rules::{Candidate, releases, reverts};
use super::{Context, Memory, Record, Topic};
use crate::pull::{
    Aftermath, Arrival, BATCH, COMPARISONS, NodeId, Prospect, PullRequest, Release, Repository,
    Role, State, Tag, TagPage, Timestamp, WantedComparisons, WantedTags,
};

/// This is a little under a day, so that a daily cron job asks every time.
const ASK_AGAIN_AFTER: TimeDelta = TimeDelta::minutes(24 * 60 - 10);
/// So many of the latest tags are considered, however old they are.
const LATEST_TAGS: usize = 100;
/// With more tags than this to consider, no release is named.
const MAX_TAGS: usize = 1000;

/// One day's asking, which can take several checks. It is stored as JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Asking {
    pub began_at: Timestamp,
    pub is_done: bool,
}

impl Asking {
    /// Returns when the asking began that a check must begin or go on with, if there is one.
    pub fn due(last: Option<Self>, now: Timestamp) -> Option<Timestamp> {
        match last {
            Some(last) if now - last.began_at >= ASK_AGAIN_AFTER => Some(now),
            Some(Self { is_done: true, .. }) => None,
            Some(Self { began_at, .. }) => Some(began_at),
            None => Some(now),
        }
    }
}

/// A pull request that was merged or has landed.
#[derive(Clone)]
pub struct Shipment {
    pub pull: PullRequest,
    pub role: Role,
    /// The role in which its aftermath is news to you, if any.
    pub watcher: Option<Role>,
    pub aftermath: Aftermath,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    NeedsArrival,
    NeedsTags,
    /// Every tag that could be the release has been looked at.
    Looked,
    /// Nothing is left to ask, or GitHub no longer shows what was asked for.
    Skipped,
}

struct Case {
    shipment: Shipment,
    before: Aftermath,
    step: Step,
    /// A request for the pull request has failed, so it is left to the next check.
    has_failed: bool,
    /// The tags that are yet to be compared, earliest first, once all of them are known.
    candidates: Option<Vec<Tag>>,
}

pub struct Inquiry {
    /// The cases that have waited longest come first.
    cases: Vec<Case>,
    /// When the day's asking began. A look at one pull request is no part of that.
    day: Option<Timestamp>,
    now: Timestamp,
    /// The tags of each repository, as far as they have been read.
    tags: BTreeMap<NodeId, TagPage>,
    /// The repositories under the names that GitHub has just given.
    pub repositories: Vec<Repository>,
}

impl Inquiry {
    pub fn new(mut shipments: Vec<Shipment>, day: Option<Timestamp>, now: Timestamp) -> Self {
        shipments.sort_by_key(|it| (it.aftermath.done_on, it.pull.key.repository.id.clone()));
        let cases = shipments.into_iter().map(|shipment| Case::new(shipment, day)).collect();
        Self { cases, day, now, tags: BTreeMap::new(), repositories: Vec::new() }
    }

    fn at(&mut self, step: Step) -> impl Iterator<Item = &mut Case> {
        self.cases.iter_mut().filter(move |case| case.step == step && !case.has_failed)
    }

    /// Leaves the pull request, or all in the repository, to the next check.
    pub fn put_off(&mut self, id: &NodeId) {
        for case in &mut self.cases {
            case.has_failed |= case.shipment.pull.id == *id || case.awaits_tags_of(id);
        }
    }

    pub fn wanted_arrivals(&mut self) -> Vec<NodeId> {
        self.at(Step::NeedsArrival).take(BATCH).map(|case| case.shipment.pull.id.clone()).collect()
    }

    /// Takes `None` for a pull request that GitHub no longer shows.
    pub fn add_arrival(&mut self, id: &NodeId, arrival: Option<Arrival>) {
        let (day, now) = (self.day, self.now);
        self.repositories.extend(arrival.iter().map(|it| (*it.pull.key.repository).clone()));
        let Some(case) = self.cases.iter_mut().find(|case| case.shipment.pull.id == *id) else {
            return;
        };
        match arrival {
            Some(arrival) => case.take_in(arrival, day, now),
            None => case.step = Step::Skipped,
        }
    }

    /// Returns the next page of each repository whose tags have not been read far enough back.
    pub fn wanted_tags(&mut self) -> Vec<WantedTags> {
        let mut wanted = Vec::<WantedTags>::new();
        for case in &self.cases {
            let repository = &case.shipment.pull.key.repository.id;
            let is_new = wanted.iter().all(|it| it.repository != *repository);
            if case.awaits_tags_of(repository) && is_new && wanted.len() < BATCH {
                let after = self.tags.get(repository).and_then(|read| read.next.clone());
                wanted.push(WantedTags { repository: repository.clone(), after });
            }
        }
        wanted
    }

    /// Takes `None` for a repository that GitHub no longer shows.
    pub fn add_tags(&mut self, repository: &NodeId, mut page: Option<TagPage>) {
        if let Some(page) = &mut page {
            page.tags.splice(..0, self.tags.remove(repository).into_iter().flat_map(|it| it.tags));
            self.repositories.push(page.repository.clone());
        }
        for case in self.cases.iter_mut().filter(|case| case.awaits_tags_of(repository)) {
            match &page {
                Some(read) => case.choose_candidates(read),
                None => case.step = Step::Skipped,
            }
        }
        self.tags.extend(page.map(|read| (repository.clone(), read)));
    }

    /// Fills one request. Most pull requests are in their first candidate, so each has a turn
    /// before any has a second.
    pub fn wanted_comparisons(&mut self) -> Vec<WantedComparisons> {
        let mut wanted = Vec::new();
        for Case { shipment: Shipment { pull, aftermath, .. }, candidates, .. } in
            self.at(Step::NeedsTags)
        {
            if let Some((tags, commit)) = candidates.clone().zip(aftermath.commit.clone()) {
                let (pull, repository) = (pull.id.clone(), pull.key.repository.id.clone());
                wanted.push(WantedComparisons { pull, repository, commit: commit.oid, tags });
            }
        }
        wanted.truncate(COMPARISONS);
        let total = |turns: usize| wanted.iter().map(|it| it.tags.len().min(turns)).sum::<usize>();
        let turns = (1..=COMPARISONS).rfind(|turns| total(*turns) <= COMPARISONS).unwrap_or(1);
        let mut spare = COMPARISONS - total(turns);
        for WantedComparisons { tags, .. } in &mut wanted {
            tags.truncate(turns + spare.min(1));
            spare -= tags.len().saturating_sub(turns);
        }
        wanted
    }

    /// Takes whether each of the first candidates contains the pull request. `None` stands for a
    /// tag that has just gone.
    pub fn add_comparisons(&mut self, id: &NodeId, answers: Vec<Option<bool>>) {
        let now = self.now;
        if let Some(case) = self.cases.iter_mut().find(|case| case.shipment.pull.id == *id) {
            case.take_comparisons(answers, now);
        }
    }

    pub fn is_done(&self) -> bool {
        self.cases.iter().all(Case::is_done)
    }

    /// Returns the pull requests that have a release or a revert, whose log the gate must know.
    pub fn with_findings(&self) -> impl Iterator<Item = &NodeId> {
        let shipments = self.cases.iter().map(|case| &case.shipment);
        shipments.filter(|it| it.aftermath.is_decided()).map(|it| &it.pull.id)
    }

    /// Returns what is to be written.
    pub fn records(&self, cx: &Context) -> Vec<Record> {
        let mut records = Vec::from_iter(self.cases.iter().map(|case| case.record(self.day, cx)));
        records.retain(|record| !record.is_empty());
        records.sort_by(|a, b| a.pull.key.cmp(&b.pull.key));
        records
    }
}

impl Case {
    fn new(shipment: Shipment, day: Option<Timestamp>) -> Self {
        let before = shipment.aftermath.clone();
        let mut case =
            Self { shipment, before, step: Step::Skipped, has_failed: false, candidates: None };
        let Aftermath { settled_at, read_on, done_on, .. } = case.before;
        if day.is_some() && done_on == day {
            return case;
        }
        // A pull request that has landed can be reopened, and go in anew.
        let is_settled = settled_at.is_some_and(|at| at > case.went_in_at() + reverts::WITHIN);
        let is_read = day.is_some() && read_on == day;
        case.step =
            if is_settled || is_read { case.step_after_arrival() } else { Step::NeedsArrival };
        case
    }

    fn went_in_at(&self) -> Timestamp {
        self.shipment.pull.finished_at.unwrap_or(self.shipment.pull.updated_at)
    }

    fn is_done(&self) -> bool {
        matches!(self.step, Step::Looked | Step::Skipped)
    }

    fn awaits_tags_of(&self, repository: &NodeId) -> bool {
        self.step == Step::NeedsTags
            && !self.has_failed
            && self.candidates.is_none()
            && self.shipment.pull.key.repository.id == *repository
    }

    fn step_after_arrival(&self) -> Step {
        let Aftermath { release, commit, prospect, .. } = &self.shipment.aftermath;
        let is_hopeless = commit.is_none() || *prospect == Prospect::TooManyTags;
        if release.is_some() || is_hopeless { Step::Skipped } else { Step::NeedsTags }
    }

    fn take_in(&mut self, arrival: Arrival, day: Option<Timestamp>, now: Timestamp) {
        let is_past_reverts = now > self.went_in_at() + reverts::WITHIN;
        let Shipment { pull, aftermath, .. } = &mut self.shipment;
        (pull.key, pull.title) = (arrival.pull.key, arrival.pull.title);
        if aftermath.commit != arrival.commit || arrival.commit.is_none() {
            aftermath.lacking.clear();
            aftermath.prospect =
                if arrival.commit.is_some() { Prospect::Unknown } else { Prospect::NoCommit };
        }
        if aftermath.revert.is_none() && (arrival.commit.is_some() || pull.state == State::Merged) {
            aftermath.revert = reverts::among(&arrival.citations, pull);
        }
        aftermath.commit = arrival.commit;
        aftermath.folders = releases::folders(&arrival.paths);
        aftermath.read_on = day.or(aftermath.read_on);
        if is_past_reverts {
            aftermath.settled_at = Some(now);
        }
        self.step = self.step_after_arrival();
    }

    /// Does nothing while the tags do not reach back far enough.
    fn choose_candidates(&mut self, read: &TagPage) {
        let went_in_at = self.went_in_at();
        let Aftermath { commit, folders, lacking, revert, prospect, .. } =
            &mut self.shipment.aftermath;
        // A plain tag on the very commit has that commit's date.
        let since = commit.as_ref().map_or(went_in_at, |it| it.committed_date.min(went_in_at));
        let later = read.tags.iter().rposition(|tag| tag.at >= since).map_or(0, |last| last + 1);
        if later > MAX_TAGS {
            (*prospect, self.step) = (Prospect::TooManyTags, Step::Skipped);
            return;
        } else if later == read.tags.len() && read.next.is_some() {
            return;
        }
        let considered = &read.tags[..later.max(LATEST_TAGS).min(read.tags.len())];
        let counting = releases::counting(considered, folders);
        *prospect = if counting.is_empty() { Prospect::NoTags } else { Prospect::Awaited };

        let undone_at = revert.as_ref().map_or(Timestamp::MAX, |revert| {
            revert.committed_at.unwrap_or(Timestamp::MAX).min(revert.merged_at)
        });
        let mut met = BTreeSet::from_iter(lacking.iter());
        let mut candidates = Vec::new();
        for tag in counting.into_iter().rev() {
            // Tags often share a commit, which needs comparing only once.
            if (since..undone_at).contains(&tag.at) && met.insert(&tag.commit) {
                candidates.push(tag.clone());
            }
        }
        self.set_candidates(candidates);
    }

    fn set_candidates(&mut self, candidates: Vec<Tag>) {
        if candidates.is_empty() {
            self.step = Step::Looked;
        }
        self.candidates = Some(candidates);
    }

    fn take_comparisons(&mut self, answers: Vec<Option<bool>>, now: Timestamp) {
        let went_in_at = self.went_in_at();
        let aftermath = &mut self.shipment.aftermath;
        let mut candidates = self.candidates.take().unwrap_or_default().into_iter();
        for (contains, tag) in answers.into_iter().zip(&mut candidates) {
            if contains == Some(false) {
                aftermath.lacking.insert(tag.commit);
                continue;
            } else if contains == Some(true) {
                // A date in the future is from a wrong clock.
                let at = tag.at.min(now).max(went_in_at);
                aftermath.release = Some(Release { tag: tag.name, at });
                aftermath.lacking.clear();
            }
            self.step = Step::Skipped;
            return;
        }
        self.set_candidates(candidates.collect());
    }

    fn record(&self, day: Option<Timestamp>, cx: &Context) -> Record {
        let Shipment { pull, role, watcher, aftermath } = &self.shipment;
        let mut memory = Memory::default();
        if let Some(follow) = cx.stored.follows.get(&pull.id) {
            memory.restart(Topic::Aftermath, follow.since);
        }
        let mut gate = Gate::new(pull, watcher.as_slice(), memory, cx);
        let since = gate.watched_since(Topic::Aftermath);
        let has_looked = aftermath.first_look_at.is_some_and(|at| at >= since);
        if let Some(release) = &aftermath.release {
            // A plain tag has only its commit's date, so one that a look did not find is new.
            let evidence_at = if has_looked { Timestamp::MAX } else { release.at };
            gate.judge(Candidate { evidence_at, ..releases::candidate(release) });
        }
        if let Some(revert) = &aftermath.revert {
            gate.judge(reverts::candidate(revert, &pull.key));
        }

        let mut after = aftermath.clone();
        if self.step == Step::Looked && !has_looked {
            after.first_look_at = Some(cx.now);
        }
        let has_nothing_to_ask = self.step == Step::Skipped && after == self.before;
        if day.is_some() && self.is_done() && !has_nothing_to_ask {
            after.done_on = day;
        }
        let aftermath = if after == self.before { None } else { Some(after) };
        Record { findings: gate.passed, aftermath, ..Record::of(pull, *role) }
    }
}
