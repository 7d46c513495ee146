//! `reverted`: a merged pull request says that it undoes another. GitHub has no event for that.

use chrono::TimeDelta;

use super::Candidate;
use crate::diff::{Finding, Kind};
use crate::pull::{Citation, Key, PullRequest, Revert};

/// A revert counts if it was merged within this time.
pub const WITHIN: TimeDelta = TimeDelta::days(30);

const WORDS: [&str; 2] = ["revert", "reverts"];

pub fn candidate(revert: &Revert, key: &Key) -> Candidate {
    Candidate::of(Finding {
        actor: revert.merged_by.clone(),
        detail: Some(key.sibling(revert.number).to_string()),
        anchor: Some(format!("/pull/{}", revert.number)),
        ..Finding::new(Kind::Reverted, revert.merged_at)
    })
}

/// Returns the earliest of the citations that reverts the pull request.
pub fn among(citations: &[Citation], pull: &PullRequest) -> Option<Revert> {
    let went_in_at = pull.finished_at?;
    let reverts = citations.iter().filter(|Citation { title, description, merge }| {
        (went_in_at..=went_in_at + WITHIN).contains(&merge.merged_at)
            && says_so(&title.to_lowercase(), &description.to_lowercase(), pull)
    });
    reverts.map(|it| &it.merge).min_by_key(|merge| merge.merged_at).cloned()
}

fn says_so(title: &str, description: &str, pull: &PullRequest) -> bool {
    let mut names_another = false;
    for line in description.lines().map(str::trim_start) {
        if !begins_with_revert(line.strip_prefix("this ").unwrap_or(line)) {
            continue;
        }
        match references(line).first() {
            Some(first) if first.is(&pull.key) => return true,
            // The same number under another name may be from before the repository's renaming.
            Some(first) => names_another |= first.number != pull.key.number,
            None => {}
        }
    }
    !names_another && title_says_so(title, pull)
}

/// The word twice is the revert of a revert.
fn title_says_so(title: &str, pull: &PullRequest) -> bool {
    let begins = begins_with_revert(title)
        || title.split_once([':', ']']).is_some_and(|(_, rest)| begins_with_revert(rest));
    let names_it = title.contains(&pull.title.to_lowercase())
        || references(title).iter().any(|reference| reference.is(&pull.key));
    begins && names_it && words(title).filter(|word| WORDS.contains(word)).count() == 1
}

fn begins_with_revert(text: &str) -> bool {
    words(text.trim_start()).next().is_some_and(|word| WORDS.contains(&word))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic())
}

/// A pull request that a text names, as `#12`, as `owner/repo#12` or by its address.
struct Reference<'a> {
    /// This ends in `owner/repo`, or else is empty.
    repository: &'a str,
    number: u32,
}

impl Reference<'_> {
    fn is(&self, key: &Key) -> bool {
        let name = key.repository.name.to_lowercase();
        let is_here = self.repository.is_empty()
            || self.repository == name
            || self.repository.ends_with(&format!("/{name}"));
        is_here && self.number == key.number
    }
}

fn references(text: &str) -> Vec<Reference<'_>> {
    let mut found = Vec::new();
    for word in text.split(|c: char| !c.is_alphanumeric() && !"#/._-".contains(c)) {
        let Some((before, after)) = word.split_once("/pull/").or(word.split_once('#')) else {
            continue;
        };
        if let Some(Ok(number)) = after.split(|c: char| !c.is_alphanumeric()).next().map(str::parse)
        {
            let repository = if before.contains('/') { before } else { "" };
            found.push(Reference { repository, number });
        }
    }
    found
}

#[cfg(test)]
mod tests;
