//! One pull request, and what people do to it. A name that ends in `[bot]` is an App's.

use super::checks::{Run, Suite};
use super::world::Clock;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sight {
    #[default]
    Shown,
    /// The pull request is in no list, and still loads by id.
    Unlisted,
    Deleted,
    SingleSignOn,
    /// The pull request is a null beside a server error.
    Broken,
}

#[derive(Default)]
pub struct Pull {
    pub repository: usize,
    pub number: u32,
    pub title: String,
    pub body: String,
    pub files: Vec<String>,
    /// The user whose pull request it is.
    pub owner: String,
    /// A coding agent opened the pull request for the owner, so only search finds it.
    pub is_by_agent: bool,
    /// Who opened the pull request, if that is neither the owner nor the usual agent.
    pub author: Option<&'static str>,
    pub sight: Sight,
    pub state: &'static str,
    pub mergeable: &'static str,
    pub branch: String,
    pub base: String,
    pub is_draft: bool,
    pub is_queued: bool,
    pub has_auto_merge: bool,
    pub created_at: i64,
    pub updated_at: i64,
    pub finished: Option<Deed>,
    pub is_closed_by_commit: bool,
    pub labels: Vec<String>,
    /// Who is asked to review. A name with a slash is a team's.
    pub asked: Vec<String>,
    pub comments: Vec<Deed>,
    pub reviews: Vec<Deed>,
    pub threads: Vec<Thread>,
    pub events: Vec<Deed>,
    /// When each commit was pushed.
    pub commits: Vec<i64>,
    /// Each commit is dated so many seconds before its push.
    pub commit_lag: i64,
    /// Every review was begun on this commit, and not on the head of its time.
    pub reviews_are_of: Option<usize>,
    /// So many of the first commits are gone after a forced push.
    pub replaced_commits: usize,
    /// The runs on the head commit.
    pub runs: Vec<Run>,
    pub suites: Vec<Suite>,
    /// The results on the commit before the head.
    pub earlier_results: Vec<(String, &'static str)>,
    /// The base of the stack, if the pull request is a layer of one of GitHub's own.
    pub stack_base: Option<&'static str>,
    pub is_from_fork: bool,
    /// The pull request whose head stands for the merge queue's commit.
    pub queue: Option<usize>,
    pub(super) clock: Clock,
}

#[derive(Clone)]
pub struct Deed {
    pub what: &'static str,
    pub by: String,
    pub at: i64,
    /// A comment's body, or an event's label, reviewer or reason.
    pub text: String,
    pub is_hidden: bool,
}

pub struct Thread {
    /// The index of the review that opened the thread.
    pub review: usize,
    /// The indexes of the reviews that replied.
    pub replies: Vec<usize>,
    pub text: String,
    pub is_resolved: bool,
}

pub fn has_write_access(login: &str) -> bool {
    ["carol", "dave"].contains(&login)
}

impl Pull {
    pub fn is_open(&self) -> bool {
        self.state == "OPEN"
    }

    pub fn author(&self) -> &str {
        self.author.unwrap_or(if self.is_by_agent { "copilot[bot]" } else { &self.owner })
    }

    pub fn hash(&self, commit: usize) -> String {
        format!("{:0<40}", format!("c0ff{:03x}e{}", commit + 1, self.created_at))
    }

    pub fn head(&self) -> String {
        self.hash(self.commits.len() - 1)
    }

    pub fn pushed_at(&self) -> i64 {
        *self.commits.last().unwrap()
    }

    fn deed(&mut self, what: &'static str, by: &str, text: &str) -> Deed {
        self.updated_at = self.clock.tick();
        Deed { what, by: by.into(), at: self.updated_at, text: text.into(), is_hidden: false }
    }

    pub fn wait(&mut self, seconds: i64) -> &mut Self {
        self.clock.advance(seconds);
        self
    }

    pub fn event(&mut self, what: &'static str, by: &str, text: &str) -> &mut Self {
        let deed = self.deed(what, by, text);
        self.events.push(deed);
        self
    }

    pub fn close(&mut self, by: &str) -> &mut Self {
        self.state = "CLOSED";
        self.finished = self.event("ClosedEvent", by, "").events.last().cloned();
        self
    }

    pub fn merge(&mut self, by: &str) -> &mut Self {
        self.close(by).state = "MERGED";
        self
    }

    pub fn reopen(&mut self, by: &str) -> &mut Self {
        self.state = "OPEN";
        self.finished = None;
        self.event("ReopenedEvent", by, "")
    }

