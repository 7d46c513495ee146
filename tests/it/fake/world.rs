//! One host: its repositories, its pull requests, its clock and its troubles.

use std::collections::VecDeque;
use std::ops::{Index, IndexMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use super::shipping::Tag;
use super::{Fault, Pull};

pub const HOUR: i64 = 3600;
pub const DAY: i64 = 24 * HOUR;

/// Monday 2 March 2020, 09:00 UTC.
pub const START: i64 = 1_583_139_600;

#[derive(Clone, Default)]
pub(super) struct Clock(Arc<AtomicI64>);

impl Clock {
    pub fn advance(&self, seconds: i64) -> i64 {
        self.0.fetch_add(seconds, Relaxed) + seconds
    }

    /// Each deed takes a minute.
    pub fn tick(&self) -> i64 {
        self.advance(60)
    }
}

type Hook = Box<dyn FnMut(&mut World) + Send>;

#[derive(Default)]
pub struct World {
    pub host: String,
    pub viewer: String,
    pub pulls: Vec<Pull>,
    pub repositories: Vec<Repository>,
    /// What the next requests meet, in order. `None` is a sound reply.
    pub faults: VecDeque<Option<Fault>>,
    /// What every request after those meets.
    pub outage: Option<Fault>,
    /// A request for more pull requests than this in one list times out.
    pub max_page: usize,
    /// No page has more rows than this, so that a few pull requests make many pages.
    pub rows_per_page: usize,
    /// Any request that names this pull request times out.
    pub too_heavy: Option<usize>,
    pub is_search_down: bool,
    /// The server knows neither the merge queue nor rulesets.
    pub is_old: bool,
    /// The token lacks `read:org`.
    pub hides_teams: bool,
    /// Runs once each request has been answered.
    pub after_reply: Option<Hook>,
    pub requests: usize,
    /// What the requests have cost of the hourly allowance.
    pub points: u64,
    /// How many tags have been compared with a commit.
    pub comparisons: usize,
    clock: Clock,
}

#[derive(Default)]
pub struct Repository {
    pub name: String,
    pub is_private: bool,
    pub is_archived: bool,
    pub hides_checks: bool,
    pub permission: &'static str,
    pub protection: Protection,
    pub base_moved_at: i64,
    /// The results on the tip of the base.
    pub base_results: Vec<(String, &'static str)>,
    /// The pull requests whose heads stand for the base's commits, oldest first.
    pub base_commits: Vec<usize>,
    pub tags: Vec<Tag>,
    /// Whatever asks for the repository by its id is refused in this way.
    pub sight: super::Sight,
    last_number: u32,
}

/// What the base branch requires.
#[derive(Clone, Debug, Default)]
pub struct Protection {
    pub approvals: usize,
    pub checks: Vec<&'static str>,
    /// The workflows that a ruleset requires whole.
    pub workflows: Vec<&'static str>,
    pub resolved_threads: bool,
    pub up_to_date: bool,
    /// The rules come from a ruleset, and not from branch protection.
    pub is_ruleset: bool,
    /// Branch protection does not bind the viewer, who is an administrator.
    pub exempts_viewer: bool,
    /// The rules are for this branch alone, and not for all.
    pub only_for: Option<&'static str>,
}

impl World {
    pub fn new(host: &str, now: i64) -> Self {
        Self {
            host: host.into(),
            viewer: "mona".into(),
            max_page: usize::MAX,
            rows_per_page: usize::MAX,
            clock: Clock(Arc::new(now.into())),
            ..Self::default()
        }
    }

    pub fn now(&self) -> i64 {
        self.clock.advance(0)
    }

    pub fn wait(&mut self, seconds: i64) {
        self.clock.advance(seconds);
    }

    pub fn repository(&mut self, name: &str) -> &mut Repository {
        let index = self.repository_index(name);
        &mut self.repositories[index]
    }

    pub fn move_base(&mut self, repository: &str) {
        self.repository(repository).base_moved_at = self.clock.tick();
    }

    /// Adds a commit to the base of `octo/app`, and returns what stands for it.
    pub fn commit_to_base(&mut self) -> &mut Pull {
        let index = self.pulls.len();
        self.repository("octo/app").base_commits.push(index);
        let twin = self.open("octo/app", "A commit of the base");
        twin.owner = "nobody".into();
        twin
    }

    fn repository_index(&mut self, name: &str) -> usize {
        self.repositories.iter().position(|it| it.name == name).unwrap_or_else(|| {
            let name = name.into();
            self.repositories.push(Repository { name, permission: "WRITE", ..Default::default() });
            self.repositories.len() - 1
        })
    }

    /// Opens a pull request as the viewer. `world[n]` is the one that was opened `n`th, from zero.
    pub fn open(&mut self, repository: &str, title: &str) -> &mut Pull {
        let repository = self.repository_index(repository);
        let at = self.clock.tick();
        self.repositories[repository].last_number += 1;
        let number = self.repositories[repository].last_number;
        self.pulls.push_mut(Pull {
            repository,
            number,
            title: title.into(),
            owner: self.viewer.clone(),
            state: "OPEN",
            mergeable: "MERGEABLE",
            branch: format!("topic-{number}"),
            base: "main".into(),
            created_at: at,
            updated_at: at,
            commits: vec![at],
            clock: self.clock.clone(),
            ..Pull::default()
        })
    }

    pub fn open_many(&mut self, count: usize, mut then: impl FnMut(&mut Pull)) {
        (0..count).for_each(|_| then(self.open("octo/app", "A change")));
    }

    /// Finishes a pull request a day. Every tenth is closed, and every fiftieth a coding agent's.
    pub fn career(&mut self, count: usize) {
        self.open_many(count, |pull| {
            pull.is_by_agent = pull.number % 50 == 1;
            if pull.number % 10 == 0 { pull.close("dave") } else { pull.merge("carol") }.wait(DAY);
        });
    }
}

impl Index<usize> for World {
    type Output = Pull;

    fn index(&self, index: usize) -> &Pull {
        &self.pulls[index]
    }
}

impl IndexMut<usize> for World {
    fn index_mut(&mut self, index: usize) -> &mut Pull {
        &mut self.pulls[index]
    }
}
