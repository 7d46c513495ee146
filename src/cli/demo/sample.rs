//! The demo's stand-in for GitHub, which tells each story as far as it has come.

use chrono::TimeDelta;
use itertools::Itertools;

use super::stories::{self, Happening, Story};
use crate::diff::{Account, Viewer};
use crate::github::{Failure, Holes, Listed, Partial, Source};
use crate::pull::{
    Actor, Arrival, Check, CheckCounts, CheckResult, CheckSight, DatedCommit, Details, Discovery,
    Event, EventKind, GivenReview, Horizon, Host, Job, Key, List, Lookup, MergeAnswer,
    MergeRequirements, MergeState, MergeStatus, Mergeability, MissingFeatures, NodeId, Permission,
    Probe, Profile, PullRequest, QueryVersion, Remark, Repository, Review, ReviewedPull, Reviewer,
    Revision, Role, Run, Runs, Sighting, Stance, State, Summary, Tag, TagPage, Timelines,
    Timestamp, Via, Wanted, WantedComparisons, WantedProbe, WantedRuns, WantedTags,
};
use crate::query::Target;
use crate::store::Standing;

pub struct Sample {
    viewer: Viewer,
    today: Timestamp,
}

/// One pull request as GitHub would show it.
struct Told {
    author: &'static str,
    summary: Summary,
    details: Details,
    requirements: MergeRequirements,
    jobs: Vec<Job>,
}

impl Sample {
    pub fn new(today: Timestamp, ago: TimeDelta) -> Self {
        let viewer = Viewer {
            host: Host::github(),
            id: NodeId(stories::YOU.into()),
            login: stories::YOU.into(),
            now: today - ago,
        };
        Self { viewer, today }
    }

    pub fn viewer(&self) -> &Viewer {
        &self.viewer
    }

    /// Returns what a backfill would find.
    pub fn career(&self) -> Vec<(Summary, Details)> {
        let told = stories::past().into_iter().map(|story| self.tell(&story));
        told.map(|told| (told.summary, told.details)).collect()
    }

    /// Returns what a search for your reviews would find.
    pub fn reviewed(&self) -> Vec<ReviewedPull> {
        let mut pulls = Vec::new();
        for story in stories::past_reviews() {
            let Told { author, summary, details, .. } = self.tell(&story);
            let reviews = details.window(List::Reviews).events.iter().map(|review| GivenReview {
                id: review.id.clone(),
                at: review.at,
                stance: if review.is_approval() {
                    Stance::Approved
                } else {
                    Stance::ChangesRequested
                },
            });
            pulls.push(ReviewedPull {
                pull: summary.pull,
                author: author.into(),
                reviews: reviews.collect(),
            });
        }
        pulls
    }

    pub fn followed(&self) -> Target {
        let standing = Standing::of(self.tell(&stories::followed()).summary.pull, Role::Follower);
        Target { account: Account::of(&self.viewer, &[]), standing }
    }

    fn current(&self) -> impl Iterator<Item = Told> {
        let stories =
            stories::current().into_iter().chain(stories::reviews()).chain([stories::followed()]);
        stories
            .map(|story| self.tell(&story))
            .filter(|told| told.summary.pull.opened_at <= self.viewer.now)
    }

    fn all(&self) -> impl Iterator<Item = (Summary, Details)> {
        self.current().map(|told| (told.summary, told.details)).chain(self.career())
    }

    fn tell(&self, story: &Story) -> Told {
        let time = |hours_ago| self.today - TimeDelta::hours(hours_ago);
        let mut told = Told::opened(story, time(story.opened_hours_ago));
        for (hours_ago, happening) in
            story.happenings.iter().filter(|(hours, _)| time(*hours) <= self.viewer.now)
        {
            told.add(*happening, time(*hours_ago));
        }
        let Told { summary, details, requirements, jobs, .. } = &mut told;
        summary.revision.updated_at = summary.pull.updated_at;
        summary.revision.state = summary.pull.state;
        let runs = [(String::new(), jobs.len() as u32)].into();
        summary.checks = CheckSight::Counted(CheckCounts { runs, ..CheckCounts::default() });
        details.requirements = Some(requirements.clone());
        told
    }
}

fn person(login: &str) -> Actor {
    Actor { id: Some(NodeId(login.into())), ..Actor::named(login) }
}

