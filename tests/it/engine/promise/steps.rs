//! What can happen in a life, and how often.

use proptest::prelude::*;
use proptest::sample::select;

use crate::fake::{DAY, Fault, HOUR, Sight};

#[derive(Clone, Debug)]
pub enum Step {
    Open {
        by_agent: bool,
    },
    /// Another person opens a pull request.
    OpenTheirs,
    /// Acts on the latest pull request of another person.
    OnTheirs(Act),
    /// Follows the latest pull request of another person, or ceases to.
    ToggleFollow,
    /// A pull request is opened and merged at once.
    Land(Sight),
    /// Acts on the pull request that was opened so many before the latest.
    Act(usize, Act),
    /// Every repository gets a version's tag.
    Tag,
    /// The latest merged pull request is reverted.
    Revert,
    Pass(i64),
    /// If it is not `delivered`, the process dies before the news is printed.
    Check {
        faults: Vec<Option<Fault>>,
        delivered: bool,
    },
    Show(usize),
    Wait(usize),
    Backfill,
    /// A day has passed since the last backup.
    AgeBackup,
    /// The first page of this table is zeroed, or else the file is emptied. A check follows.
    Damage(Option<&'static str>),
}

#[derive(Clone, Copy, Debug)]
pub enum Act {
    Merge,
    CloseOrReopen,
    CloseByCommit,
    Comment(&'static str),
    Review(&'static str),
    ReviewByYou(&'static str),
    ReviewByBot,
    Dismiss,
    AskYou,
    MarkStale,
    ToggleQueue,
    ToggleArchived,
    Push,
    Run(&'static str, &'static str),
    Mergeable(&'static str),
    Sight(Sight),
}

fn act() -> impl Strategy<Value = Act> {
    use Sight::{Broken, Deleted, Shown, SingleSignOn, Unlisted};
    let conclusion = select(&["SUCCESS", "SUCCESS", "SUCCESS", "FAILURE", "FAILURE"][..]);
    let state = select(&["APPROVED", "APPROVED", "CHANGES_REQUESTED", "COMMENTED"][..]);
    prop_oneof![
        1 => select(&[Act::Merge, Act::CloseByCommit, Act::ToggleArchived][..]),
        3 => Just(Act::CloseOrReopen),
        3 => select(&["carol", "ghost", "mona", "ci[bot]"][..]).prop_map(Act::Comment),
        3 => state.prop_map(Act::Review),
        3 => select(&[Act::ReviewByBot, Act::AskYou, Act::AskYou, Act::MarkStale][..]),
        3 => select(&[Act::Push, Act::Dismiss, Act::ToggleQueue][..]),
        7 => (select(&["lint", "test", "test", "test"][..]), conclusion)
            .prop_map(|(name, conclusion)| Act::Run(name, conclusion)),
        3 => select(&["MERGEABLE", "CONFLICTING", "UNKNOWN"][..]).prop_map(Act::Mergeable),
        2 => select(&[Shown, Shown, Shown, Unlisted, Deleted, SingleSignOn, Broken][..])
            .prop_map(Act::Sight),
    ]
}

fn act_of_a_review() -> impl Strategy<Value = Act> {
    prop_oneof![
      2 => Just(Act::AskYou),
      3 => select(&["APPROVED", "APPROVED", "CHANGES_REQUESTED"][..]).prop_map(Act::ReviewByYou),
      3 => select(&[Act::Comment("erin"), Act::Comment("mona"), Act::Push][..]),
      2 => Just(Act::Dismiss),
      2 => act(),
        1 => select(&[Act::CloseOrReopen, Act::CloseOrReopen, Act::CloseByCommit, Act::Merge][..]),
    ]
}

pub fn step() -> impl Strategy<Value = Step> {
    use Sight::{Broken, Shown, SingleSignOn};
    let fault =
        select(&[Fault::BadGateway, Fault::CutShort, Fault::RateLimited, Fault::Silence][..]);
    // So many requests are answered, and then one fails.
    let faults = prop::option::weighted(0.4, (0..4usize, fault)).prop_map(|fault| match fault {
        Some((answered, fault)) => [vec![None; answered], vec![Some(fault)]].concat(),
        None => Vec::new(),
    });
    // Mostly the latest, so that one life has many turns.
    let age = || prop_oneof![3 => Just(0), 1 => 0..60usize];
    prop_oneof![
        2 => prop::bool::weighted(0.3).prop_map(|by_agent| Step::Open { by_agent }),
        1 => select(&[Shown, Shown, SingleSignOn, Broken][..]).prop_map(Step::Land),
        1 => Just(Step::OpenTheirs),
        1 => Just(Step::ToggleFollow),
        2 => select(vec![Step::Tag, Step::Revert]),
        7 => act_of_a_review().prop_map(Step::OnTheirs),
        22 => (age(), act()).prop_map(|(age, act)| Step::Act(age, act)),
        3 => select(&[2 * HOUR, DAY, 8 * DAY][..]).prop_map(Step::Pass),
        9 => (faults, prop::bool::weighted(0.8))
            .prop_map(|(faults, delivered)| Step::Check { faults, delivered }),
        1 => age().prop_map(Step::Show),
        1 => age().prop_map(Step::Wait),
        1 => select(vec![Step::Backfill, Step::AgeBackup]),
        1 => prop::option::of(select(&["deltas", "pull_requests", "readers", "repositories"][..]))
            .prop_map(Step::Damage),
    ]
}

/// What happened under the release that wrote `format-3-life.sql`. Never change these steps.
pub fn before_the_upgrade() -> Vec<Step> {
    let check = |faults: &[_]| Step::Check { faults: faults.into(), delivered: true };
    let open = Step::Open { by_agent: false };
    vec![
        open.clone(),
        Step::Act(0, Act::Comment("carol")),
        Step::Act(0, Act::Mergeable("CONFLICTING")),
        open.clone(),
        Step::Act(0, Act::Review("APPROVED")),
        check(&[]),
        Step::Act(0, Act::Run("test", "FAILURE")),
        Step::Act(0, Act::MarkStale),
        Step::Act(0, Act::ReviewByBot),
        Step::Land(Sight::Shown),
        open,
        Step::Act(0, Act::Review("APPROVED")),
        Step::Pass(HOUR),
        check(&[]),
        // The last check leaves these two over.
        Step::Act(0, Act::Comment("carol")),
        Step::Act(0, Act::Run("lint", "FAILURE")),
        Step::Pass(HOUR),
        check(&[None, Some(Fault::RateLimited)]),
    ]
}
