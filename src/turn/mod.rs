//! Assessing a pull request: what its checks come to, and whose move it is.
//!
//! Everything here is a pure function of a [`Situation`], and remembers nothing.

mod author;
pub mod base;
mod checks;
mod clock;
mod conversation;
pub mod expected;
mod follower;
mod milestones;
mod reviewer;
pub mod runs;
mod settings;
pub mod signals;
mod verdict;
mod your_reviews;

use std::collections::BTreeSet;

use crate::pull::{ActorRoles, Facts, Feature, PullRequest, Timeline, Timestamp};

pub use author::author_verdict;
pub use checks::{ChecksState, checks_state, failures};
pub use clock::{Clock, Finale};
pub use conversation::standing_reviews;
pub use follower::follower_verdict;
pub use milestones::{Milestones, last_activity, milestones};
pub use reviewer::ReviewCase;
pub use settings::Settings;
pub use verdict::{
    CheckLine, Ci, Hold, Reason, ReviewDetails, Turn, Verdict, VerdictDetails, WaitingFor,
    is_failure_early,
};
pub use your_reviews::{SinceReview, since_your_review};

/// All that is known about one open pull request at one moment.
pub struct Situation<'a> {
    pub pull: &'a PullRequest,
    pub facts: &'a Facts,
    pub timeline: &'a Timeline,
    pub roles: ActorRoles<'a>,
    /// Your login.
    pub login: &'a str,
    /// The details changed, and could not be fetched.
    pub are_details_outdated: bool,
    /// The checks changed, and could not be fetched.
    pub are_checks_outdated: bool,
    /// What the host or the token lacks.
    pub lacks: &'a BTreeSet<Feature>,
    pub settings: &'a Settings,
    pub now: Timestamp,
}
