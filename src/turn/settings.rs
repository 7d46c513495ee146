//! The user's settings that the rules depend on.

use chrono::TimeDelta;

use crate::args::CheckPattern;
use crate::pull::Bots;

#[derive(Clone, Debug)]
pub struct Settings {
    pub stale_after: TimeDelta,
    pub prune_after: TimeDelta,
    pub bots: Bots,
    pub ignored_checks: Vec<CheckPattern>,
    /// Whether a check counts as complete although single sign-on or an allow list hides something.
    pub accept_hidden: bool,
    pub watches_reviews: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            stale_after: TimeDelta::days(14),
            prune_after: TimeDelta::days(90),
            bots: Bots::default(),
            ignored_checks: Vec::new(),
            accept_hidden: false,
            watches_reviews: true,
        }
    }
}

impl Settings {
    pub fn ignores_check(&self, name: &str) -> bool {
        self.ignored_checks.iter().any(|pattern| pattern.matches(name))
    }
}