fn repository(name: &str) -> Repository {
    let url = format!("https://github.example/{name}");
    Repository { id: NodeId(name.into()), host: Host::github(), name: name.into(), url }
}

impl Told {
    fn opened(story: &Story, at: Timestamp) -> Self {
        let key = Key { repository: repository(story.repository).into(), number: story.number };
        let head = format!("{:x}", u64::from(story.number + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let branch = story.title.to_lowercase().split(' ').take(2).join("-");
        let pull = PullRequest {
            id: NodeId(key.to_string()),
            key,
            title: story.title.into(),
            state: State::Open,
            is_draft: false,
            opened_at: at,
            updated_at: at,
            finished_at: None,
        };
        let summary = Summary {
            pull,
            revision: Revision {
                updated_at: at,
                state: State::Open,
                comments: 0,
                reviews: 0,
                dismissals: 0,
                head: head.clone(),
            },
            line_comments: 0,
            merged_by: None,
            is_archived: false,
            merge_status: MergeStatus {
                mergeability: Some(Mergeability::Mergeable),
                ..MergeStatus::default()
            },
            checks: CheckSight::Unknown,
            suites: None,
        };
        let mut details = Details {
            profile: Profile {
                author: story.author.into(),
                branch,
                branch_repository: Some(story.repository.into()),
                base: "main".into(),
                commit: head.clone(),
                additions: 12 + story.number * 37 % 240,
                deletions: story.number * 11 % 70,
            },
            unlisted: vec![Event::opening(at, person(story.author))],
            is_complete: true,
            merge_state: Some(MergeState::Allowed),
            version: QueryVersion::lacking(&MissingFeatures::default().lacks),
            ..Details::default()
        };
        let push = Event::push(head, at, person(story.author));
        details.windows[List::Commits as usize].events.push(push);
        let requirements = MergeRequirements {
            base: "main".into(),
            permission: Permission::Write,
            ..MergeRequirements::default()
        };
        let mut told =
            Self { author: story.author, summary, details, requirements, jobs: Vec::new() };
        told.add(Happening::CheckPassed("build"), at);
        told
    }

    fn add(&mut self, happening: Happening, at: Timestamp) {
        match happening {
            Happening::Asked(name) => {
                let reviewer = Reviewer { id: person(name).id, name: name.into() };
                self.requirements.reviewers.push(reviewer.clone());
                self.add_event(List::Events, self.author, EventKind::ReviewRequested(reviewer), at);
            }
            Happening::Reviewed(opinion, by) => {
                self.requirements.reviewers.retain(|reviewer| reviewer.name != by);
                let review =
                    Review { opinion: Some(opinion), has_write_access: true, ..Review::default() };
                self.add_event(List::Reviews, by, EventKind::Reviewed(review), at);
            }
            Happening::CheckFailed(name) => self.add_job(name, CheckResult::Failed, at),
            Happening::CheckPassed(name) => self.add_job(name, CheckResult::Passed, at),
            Happening::Conflicted => {
                self.summary.merge_status.mergeability = Some(Mergeability::Conflicting);
            }
            Happening::Commented(by) => {
                self.add_event(List::Comments, by, EventKind::Commented(Remark::default()), at)
            }
            Happening::Queued => self.add_event(List::Events, "erin", EventKind::Queued, at),
            Happening::Merged(by) => {
                self.summary.merged_by = Some(person(by));
                self.finish(State::Merged, by, EventKind::Merged, at);
            }
            Happening::Closed(by) => {
                self.finish(State::Closed, by, EventKind::Closed { by_commit: None }, at);
            }
        }
    }

    fn finish(&mut self, state: State, by: &str, kind: EventKind, at: Timestamp) {
        self.summary.pull.state = state;
        self.summary.pull.finished_at = Some(at);
        self.add_event(List::Events, by, kind, at);
    }

    fn add_event(&mut self, list: List, by: &str, kind: EventKind, at: Timestamp) {
        self.summary.pull.updated_at = at;
        let id = NodeId(self.details.events().count().to_string() + "th");
        self.details.windows[list as usize].events.push(Event::new(id, at, person(by), kind));
    }

    fn add_job(&mut self, name: &str, result: CheckResult, at: Timestamp) {
        let url = Some(format!("{}/checks", self.summary.pull.key.url()));
        let check = Check { url, ..Check::new(name.into(), result, Some(at)) };
        self.jobs.push(Job {
            check,
            started_at: Some(at),
            description: None,
            workflow: None,
            run: Some(Run { workflow: "CI".into(), number: 1 }),
        });
    }
}

impl Source for Sample {
    fn turn_to(&mut self, _: Option<&Host>, _: &[Account]) {}

    fn viewer(&self) -> Option<Viewer> {
        Some(self.viewer.clone())
    }

    fn missing(&self) -> MissingFeatures {
        MissingFeatures::default()
    }

    fn list(&mut self, _: &dyn Fn(&Viewer) -> Horizon, _: bool) -> Result<Listed, Failure> {
        let mut discovery = Discovery::default();
        for Told { author, summary, .. } in self.current() {
            let Summary { pull, revision, .. } = summary.clone();
            if author == stories::YOU {
                discovery.summaries.insert(pull.id, summary);
                continue;
            } else if author == stories::followed().author {
                continue;
            }
            discovery.add(Sighting {
                id: pull.id,
                via: Via::Asked,
                name: pull.key.to_string(),
                state: pull.state,
                updated_at: pull.updated_at,
                finished_at: pull.finished_at,
                comments: None,
                reviews: revision.reviews,
                head: revision.head,
                is_in_own_list: false,
            });
        }
        Ok(Listed { viewer: self.viewer.clone(), discovery, holes: Holes::new() })
    }

    fn details(&mut self, wanted: &[Wanted], _: &Timelines) -> Partial<Lookup> {
        let told = self
            .current()
            .filter(|told| wanted.iter().any(|wanted| wanted.id == told.summary.pull.id));
        let found = told.map(|told| {
            (told.summary.pull.id.clone(), Lookup::Found(told.summary.into(), told.details.into()))
        });
        Partial { found: found.collect(), ..Partial::default() }
    }

    fn runs(&mut self, wanted: &[WantedRuns]) -> Partial<Runs> {
        let found = self.current().filter_map(|told| {
            let WantedRuns { id, commit, counts, .. } =
                wanted.iter().find(|wanted| wanted.id == told.summary.pull.id)?.clone();
            Some((id, Runs { commit, counts, jobs: Some(told.jobs), ..Runs::default() }))
        });
        Partial { found: found.collect(), ..Partial::default() }
    }

    fn probe(&mut self, _: &[WantedProbe]) -> Partial<Probe> {
        Partial::default()
    }

    fn ask_again(&mut self, _: &[NodeId]) -> Partial<MergeAnswer> {
        Partial::default()
    }

    fn arrivals(&mut self, ids: &[NodeId]) -> Partial<Option<Arrival>> {
        let mut partial = Partial::default();
        for (Summary { pull, .. }, _) in self.all().filter(|(it, _)| ids.contains(&it.pull.id)) {
            // A commit goes by its date, which is all that a comparison needs here.
            let commit =
                pull.finished_at.map(|at| DatedCommit { oid: at.to_string(), committed_date: at });
            let arrival = Arrival { pull, commit, paths: Vec::new(), citations: Vec::new() };
            partial.found.insert(arrival.pull.id.clone(), Some(arrival));
        }
        partial
    }

    fn tags(&mut self, wanted: &[WantedTags]) -> Partial<Option<TagPage>> {
        let mut partial = Partial::default();
        for WantedTags { repository: id, .. } in wanted {
            let mut tags = Vec::new();
            for (name, hours_ago) in stories::releases(&id.0) {
                let at = self.today - TimeDelta::hours(hours_ago);
                tags.push(Tag { name, commit: at.to_string(), at });
            }
            let page = TagPage { repository: repository(&id.0), tags, next: None };
            partial.found.insert(id.clone(), Some(page));
        }
        partial
    }

    fn compare(&mut self, wanted: &[WantedComparisons]) -> Partial<Vec<Option<bool>>> {
        let mut partial = Partial::default();
        for WantedComparisons { pull, commit, tags, .. } in wanted {
            let answers = tags.iter().map(|tag| Some(tag.commit >= *commit));
            partial.found.insert(pull.clone(), answers.collect());
        }
        partial
    }
}
