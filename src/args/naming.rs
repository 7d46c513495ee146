//! Naming one pull request briefly, and telling which of the known pull requests is meant.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use super::filter::{BadPattern, KeyPattern};
use crate::pull::{Key, Profile, PullRequest};

/// A pull request as people name it.
#[derive(Clone, Debug)]
pub struct PullName {
    text: String,
    form: Form,
}

#[derive(Clone, Debug)]
enum Form {
    Key(KeyPattern),
    /// `repo#12`, or `12` with an empty repository. The repository's name has no owner.
    Short {
        repository: String,
        number: u32,
    },
    /// `.`, with the places that the current git branch may have been pushed to, the
    /// likeliest first.
    Checkout(Vec<Destination>),
    /// `.` with a detached `HEAD` at this commit.
    Detached(String),
    /// A name that can only be a branch's.
    Branch,
}

/// A branch of one of a checkout's remotes.
#[derive(Clone, Debug)]
pub struct Destination {
    /// The remote's `owner/repo`.
    pub repository: String,
    pub branch: String,
    pub pushed: Pushed,
}

/// The commit that was last pushed to a branch, or else the checkout's own.
#[derive(Clone, Debug)]
pub struct Pushed {
    pub commit: String,
    /// The reference that git moves at the next push.
    pub reference: Option<String>,
}

impl PullName {
    pub fn is_current_branch(&self) -> bool {
        matches!(self.form, Form::Checkout(_))
    }

    pub fn of_branch(name: &str, destinations: Vec<Destination>) -> Self {
        Self { text: format!("the branch {name}"), form: Form::Checkout(destinations) }
    }

    pub fn of_commit(commit: String) -> Self {
        Self { text: format!("the commit {commit:.7}"), form: Form::Detached(commit) }
    }

    /// Returns the commit of a detached `HEAD`.
    pub fn head(&self) -> Option<&str> {
        if let Form::Detached(commit) = &self.form { Some(commit) } else { None }
    }

    /// Returns the branches that the name may mean. Even `12` and `fix#12` can name a branch.
    pub fn branches(&self) -> BTreeSet<&str> {
        match &self.form {
            Form::Checkout(destinations) => {
                destinations.iter().map(|destination| destination.branch.as_str()).collect()
            }
            Form::Detached(_) => BTreeSet::new(),
            Form::Key(_) | Form::Short { .. } | Form::Branch => [self.text.as_str()].into(),
        }
    }

    /// Returns the whole key or URL, if the name is one. It never comes to mean another
    /// pull request.
    pub fn key(&self) -> Option<&KeyPattern> {
        if let Form::Key(key) = &self.form { Some(key) } else { None }
    }

    pub fn number(&self) -> Option<u32> {
        match &self.form {
            Form::Key(key) => Some(key.number),
            Form::Short { number, .. } => Some(*number),
            Form::Checkout(_) | Form::Detached(_) | Form::Branch => None,
        }
    }

    /// Returns how well the pull request fits the name, if it does. The lowest rank fits best.
    pub fn rank(&self, pull: &PullRequest, profile: Option<&Profile>) -> Option<usize> {
        let fit = match &self.form {
            Form::Key(pattern) if pattern.matches(&pull.key) => 0,

            Form::Short { repository, number } if is_short_for(repository, *number, &pull.key) => 0,
            Form::Checkout(_) => self.destination_of(pull, profile?)?.0,
            Form::Detached(commit) if pull.is_open() && profile?.commit == *commit => 0,
            Form::Detached(_) => return None,
            _ if profile?.branch == self.text => 1,
            _ => return None,
        };
        Some(fit)
    }

    /// Returns the commit that was last pushed to the pull request, if the name is `.`.
    pub fn pushed(&self, pull: &PullRequest, profile: Option<&Profile>) -> Option<Pushed> {
        match self.head() {
            Some(commit) => Some(Pushed { commit: commit.into(), reference: None }),
            None => Some(self.destination_of(pull, profile?)?.1.pushed.clone()),
        }
    }

