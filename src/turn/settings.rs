//! The user's settings that the rules depend on.

use std::collections::BTreeSet;
use std::str::FromStr;

use chrono::TimeDelta;

use crate::glob::{Glob, MAX_PATTERN_BYTES};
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
    pub fn ignored_check_patterns(&self) -> BTreeSet<String> {
        self.ignored_checks.iter().map(|pattern| pattern.text.clone()).collect()
    }

    pub fn ignores_check(&self, name: &str) -> bool {
        self.ignored_checks.iter().any(|pattern| pattern.matches(name))
    }
}

/// An entry of the config's `ignore_checks`.
#[derive(Clone, Debug)]
pub struct CheckPattern {
    /// A name such as `build [linux]` looks like a glob, and must still match itself.
    text: String,
    glob: Glob,
}

impl CheckPattern {
    fn matches(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.text == name || self.glob.matches(&name)
    }
}

impl FromStr for CheckPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_lowercase();
        if text.is_empty() || text.len() > MAX_PATTERN_BYTES {
            return Err("expected a check's name or a glob such as 'codecov/*'".into());
        }
        Ok(Self { glob: Glob::new(&text).map_err(|error| error.to_string())?, text })
    }
}

#[test]
fn a_check_pattern_matches_in_any_letter_case_and_a_name_matches_itself() {
    let matches = |pattern: &str, name| pattern.parse::<CheckPattern>().unwrap().matches(name);
    assert!(matches("Codecov/*", "codecov/patch/Core"));
    assert!(matches("build [linux]", "Build [Linux]"));
    assert!(!matches("lint", "lint (docs)"));
}
