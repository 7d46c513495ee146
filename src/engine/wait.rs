//! Fetching in rounds until a goal is met or missed. No lock is held between the rounds.

use std::time::{Duration, Instant};

use super::ending::WaitState;
use super::{Ending, Engine, Waited};
use crate::args::{CommitPrefix, Goal, PullName};
use crate::diff::DeltaId;
use crate::error::{Error, Result};
use crate::github::{Failure, HostFailure, Rationed};
use crate::progress::Stage;
use crate::pull::{Role, Scope, Timestamp};
use crate::query::{Target, Unseen, read};
use crate::store::{Standing, Store};
use crate::warning::Warning;

const EVERY_FOR_ONE: Duration = Duration::from_secs(15);
const EVERY_FOR_ALL: Duration = Duration::from_secs(60);
const EVERY_FOR_A_RELEASE: Duration = Duration::from_secs(300);

pub struct Wait {
    pub name: Option<PullName>,
    pub goal: Goal,
    pub after: Option<DeltaId>,
    pub commit: Option<CommitPrefix>,
    pub every: Option<Duration>,
    /// Returns the commit that a revision means in the checkout, if it has that.
    pub resolve: fn(&str) -> Option<String>,
    /// The most deltas to return.
    pub limit: usize,
}

/// A wait under way.
struct Waiting<'a> {
    engine: Engine<'a>,
    wait: &'a Wait,
    after: DeltaId,
    target: Option<Target>,
    state: WaitState,
    /// Whether the last full round left nothing unread, so that a probe can tell what changed.
    is_up_to_date: bool,
    /// Whether the last round was only a probe.
    was_quiet: bool,
    /// Whether the awaited commit was absent at the last look.
    lacks_commit: bool,
}

impl Engine<'_> {
    /// Waits until the engine's [`Cancel`](crate::cancel::Cancel) runs out. `warn` hears of each
    /// failure that is waited out, when it begins.
    pub fn wait(&self, wait: &Wait, mut warn: impl FnMut(&Warning)) -> Result<Waited> {
        if wait.name.is_none() && (wait.goal != Goal::News || wait.commit.is_some()) {
            let what =
                if wait.commit.is_some() { "a commit".into() } else { wait.goal.to_string() };
            let hint = "Name one, such as owner/repo#12, or . for that of the current branch.";
            return Err(Error::BadInput {
                cause: format!("waiting for {what} needs a pull request"),
                hint,
            });
        }
        let end = self.open_to_read()?.map(|store| store.end_of_log()).transpose()?.unwrap_or(0);
        let after = wait.after.map_or(end, |after| after.min(end));
        let transport = Rationed::new(self.transport);
        let mut waiting = Waiting {
            engine: Engine { transport: &transport, ..*self },
            wait,
            after,
            target: None,
            state: WaitState::default(),
            is_up_to_date: false,
            was_quiet: false,
            lacks_commit: false,
        };
        match waiting.run(&mut warn) {
            Err(Error::Cancelled(_)) if self.cancel.has_run_out() => waiting.give_up(),
            result => result,
        }
    }
}

