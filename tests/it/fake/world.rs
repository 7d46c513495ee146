//! One host's pull requests, and what people do to them.

use std::collections::{BTreeMap, VecDeque};
use std::ops::{Index, IndexMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use super::Fault;

pub const HOUR: i64 = 3600;
pub const DAY: i64 = 24 * HOUR;

#[derive(Clone)]
struct Clock(Arc<AtomicI64>);

impl Clock {
    fn advance(&self, seconds: i64) -> i64 {
        self.0.fetch_add(seconds, Relaxed) + seconds
    }

    /// Each deed takes a minute.
    fn tick(&self) -> i64 {
        self.advance(60)
    }
}

type Hook = Box<dyn FnMut(&mut World) + Send>;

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
    /// Any request for the details of this one times out.
    pub too_heavy: Option<usize>,
    /// Runs once each request has been answered.
    pub after_reply: Option<Hook>,
    pub requests: usize,
    clock: Clock,
}

pub struct Repository {
    pub name: String,
    pub is_private: bool,
    pub is_archived: bool,
    pub hides_checks: bool,
    last_number: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sight {
    Shown,
    /// It still loads by id.
    Unlisted,
    Deleted,
    SingleSignOn,
    /// A null beside a server error.
    Broken,
}

pub struct Pull {
    pub repository: usize,
    pub number: u32,
    pub title: String,
    /// The user whose pull request it is.
    pub owner: String,
    /// A coding agent opened it for the owner, so only search finds it.
    pub is_by_agent: bool,
    pub sight: Sight,
    pub state: &'static str,
    pub mergeable: &'static str,
    pub created_at: i64,
    pub updated_at: i64,
    pub finished: Option<Deed>,
    pub is_closed_by_commit: bool,
    pub comments: Vec<Deed>,
    pub reviews: Vec<Deed>,
    pub events: Vec<Deed>,
    /// When each commit was pushed.
    pub commits: Vec<i64>,
    /// The name and conclusion of each run on the head commit.
    pub runs: Vec<(String, &'static str)>,
    clock: Clock,
}

pub struct Deed {
    pub what: &'static str,
    pub by: String,
    pub at: i64,
}

impl World {
    pub fn new(host: &str, now: i64) -> Self {
        Self {
            host: host.into(),
            viewer: "mona".into(),
            pulls: Vec::new(),
            repositories: Vec::new(),
            faults: VecDeque::new(),
            outage: None,
            max_page: usize::MAX,
            rows_per_page: usize::MAX,
            too_heavy: None,
            after_reply: None,
            requests: 0,
            clock: Clock(Arc::new(now.into())),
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

    fn repository_index(&mut self, name: &str) -> usize {
        self.repositories.iter().position(|it| it.name == name).unwrap_or_else(|| {
            self.repositories.push(Repository {
                name: name.into(),
                is_private: false,
                is_archived: false,
                hides_checks: false,
                last_number: 0,
            });
            self.repositories.len() - 1
        })
    }

    /// Opens one as the viewer. `world[n]` is the one that was opened `n`th, from zero.
    pub fn open(&mut self, repository: &str, title: &str) -> &mut Pull {
        let (repository, at) = (self.repository_index(repository), self.clock.tick());
        self.repositories[repository].last_number += 1;
        self.pulls.push_mut(Pull {
            repository,
            number: self.repositories[repository].last_number,
            title: title.into(),
            owner: self.viewer.clone(),
            is_by_agent: false,
            sight: Sight::Shown,
            state: "OPEN",
            mergeable: "MERGEABLE",
            created_at: at,
            updated_at: at,
            finished: None,
            is_closed_by_commit: false,
            comments: Vec::new(),
            reviews: Vec::new(),
            events: Vec::new(),
            commits: vec![at],
            runs: Vec::new(),
            clock: self.clock.clone(),
        })
    }

    pub fn open_many(&mut self, count: usize, mut then: impl FnMut(&mut Pull)) {
        (0..count).for_each(|_| then(self.open("octo/app", "A change")));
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

/// A name that ends in `[bot]` is an App's.
impl Pull {
    fn deed(&mut self, what: &'static str, by: &str) -> Deed {
        self.updated_at = self.clock.tick();
        Deed { what, by: by.into(), at: self.updated_at }
    }

    fn finish(&mut self, state: &'static str, by: &str) -> &mut Self {
        (self.state, self.finished) = (state, Some(self.deed("ClosedEvent", by)));
        self
    }

    pub fn wait(&mut self, seconds: i64) -> &mut Self {
        self.clock.advance(seconds);
        self
    }

    pub fn merge(&mut self, by: &str) -> &mut Self {
        self.finish("MERGED", by)
    }

    pub fn close(&mut self, by: &str) -> &mut Self {
        self.finish("CLOSED", by)
    }

    pub fn reopen(&mut self, by: &str) -> &mut Self {
        (self.state, self.finished) = ("OPEN", None);
        self.event("ReopenedEvent", by)
    }

    pub fn event(&mut self, what: &'static str, by: &str) -> &mut Self {
        let deed = self.deed(what, by);
        self.events.push(deed);
        self
    }

    pub fn comment(&mut self, by: &str) -> &mut Self {
        let deed = self.deed("", by);
        self.comments.push(deed);
        self
    }

    pub fn review(&mut self, by: &str, state: &'static str) -> &mut Self {
        let deed = self.deed(state, by);
        self.reviews.push(deed);
        self
    }

    pub fn push(&mut self) -> &mut Self {
        self.updated_at = self.clock.tick();
        self.commits.push(self.updated_at);
        self.runs.clear();
        self
    }

    pub fn run(&mut self, name: &str, conclusion: &'static str) -> &mut Self {
        self.runs.push((name.into(), conclusion));
        self
    }

    /// The conclusion of the latest run of each check.
    pub fn latest_runs(&self) -> BTreeMap<&str, &'static str> {
        self.runs.iter().map(|(name, conclusion)| (name.as_str(), *conclusion)).collect()
    }
}
