//! `released`: which of a repository's tags could be a release of a pull request.

use std::collections::{BTreeMap, BTreeSet};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::Candidate;
use crate::diff::{Finding, Kind};
use crate::pull::{Release, Tag};

const FINAL_WORDS: [&str; 4] = ["final", "release", "stable", "ga"];
const PRERELEASE_WORDS: [&str; 5] = ["alpha", "beta", "rc", "preview", "nightly"];
const PACKAGE_ENDS: [&str; 5] = ["-", "_", "/", "@", "=="];
/// Where no package fits, the commonest counts if it has one in so many of the tags.
const COMMON_SHARE: usize = 5;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn candidate(Release { tag, at }: &Release) -> Candidate {
    Candidate::of(Finding {
        detail: Some(tag.clone()),
        anchor: Some(format!("/releases/tag/{}", utf8_percent_encode(tag, ESCAPED))),
        ..Finding::new(Kind::Released, *at)
    })
}

/// Returns the names of the folders in the paths, in lower case.
pub fn folders(paths: &[String]) -> BTreeSet<String> {
    paths.iter().flat_map(|path| path.rsplit('/').skip(1)).map(str::to_lowercase).collect()
}

/// Returns the tags that count for a pull request which changed these folders, in their order.
pub fn counting<'a>(tags: &'a [Tag], folders: &BTreeSet<String>) -> Vec<&'a Tag> {
    let versions = Vec::from_iter(tags.iter().filter_map(|tag| Some((package(&tag.name)?, tag))));
    let mut sizes = BTreeMap::<&String, usize>::new();
    for (package, _) in &versions {
        *sizes.entry(package).or_default() += 1;
    }
    let mut chosen = Vec::from_iter(sizes.keys().copied().filter(|it| folders.contains(*it)));
    if chosen.is_empty() {
        let unnamed = sizes.keys().copied().find(|package| package.is_empty());
        let commonest = sizes.iter().max_by_key(|(_, size)| **size);
        let common = commonest.filter(|(_, size)| **size * COMMON_SHARE >= tags.len());
        chosen.extend(unnamed.or(common.map(|(package, _)| *package)));
    }
    versions.iter().filter(|(package, _)| chosen.contains(&package)).map(|(_, tag)| *tag).collect()
}

/// Returns the package of a version tag in lower case, which is empty if the tag names none.
fn package(tag: &str) -> Option<String> {
    let tag = tag.to_lowercase();
    if tag.split(|c: char| !c.is_alphabetic()).any(|word| PRERELEASE_WORDS.contains(&word)) {
        return None;
    }
    let name = before_version(&tag)?;
    let name = name.strip_suffix('v').unwrap_or(name);
    let name = PACKAGE_ENDS.iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name);
    name.rsplit('/').next().map(Into::into)
}

/// A version is two numbers or more, joined by dots or underscores.
fn before_version(tag: &str) -> Option<&str> {
    let tag = match FINAL_WORDS.iter().find_map(|word| tag.strip_suffix(word)) {
        Some(rest) => rest.strip_suffix(['.', '-', '_']).unwrap_or(rest),
        None => tag,
    };
    let mut rest = before_number(before_number(tag)?.strip_suffix(['.', '_'])?)?;
    while let Some(shorter) = rest.strip_suffix(['.', '_']).and_then(before_number) {
        rest = shorter;
    }
    Some(rest)
}

fn before_number(text: &str) -> Option<&str> {
    let rest = text.trim_end_matches(|c: char| c.is_ascii_digit());
    if rest.len() < text.len() { Some(rest) } else { None }
}

#[cfg(test)]
mod tests;