impl Waiting<'_> {
    fn run(&mut self, warn: &mut impl FnMut(&Warning)) -> Result<Waited> {
        let usual = match self.wait.name {
            _ if self.wait.goal == Goal::Released => EVERY_FOR_A_RELEASE,
            Some(_) => EVERY_FOR_ONE,
            None => EVERY_FOR_ALL,
        };
        let every = self.wait.every.unwrap_or(usual);
        let mut warned = Vec::new();
        loop {
            let start = Instant::now();
            let (answered_at, warnings) = match self.fetch() {
                Err(Error::GitHub(failures)) => {
                    (None, failures.into_iter().map(Warning::Failed).collect())
                }
                result => result?,
            };
            let before = self.state.clone();
            let succeeded_at = if holds_back(&warnings) { None } else { answered_at };
            if let Some(waited) = self.judge(succeeded_at)? {
                if !self.was_quiet {
                    return Ok(waited);
                }
                // Only a round that has read everything afresh may end the wait.
                self.state = before;
                self.is_up_to_date = false;
                continue;
            }
            if answered_at.is_none() && failures(&warnings).any(is_hopeless) {
                return Err(Error::GitHub(failures(&warnings).cloned().collect()));
            }
            for warning in warnings.iter().filter(|warning| !warned.contains(&warning.code())) {
                warn(warning);
            }
            warned = warnings.iter().map(Warning::code).collect();

            let pause = every.saturating_sub(start.elapsed()).max(pause_asked_for(&warnings));
            self.engine.progress.report(Stage::Waiting(self.wait.goal));
            self.engine.cancel.sleep(pause)?;
        }
    }

    /// Runs a round, and returns when GitHub answered it, if it did.
    fn fetch(&mut self) -> Result<(Option<Timestamp>, Vec<Warning>)> {
        let Some(name) = &self.wait.name else {
            return Ok((Some(Timestamp::now()), self.engine.refresh()?.warnings));
        };
        let scope = Scope::WHOLE;
        let mut round = match &self.target {
            Some(target) => {
                let quiet =
                    if self.is_up_to_date { self.engine.quiet_round(target)? } else { None };
                self.was_quiet = quiet.is_some();
                match quiet {
                    Some(round) => round,
                    None => self.engine.round(&mut self.engine.client(), target, scope)?,
                }
            }
            None => {
                let target = match self.engine.find(name) {
                    // The pull request may be among what the check could not read.
                    Err(Error::AfterWarning { warning, error })
                        if matches!(*error, Error::NoMatch(_)) && warning.may_hide_an_arrival() =>
                    {
                        return Ok((None, vec![*warning]));
                    }
                    found => found?,
                };
                refuse_if_pointless(self.wait.goal, &target.standing)?;
                // Nothing is news before an account's first check.
                if self.wait.goal == Goal::News && target.account.first_checked_at.is_none() {
                    self.engine.refresh()?;
                }
                self.target = Some(target.clone());
                let (target, round) = self.engine.first_round(target, name, scope)?;
                refuse_if_pointless(self.wait.goal, &target.standing)?;
                self.target = Some(target);
                round
            }
        };
        if let Some(target) = &self.target
            && self.wait.goal == Goal::Released
        {
            self.engine.add_look_after(&mut round, target)?;
        }
        self.is_up_to_date = round.at.is_some() && !holds_back(&round.warnings);
        Ok((round.at, round.warnings))
    }

    /// Reads the deltas, the cursor and the state in one transaction, and ends the wait
    /// if it is over.
    fn judge(&mut self, succeeded_at: Option<Timestamp>) -> Result<Option<Waited>> {
        let Some(store) = self.engine.open_to_read()? else { return Ok(None) };
        let waited = self.read(&store)?;
        let has_news = !waited.unseen.deltas.is_empty();
        let ending = match self.target.as_ref().zip(waited.target.as_ref()) {
            Some((target, standing)) => {
                self.lacks_commit = !self.has_commit(&store, target, standing)?;
                match (self.wait.goal, succeeded_at) {
                    (Goal::News, _) => self.judge_news(standing, has_news, succeeded_at.is_some()),
                    (goal, Some(now)) => self.state.judge(goal, standing, !self.lacks_commit, now),
                    (_, None) => None,
                }
            }
            None if has_news => Some(Ending::News),
            None => None,
        };
        Ok(ending.map(|ending| Waited { ending, ..waited }))
    }

    fn judge_news(&self, standing: &Standing, has_news: bool, is_fresh: bool) -> Option<Ending> {
        let has_ended = !standing.pull.is_open()
            || standing.is_unresolved
            || standing.verdict.details.is_archived;
        if self.lacks_commit && is_fresh && standing.has_gone_in() {
            Some(Ending::WentInWithout)
        } else if has_news && (!self.lacks_commit || has_ended) {
            Some(Ending::News)
        } else if is_finished_review(standing) {
            Some(Ending::ReviewOver)
        } else {
            None
        }
    }

    fn has_commit(&self, store: &Store, target: &Target, standing: &Standing) -> Result<bool> {
        let Wait { name, commit, resolve, .. } = self.wait;
        if let Some(prefix) = commit {
            return target.has_commit(store, &prefix.0);
        }
        let pushed = |name: &PullName| name.pushed(&standing.pull, standing.profile.as_ref());
        let Some(pushed) = name.as_ref().and_then(pushed) else { return Ok(true) };
        // The branch may have been pushed to again since the wait began.
        let commit = pushed.reference.as_deref().and_then(resolve).unwrap_or(pushed.commit);
        // A later head that the checkout has is one that a forced push is about to drop.
        let head = standing.if_open().and_then(|open| open.verdict.details.head.as_deref());
        if head.is_some_and(|head| head != commit && resolve(head).is_some()) {
            return Ok(false);
        }
        target.has_commit(store, &commit)
    }

    /// Ends a wait whose time has run out. Another process may have logged news meanwhile.
    fn give_up(&mut self) -> Result<Waited> {
        if let Some(waited) = self.judge(None)? {
            return Ok(waited);
        }
        let Some(store) = self.engine.open_to_read()? else { return Ok(self.nothing()) };
        let mut waited = self.read(&store)?;
        if self.state.has_seen_close() {
            waited.ending = Ending::Closed;
        } else if self.lacks_commit {
            waited.ending = Ending::CommitNeverCame;
        }
        Ok(waited)
    }

    fn nothing(&self) -> Waited {
        let unseen = Unseen { end: self.after, ..Unseen::default() };
        Waited {
            goal: self.wait.goal,
            ending: Ending::TimedOut,
            target: None,
            unseen,
            open: Vec::new(),
        }
    }

    fn read(&self, store: &Store) -> Result<Waited> {
        let ignore = &self.engine.setup.config.ignore;
        let now = Timestamp::now();
        let target =
            self.target.as_ref().map(|it| read::standing(store, it, ignore, now)).transpose()?;
        let open = match &target {
            Some(standing) if standing.role != Role::Author || standing.is_unresolved => Vec::new(),
            Some(standing) => Vec::from_iter(standing.if_open().cloned()),
            None if self.wait.name.is_some() => return Ok(self.nothing()),
            None => read::overview(store, &store.accounts()?, ignore, now)?.open,
        };
        Ok(Waited {
            target,
            unseen: read::unseen(store, self.after, self.target.as_ref(), ignore, self.wait.limit)?,
            open,
            ..self.nothing()
        })
    }
}