    pub fn comment(&mut self, by: &str) -> &mut Self {
        self.say(by, "What about Windows?")
    }

    pub fn say(&mut self, by: &str, text: &str) -> &mut Self {
        let deed = self.deed("", by, text);
        self.comments.push(deed);
        self
    }

    pub fn review(&mut self, by: &str, state: &'static str) -> &mut Self {
        let deed = self.deed(state, by, "");
        self.reviews.push(deed);
        self.asked.retain(|name| name != by);
        self
    }

    /// Leaves a commenting review that has only a text.
    pub fn review_saying(&mut self, by: &str, text: &str) -> &mut Self {
        self.review(by, "COMMENTED").reviews.last_mut().unwrap().text = text.into();
        self
    }

    /// Leaves a commenting review with one thread.
    pub fn open_thread(&mut self, by: &str, text: &str) -> &mut Self {
        let review = self.reviews.len();
        self.threads.push(Thread {
            review,
            replies: Vec::new(),
            text: text.into(),
            is_resolved: false,
        });
        self.review(by, "COMMENTED")
    }

    /// Replies in the latest thread.
    pub fn reply(&mut self, by: &str) -> &mut Self {
        self.threads.last_mut().unwrap().replies.push(self.reviews.len());
        self.review(by, "COMMENTED")
    }

    /// Begins a review, which neither ends a request nor moves `updatedAt`.
    pub fn begin_review(&mut self, by: &str) -> &mut Self {
        let updated_at = self.updated_at;
        let deed = self.deed("PENDING", by, "");
        self.reviews.push(deed);
        self.updated_at = updated_at;
        self
    }

    /// Resolving a thread does not move `updatedAt`.
    pub fn resolve_threads(&mut self) -> &mut Self {
        self.threads.iter_mut().for_each(|thread| thread.is_resolved = true);
        self
    }

    pub fn dismiss_approvals(&mut self, by: &str) -> &mut Self {
        while let Some(place) = self.reviews.iter().position(|review| review.what == "APPROVED") {
            self.reviews[place].what = "DISMISSED";
            self.event("ReviewDismissedEvent", by, &place.to_string());
        }
        self
    }

    pub fn ask(&mut self, reviewer: &str) -> &mut Self {
        let by = self.author().to_owned();
        self.ask_by(&by, reviewer)
    }

    pub fn ask_by(&mut self, by: &str, reviewer: &str) -> &mut Self {
        self.asked.retain(|name| name != reviewer);
        self.asked.push(reviewer.into());
        self.event("ReviewRequestedEvent", by, reviewer)
    }

    pub fn unask(&mut self, reviewer: &str) -> &mut Self {
        self.asked.retain(|name| name != reviewer);
        self.event("ReviewRequestRemovedEvent", &self.owner.clone(), reviewer)
    }

    pub fn label(&mut self, by: &str, label: &str) -> &mut Self {
        self.labels.push(label.into());
        self.event("LabeledEvent", by, label)
    }

    pub fn unlabel(&mut self, by: &str, label: &str) -> &mut Self {
        self.labels.retain(|name| name != label);
        self.event("UnlabeledEvent", by, label)
    }

    pub fn toggle_draft(&mut self) -> &mut Self {
        self.is_draft = !self.is_draft;
        let what = if self.is_draft { "ConvertToDraftEvent" } else { "ReadyForReviewEvent" };
        self.event(what, &self.owner.clone(), "")
    }

    pub fn enqueue(&mut self, by: &str) -> &mut Self {
        self.is_queued = true;
        self.event("AddedToMergeQueueEvent", by, "")
    }

    /// Leaving the queue does not move `updatedAt`.
    pub fn dequeue(&mut self, reason: &str) -> &mut Self {
        let updated_at = self.updated_at;
        self.is_queued = false;
        self.event("RemovedFromMergeQueueEvent", "github-merge-queue[bot]", reason);
        self.updated_at = updated_at;
        self
    }

    pub fn push(&mut self) -> &mut Self {
        self.updated_at = self.clock.tick();
        self.commits.push(self.updated_at);
        let results = self.latest_runs().into_iter().map(|(name, state)| (name.into(), state));
        self.earlier_results = results.collect();
        self.runs.clear();
        self.suites.clear();
        self
    }

    /// Puts a new commit in place of all the others.
    pub fn force_push(&mut self) -> &mut Self {
        self.replaced_commits = self.commits.len();
        let head = self.push().head();
        self.event("HeadRefForcePushedEvent", &self.owner.clone(), &head)
    }
}