    fn destination_of(
        &self,
        pull: &PullRequest,
        profile: &Profile,
    ) -> Option<(usize, &Destination)> {
        let Form::Checkout(destinations) = &self.form else { return None };
        let home = profile.branch_repository.as_deref().unwrap_or_default();
        let mut fits = Vec::new();
        for (position, it) in
            destinations.iter().enumerate().filter(|(_, it)| it.branch == profile.branch)
        {
            if it.repository.eq_ignore_ascii_case(home) {
                fits.push((position, it));
            } else if it.pushed.commit == profile.commit
                || it.repository.eq_ignore_ascii_case(&pull.key.repository.name)
            {
                // A remote may have a repository's former name, or the checkout may lack the fork.
                fits.push((position + destinations.len(), it));
            }
        }
        fits.into_iter().min_by_key(|(rank, _)| *rank)
    }
}

fn is_short_for(name: &str, number: u32, key: &Key) -> bool {
    key.number == number
        && (name.is_empty() || name.eq_ignore_ascii_case(key.repository.short_name()))
}

impl FromStr for PullName {
    type Err = BadPattern;

    fn from_str(text: &str) -> Result<Self, BadPattern> {
        let text = text.trim();
        let (repository, digits) = text.split_once('#').unwrap_or(("", text));
        let form = if text == "." {
            Form::Checkout(Vec::new())
        } else if text.contains('/')
            && let Ok(key) = text.parse()
        {
            Form::Key(key)
        } else if !text.contains('/')
            && !digits.starts_with('+')
            && let Ok(number) = digits.parse()
        {
            Form::Short { repository: repository.into(), number }
        } else if may_name_a_branch(text) {
            Form::Branch
        } else {
            return Err(BadPattern::NotAPullRequest);
        };
        Ok(Self { text: format!("{text:.255}"), form })
    }
}

/// Refuses what git would, and what is plainly a key without its number.
fn may_name_a_branch(text: &str) -> bool {
    let is_refused = |c: char| c.is_control() || " ~^:?*[\\".contains(c);
    (1..=255).contains(&text.len())
        && !text.contains(is_refused)
        && !text.contains("..")
        && !text.starts_with('-')
        && !text.ends_with(['#', '/', '.'])
}

impl fmt::Display for PullName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// A commit's hash or its start, in lower case.
#[derive(Clone, Debug)]
pub struct CommitPrefix(pub String);

impl FromStr for CommitPrefix {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_ascii_lowercase();
        let is_valid =
            (4..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        if !is_valid {
            return Err("expected a commit's hash, or at least its first 4 digits");
        }
        Ok(Self(text))
    }
}

#[cfg(test)]
mod tests {

    use proptest::prelude::*;

    use super::*;
    use crate::testing::{pull, seeded};

    #[test]
    fn what_names_no_pull_request_is_refused() {
        for text in ["", "#", "app#", "-1", "a/b#", "..", "two words", "https://github.com/a/b"] {
            assert!(text.parse::<PullName>().is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn every_spelling_fits_that_pull_request_and_no_other(
            name in "[A-Za-z0-9_][A-Za-z0-9._-]{0,8}",
            number in 1..99_999u32,
        ) {
            let numbered = |number| pull(&format!("octo/{name}"), number);
            let key = numbered(number).key;
            let short = format!("{name}#{number}").to_uppercase();
            let numbers = [format!(" {number}"), format!("#{number}")];
            for text in numbers.into_iter().chain([short, key.to_string(), key.url()]) {
                let parsed: PullName = text.parse().unwrap();
                prop_assert!(parsed.rank(&numbered(number), None).is_some(), "{}", text);
                prop_assert!(parsed.rank(&numbered(number + 1), None).is_none(), "{}", text);
            }
        }
    }
}