fn is_finished_review(standing: &Standing) -> bool {
    standing.role == Role::Reviewer && !standing.is_followed && !standing.pull.is_open()
}

/// Refuses a wait on another's pull request that nothing could ever end.
fn refuse_if_pointless(goal: Goal, standing: &Standing) -> Result<()> {
    let has_news = standing.is_watched || standing.is_followed || is_finished_review(standing);
    let problem = match goal {
        _ if standing.role == Role::Author => return Ok(()),
        Goal::Ready => "is not your own, so it is never ready for you to merge",
        Goal::News if !has_news => "is not watched, so it has no news",
        _ => return Ok(()),
    };
    Err(Error::BadInput {
        cause: format!("{} {problem}", standing.pull.key),
        hint: "Wait for `checks`, `merged` or `released`, or hear what becomes of it with `prwatch follow`.",
    })
}

fn failures(warnings: &[Warning]) -> impl Iterator<Item = &HostFailure> {
    warnings.iter().filter_map(|warning| match warning {
        Warning::Failed(cause) => Some(cause),
        _ => None,
    })
}

/// Returns whether only the user can end the failure, so that waiting it out is pointless.
fn is_hopeless(cause: &HostFailure) -> bool {
    cause.failure.is_about_login() || cause.failure == Failure::GhMissing
}

/// Returns the longest pause that a secondary rate limit asks for.
fn pause_asked_for(warnings: &[Warning]) -> Duration {
    let pauses = failures(warnings).filter_map(|cause| match cause.failure {
        Failure::Throttled(pause) => pause,
        _ => None,
    });
    pauses.max().unwrap_or_default()
}

/// Returns whether a round left something unread. Being refused the pull request is an answer.
fn holds_back(warnings: &[Warning]) -> bool {
    warnings.iter().filter_map(Warning::failure).any(|failure| !failure.is_hiding())
}
