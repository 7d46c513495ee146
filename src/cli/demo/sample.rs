//! The demo's stand-in for GitHub: a made-up account, a week ago and today.

use std::rc::Rc;

use chrono::TimeDelta;

use crate::github::{Failure, Partial, Source};
use crate::model::{
    Actor, CheckRun, Ci, Details, Host, Key, Listing, Lookup, Lookups, Mergeability, NodeId,
    PullRequest, Remark, RemarkKind, Repository, Revision, Rollup, State, Summary, Timestamp,
    Viewer, Wanted,
};

enum Happening {
    Merged(&'static str),
    Said(RemarkKind, &'static str),
    CheckFailed(&'static str),
    Conflicted,
}

struct Story {
    repository: &'static str,
    number: u32,
    title: &'static str,
    opened_hours_ago: i64,
    /// How many hours ago, and what.
    happenings: &'static [(i64, Happening)],
}

const fn story(
    (repository, number): (&'static str, u32),
    title: &'static str,
    opened_hours_ago: i64,
    happenings: &'static [(i64, Happening)],
) -> Story {
    Story { repository, number, title, opened_hours_ago, happenings }
}

const STORIES: &[Story] = {
    use Happening::{CheckFailed, Conflicted, Merged, Said};
    use RemarkKind::{Approval, ChangeRequest, Comment};
    &[
        story(("acme/api", 398), "Add cursors to the orders list", 520, &[(460, Merged("dave"))]),
        story(
            ("acme/api", 412),
            "Fix a lost wakeup in the job queue",
            230,
            &[(70, Said(Approval, "carol")), (49, Merged("carol"))],
        ),
        story(
            ("acme/api", 415),
            "Retry uploads after a reset",
            200,
            &[(27, Said(ChangeRequest, "dave")), (26, CheckFailed("clippy"))],
        ),
        story(
            ("acme/web", 88),
            "Cache templates",
            190,
            &[(30, Said(Comment, "erin")), (5, Said(Comment, "carol")), (4, Conflicted)],
        ),
        story(
            ("acme/web", 91),
            "Drop the legacy sign-in page",
            180,
            &[(3, Said(Approval, "erin"))],
        ),
        story(("ferris/parser", 57), "Report errors with spans", 385, &[]),
    ]
};

pub struct Sample {
    today: Timestamp,
    hours_ago: i64,
}

impl Sample {
    pub fn at(today: Timestamp) -> Self {
        Self { today, hours_ago: 0 }
    }

    pub fn a_week_before(today: Timestamp) -> Self {
        Self { today, hours_ago: 7 * 24 }
    }

    fn time(&self, hours_ago: i64) -> Timestamp {
        self.today - TimeDelta::hours(hours_ago)
    }

    /// The story as far as it has come.
    fn tell(&self, story: &Story) -> (Summary, Details) {
        let (mut summary, mut details) = (self.opening(story), Details::default());
        let so_far = story.happenings.iter().filter(|(hours, _)| *hours >= self.hours_ago);
        for (hours, happening) in so_far {
            let (at, pull) = (self.time(*hours), &mut summary.pull);
            let person = |login: &str| Actor { login: login.into(), ..Actor::ghost() };
            match *happening {
                Happening::Merged(by) => {
                    (pull.state, pull.finished_at, pull.updated_at) = (State::Merged, Some(at), at);
                    summary.merged_by = Some(person(by));
                }
                Happening::Said(kind, by) => {
                    pull.updated_at = at;
                    let (id, by) = (NodeId(format!("{}/{hours}", pull.key)), person(by));
                    let anchor = String::new();
                    details.remarks.push(Remark { id, kind, by, at, anchor, commit: None });
                }
                Happening::CheckFailed(name) => {
                    let (name, suite, result) = (name.into(), String::new(), Ci::Failing);
                    summary.rollup = Some(Rollup { commit: String::new(), state: result });
                    details.runs = Some(vec![CheckRun { name, suite, sequence: 0, result }]);
                }
                Happening::Conflicted => summary.mergeability = Mergeability::Conflicting,
            }
        }
        summary.revision.updated_at = summary.pull.updated_at;
        summary.revision.state = summary.pull.state;
        (summary, details)
    }

    fn opening(&self, story: &Story) -> Summary {
        let repository = Rc::new(Repository {
            id: NodeId(story.repository.into()),
            host: Host::github(),
            name: story.repository.into(),
            url: format!("https://github.example/{}", story.repository),
            is_private: false,
        });
        let key = Key { repository, number: story.number };
        let (at, state) = (self.time(story.opened_hours_ago), State::Open);
        Summary {
            pull: PullRequest {
                id: NodeId(key.to_string()),
                key,
                title: story.title.into(),
                state,
                is_draft: false,
                opened_at: at,
                updated_at: at,
                finished_at: None,
            },
            revision: Revision {
                updated_at: at,
                state,
                comments: 0,
                reviews: 0,
                head: String::new(),
            },
            merged_by: None,
            is_archived: false,
            mergeability: Mergeability::Mergeable,
            rollup: Some(Rollup { commit: String::new(), state: Ci::Passing }),
        }
    }
}

impl Source for Sample {
    fn list(
        &mut self,
        _: Option<&Host>,
        _: &dyn Fn(&Viewer) -> Timestamp,
    ) -> Result<Partial<Listing>, Failure> {
        let (id, now) = (NodeId("sample".into()), self.time(self.hours_ago));
        let viewer = Viewer { host: Host::github(), id, login: "you".into(), now };
        let summaries = STORIES.iter().map(|story| self.tell(story).0);
        let summaries = summaries.map(|summary| (summary.pull.id.clone(), summary)).collect();
        Ok(Partial { value: Listing { viewer, summaries, hits: Vec::new() }, failures: Vec::new() })
    }

    fn look_up(&mut self, wanted: &[Wanted]) -> Partial<Lookups> {
        let found = (STORIES.iter().map(|story| self.tell(story)))
            .filter(|(summary, _)| wanted.iter().any(|it| it.id == summary.pull.id))
            .map(|(it, details)| (it.pull.id.clone(), Lookup::Found(it.into(), details)));
        Partial { value: found.collect(), failures: Vec::new() }
    }
}
