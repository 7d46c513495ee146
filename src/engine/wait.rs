//! Fetching in rounds until a goal is met or missed. No lock is held between the rounds.

use std::time::{Duration, Instant};

use super::ending::WaitState;
use super::{Ending, Engine, Waited};
use crate::args::{CommitPrefix, Goal, PullName};
use crate::diff::DeltaId;
use crate::error::{Error, Result};
use crate::github::{Failure, HostFailure, Rationed};
use crate::progress::Stage;
use crate::pull::{Role, Scope, State, Timestamp};
use crate::query::{Target, Unseen, read};
use crate::store::Store;
use crate::turn::Turn;
use crate::warning::Warning;

const EVERY_FOR_ONE: Duration = Duration::from_secs(15);
const EVERY_FOR_ALL: Duration = Duration::from_secs(60);

pub struct Wait {
    pub name: Option<PullName>,
    pub goal: Goal,
    pub after: Option<DeltaId>,
    pub commit: Option<CommitPrefix>,
    pub every: Option<Duration>,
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
        let usual = if self.wait.name.is_some() { EVERY_FOR_ONE } else { EVERY_FOR_ALL };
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
            if let Some(waited) = self.judge(answered_at.filter(|_| !holds_back(&warnings)))? {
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
            return Ok((Some(Timestamp::now()), self.engine.refresh()?));
        };
        let target = match &self.target {
            Some(target) => target,
            None => match self.engine.find(name) {
                Ok(target) => self.target.insert(target),
                // The pull request may be among what the check could not read.
                Err(Error::AfterWarning { warning, error })
                    if matches!(*error, Error::NoMatch(_)) && warning.may_hide_an_arrival() =>
                {
                    return Ok((None, vec![*warning]));
                }
                Err(error) => return Err(error),
            },
        };
        if target.archived.your_role == Role::Reviewer && self.wait.goal != Goal::News {
            let cause = format!("{} is not your own pull request", target.archived.pull.key);
            return Err(Error::BadInput {
                cause,
                hint: "On a pull request that you review, only `news` can be waited for.",
            });
        }
        let quiet = if self.is_up_to_date { self.engine.quiet_round(target)? } else { None };
        self.was_quiet = quiet.is_some();
        let round = match quiet {
            Some(round) => round,
            None => self.engine.round(target, Scope::for_rules(State::Open))?,
        };
        self.is_up_to_date = round.at.is_some() && !holds_back(&round.warnings);
        Ok((round.at, round.warnings))
    }

    /// Reads the deltas, the cursor and the state in one transaction, and ends the wait
    /// if it is over.
    fn judge(&mut self, succeeded_at: Option<Timestamp>) -> Result<Option<Waited>> {
        let Some(store) = self.engine.open_to_read()? else { return Ok(None) };
        let mut waited = self.read(&store)?;
        let ending = match &self.target {
            Some(target) => {
                let archived = target.reload(&store)?;
                self.lacks_commit = !self.has_commit(&store, target)?;
                let open = read::open_one(
                    &store,
                    target,
                    &self.engine.setup.config.ignore,
                    Timestamp::now(),
                )?;
                let has_ended = open
                    .as_ref()
                    .is_none_or(|open| open.is_unresolved || open.verdict.turn == Turn::Nobody);
                let has_gone_in = archived.has_gone_in() && succeeded_at.is_some();
                match self.wait.goal {
                    Goal::News if self.lacks_commit && has_gone_in => Some(Ending::WentInWithout),
                    Goal::News => (!waited.unseen.deltas.is_empty()
                        && (!self.lacks_commit || has_ended))
                        .then_some(Ending::News),
                    goal => succeeded_at.and_then(|now| {
                        self.state.judge(goal, &archived, open.as_ref(), !self.lacks_commit, now)
                    }),
                }
            }
            None => (!waited.unseen.deltas.is_empty()).then_some(Ending::News),
        };
        Ok(ending.map(|ending| {
            waited.ending = ending;
            waited
        }))
    }

    fn has_commit(&self, store: &Store, target: &Target) -> Result<bool> {
        let pushed = || target.pushed_commit(self.wait.name.as_ref()?);
        let Some(prefix) =
            self.wait.commit.as_ref().map(|prefix| prefix.0.as_str()).or_else(pushed)
        else {
            return Ok(true);
        };
        target.has_commit(store, prefix)
    }

    /// Ends a wait whose time has run out. Another process may have logged news meanwhile.
    fn give_up(&mut self) -> Result<Waited> {
        if let Some(waited) = self.judge(None)? {
            return Ok(waited);
        }
        let mut waited = self
            .engine
            .open_to_read()?
            .map_or_else(|| Ok(self.nothing()), |store| self.read(&store))?;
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
            key: None,
            unseen,
            open: Vec::new(),
        }
    }

    fn read(&self, store: &Store) -> Result<Waited> {
        let ignore = &self.engine.setup.config.ignore;
        let now = Timestamp::now();
        let open = match &self.target {
            Some(target) => {
                Vec::from_iter(read::open_one(store, target, ignore, now)?.filter(|open| {
                    !open.is_unresolved && target.archived.your_role == Role::Author
                }))
            }
            None if self.wait.name.is_some() => return Ok(self.nothing()),
            None => read::overview(store, &store.accounts()?, ignore, now)?.open,
        };
        Ok(Waited {
            key: self.target.as_ref().map(|target| target.archived.pull.key.clone()),
            unseen: read::unseen(store, self.after, self.target.as_ref(), ignore, self.wait.limit)?,
            open,
            ..self.nothing()
        })
    }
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
